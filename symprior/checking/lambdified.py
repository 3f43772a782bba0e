"""Holds a lambdified function, which works in floats, against mpmath's value of its formula."""

from itertools import islice

import numpy as np
import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from symprior.checking.nesting import depth
from symprior.checking.report import Finding, failed, inconclusive, passed
from symprior.core.domain import Domain
from symprior.core.errors import SympriorError
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.points.draws import Values, draws
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

_DIGITS = 8
_TRIES = 4  # to find points with a value


def check_function(
    function: Function, formula: Basic, domain: Domain, conditions: Boolean
) -> Finding:
    entries = list(formula) if isinstance(formula, sp.MatrixBase) else [formula]
    is_dear = depth(sp.Tuple(*entries)) > 1
    points, digits = (1, 10) if is_dear else (3, 14)
    agreed = 0
    for values in islice(draws(domain, sp.Tuple(*function.symbols, *entries), conditions), _TRIES):
        try:
            arguments = _as_floats(values, function)
            exact = Point({**values, **arguments}, digits)
            expected = [_value(entry, exact) for entry in entries]
            computed = np.ravel(function(*arguments.values()))
        except (NoValueError, SympriorError):
            continue
        if not np.allclose(computed, expected, rtol=10.0**-_DIGITS, atol=0):
            return failed(f"It gives {computed.tolist()}, not {expected}", values, agreed)
        agreed += 1
        if agreed == points:
            break
    if not agreed:
        return inconclusive("It could not be evaluated.")
    return passed(agreed, _DIGITS)


def _as_floats(values: Values, function: Function) -> Values:
    """The function's arguments. Both sides then start from the same rounded numbers."""
    point = Point(values, 12)
    arguments: Values = {}
    for x in function.symbols:
        if x in function.data:
            arguments[x] = tuple(map(float, values[x]))
        else:
            arguments[x] = float(point(x))
    return arguments


def _value(entry: Basic, point: Point) -> float:
    if isinstance(entry, sp.Expr):
        return float(point(entry))
    return float(point.holds(entry))
