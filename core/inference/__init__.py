"""Estimates, intervals, paired tests and curves, as functions of stored predictions. Nothing here fits or runs."""
