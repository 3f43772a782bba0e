"""Writes a regression: its `chain` of conditionals, its `results`, and their `numbers`."""
