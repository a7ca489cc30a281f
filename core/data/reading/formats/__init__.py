"""Each format of file has its reader here, and its record in `catalogue`."""
