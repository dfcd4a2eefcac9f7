"""Exact search and k-means, on plain arrays."""
