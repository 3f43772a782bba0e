"""A claim in the notation, against a result with matrices.

They are proved equal if they have the same normal form once every name and bracket is opened. A
point at small sizes can only show that they differ. A claim that fails in general may still hold
at the values that the result was given, so there it is tried again, in floats.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr

from symprior.calculus.matrices.algebra import minus
from symprior.calculus.matrices.moments import collected
from symprior.calculus.matrices.rewriting import expanded, with_open_traces
from symprior.checking.matrices.claims import (
    EXACT_DIGITS,
    Sides,
    agreement,
    at_each_point,
    ratios,
    where_they_differ,
)
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import Matrix
from symprior.core.matrix_model import MatrixModel
from symprior.evaluation.floats.matrices import Arrays, SingularError
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.results.claims.comparison import Comparison, different, equal
from symprior.results.distribution import Distribution
from symprior.results.matrices.chains import joint_draws
from symprior.results.matrices.claim_reading import Claimed, read_claim
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.results.matrices.values import Formula
from symprior.special.certified import NoValueError

_POINTS = 4
_MOVES = 4  # of the variables, at each point in floats
_ALIKE = 8  # digits in floats, from which two values count as equal
_UNLIKE = 4  # below which they differ by more than rounding
_PROPORTIONAL = Comparison(
    "proportional",
    True,
    "the claim is proportional to the result (not proved, but no counterexample was found).",
)


def compare_matrices(
    result: Formula, model: MatrixModel, law: Distribution | None, page: Basic, text: Any
) -> Comparison:
    if not isinstance(text, str):
        raise NotationError("A claim about a result with matrices is text, in the notation.")
    claim = read_claim(text, result, model, page)
    if isinstance(result.value, Matrix) != isinstance(claim.value, Matrix):
        return different("one is a scalar, and the other is not.")
    if _is_zero(result.value, claim.value):
        return equal(proved=True)
    points = Points(claim.space, result.conditions, _POINTS)
    if not result.known.values:
        return _in_general(result, claim, points)
    general = None
    if not claim.rests_on_sizes:
        with suppress(UndecidedError):  # as it may have a value only at the data
            general = _in_general(result, claim, points)
    return general or _at_the_values(result, claim, points, law)


def _in_general(result: Formula, claim: Claimed, points: Points) -> Comparison:
    def values(point: SmallMatrices) -> Sides:
        return [(point(result.value), point(claim.value))]

    def quotients(point: SmallMatrices) -> Sides:
        return ratios(result.value, claim.value, result.variables, points, point)

    finding = at_each_point("", points, values, EXACT_DIGITS)
    may_be_a_kernel = finding.failed and result.is_density
    if may_be_a_kernel and at_each_point("", points, quotients, EXACT_DIGITS).passed:
        return _PROPORTIONAL
    return _verdict(finding)


def _at_the_values(
    result: Formula, claim: Claimed, points: Points, law: Distribution | None
) -> Comparison:
    try:
        groups = [
            [(_value(result.value, at), _value(claim.value, at)) for at in _moves(p, points, law)]
            for p in points.around(result.known.arrays)
        ]
    except (NoValueError, SingularError) as error:
        raise UndecidedError(f"The claim has no value at the given ones: {error}") from None
    if not groups or not all(groups):
        raise UndecidedError("The claim could not be compared at the given values.")
    worst = min((pair for pairs in groups for pair in pairs), key=_digits)
    digits = _digits(worst)
    if digits >= _ALIKE:
        return equal(proved=False)
    if result.is_density:
        steadiness = min(map(_digits_of_ratio, groups))
        if steadiness >= _ALIKE:
            return _PROPORTIONAL
        digits = max(digits, steadiness)
    if digits >= _UNLIKE:
        raise UndecidedError(
            f"At the given values the claim agrees to {int(digits)} digits, and floats cannot tell "
            "whether the rest is rounding."
        )
    derived, claimed = where_they_differ(*worst)
    return different(f"at the given values, the result is {derived} and the claim is {claimed}.")


def _moves(point: Arrays, points: Points, law: Distribution | None) -> Iterator[Arrays]:
    """A density is tried where its mass lies, as far from there its logarithm has few decimals."""
    if not isinstance(law, MatrixDistribution):
        yield point
        return
    variables = law.model.variables
    if not law.links:
        moves = (points.moved(point, variables) for _ in range(_MOVES))
        yield from (moved for moved in moves if moved is not None)
        return
    values = {x: value for x, value in point.values.items() if x not in variables}
    known = replace(law.known, arrays=Arrays(values))
    draws = joint_draws(law.links, known, _MOVES, np.random.default_rng(0))
    for k in range(_MOVES):
        yield known.with_values({x: drawn[k] for x, drawn in draws.items()}).arrays


def _value(formula: Expr, point: Arrays) -> Any:
    return point(formula) if isinstance(formula, Matrix) else point.number(formula)


def _digits(pair: tuple[Any, Any]) -> float:
    return agreement(*pair, _ALIKE) if np.shape(pair[0]) == np.shape(pair[1]) else 0


def _digits_of_ratio(pairs: list[tuple[Any, Any]]) -> float:
    """To which it is one positive number."""
    if not all(derived > 0 and claimed > 0 for derived, claimed in pairs):
        return 0
    first, *others = (claimed / derived for derived, claimed in pairs)
    return min((agreement(first, other, _ALIKE) for other in others), default=0)


def _is_zero(value: Expr, claimed: Expr) -> bool:
    if isinstance(value, Matrix):
        return value.shape == claimed.shape and not expanded(minus(value, claimed), _always).terms
    return bool(collected(with_open_traces(sp.Add(value, -claimed), _always)) == 0)


def _verdict(finding: Finding) -> Comparison:
    if finding.failed:
        return different(
            f"as the result and the claim, {finding.detail[0].lower()}{finding.detail[1:]}"
        )
    if not finding.passed:
        raise UndecidedError(f"The claim could not be compared. {finding.detail}")
    return equal(proved=False)


def _always(_: sp.Basic) -> bool:
    return True
