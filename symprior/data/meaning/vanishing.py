"""Tells a sum of squares from 0, where the data or their statistics were rounded.

Points that were put on a line in floats miss it by a rounding error of each value, and a statistic
such as the mean of log x is itself rounded. So Σ w (y - fitted)² counts as 0 if it is no more than
Σ w (εy)², with ε a few units in the last place of a float.
"""

from collections.abc import Mapping

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.nodes import Total, free
from symprior.core.symbols import is_indexed
from symprior.data.meaning.observations import Data
from symprior.evaluation.precise.point import Point

_ROUNDING = 2.0**-51
_ROWS = 5  # from which the size of the terms is taken


def or_zero(value: Expr, definition: Expr, data: Data, known: Mapping[Symbol, Expr]) -> Expr:
    """The value of a sum of squares, or 0 if it is only the rounding of the terms in the square."""
    (total,) = definition.atoms(Total)
    factors = sp.Mul.make_args(total.body)
    square = next((f for f in factors if f.is_Pow and f.exp == 2 and f.base.is_Add), None)
    if square is None or free(value) or value == 0:
        return value
    weight = total.body / square
    few = data.some(_ROWS)
    point = Point({})
    sizes = [
        point(few.evaluate(Total(weight * term**2, total.size), known))
        for term in square.base.args
        if any(map(is_indexed, free(term)))
    ]
    noise = _ROUNDING**2 * sum(sizes) * len(data) / len(few)
    return S.Zero if abs(point(value)) <= noise else value
