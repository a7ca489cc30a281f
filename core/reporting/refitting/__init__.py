"""This package refits a model on all rows, and predicts new rows with it."""
