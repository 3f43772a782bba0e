"""Writes a regression onto a page: its `chain` of conditionals, its `results` and their `numbers`."""
