"""Claims about formulas with matrices, each tried at every point."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.checking.matrices.peers import Frozen, log_density, peer
from symprior.checking.matrices.points import Points
from symprior.checking.report import NO_POINT, Finding, failed, inconclusive, passed
from symprior.core.matrices import Atom, DefiniteLetter, Letter
from symprior.core.steps import Step
from symprior.evaluation.floats.matrices import Arrays
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.special.certified import NoValueError

Sides = Iterable[tuple[Any, Any]]  # numbers, or matrices of them

EXACT_DIGITS = 20
FLOAT_DIGITS = 8
_MOVES = 2
_SHOWN = 4  # entries
_NEGLIGIBLE = 1e-25  # where both sides cancel to nothing


def at_each_point(
    subject: Any, points: Points, sides: Callable[[SmallMatrices], Sides], digits: int
) -> Finding:
    scores = []
    for count, point in enumerate(points.each, 1):
        try:
            pairs = list(sides(point))
        except NoValueError as error:
            return replace(inconclusive(f"No value: {error}."), subject=subject)
        for left, right in pairs:
            scores.append(agreement(left, right, digits))
            if scores[-1] < digits:
                sizes = {x: point.values[x] for x in points.space.size_symbols}
                words = f"The sides are {' and '.join(where_they_differ(left, right))}"
                return replace(failed(words, sizes, count, int(scores[-1])), subject=subject)
    if not scores:
        return replace(inconclusive(NO_POINT), subject=subject)
    return replace(passed(len(points.each), int(min(scores))), subject=subject)


def _entries(value: Any) -> list[Any]:
    return np.ravel(np.array(value.tolist() if hasattr(value, "tolist") else value)).tolist()


def agreement(left: Any, right: Any, digits: int) -> float:
    """To how many digits they agree, up to two more than are asked for."""
    first, second = _entries(left), _entries(right)
    if len(first) != len(second) or not all(map(mpmath.isfinite, first + second)):
        return 0
    largest = max(map(abs, first + second))
    error = max(abs(a - b) for a, b in zip(first, second, strict=True))
    if error == 0 or (0 in (*first, *second) and error < _NEGLIGIBLE):
        return digits + 2
    return max(0, min(digits + 2, -float(mpmath.log10(error / largest))))


def where_they_differ(left: Any, right: Any) -> list[str]:
    """A few entries of each, among them those that lie furthest apart."""
    sides = _entries(left), _entries(right)
    gaps = [abs(a - b) for a, b in zip(*sides, strict=False)]
    start = max(0, gaps.index(max(gaps)) + 1 - _SHOWN)
    shown = [side[start : start + _SHOWN] for side in sides]
    return [", ".join(mpmath.nstr(mpmath.mpf(entry), 10) for entry in side) for side in shown]


def ratios(
    left: Expr, right: Expr, variables: Sequence[Symbol], points: Points, point: SmallMatrices
) -> Iterator[tuple[Any, Any]]:
    """Their ratio here, beside its size at other values of the variables."""
    here = _ratio(left, right, point)
    for _ in range(_MOVES):
        moved = points.moved(point, variables)
        if moved is None:
            raise NoValueError("the variables cannot move")
        yield here, abs(_ratio(left, right, moved))


def _ratio(left: Expr, right: Expr, point: SmallMatrices) -> Any:
    below = point.number(right)
    return point.number(left) / below if below else mpmath.inf


def check_step(step: Step, points: Points) -> Finding:
    def sides(point: SmallMatrices) -> Sides:
        if step.relation == "∝":
            return ratios(step.left, step.expression, step.variables, points, point)
        return [(point(step.left), point(step.expression))]

    return at_each_point(step, points, sides, EXACT_DIGITS)


def as_argument(value: Expr, number: Callable[[Expr], Any], dense: Callable[[Atom], Any]) -> Any:
    """A float, a flat vector or a matrix, as SciPy takes it."""
    if not isinstance(value, Atom):
        return float(number(value))
    return dense(value)[:, 0] if value.columns == 1 else dense(value)


def peer_at(name: str, arguments: Sequence[Expr], point: SmallMatrices) -> Frozen:
    return peer(name, [as_argument(value, point.number, point.floats) for value in arguments])


def check_law(
    name: str, arguments: Sequence[Expr], x: Letter, density: Expr, points: Points
) -> Finding:
    """A density against SciPy's own for the family that it is said to be."""

    def sides(point: SmallMatrices) -> Sides:
        value = point.values[x.symbol]
        try:
            law = peer_at(name, arguments, point)
        except (ValueError, np.linalg.LinAlgError):  # the arguments are outside their ranges
            return [(point.number(density), mpmath.nan)]
        log = log_density(law, value if isinstance(x, DefiniteLetter) else value[:, 0])
        return [(point.number(density), mpmath.exp(log))]

    return at_each_point(f"{x.symbol} is {name}", points, sides, FLOAT_DIGITS)


def check_floats(formulas: Sequence[Expr], points: Points) -> Finding:
    """The factorisations that give users their numbers, against the formulas as they read."""

    def sides(point: SmallMatrices) -> Sides:
        arrays = Arrays(point.values)
        for formula in formulas:
            is_matrix = isinstance(formula, Atom)
            yield (
                arrays(formula) if is_matrix else arrays.number(sp.sympify(formula)),
                point(formula),
            )

    return at_each_point("the result in floats", points, sides, FLOAT_DIGITS)
