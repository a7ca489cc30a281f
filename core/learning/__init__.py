"""This package says what to fit: the catalogue of models, recipes, and their preprocessing."""
