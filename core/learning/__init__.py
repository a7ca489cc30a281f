"""The catalogues of models and metrics, preprocessing, and the exact solvers."""
