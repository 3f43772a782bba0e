"""A quick look at a formula in floats, to spare the proof of a sign that it does not keep."""

import math
import random
from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp
from scipy import special
from sympy import Expr, Symbol

from symprior.core.ranges import Range
from symprior.special.additions import Phi

_FUNCTIONS: dict[Any, Callable[..., float]] = {
    sp.Add: lambda *terms: math.fsum(terms),
    sp.Mul: lambda *factors: math.prod(factors),
    sp.Pow: math.pow,
    sp.exp: math.exp,
    sp.log: math.log,
    sp.Abs: abs,
    sp.Max: max,
    sp.Min: min,
    sp.polygamma: lambda order, x: float(special.polygamma(int(order), x)),
    Phi: lambda z: math.erfc(-z / math.sqrt(2)) / 2,
    **{
        getattr(sp, name): getattr(math, name)
        for name in ("gamma", "sin", "cos", "atan", "erf", "erfc")
    },
}


class Glimpse:
    """One seeded point within the ranges. Its values are NaN where floats cannot tell."""

    def __init__(self, ranges: Mapping[Symbol, Range], seed: int) -> None:
        self.ranges, self.seed = ranges, seed
        self.known: dict[Expr, float] = {}

    def __call__(self, expr: Expr) -> float:
        if expr not in self.known:
            self.known[expr] = math.nan
            try:
                if expr.is_Symbol:
                    self.known[expr] = self._inside(expr)
                elif expr.is_Atom:
                    self.known[expr] = float(expr)
                elif expr.func in _FUNCTIONS:
                    self.known[expr] = _FUNCTIONS[expr.func](*map(self, expr.args))
                elif isinstance(
                    expr, sp.Integral | sp.Sum
                ):  # a proof can know no more than its sign
                    self.known[expr] = math.exp(
                        random.Random(len(self.known) + self.seed).uniform(-5, 5)
                    )
            except (ArithmeticError, ValueError, TypeError):
                pass
        return self.known[expr]

    def _inside(self, x: Symbol) -> float:
        where, rng = self.ranges.get(x) or Range(), random.Random(f"{x.name} {self.seed}")
        lower, upper, step = self(where.lower), self(where.upper), math.exp(rng.uniform(-3, 3))
        if where.is_line:
            return step * rng.choice((-1, 1))
        if math.isinf(lower) or math.isinf(upper):
            return upper - step if math.isinf(lower) else lower + step
        return (lower + upper * step) / (1 + step)

    def sign(self, total: Expr) -> int:
        """The sign of a sum, or 0 if rounding hides it."""
        value = self(total)
        return (
            (value > 0) - (value < 0)
            if abs(value) > 1e-9 * max(abs(self(t)) for t in sp.Add.make_args(total))
            else 0
        )
