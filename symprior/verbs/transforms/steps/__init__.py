"""Writes the records of a change of variables onto a page."""
