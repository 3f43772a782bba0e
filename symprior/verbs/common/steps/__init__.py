"""Writes the records of the shared mathematics onto a page."""
