"""This package writes scripts that reproduce a result without Foldwise."""
