"""Integrals and sums: their closed forms, and when they converge."""
