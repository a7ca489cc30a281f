"""Decide each column's kind and role, and turn it into an array."""
