"""A second table is read like the first, and validates the model that was fitted on it."""
