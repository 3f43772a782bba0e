"""Bayes' theorem: posteriors and predictives."""
