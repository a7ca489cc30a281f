"""The functions that scripts are made of. Foldwise copies their source into a script, and never calls them itself.

They read the script's own variables, such as `X` and `y`, which `given.py` declares for the type checker.
"""
