"""Quicker ways to the predictions of `Recipe.pipeline`, which is the definition. Tests hold them to it."""
