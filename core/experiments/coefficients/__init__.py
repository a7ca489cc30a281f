"""Read a linear model's coefficients in the units of the table's own columns."""
