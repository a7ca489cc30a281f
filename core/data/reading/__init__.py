"""Turn the bytes of a file, or a table in memory, into a `Table` of typed columns."""
