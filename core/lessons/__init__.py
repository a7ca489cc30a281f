"""This package holds the lessons: what each asks, and the numbers that answer it. `catalogue.py` lists them."""
