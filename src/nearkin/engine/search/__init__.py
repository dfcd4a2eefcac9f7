"""Exact nearest neighbours and distance matrices."""
