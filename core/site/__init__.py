"""This package makes the lessons into a static site: their scenes computed ahead, and a player that shows them."""
