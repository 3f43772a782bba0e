"""How many digits an irrational statistic gets, and when two values of a statistic agree."""

import math
from collections.abc import Collection, Iterable

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.core.nodes import free
from symprior.data.meaning.decimals import Array
from symprior.evaluation.precise.point import Point

DIGITS = 56  # a spread in the 17th digit of the data cancels twice 17 of them
_SPARE_DECADES = 3  # of scale, that those digits already allow for
_AGREEMENT = 1e-12


def digits_for(definitions: Collection[Expr], columns: Iterable[Array]) -> int:
    """Far from a scale of 1, log(1 + y) and cos y hold the data only in their later digits."""
    if all(map(_is_scale_free, definitions)):
        return DIGITS
    sizes = [np.abs(column).max() for column in columns]
    decades = max((abs(math.log10(size)) for size in sizes if size), default=0)
    return DIGITS + 2 * max(0, int(decades) - _SPARE_DECADES)  # twice, as cos y ≈ 1 - y²/2


def _is_scale_free(definition: Expr) -> bool:
    """Whether it is made of powers and logarithms, whose digits do not depend on the unit."""
    for node in definition.atoms(sp.Function, sp.Pow):
        is_polynomial = node.is_Pow and node.exp.is_Integer and node.exp > 0
        if is_polynomial or not free(node) or isinstance(node, sp.Piecewise | sp.Abs):
            continue
        if not isinstance(node, sp.log | sp.Pow) or node.has(sp.Add):
            return False
    return True


def same_number(stated: Expr, actual: Expr) -> bool:
    """Whether they agree as far as a float can say, or exactly if both are whole."""
    are_whole = stated.is_Integer and actual.is_Integer
    if are_whole or free(stated) or free(actual):
        return bool(stated == actual)
    point = Point({})
    return bool(abs(point(stated - actual)) <= _AGREEMENT * abs(point(actual)))
