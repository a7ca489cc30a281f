"""One visitor's tables, choices and results: an immutable value, the actions that change it, and its file."""
