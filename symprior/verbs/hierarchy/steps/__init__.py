"""Writes the records of a hierarchical model onto a page."""
