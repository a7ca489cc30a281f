"""The model refitted on all rows, and its predictions for new ones."""
