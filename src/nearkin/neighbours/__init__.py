"""The searches of a study: held-out rows against the training rows of each split."""
