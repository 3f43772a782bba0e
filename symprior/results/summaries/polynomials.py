"""The distribution function within one small cell, as a polynomial, and its inverse.

Let h be the density at the n nodes of Gauss's rule, as the position s runs from -1 to 1. The rule
gives the area, Σ w h. The polynomial p through the same nodes has that area too, so

    share(s) = (∫ p from -1 to s)/area

runs from exactly 0 to exactly 1. It is held as a Legendre series, with a row for each cell.
"""

import numpy as np
from numpy.polynomial import legendre

from symprior.special.rounding import Array

_MOST_STEPS = 60
_SETTLED = 1e-10  # after a step of Newton's method so small, the error is about its square


class GaussRule:
    def __init__(self, order: int) -> None:
        self.nodes, self.weights = legendre.leggauss(order)
        self._to_coefficients = np.linalg.inv(legendre.legvander(self.nodes, order - 1)).T

    def areas(self, heights: Array) -> Array:
        return heights @ self.weights

    def coefficients(self, heights: Array) -> Array:
        """Of the Legendre series through each row of heights."""
        return heights @ self._to_coefficients

    def shares(self, heights: Array, areas: Array) -> Array:
        """The series of each cell's own distribution function."""
        return legendre.legint(self.coefficients(heights), lbnd=-1, axis=1) / areas[:, None]


def value_at(series: Array, position: Array) -> Array:
    """Each Legendre series at its own position."""
    return legendre.legval(position, np.moveaxis(series, -1, 0), tensor=False)


def position_of(shares: Array, wanted: Array) -> Array:
    """Where each rising series has the wanted value: Newton's method, kept within a bracket."""
    slopes = legendre.legder(shares, axis=-1)
    low = np.full(wanted.shape, -1.0)
    high = np.ones(wanted.shape)
    position = 2 * wanted - 1
    for _ in range(_MOST_STEPS):
        excess = value_at(shares, position) - wanted
        low = np.where(excess < 0, position, low)
        high = np.where(excess > 0, position, high)
        newton = position - excess / value_at(slopes, position)
        following = np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
        moved = np.abs(following - position).max(initial=0)
        position = following
        if moved < _SETTLED:
            break
    return position
