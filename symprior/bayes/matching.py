"""Finds the parameters that meet beliefs, numerically."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import ndtri
from sympy import Expr, S, Symbol

from symprior.bayes.beliefs import Belief, as_float
from symprior.bayes.candidates import Candidates
from symprior.core.errors import NotationError
from symprior.core.expressions import is_open, subexpressions
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.notation.formulas import number
from symprior.numeric.fitting import fit, is_isolated, polish
from symprior.numeric.floats import UNIT, Floats, Value
from symprior.numeric.quantiles import unfolded
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError

_SPREADS = {"sd": 1.0, "var": 0.5}  # the power that gives a length


def _vectorised(expr: Any, parameters: list[Symbol]) -> Callable[[Floats, list[Any]], Any]:
    """Quick floats, with no bound on their error: the fit is verified afterwards."""
    sums = {
        s: sp.Dummy()
        for s in subexpressions(expr, sp.Sum)
        if (s.limits[0][2] - s.limits[0][1]).is_Integer
    }
    outer = expr.xreplace(sums) if sums else expr
    slow, rationals = is_open(outer), subexpressions(expr, sp.Rational)
    rationals += [1 - r for r in rationals if 0.999 < as_float(r) < 1]  # as a beta's tail takes
    numbers = {r: Value(np.float64(as_float(r)), 0.0) for r in rationals}

    def at(floats: Floats, columns: list[Any]) -> Any:
        floats.values |= numbers
        if slow:
            return np.array(
                [
                    _slowly(expr, dict(zip(parameters, map(float, row), strict=True)))
                    for row in zip(*columns, strict=True)
                ]
            )
        for total, dummy in sums.items():
            k, first, last = total.limits[0]
            inputs = {
                k: np.arange(int(first), int(last) + 1.0)[:, None],
                **dict(zip(parameters, columns, strict=True)),
            }
            floats.values[dummy] = Value(
                Floats(inputs, floats.constants).value(total.function).value.sum(axis=0), 0.0
            )
        return floats.value(outer).value

    return at


def _slowly(expr: Expr, values: dict[Symbol, float]) -> float:
    try:
        return float(Point(values, 13)(expr))
    except NoValueError:
        return np.nan


class _Problem:
    """Least squares: probabilities on the probit scale, other beliefs by their relative miss.

    Each parameter has a coordinate on the whole line, which its range is folded onto.
    """

    def __init__(self, family: Candidates, beliefs: list[Belief]) -> None:
        self.beliefs, self.parameters = beliefs, family.parameters
        self.ranges = [family.prior.domain[p] for p in self.parameters]
        self.constants: dict[Expr, Any] = {}
        sides = [family.formula(b, complement=b.is_likely) for b in beliefs]
        self.formulas, self.conditions = [f for f, _ in sides], [c for _, c in sides]
        self.functions = [_vectorised(f, self.parameters) for f in self.formulas]
        self.wanted = [1 - b.value if b.is_likely else b.value for b in beliefs]
        self.targets = [as_float(value) for value in self.wanted]
        places = (v for b in beliefs for v in ([b.value] if b.kind != "P" else (b.lower, b.upper)))
        self.numbers = [as_float(v) for v in places if not v.is_infinite]
        spreads = [as_float(b.value) ** _SPREADS[b.kind] for b in beliefs if b.kind in _SPREADS]
        width = max(self.numbers) - min(self.numbers) or abs(self.numbers[0]) or 1.0
        self.spread = spreads[0] if spreads else width
        located = family.prior.domain[family.prior.variables[0]].is_line
        self.units = [self.spread if where.is_line and located else 1.0 for where in self.ranges]

    def columns(self, points: Any) -> list[Any]:
        found: dict[Symbol, Any] = {}
        for p, where, unit, t in zip(
            self.parameters, self.ranges, self.units, points.T, strict=True
        ):
            if where.is_line:
                found[p] = unit * t
            elif where.upper is sp.oo:
                found[p] = self._end(where.lower, found) + np.exp(t)
            else:
                found[p] = unfolded(
                    t, (self._end(where.lower, found), self._end(where.upper, found))
                )
        return list(found.values())

    def _end(self, end: Expr, earlier: dict[Symbol, Any]) -> Any:
        return Floats(earlier, self.constants).value(end).value if free(end) else as_float(end)

    def floats(self, columns: list[Any]) -> Floats:
        return Floats(dict(zip(self.parameters, columns, strict=True)), self.constants)

    def residuals(self, points: Any) -> Any:
        columns = self.columns(points)
        floats, rows = self.floats(columns), np.empty((len(points), len(self.beliefs)))
        for k, belief in enumerate(self.beliefs):
            value, target = self.functions[k](floats, columns), self.targets[k]
            if belief.kind == "P":
                rows[:, k] = ndtri(value) - ndtri(target)
            elif belief.kind in _SPREADS:
                rows[:, k] = np.log(value / target)
            else:
                rows[:, k] = (value - target) / self.spread
            if self.conditions[k] is not S.true:
                rows[:, k] = np.where(floats.holds(self.conditions[k])[0], rows[:, k], np.nan)
        return rows

    def guesses(self, where: Range, unit: float) -> list[float]:
        """Coordinates to start from, on the scales that the beliefs mention."""
        numbers, spread = self.numbers, self.spread
        if where.is_line:
            logs = [math.log(v) for v in numbers if v > 0 and unit == 1]
            return sorted({0.0, *(v / unit for v in (*numbers, min(numbers) - spread)), *logs})
        if not (where.lower.is_infinite or where.upper.is_infinite):
            return [-2.0, 0.0, 2.0]
        scales = (*numbers, spread, *(1 - v for v in numbers if 0.9 < v < 1))
        tries = {0.3, 1.5, 6.0, *(abs(v) ** k for v in scales if v for k in (1, -1))}
        if not any(f.has(sp.Integral) for f in self.formulas):  # each try would be a quadrature
            least = min(map(abs, numbers)) / 2 or 1
            tries |= {spread**2, spread**-2, 0.03, 40.0, least, 3 * spread}
        return sorted({round(1.5 * math.log(v)): math.log(v) for v in sorted(tries)}.values())

    def is_met(self, point: Any, found: list[float]) -> bool:
        """Whether floats show that this point meets the beliefs to the digits that are promised."""
        floats = self.floats(list(map(np.float64, found)))
        with np.errstate(all="ignore"):
            if any(map(is_open, self.formulas)):
                return bool(np.abs(self.residuals(point[None])).max() < 1e-12)
            values = zip(map(floats.value, self.formulas), self.targets, strict=True)
            return all(abs(v - t) + error * UNIT < 2e-11 * abs(t) for (v, error), t in values)


def fitted_values(family: Candidates, beliefs: list[Belief]) -> tuple[dict[Symbol, Expr], float]:
    """The best parameters, and by how much they miss the beliefs."""
    problem, determined = _Problem(family, beliefs), len(beliefs) == len(family.parameters)
    guesses = list(map(problem.guesses, problem.ranges, problem.units))
    point, miss = fit(problem.residuals, guesses, exact=determined)
    if miss < 1e-5 and not is_isolated(problem.residuals, point):
        raise NotationError(
            f"Many distributions of this family meet {' and '.join(map(str, beliefs))}. Add a "
            "belief that says something new, such as one about the spread."
        )
    found = [float(column[0]) for column in problem.columns(point[None])]
    values = {
        p: _tidied(0.0 if where.is_line and abs(v) <= 1e-14 * unit else v)
        for p, v, where, unit in zip(
            family.parameters, found, problem.ranges, problem.units, strict=True
        )
    }
    if not determined or not miss < 1e-3:
        return values, miss
    if problem.is_met(point, [as_float(value) for value in values.values()]):
        return values, 0.0
    pairs = zip(problem.formulas, problem.wanted, strict=True)
    return polish([(f - t) / (t or 1) for f, t in pairs], values)


def _tidied(value: float) -> Expr:
    """A value that is round to within the solver's error is meant to be round."""
    if not math.isfinite(value):
        return S.Zero
    short = float(f"{value:.6g}")
    return number(repr(short if abs(short - value) <= 1e-11 * abs(value) else value))
