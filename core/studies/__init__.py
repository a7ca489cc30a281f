"""This package tries the methods of estimating a score against a known truth."""
