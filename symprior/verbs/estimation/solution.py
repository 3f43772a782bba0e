"""A maximum with its curvature: as formulas, at the data, or as the decimals of a search."""

import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.tidy import tidy
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.digits import rounded
from symprior.core.domain import Domain
from symprior.core.nodes import DataSum, free
from symprior.core.parts import size
from symprior.core.records import record
from symprior.evaluation.precise.point import Point
from symprior.verbs.estimation.climbing import Climb
from symprior.verbs.estimation.edges import on_face
from symprior.verbs.estimation.profile import Move, Stage
from symprior.verbs.estimation.surface import FLOAT_DIGITS, ScalarSurface

DIGITS = 8  # of what rests on a search
_FINEST = 1e-9  # the last place of an estimate, in its standard deviations
_COARSEST = 1e-7  # likewise, with the other unknowns held
_MATRIX_DIGITS = 12  # and more if it is nearly singular
_LONGEST_TIDIED = 300  # the size of a formula


@record
class Solution:
    point: Mapping[Symbol, Expr]  # in the order of the unknowns
    height: Expr
    curvature: sp.ImmutableMatrix | None  # minus the Hessian, at a smooth maximum inside the ranges
    variance: sp.ImmutableMatrix | None  # its inverse
    determinant: Expr | None  # of the variance
    assumptions: Assumptions
    digits: int | None = None

    def changed(self, change: Callable[[Expr], Expr], assumptions: Assumptions) -> "Solution":
        def each(matrix: sp.ImmutableMatrix | None) -> sp.ImmutableMatrix | None:
            return None if matrix is None else matrix.applyfunc(change)

        return Solution(
            {x: change(value) for x, value in self.point.items()},
            change(self.height),
            each(self.curvature),
            each(self.variance),
            None if self.determinant is None else change(self.determinant),
            assumptions,
        )


def neat(formula: Expr, domain: Domain) -> Expr:
    return tidy(formula, domain) if size(formula) < _LONGEST_TIDIED else formula


def back_substituted(moves: Sequence[Move], domain: Domain) -> dict[Symbol, Expr]:
    """Each value, in the unknowns that no move has taken."""
    values: dict[Symbol, Expr] = {}
    for move in reversed(moves):
        value = substitute(move.value, values)
        values[move.x] = value if value == move.value else neat(value, domain)
    return values


def in_closed_form(whole: Stage, moves: Sequence[Move], left: Stage, is_smooth: bool) -> Solution:
    domain = left.domain
    values = back_substituted(moves, domain)
    point = {x: values[x] for x in whole.unknowns}
    if not is_smooth:
        return Solution(point, left.height, None, None, None, left.assumptions)
    curvature = curvature_of(whole).applyfunc(lambda e: neat(substitute(e, point), domain))
    variance, determinant = inverse_of(curvature, domain)
    return Solution(point, left.height, curvature, variance, determinant, left.assumptions)


def curvature_of(stage: Stage) -> sp.ImmutableMatrix:
    unknowns = stage.unknowns
    return sp.ImmutableMatrix(
        [[-derivative(stage.score(x), z) for z in unknowns] for x in unknowns]
    )


def inverse_of(matrix: sp.ImmutableMatrix, domain: Domain) -> tuple[sp.ImmutableMatrix, Expr]:
    """With its determinant. A definite matrix can be swept along its diagonal, with no search."""
    count = matrix.rows
    if count == 1:
        return sp.ImmutableMatrix([1 / matrix[0]]), 1 / matrix[0]
    swept = sp.Matrix(matrix)
    determinant = S.One
    for k in range(count):
        pivot, row, column = swept[k, k], swept[k, :], swept[:, k]
        determinant /= pivot
        swept = swept - column * row / pivot
        swept[k, :], swept[:, k], swept[k, k] = row / pivot, -column / pivot, 1 / pivot
        swept = swept.applyfunc(lambda entry: normal(entry, domain))
    inverse = sp.ImmutableMatrix(swept.applyfunc(lambda entry: neat(entry, domain)))
    return inverse, neat(determinant, domain)


def at_a_summit(
    whole: ScalarSurface, moves: Sequence[Move], summit: Mapping[Symbol, float], error: float
) -> Solution:
    """`error` is that of the summit, in standard deviations."""
    point = place_of(whole, moves, summit)
    context = point.ctx
    curvature = -context.matrix([[point(e) for e in row] for row in whole.hessian.tolist()])
    scales = context.diag([1 / context.sqrt(curvature[k, k]) for k in range(curvature.rows)])
    balanced = scales * curvature * scales
    variance = scales * context.inverse(balanced) * scales
    estimates = {
        x: to_its_accuracy(point(x), context.sqrt(variance[k, k]), scales[k, k], error)
        for k, x in enumerate(whole.unknowns)
    }
    inflation = max(variance[k, k] * curvature[k, k] for k in range(variance.rows))
    digits = _MATRIX_DIGITS + int(context.log10(inflation))
    determinant = context.fprod(scales[k, k] ** 2 for k in range(scales.rows)) / context.det(
        balanced
    )
    return Solution(
        estimates,
        _height_at(whole, point),
        decimals(curvature.tolist(), digits),
        decimals(variance.tolist(), digits),
        rounded(determinant, FLOAT_DIGITS),
        whole.stage.assumptions,
        DIGITS,
    )


def _height_at(surface: ScalarSurface, point: Point) -> Expr:
    """With its decimal places, as the constant of the likelihood may cancel all before them."""
    height = point(surface.formula)
    digits = FLOAT_DIGITS + int(point.ctx.log10(1 + abs(height)))
    if not surface.formula.has(DataSum):
        height = point.with_digits(digits)(surface.formula)
    return rounded(height, digits)


def on_edges(
    whole: ScalarSurface, moves: Sequence[Move], summit: Mapping[Symbol, float], climb: Climb
) -> Solution:
    """The summit of a face. An end follows exactly from the decimals of the other unknowns."""
    stage = whole.stage
    for x, end in climb.edges:
        stage = on_face(stage, x, end)
    face = whole.of(stage)
    point: dict[Symbol, Expr] = {}
    if face.unknowns:
        point = dict(at_a_summit(face, moves, summit, climb.error).point)
    exact = {x: sp.Rational(str(value)) for x, value in point.items()}
    for x, end in reversed(climb.edges):
        exact[x] = substitute(end, exact)
        is_decimal = not free(end).isdisjoint(z for z in point if point[z].is_Float)
        point[x] = rounded(Point({})(exact[x]), FLOAT_DIGITS) if is_decimal else exact[x]
    height = _height_at(face, place_of(face, moves, summit))
    point = {x: point[x] for x in whole.unknowns}
    return Solution(point, height, None, None, None, whole.stage.assumptions, DIGITS)


def place_of(whole: ScalarSurface, moves: Sequence[Move], summit: Mapping[Symbol, float]) -> Point:
    """With the unknowns that the moves took."""
    values: dict[Symbol, Any] = dict(summit)
    for move in reversed(moves):
        values[move.x] = Point(dict(values), FLOAT_DIGITS)(whole.with_arrays(move.value))
    return Point(values, FLOAT_DIGITS)


def decimals(rows: Sequence[Sequence[Any]], digits: int) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix([[rounded(entry, digits) for entry in row] for row in rows])


def to_its_accuracy(value: Any, spread: Any, given_the_rest: Any, error: float) -> Expr:
    """Without the digits that the search has not settled, so that 1e-17 ± 1 is 0.

    Unknowns that are closely tied keep more, or rounding them would leave their ridge.
    """
    doubt = min(max(_FINEST, 10 * error) * spread, _COARSEST * given_the_rest)
    place = math.floor(math.log10(max(doubt, abs(value) * 1e-15)))
    digits = Decimal(float(value)).adjusted() - place + 1
    if value == 0 or digits < 1:
        return S.Zero
    return rounded(value, digits)
