"""Roots, inverses, inequalities and the regions that they bound."""
