"""Scripts that reproduce a result without Foldwise."""
