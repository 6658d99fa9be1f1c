# Examples, each run as a test.
