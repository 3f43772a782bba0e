"""Writes the records of an update onto a page, with one module for each stage."""
