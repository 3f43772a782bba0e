"""A quick look at a formula in floats, to spare the proof of a sign that it does not keep."""

import math
import random
from collections.abc import Callable

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.core.nodes import Abbreviation, Over
from symprior.core.ranges import POSITIVE_REALS, Range, range_with
from symprior.special.table import record_of

_CLEAR = 1e-9  # the share of its largest term above which a sum's sign is trusted


class TrialPoint:
    """One seeded point within the ranges. Its values are NaN where floats cannot tell."""

    def __init__(self, range_of: Callable[[Symbol], Range], seed: int) -> None:
        self.range_of = range_of
        self.seed = seed
        self.known: dict[Expr, float] = {}

    def __call__(self, expr: Expr) -> float:
        if expr not in self.known:
            self.known[expr] = math.nan  # a range may lead back to its own symbol
            self.known[expr] = self._value(expr)
        return self.known[expr]

    def sign(self, total: Expr) -> int:
        """The sign of a sum, or 0 if rounding hides it."""
        value = self(total)
        largest = max(abs(self(term)) for term in sp.Add.make_args(total))
        if not abs(value) > _CLEAR * largest:
            return 0
        return 1 if value > 0 else -1

    def _value(self, expr: Expr) -> float:
        if expr.is_Symbol:
            return self._inside(expr.name, self.range_of(expr))
        if expr.is_Atom:
            if expr.is_number and expr.is_extended_real:
                return float(expr)
            return math.nan
        if expr.is_Add:
            return sum(map(self, expr.args))
        if expr.is_Mul:
            return math.prod(map(self, expr.args))
        if expr.is_Pow:
            return self._call(np.power, expr)
        if isinstance(expr, sp.Integral | sp.Sum):  # a proof can know no more than its sign
            return math.exp(random.Random(len(self.known) + self.seed).uniform(-5, 5))
        if isinstance(expr, Over):
            return self(expr.body) * self._inside(str(len(self.known)), POSITIVE_REALS)
        if isinstance(expr, Abbreviation):
            return self._inside(str(expr.name), range_with(expr.signs))
        record = record_of(expr.func)
        if record and record.floats.value:
            return self._call(record.floats.value, expr)
        return math.nan

    def _call(self, function: Callable[..., float], call: Expr) -> float:
        arguments = [np.float64(self(a)) for a in call.args]
        with np.errstate(all="ignore"):
            value = float(function(*arguments))
        if math.isfinite(value):
            return value
        return math.nan

    def _inside(self, name: str, where: Range) -> float:
        rng = random.Random(f"{name} {self.seed}")
        lower, upper = self(where.lower), self(where.upper)
        step = math.exp(rng.uniform(-3, 3))
        if where.is_line:
            return step * rng.choice((-1, 1))
        if math.isinf(lower):
            return upper - step
        if math.isinf(upper):
            return lower + step
        return (lower + upper * step) / (1 + step)
