"""Inputs and displays that know no page and no workspace."""
