"""k-means, the choice of k, and what is in the clusters."""
