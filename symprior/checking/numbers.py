"""Holds the numbers that users get from an open integral against a second, independent search.

The quadrature finds its peaks by bounds. Here the range is scanned, or sampled if it has several
variables. That can miss mass but not invent it, so the quadrature must find at least as much.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import sympy as sp
from sympy import Expr

from symprior.checking.estimates import by_sampling, integrals_in
from symprior.checking.report import Finding
from symprior.core.domain import Domain
from symprior.core.nodes import DataSum, free
from symprior.evaluation.arrays.mesh import scanned
from symprior.evaluation.arrays.trees import dimensions
from symprior.evaluation.points.draws import describe, draws
from symprior.evaluation.precise import integrals
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.rows import estimates
from symprior.evaluation.precise.survey import Survey
from symprior.special.certified import NoValueError

_SUBJECT = "the quadrature of the result"


def check_numbers(results: list[Any], domain: Domain, conditions: Any) -> Iterator[Finding]:
    held = sp.Tuple(*results)
    for node in integrals_in(held):
        trouble = "No point meets the conditions."
        for values in islice(draws(domain, node, conditions), 4):
            try:
                missed = _missed_mass(Point(values, 10 if dimensions(node) == 1 else 6), node)
            except NoValueError as error:
                trouble = f"No value: {error}{describe(values)}."
                continue
            if missed:
                yield Finding("failed", None, 1, f"{missed}{describe(values)}.", _SUBJECT)
            else:
                yield Finding("passed", None, 1, subject=_SUBJECT)
            break
        else:
            yield Finding("inconclusive", detail=trouble, subject=_SUBJECT)


def _missed_mass(point: Point, node: Expr) -> str:
    """Words for what the quadrature has missed, if anything."""
    is_costly = node.has(DataSum) and not free(node)
    found = (integrals.constant if is_costly else integrals.estimate)(point, node)
    f, limit, _ = integrals.parts(node)
    if dimensions(node) > 1:
        other = by_sampling(point, node)
    elif point(limit[1]) < point(limit[2]):
        ((other,),) = estimates(Survey(point, f, limit, scanned).totals, [point])
        if other and _exceeds(other, found):  # floats can be far out, so mpmath looks there too
            other = integrals.in_mpmath(point, f, limit, scanned)
    else:
        other = None
    if other is None or not _exceeds(other, found):
        return ""
    first, second = (point.ctx.nstr(each.value, 10) for each in (found, other))
    return f"It gives {first}, but another search finds {second}"


def _exceeds(other: Estimate, found: Estimate) -> bool:
    margin = 10 * (other.error + found.error)
    return bool(other.mass > found.mass + margin and abs(other.value - found.value) > margin)
