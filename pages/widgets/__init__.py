"""This package holds inputs and displays that know no page and no workspace."""
