"""Turns results into NumPy functions that are right at every scale."""
