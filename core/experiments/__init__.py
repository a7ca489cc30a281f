"""This package holds what was asked (an `Experiment`), how it runs, and what came of it (a `Result`)."""
