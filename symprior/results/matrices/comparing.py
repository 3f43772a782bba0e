"""A claim in the notation, against a result with matrices.

They are proved equal if they have the same normal form once every name and bracket is opened. A
point at small sizes can only show that they differ.
"""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr

from symprior.calculus.matrices.algebra import minus
from symprior.calculus.matrices.moments import collected
from symprior.calculus.matrices.rewriting import expanded, with_open_traces
from symprior.checking.matrices.claims import EXACT_DIGITS, Sides, at_each_point, ratios
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import Matrix
from symprior.core.matrix_model import MatrixModel
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.notation.matrices.calls import family_of
from symprior.notation.matrices.reading import read_matrices
from symprior.results.claims.comparison import Comparison, different, equal
from symprior.results.distribution import Distribution
from symprior.results.matrices.values import Formula
from symprior.syntax.family_names import family_names, plain
from symprior.syntax.matrices import parse_with_matrices
from symprior.syntax.trees import Tree

_POINTS = 4


def compare_matrices(
    result: Formula, model: MatrixModel, law: Distribution | None, claim: Any
) -> Comparison:
    if not isinstance(claim, str):
        raise NotationError("A claim about a result with matrices is text, in the notation.")
    claimed, model = _read(claim, result, model)
    value = result.value
    if isinstance(value, Matrix) != isinstance(claimed, Matrix):
        return different("one is a scalar, and the other is not.")
    if _is_zero(value, claimed):
        return equal(proved=True)
    points = Points(model.space, result.conditions, _POINTS)

    def values(point: SmallMatrices) -> Sides:
        return [(point(value), point(claimed))]

    finding = at_each_point("", points, values, EXACT_DIGITS)
    if finding.failed and law is not None:
        in_proportion = at_each_point(
            "", points, lambda p: ratios(value, claimed, result.variables, points, p), EXACT_DIGITS
        )
        if in_proportion.passed:
            words = (
                "the claim is proportional to the result (not proved, but no counterexample was "
                "found)."
            )
            return Comparison("proportional", True, words)
    return _verdict(finding)


def _read(claim: str, result: Formula, model: MatrixModel) -> tuple[Expr, MatrixModel]:
    """A family is claimed by its density."""
    first, *ranges = parse_with_matrices(claim)
    call = first.as_call()
    if first.kind != "~" and not (call and _is_family(call)):
        formula = first.right if first.is_equation else first
        reading = read_matrices([model], [formula], ranges)
        return reading.values[0], reading.model
    if len(result.variables) != 1:
        raise NotationError("A family is a claim about the density of one variable.")
    (x,) = result.variables
    text = claim if first.kind == "~" else f"{x} ~ {claim}"
    reading = read_matrices([replace(model, factors=()), text])
    return reading.model.factors[0].density, reading.model


def _is_family(call: Tree) -> bool:
    """exp and gamma are functions first."""
    is_scalar_family = plain(call.value) in family_names()
    return bool(family_of(call) or is_scalar_family) and call.value.lower() not in ("exp", "gamma")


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
