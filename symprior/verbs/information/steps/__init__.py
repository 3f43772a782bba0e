"""Writes the records of the information, and of its priors, onto a page."""
