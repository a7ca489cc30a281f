"""This package holds per-row predictions and their metrics. Nothing here knows what made a prediction."""
