"""The checks find what may flatter a score, or what else a user should know about a table."""
