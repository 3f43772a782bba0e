"""The logarithm of a density, as Chebyshev series on the stretches that hold its mass.

On each piece of the range x = anchor ± eᵗ, and so the density of t is f |dx/dt| = f eᵗ. On a
span from low to high,

    log f + t - scale = Σ c_k T_k(s),    s = (2t - low - high)/(high - low).

A logarithm is smooth over many orders of magnitude, and an absolute error in it is a relative one
in the density, so a far tail is as accurate as the peak. Whole numbers that are too few or too
irregular for a series are listed, as terms.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from symprior.evaluation.quadrature.mesh import Cells
from symprior.special.rounding import Array

UNRESOLVED = "The density could not be resolved numerically."


@dataclass
class Curves:
    anchor: Array  # of each piece
    way: Array  # of each piece, the sign in x = anchor ± eᵗ
    spans: Cells
    coefficients: Array  # a row for each span
    terms: Array  # the listed whole numbers
    term_logs: Array
    scale: float  # which has been subtracted from each logarithm
    depth: float  # a share exp(-depth) of the mass may be left out

    def log(self, span: Array, t: Array, derivative: int = 0) -> Array:
        """log(f dx/dt), or a derivative of it, at each t of the given spans."""
        low, high = self.spans.low[span], self.spans.high[span]
        coefficients = self.coefficients[span]
        if derivative:
            coefficients = chebyshev.chebder(coefficients, derivative, axis=-1)
        position = (2 * t - low - high) / (high - low)
        value = chebyshev.chebval(position, np.moveaxis(coefficients, -1, 0), tensor=False)
        return value * (2 / (high - low)) ** derivative

    def slope(self, span: Array, t: Array) -> Array:
        """The derivative of log f in t."""
        return self.log(span, t, derivative=1) - 1

    def x(self, span: Array, t: Array, origin: float = 0.0) -> Array:
        """x - origin, which keeps its digits if the origin is near the anchor."""
        piece = self.spans.piece[span]
        return self.anchor[piece] - origin + self.way[piece] * np.exp(t)
