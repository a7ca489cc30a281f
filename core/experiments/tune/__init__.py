"""`tune` searches one model's hyperparameters. It is the Search page."""
