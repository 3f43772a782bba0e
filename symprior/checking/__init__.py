"""Verifies steps numerically, without the calculus that found them."""
