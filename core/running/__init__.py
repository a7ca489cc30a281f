"""This package fits and predicts, and holds the workers and jobs that run those fits."""
