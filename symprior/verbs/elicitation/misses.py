"""By how much the members of a family miss the beliefs, as a function for a solver."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import ndtri
from sympy import Expr, S, Symbol

from symprior.checking.estimates import plant_integrals
from symprior.core.expressions import is_open, subexpressions, substitute
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.precise.point import Point
from symprior.notation.formulas import number
from symprior.special.certified import NoValueError
from symprior.special.rounding import UNIT, Value
from symprior.verbs.elicitation.beliefs import Belief, as_float
from symprior.verbs.elicitation.candidates import Candidates
from symprior.verbs.elicitation.coordinates import unfolded

TOLERANCE = 2e-11  # of a belief that is met, relative to its value or its smaller tail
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
            return _by_quadrature(expr, parameters, columns)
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


def _by_quadrature(expr: Expr, parameters: list[Symbol], columns: list[Any]) -> Any:
    """The integrals of all points together, in floats, and NaN where they do not settle."""
    rows = np.column_stack(columns)
    found = np.full(len(rows), np.nan)
    usable = np.flatnonzero(np.isfinite(rows).all(axis=1))
    points = [Point(dict(zip(parameters, rows[k].tolist(), strict=True)), 13) for k in usable]
    if points:
        plant_integrals(points, [expr])
    for k, point in zip(usable, points, strict=True):
        with suppress(NoValueError):
            found[k] = float(point(expr))
    return found


class Misses:
    """Probabilities miss on the probit scale, and other beliefs by their relative error.

    Each parameter has a coordinate on the whole line, which its range is folded onto. Where the
    beliefs lie far from 0 for their spread, a location is measured from one of them.
    """

    def __init__(self, family: Candidates, beliefs: list[Belief]) -> None:
        self.beliefs, self.parameters = beliefs, family.parameters
        self.ranges = [family.prior.domain[p] for p in self.parameters]
        self.constants: dict[Expr, Any] = {}
        sides = [family.formula(b, complement=b.is_likely) for b in beliefs]
        self.formulas, self.conditions = [f for f, _ in sides], [c for _, c in sides]
        self.wanted = [1 - b.value if b.is_likely else b.value for b in beliefs]
        places = [place for belief in beliefs for place in belief.places]
        self.numbers = [as_float(place) for place in places] or [0.0]
        spreads = [b.number ** _SPREADS[b.kind] for b in beliefs if b.kind in _SPREADS]
        width = max((abs(as_float(a - b)) for a, b in combinations(places, 2)), default=0.0)
        self.spread = spreads[0] if spreads else width or abs(self.numbers[0]) or 1.0
        self.origins: dict[Symbol, Expr] = {}
        if abs(self.numbers[0]) > 1000 * self.spread and family.locations:
            self._measure_from(places[0], family)
            self.numbers = [as_float(place - places[0]) for place in places]
        self.functions = [_vectorised(f, self.parameters) for f in self.formulas]
        self.targets = [as_float(value) for value in self.wanted]
        self.is_slow = [f.has(sp.Integral) for f in self.formulas]
        is_located = family.prior.domain[family.prior.variables[0]].is_line
        self.units = [
            self.spread if where.is_line and (is_located or p in family.locations) else 1.0
            for p, where in zip(self.parameters, self.ranges, strict=True)
        ]
        self.guesses = list(map(self._guesses, self.ranges, self.units))

    def _measure_from(self, origin: Expr, family: Candidates) -> None:
        """The beliefs move, and not the formulas, in which large numbers would have to cancel."""
        self.origins = dict.fromkeys(family.locations, origin)
        moved = {p: origin + p for p in family.locations}
        for k, belief in enumerate(self.beliefs):
            shift = origin if belief.kind in ("mean", "mode") else S.Zero
            self.wanted[k] -= shift
            if belief.variable in family.prior.variables:
                ends = {"lower": belief.lower - origin, "upper": belief.upper - origin}
                nearer = replace(belief, formulas={}, **ends)
                self.formulas[k] = family.formula(nearer, complement=belief.is_likely)[0]
            else:
                self.formulas[k] = substitute(self.formulas[k], moved) - shift
        for k, p in enumerate(self.parameters):
            if p in moved and not self.ranges[k].symbols:
                self.conditions[0] = sp.And(self.conditions[0], *self.ranges[k].conditions(p))
                self.ranges[k] = Range()
        self.conditions = [substitute(condition, moved) for condition in self.conditions]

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

    def residuals(self, points: Any, among: Sequence[int] | None = None) -> Any:
        """A row for each point, and a column for each belief, or for those at these positions."""
        among = range(len(self.beliefs)) if among is None else among
        columns = self.columns(points)
        floats, rows = self.floats(columns), np.empty((len(points), len(among)))
        for column, k in enumerate(among if len(points) else ()):
            value, target = self.functions[k](floats, columns), self.targets[k]
            if self.beliefs[k].kind == "P":
                miss = ndtri(np.minimum(np.maximum(value, 0), 1)) - ndtri(target)
            elif self.beliefs[k].kind in _SPREADS:
                miss = np.log(value / target)
            else:
                miss = (value - target) / self.spread
            if self.conditions[k] is not S.true:
                miss = np.where(floats.holds(self.conditions[k])[0], miss, np.nan)
            rows[:, column] = miss
        return rows

    def _guesses(self, where: Range, unit: float) -> list[float]:
        """Coordinates to start from, on the scales that the beliefs mention."""
        numbers, spread = self.numbers, self.spread
        if where.is_line:
            logs = [math.log(v) for v in numbers if v > 0 and unit == 1]
            return sorted({0.0, *(v / unit for v in (*numbers, min(numbers) - spread)), *logs})
        if not (where.lower.is_infinite or where.upper.is_infinite):
            return [-2.0, 0.0, 2.0]
        scales = (*numbers, spread, *(1 - v for v in numbers if 0.9 < v < 1))
        tries = {0.3, 1.5, 6.0, *(abs(v) ** k for v in scales if v for k in (1, -1))}
        if not any(self.is_slow):  # each try would be a quadrature
            least = min(map(abs, numbers)) / 2 or 1
            tries |= {spread**2, spread**-2, 0.03, 40.0, least, 3 * spread}
        return sorted({round(1.5 * math.log(v)): math.log(v) for v in sorted(tries)}.values())

    def axes(self) -> list[Any]:
        """Coordinates to scan: close together around the guesses, and then far beyond them."""
        step, reach = (1.0, 10.0) if any(self.is_slow) else (0.5, 26.0)
        axes = []
        for where, guesses in zip(self.ranges, self.guesses, strict=True):
            if where.is_line:
                close = np.add.outer(guesses, step * np.arange(-4, 5)).ravel()
                beyond = np.sinh(np.arange(step, reach, 2 * step))
            else:
                close = np.arange(guesses[0] - 4 * step, guesses[-1] + 5 * step, step)
                beyond = np.arange(6 * step, reach, 2 * step)
            axis = np.concatenate([guesses[0] - beyond, close, guesses[-1] + beyond])
            axes.append(np.unique(np.round(2 * axis / step) * step / 2))
        return axes

    def values_at(self, point: Any) -> dict[Symbol, Expr]:
        """The parameters, each measured from its origin."""
        values = {}
        for k, column in enumerate(self.columns(point[None])):
            is_zero = self.ranges[k].is_line and abs(point[k]) <= 1e-13
            values[self.parameters[k]] = S.Zero if is_zero else _tidied(float(column[0]))
        return values

    def scales_at(self, point: Any) -> dict[Symbol, float]:
        """How far each parameter moves for a unit of its coordinate."""
        columns = self.columns(np.vstack([point, point + 0.1 * np.eye(len(point))]))
        return {
            p: 10 * abs(float(columns[k][k + 1] - columns[k][0]))
            for k, p in enumerate(self.parameters)
        }

    def absolute(self, values: dict[Symbol, Expr]) -> dict[Symbol, Expr]:
        return {p: v + self.origins[p] if p in self.origins else v for p, v in values.items()}

    def relative_errors(self) -> list[Expr]:
        pairs = zip(self.formulas, self.wanted, strict=True)
        return [(f - wanted) / (wanted or sp.Rational(self.spread)) for f, wanted in pairs]

    def is_met(self, values: dict[Symbol, Expr]) -> bool:
        """Whether these values are seen to meet the beliefs, to the promised digits."""
        if any(map(is_open, self.formulas)):
            point = Point(values, 13)
            with suppress(NoValueError):
                return all(abs(point(error)) < TOLERANCE for error in self.relative_errors())
            return False
        floats = self.floats([np.float64(as_float(value)) for value in values.values()])
        return all(
            abs(value - target) + error * UNIT < TOLERANCE * (abs(target) or self.spread)
            for (value, error), target in zip(
                map(floats.value, self.formulas), self.targets, strict=True
            )
        )


def _tidied(value: float) -> Expr:
    """A value that is round to within the solver's error is meant to be round."""
    if not math.isfinite(value):
        return S.Zero
    short = float(f"{value:.6g}")
    return number(repr(short if abs(short - value) <= 1e-11 * abs(value) else value))
