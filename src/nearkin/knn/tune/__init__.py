"""Votes and scores for every setting, from one search."""
