"""What to fit: the catalogue of models, recipes, and their preprocessing."""
