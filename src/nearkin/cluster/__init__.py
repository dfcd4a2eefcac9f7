"""The clustering stages: the sweep over k, the choice of k, and the profiles."""
