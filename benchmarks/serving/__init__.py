"""A real server and its visitors, for `benchmarks.load` and the tests."""
