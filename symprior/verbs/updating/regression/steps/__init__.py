"""Writes a regression onto a page: its `chain` of conditionals, and then its `results`."""
