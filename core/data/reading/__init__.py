"""From the bytes of a file, or from a table in memory, to a `Table` of typed columns."""
