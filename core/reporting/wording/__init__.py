"""This package writes the methods paragraph, and lists the papers that it cites."""
