"""What the information means, and its prior. No calculus is used here."""

from itertools import product
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.matrices.claims import (
    EXACT_DIGITS,
    FLOAT_DIGITS,
    Sides,
    at_each_point,
    check_floats,
    ratios,
)
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.core.matrices import DefiniteLetter
from symprior.core.matrix_model import MatrixFactor, Space
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.results.matrices.derivation import MatrixDerivation
from symprior.verbs.information.blocks.cells import Information, OfFamily
from symprior.verbs.matrices.definitions import cubature

_STEP = 2.0**-22  # of a difference, which floats add exactly to a multiple of 1/64


def of_information(
    fisher: Information, matrix: Expr | None, derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    """u'Iu is the curvature of the expected log density along u."""
    matrix = derivation.value if matrix is None else matrix
    generator = np.random.default_rng(0)

    def sides(point: SmallMatrices) -> Sides:
        for _ in range(2):
            moves = {
                p: _direction(p, fisher.model.space, point, generator) for p in fisher.parameters
            }
            u = np.concatenate([coordinates for _, coordinates in moves.values()])
            steps = {p: step for p, (step, _) in moves.items()}
            curvature = sum(_curvature(part, steps, point) for part in fisher.parts)
            yield u @ point.floats(matrix) @ u, curvature

    finding = at_each_point("the information, by differences", points, sides, FLOAT_DIGITS)
    return [finding, check_floats([derivation.value], points)]


def _direction(
    p: Symbol, space: Space, point: SmallMatrices, generator: Any
) -> tuple[Any, np.ndarray]:
    """A change of the parameter, and its free coordinates."""
    step = (
        generator.integers(1, 9, np.shape(point.values[p]))
        * generator.choice([-1, 1], np.shape(point.values[p]))
        / 8
    )
    if isinstance(space.letters.get(p), DefiniteLetter):
        step = np.triu(step) + np.triu(step, 1).T
        return step, step[np.triu_indices(len(step))]
    if p in space.totals:
        step[-1] -= step.sum()
        return step, step[:-1, 0]
    return step, np.ravel(step)


def _along(point: SmallMatrices, steps: dict[Symbol, Any], size: float) -> SmallMatrices:
    return point.at(
        {
            p: point.values[p] + (size * step if np.ndim(step) else sp.Rational(size * float(step)))
            for p, step in steps.items()
        }
    )


def _curvature(part: Any, steps: dict[Symbol, Any], point: SmallMatrices) -> Any:
    if isinstance(part, OfFamily):
        total = 0
        for weight, place in cubature(part.law, point, 2 if part.law.member.is_elliptical else 1):
            up, middle, down = (
                _along(place, steps, h).number(part.factor.single) for h in (_STEP, 0, -_STEP)
            )
            total -= weight * point.context.log(up * down / middle**2) / _STEP**2
        return total * point.number(part.count)
    factor: MatrixFactor = part.factor
    total = 0
    for i in range(point.size(part.count)):
        here = point.at({factor.index: S(i + 1)}) if factor.index else point
        up, down = _along(here, steps, _STEP), _along(here, steps, -_STEP)
        slopes = [(up.number(m) - down.number(m)) / (2 * _STEP) for m in part.inputs]
        for (j, a), (k, b) in product(enumerate(slopes), repeat=2):
            total += a * b * here.number(part.weights[j, k])
    return total


def of_prior(
    determinant: Expr, variables: tuple[Symbol, ...], derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    def sides(point: SmallMatrices) -> Sides:
        return ratios(derivation.value**2, determinant, variables, points, point)

    return [at_each_point("the prior, against the information", points, sides, EXACT_DIGITS)]
