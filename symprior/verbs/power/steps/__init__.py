"""Writes the records of `power` onto a page, with one module for each stage."""
