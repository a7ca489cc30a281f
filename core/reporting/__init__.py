"""This package makes what leaves the dashboard: the report, model card, script, tables and refitted model."""
