"""Read a file, type its columns, check it, and turn it into a problem to learn."""
