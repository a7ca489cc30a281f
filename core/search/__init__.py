"""Hyperparameter spaces, the strategies that propose candidates, and honest scores for the winner."""
