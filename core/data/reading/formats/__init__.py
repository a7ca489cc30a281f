"""Each format of file has its reader here."""
