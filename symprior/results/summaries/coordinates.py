"""The coordinate t: on each piece of a range, x = anchor ± eᵗ.

A stretch of t from low to high holds the whole numbers whose distance d from the anchor has
exp(low) < d ≤ exp(high). A position runs from -1 to 1 across a stretch.
"""

from functools import partial

import numpy as np
from sympy import Expr, Symbol

from symprior.core.ranges import Range
from symprior.evaluation.quadrature.anchored_pieces import Pieces, Rows, divide
from symprior.evaluation.quadrature.gauss import inner_integral
from symprior.evaluation.quadrature.mesh import Care
from symprior.special.rounding import Array


def pieces_of(f: Expr, x: Symbol, where: Range, rows: Rows, care: Care) -> Pieces:
    """The range of x, divided for f. Any integrals inside f are to be taken with this care."""
    limit = (x, where.lower, where.upper, where.integer)
    return divide(rows, f, limit, partial(inner_integral, care=care))


def across(start: Array, end: Array, positions: Array) -> Array:
    """t at each of the positions, with a row for each stretch."""
    return (start + end)[:, None] / 2 + (end - start)[:, None] / 2 * positions


def consecutive(first: Array, lengths: Array) -> Array:
    """first, first + 1, ... for each run, with the runs laid end to end."""
    within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.repeat(first, lengths) + within
