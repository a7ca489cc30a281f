"""The workspace file. docs/exports.md describes it for its readers; `schema.py` defines it."""
