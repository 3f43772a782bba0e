"""Worked derivations. Each file has a function `derive` that yields its derivations."""
