"""The checks that find doubts in a table, and the cautious way to learn from it."""
