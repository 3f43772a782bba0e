"""Finds the parameters that meet beliefs, numerically."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import ndtri
from sympy import Expr, S, Symbol

from symprior.bayes.beliefs import Belief
from symprior.bayes.candidates import Candidates
from symprior.bayes.data import exact
from symprior.core.expressions import is_open, subexpressions
from symprior.core.nodes import free
from symprior.numeric.fitting import fit, polish
from symprior.numeric.floats import UNIT, Floats, Value
from symprior.numeric.quantiles import unfolded
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError


def _vectorised(expr: Any, parameters: list[Symbol]) -> Callable[[Floats, list[Any]], Any]:
    """Quick floats, with no bound on their error: the fit is verified afterwards."""
    sums = {
        s: sp.Dummy()
        for s in subexpressions(expr, sp.Sum)
        if (s.limits[0][2] - s.limits[0][1]).is_Integer
    }
    outer = expr.xreplace(sums) if sums else expr
    slow, numbers = (
        is_open(outer),
        {r: Value(np.float64(r.p / r.q), 0.0) for r in subexpressions(expr, sp.Rational)},
    )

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


def fitted_values(family: Candidates, beliefs: list[Belief]) -> tuple[dict[Symbol, Expr], float]:
    """Least squares: probabilities on the probit scale, other beliefs by their relative miss."""
    parameters, domain, constants = family.parameters, family.prior.domain, {}  # type: ignore[var-annotated]
    sides = [family.sides(b) for b in beliefs]
    # The smaller side of a probability keeps its digits.
    flipped = [b.kind == "P" and float(b.value) > 0.5 for b in beliefs]
    functions = [
        _vectorised(side[flip], parameters) for side, flip in zip(sides, flipped, strict=True)
    ]
    targets = [
        float(1 - b.value if flip else b.value) for b, flip in zip(beliefs, flipped, strict=True)
    ]
    numbers = [
        float(v)
        for b in beliefs
        for v in ([b.value] if b.kind != "P" else (b.lower, b.upper))
        if not v.is_infinite
    ]
    spread = float(np.ptp(numbers)) or abs(numbers[0]) or 1.0
    spread = next(
        (
            float(b.value) ** (1 if b.kind == "sd" else 0.5)
            for b in beliefs
            if b.kind in ("sd", "var")
        ),
        spread,
    )
    units = [
        spread if domain[p].is_line and domain[family.prior.variables[0]].is_line else 1.0
        for p in parameters
    ]

    fixed_ends = {
        e: float(e) for p in parameters for e in (domain[p].lower, domain[p].upper) if not free(e)
    }

    def columns(points: Any) -> list[Any]:
        found: dict[Symbol, Any] = {}
        for p, unit, t in zip(parameters, units, points.T, strict=True):
            lower, upper = (
                fixed_ends[e] if e in fixed_ends else Floats(found, constants).value(e).value
                for e in (domain[p].lower, domain[p].upper)
            )
            found[p] = (
                unit * t
                if domain[p].is_line
                else lower + np.exp(t)
                if domain[p].upper is sp.oo
                else unfolded(t, (lower, upper))
            )
        return list(found.values())

    def residuals(points: Any) -> Any:
        values = columns(points)
        floats, rows = (
            Floats(dict(zip(parameters, values, strict=True)), constants),
            np.empty((len(points), len(beliefs))),
        )
        for k, (belief, function, target, side) in enumerate(
            zip(beliefs, functions, targets, sides, strict=True)
        ):
            value = function(floats, values)
            miss = (
                ndtri(value) - ndtri(target)
                if belief.kind == "P"
                else np.log(value / target)
                if belief.kind in ("sd", "var")
                else (value - target) / spread
            )
            rows[:, k] = (
                miss if side[2] is S.true else np.where(floats.holds(side[2])[0], miss, np.nan)
            )
        return rows

    sizes = {
        abs(v) ** k
        for v in (*numbers, spread, *(1 - v for v in numbers if 0.9 < v < 1))
        if v
        for k in (1, -1)
    }
    few = any(s[0].has(sp.Integral) for s in sides)
    guesses = []
    for p, unit in zip(parameters, units, strict=True):
        where = domain[p]
        if where.is_line:
            guesses.append(
                sorted(
                    {
                        0.0,
                        *(v / unit for v in (*numbers, min(numbers) - spread)),
                        *(np.log(v) for v in numbers if v > 0 and unit == 1),
                    }
                )
            )
        else:
            tries = {
                0.3,
                1.5,
                6.0,
                *sizes,
                *(
                    ()
                    if few
                    else (
                        spread**2,
                        spread**-2,
                        0.03,
                        40.0,
                        min(np.abs(numbers)) / 2 or 1,
                        3 * spread,
                    )
                ),
            }
            guesses.append(
                sorted(
                    {-2.0, 0.0, 2.0}
                    if not where.upper.is_infinite and not where.lower.is_infinite
                    else {float(np.log(v)) for v in tries}
                )
            )
    point, miss = fit(residuals, guesses, exact=len(beliefs) == len(parameters))
    found = [float(column[0]) for column in columns(point[None])]
    values = {
        p: _tidied(v * (abs(v) > 1e-14 * unit or not domain[p].is_line))
        for p, v, unit in zip(parameters, found, units, strict=True)
    }
    if len(beliefs) > len(parameters) or not miss < 1e-3:
        return values, miss
    formulas = [side[flip] for side, flip in zip(sides, flipped, strict=True)]
    floats = Floats(dict(zip(parameters, map(np.float64, found), strict=True)), constants)
    with np.errstate(all="ignore"):
        if miss < 1e-12 and all(
            is_open(f) or floats.value(f).error * UNIT < 1e-11 * abs(t)
            for f, t in zip(formulas, targets, strict=True)
        ):
            return values, miss
    wanted = [1 - b.value if flip else b.value for b, flip in zip(beliefs, flipped, strict=True)]
    return polish([(f - t) / (t or 1) for f, t in zip(formulas, wanted, strict=True)], values)


def _tidied(value: float) -> Expr:
    """A value that is round to within the solver's error is meant to be round."""
    short = float(f"{value:.8g}")
    return (
        exact(short if abs(short - value) <= 4e-15 * abs(value) else value)
        if np.isfinite(value)
        else S.Zero
    )
