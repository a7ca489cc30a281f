"""Spaces of hyperparameters, and strategies that propose points in them."""
