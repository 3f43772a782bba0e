"""The trials of `definitions` for a model with matrices, at the data or at small sizes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from symprior.checking.matrices.claims import FLOAT_DIGITS, Sides, at_each_point
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.core.matrices import Atom, DefiniteLetter
from symprior.evaluation.floats.matrices import Arrays
from symprior.evaluation.floats.matrix_factors import definite_triangle
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.results.matrices.derivation import MatrixDerivation
from symprior.special.certified import NoValueError, Number
from symprior.special.rounding import UNIT
from symprior.verbs.estimation.definitions import CONTEXT, Trial, findings_on
from symprior.verbs.estimation.matrix_objective import Layout, MatrixObjective

_LARGE_SAMPLE = 200  # beyond which far rivals take too long, as they go to mpmath term by term
_STEP = 2.0**-30  # which floats add exactly to the seeded values
_ROUNDING = 1e-14  # of the logarithm, for each observation and for each unit of its size


def of_matrix_maximum(
    objective: MatrixObjective,
    given: Arrays,
    points: Points,
    summit: Expr,
    variance: Any,
    evidence: Expr | None = None,
) -> list[Finding]:
    """`given` has the data, and the values of any letters that the claims hold."""

    def trials() -> Iterator[Trial]:
        for arrays in points.around(given) if objective.lacking else [given]:
            layout = Layout(objective.model.space, objective.unknowns, arrays)
            count = max(
                np.size(arrays.values[y]) for y in objective.model.variables if y in arrays.values
            )
            sizes = {x: arrays.values[x] for x in layout.space.size_symbols if x in arrays.values}
            try:
                entries = layout.packed(_parts(_dense(summit, arrays), layout))
                covariance = None if variance is None else _dense(variance, arrays)
                blur = _ROUNDING * count + _blur(entries, covariance, count)
                yield Trial(
                    partial(_height, objective.joint, layout, blur),
                    list(map(CONTEXT.mpf, entries)),
                    None if covariance is None else CONTEXT.matrix(covariance.tolist()),
                    sizes,
                    evidence=None if evidence is None else CONTEXT.mpf(arrays.number(evidence)),
                    is_dear=count > _LARGE_SAMPLE,
                )
            except NoValueError:
                continue

    return findings_on(trials())


def _blur(entries: np.ndarray, covariance: np.ndarray | None, count: int) -> float:
    """What the residuals lose where an estimate is far from 0 in its standard deviations."""
    if covariance is None or not np.all(np.diag(covariance) > 0):
        return 0.0
    return float(UNIT * count**0.5 * np.sum(np.abs(entries) / np.sqrt(np.diag(covariance))))


def _dense(value: Any, arrays: Arrays) -> np.ndarray:
    if isinstance(value, Atom):
        return arrays(value)
    return np.atleast_2d(float(arrays.number(value)) if isinstance(value, Expr) else value)


def _parts(whole: np.ndarray, layout: Layout) -> Mapping[Symbol, np.ndarray]:
    """The unknowns stand in one column, or side by side if one is a matrix."""
    if whole.shape[1] == 1:
        return {x: whole[place] for x, place in layout.slices.items()}
    widths = [layout.arrays.size(layout.space.letters[x].columns) for x in layout.unknowns]
    return dict(zip(layout.unknowns, np.hsplit(whole, np.cumsum(widths)[:-1]), strict=True))


@np.errstate(all="ignore")
def _height(
    joint: Expr, layout: Layout, blur: float, place: Sequence[Number]
) -> tuple[Number, float]:
    entries = np.array(place, dtype=float)
    values = layout.unpacked(entries)
    matrices = [
        v for x, v in values.items() if isinstance(layout.space.letters.get(x), DefiniteLetter)
    ]
    is_inside = np.all((layout.chart.lower <= entries) & (entries <= layout.chart.upper))
    if not is_inside or any(definite_triangle(matrix) is None for matrix in matrices):
        return -CONTEXT.inf, 0.0
    log = CONTEXT.log(layout.arrays.at(values).number(joint))
    if not (isinstance(log, CONTEXT.mpf) and CONTEXT.isfinite(log)):
        raise NoValueError("the density is beyond the floats")
    return log, blur + _ROUNDING * abs(float(log))


def of_scores(
    objective: MatrixObjective, derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    """The stated gradient, against differences of the logarithm."""

    def sides(point: SmallMatrices) -> Sides:
        layout = Layout(objective.model.space, objective.unknowns, Arrays(point.values))
        entries = layout.packed(point.values)
        slopes = []
        for step in _STEP * np.eye(len(entries)):
            below, above = (point.at(layout.unpacked(entries + way * step)) for way in (-1, 1))
            ratio = above.number(objective.joint) / below.number(objective.joint)
            slopes.append(CONTEXT.log(ratio) / (2 * _STEP))
        return [(slopes, point(derivation.value))]

    return [
        at_each_point("the equations are the derivatives of log L", points, sides, FLOAT_DIGITS)
    ]
