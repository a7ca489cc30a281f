"""This package holds spaces of hyperparameters, and the strategies that propose candidates in them."""
