"""Distances, scalers, votes and scores: one record each, in one table for each kind."""
