"""A doubt: something in a table that may flatter a score, and that only the table's owner can rule out."""

GROUP, COPIES, TIME, LEAK, FOLLOW_UP = CODES = ("possible-group", "duplicates", "possible-time", "leak", "follow-up")
