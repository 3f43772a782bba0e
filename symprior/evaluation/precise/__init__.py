"""Arbitrary-precision values, integrals and sums that say when they have not converged."""
