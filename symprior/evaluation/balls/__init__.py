"""Values that are certain: rationals, or balls in FLINT that hold the true value."""
