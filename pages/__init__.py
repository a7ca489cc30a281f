"""This package holds the dashboard's screens."""
