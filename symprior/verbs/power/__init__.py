"""The power of a test, before and after its result."""
