"""Compute estimates, intervals, paired tests and curves from stored predictions. Nothing here fits or runs."""
