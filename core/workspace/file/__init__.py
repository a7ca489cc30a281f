"""This package saves and opens the workspace file. `schema.py` defines it, and docs/exports.md describes it."""
