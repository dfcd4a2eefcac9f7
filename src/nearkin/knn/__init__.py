"""The k-NN stages: split, scale, neighbours, tune and evaluate."""
