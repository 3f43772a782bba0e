"""A formula in quick floats at many points, with no bound on the error: a fit is verified later."""

from contextlib import suppress

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.checking.estimates import plant_integrals
from symprior.core.parts import is_open, subexpressions
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.special.rounding import Value
from symprior.verbs.elicitation.beliefs import as_float
from symprior.verbs.elicitation.solver import Array

QUADRATURE_DIGITS = 13

_NEARLY_ONE = 0.999  # from here on 1 - r is taken exactly, as a beta's upper tail needs


class Vectorised:
    """Finite sums are added up as arrays. Any other sum or integral takes a quadrature."""

    def __init__(self, formula: Expr) -> None:
        self.formula = formula
        self.sums = {s: sp.Dummy() for s in subexpressions(formula, sp.Sum) if _is_finite(s)}
        self.outer = formula.xreplace(self.sums)
        self.needs_quadrature = is_open(self.outer)
        rationals = subexpressions(formula, sp.Rational)
        rationals += [1 - r for r in rationals if _NEARLY_ONE < as_float(r) < 1]
        self.numbers = {r: Value(np.float64(as_float(r)), 0.0) for r in rationals}

    def __call__(self, floats: Floats, columns: dict[Symbol, Array]) -> Array:
        """`floats` evaluates at the columns, and keeps the parts that several formulas share."""
        floats.values |= self.numbers
        if self.needs_quadrature:
            return _by_quadrature(self.formula, columns)
        for total, dummy in self.sums.items():
            k, first, last = total.limits[0]
            indices = np.arange(int(first), int(last) + 1.0)[:, None]
            terms = Floats({k: indices, **columns}, floats.constants).value(total.function).value
            floats.values[dummy] = Value(terms.sum(axis=0), 0.0)
        return floats.value(self.outer).value


def _is_finite(total: sp.Sum) -> bool:
    _, first, last = total.limits[0]
    return bool((last - first).is_Integer)


def _by_quadrature(formula: Expr, columns: dict[Symbol, Array]) -> Array:
    """The integrals of all points together, in floats, and NaN where they do not settle."""
    rows = np.column_stack(list(columns.values()))
    usable = np.flatnonzero(np.isfinite(rows).all(axis=1))
    points = [
        Point(dict(zip(columns, rows[k].tolist(), strict=True)), QUADRATURE_DIGITS) for k in usable
    ]
    if points:
        plant_integrals(points, [formula])
    values = np.full(len(rows), np.nan)
    for k, point in zip(usable, points, strict=True):
        with suppress(NoValueError):
            values[k] = float(point(formula))
    return values
