"""What leaves the dashboard: report, model card, script, tables, model and workspace file."""
