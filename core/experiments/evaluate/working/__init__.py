"""Work out the holdout, k-fold and the bootstrap by hand, with the numbers of one table."""
