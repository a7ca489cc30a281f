"""This package makes the report, the model card and the tables that a user can download."""
