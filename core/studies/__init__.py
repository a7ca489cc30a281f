"""Experiments against a known truth."""
