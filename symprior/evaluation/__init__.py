"""Formulas as numbers: in floats, in mpmath, and under an integral sign."""
