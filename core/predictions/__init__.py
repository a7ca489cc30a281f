"""Per-row predictions, and the metrics over them. Nothing here knows what made a prediction."""
