"""Writes the page of a Bayes factor."""
