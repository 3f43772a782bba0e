"""Writes the records of these verbs onto a page."""
