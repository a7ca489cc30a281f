"""`score` judges predictions that were made elsewhere. It is the Predictions page."""
