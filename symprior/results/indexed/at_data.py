"""Holds a result with data in it against the symbolic one, which the definitions have checked.

The data went in by exact sums. Here the same formula is evaluated on the arrays in floats.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import sympy as sp
from sympy import Expr, S

from symprior.checking.report import Finding, failed, passed
from symprior.core.building import substitute
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.evaluation.floats.elements import IndexRows
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise.point import Point
from symprior.results.indexed.distribution import IndexedDistribution

_POINTS = 4
_TOLERANCE = 1e-7  # of a logarithm, relative to its size


def check_at_data(law: IndexedDistribution, stated: Expr) -> Iterator[Finding]:
    if not law.known.arrays or not law.is_numerical:
        return
    (case,) = (case for case in law.cases if law.at_values(case.test) == S.true)
    variables = law.model.variables
    formula = case.model.density
    if law.is_from_kernel:  # its constant was found at these values, so only its shape is compared
        formula = case.kernel.density
    symbolic, at_data = (_without_integrals(f) for f in (formula, stated))
    if not free(at_data) or is_open(symbolic):
        return
    domain = law.without_indices().model.domain
    names = dict(zip(variables, law.without_indices().model.variables, strict=True))
    at_data = substitute(at_data, names)
    points = list(islice(draws(domain, sp.Tuple(*names.values())), _POINTS))
    columns = [np.array([float(Point(point)(x)) for point in points]) for x in names.values()]
    rows = IndexRows(len(points), dict(zip(variables, columns, strict=True)))
    in_floats = law.known.elements(symbolic, rows, log=True)
    subject = "the result at the data"
    agreed = 0
    constant = 0.0
    for point, expected in zip(points, in_floats, strict=True):
        if not np.isfinite(expected):
            continue
        value = float(Point(point).log(at_data))
        if law.is_from_kernel and not agreed:
            constant = value - expected
        value -= constant
        if abs(value - expected) > _TOLERANCE * (1 + abs(expected)):
            words = f"Its logarithm is {value:.10g}, and on the arrays {expected:.10g}"
            yield replace(failed(words, point, agreed + 1), subject=subject)
            return
        agreed += 1
    if agreed:
        yield replace(passed(agreed), subject=subject)


def _without_integrals(density: Expr) -> Expr:
    """A normalising constant that is an integral or a sum is that of the rest."""
    factors = sp.Mul.make_args(density)
    return sp.Mul(*(f for f in factors if not isinstance(1 / f, sp.Integral | sp.Sum)))
