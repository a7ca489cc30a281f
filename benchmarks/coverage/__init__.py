"""How often each kind of interval covers the truth. docs/coverage.md says how it is measured."""
