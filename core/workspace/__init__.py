"""A workspace holds one visitor's tables, choices and results.

This package has that immutable value, the actions that change it, and its file.
"""
