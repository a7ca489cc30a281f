"""Split plans: row positions only, with no knowledge of models."""
