"""Imputation, encoding and scaling, learnt from training rows alone."""
