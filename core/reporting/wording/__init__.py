"""The methods paragraph, and the papers that it cites."""
