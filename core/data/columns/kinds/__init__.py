"""Turn a column's cells into numbers, dates or labels."""
