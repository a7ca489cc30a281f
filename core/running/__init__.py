"""The fit-and-predict unit, and the workers and jobs that run it."""
