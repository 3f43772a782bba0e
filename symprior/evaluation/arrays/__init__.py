"""Integrals and sums in floats, for many values of the symbols at once, led by interval bounds."""
