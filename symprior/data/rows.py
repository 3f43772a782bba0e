"""Sums and products over many observations, in linear time and without cancellation.

A polynomial is summed exactly, in integers. Anything else is summed in ball arithmetic, to so many
digits that differences such as n log ȳ - Σ log yᵢ keep theirs.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, S, Symbol

from symprior.core.expressions import build, multiply_out, rewrite, split, subexpressions
from symprior.core.nodes import free
from symprior.data.balls import Balls
from symprior.data.decimals import Array, Decimals, exact
from symprior.evaluation.floats.evaluator import Floats, Value
from symprior.evaluation.precise.certified import ball_precision
from symprior.evaluation.precise.point import Point

_BLOCK = 16_384  # rows at a time, so that few Python objects are alive at once
BRANCHING = (sp.Piecewise, sp.Abs, sp.sign, sp.Max, sp.Min)


class Fold(NamedTuple):
    expr: Expr
    operation: Any  # np.add or np.multiply, over the rows


class Rows:
    """Observations, each float with the meaning that `exact` gives it."""

    def __init__(self, columns: dict[Symbol, Array], digits: int) -> None:
        self.columns, self.digits = columns, digits
        self._decimals: dict[tuple[Symbol, int], Decimals] = {}
        self._sums: dict[Expr, Expr] = {}
        self._expected: dict[Fold, Any] = {}  # None, until the pass that finds them all
        self._halves: dict[Any, tuple[Rows, Rows]] = {}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def where(self, chosen: Array) -> "Rows":
        return Rows({y: column[chosen] for y, column in self.columns.items()}, self.digits)

    def holds(self, test: Any) -> Array:
        """For each row, whether the condition holds exactly."""
        floats = Floats(self.columns, {})
        if not (test.is_Relational and all(side.is_Symbol or side == 0 for side in test.args)):
            for y in free(test):  # a float is half a unit from what it means
                floats.values[y] = Value(self.columns[y], np.abs(self.columns[y]))
        with np.errstate(all="ignore"):
            truth, doubt = (np.broadcast_to(a, len(self)) for a in floats.holds(test))
        if not np.any(doubt):
            return truth
        symbols = [y for y in self.columns if y in free(test)] or list(self.columns)
        table = np.column_stack([self.columns[y][doubt] for y in symbols])
        distinct, which = np.unique(table, axis=0, return_inverse=True)
        points = (Point(dict(zip(symbols, map(exact, row), strict=True))) for row in distinct)
        truth = truth.copy()
        truth[doubt] = np.array([point.holds(test) for point in points])[which.ravel()]
        return truth

    def expect(self, bodies: Iterable[Expr]) -> None:
        """Sum the terms of all these in one pass, which shares their logarithms and quotients."""
        for body in bodies:
            for rows, _, term in self._terms(body):
                if _is_monomial(term) or not free(term) <= set(self.columns):
                    continue
                if not rows._repeats(free(term)):
                    rows._expected[_fold_for(term)] = None

    def total(self, body: Expr) -> Expr:
        """Σ body, or NaN if it has no finite value."""
        return sp.Add(*(constant * rows._sum(term) for rows, constant, term in self._terms(body)))

    def _terms(self, body: Expr) -> Iterator[tuple["Rows", Expr, Expr]]:
        for rows, branch in self._branches(body):
            for term in sp.Add.make_args(multiply_out(branch)):
                yield rows, *split(term, *self.columns)

    def product(self, body: Expr) -> Expr:
        """Π body, for a body that is positive, as the exponential of a decimal."""
        logs = [rows._settled(Fold(branch, np.multiply)) for rows, branch in self._branches(body)]
        return build(sp.exp, sp.Add(*logs))

    def _branches(self, body: Expr) -> Iterator[tuple["Rows", Expr]]:
        """Groups of rows, each with the smooth formula that the body is there."""
        if not len(self):
            return
        forks = [node for node in subexpressions(body, *BRANCHING) if free(node)]
        if not forks:
            yield self, body
            return
        test, *choices = _fork(forks[0])
        if test not in self._halves:
            truth = self.holds(test)
            self._halves[test] = self.where(truth), self.where(~truth)
        for rows, choice in zip(self._halves[test], choices, strict=True):
            if len(rows):
                yield from rows._branches(_replaced(body, forks[0], choice))

    def _sum(self, term: Expr) -> Expr:
        if term not in self._sums:
            if term == 1:
                found = sp.Integer(len(self))
            elif _is_monomial(term):
                found = self._power_sum(term.as_powers_dict())
            else:
                found = self._settled(_fold_for(term))
            self._sums[term] = found
        return self._sums[term]

    def _decimals_at(self, y: Symbol, start: int) -> Decimals:
        if (y, start) not in self._decimals:
            self._decimals[y, start] = Decimals.of(self.columns[y][start : start + _BLOCK])
        return self._decimals[y, start]

    def _power_sum(self, powers: dict[Symbol, Expr]) -> Expr:
        total = Fraction(0)
        for start in range(0, len(self), _BLOCK):
            factors, unit = [], Fraction(1)
            for y, power in powers.items():
                multiples, own_unit = self._decimals_at(y, start).as_multiples()
                factors += [multiples] * int(power)
                unit *= own_unit ** int(power)
            total += unit * sum(reduce(np.multiply, factors))
        return sp.Rational(total.numerator, total.denominator)

    def _settled(self, fold: Fold) -> Expr:
        """The sum, or the logarithm of the product, as a decimal whose digits are certain."""
        needed = math.ceil(self.digits * math.log2(10))
        for bits in (needed + 64, 2 * needed + 64, 4 * needed + 2200):
            with ball_precision(bits):
                ball = self._folded(fold, bits)
                if fold.operation is np.multiply:
                    ball = ball.log()
                if ball.is_finite() and ball.rel_accuracy_bits() >= needed:
                    return sp.Rational(ball.mid().str(self.digits, radius=False))
        # Terms that cancel to the last of all these digits cancel exactly.
        return S.Zero if ball.is_finite() and ball.rad() < arb(2) ** -2200 else S.NaN

    def _folded(self, fold: Fold, bits: int) -> arb:
        if self._repeats(free(fold.expr)):
            y = next(iter(free(fold.expr) or self.columns))
            distinct, counts = np.unique(self.columns[y], return_counts=True)
            return Rows({y: distinct}, self.digits)._one_pass([fold], bits, counts)[fold]
        if fold not in self._expected:
            return self._one_pass([fold], bits)[fold]
        if self._expected[fold] is None:
            self._expected.update(self._one_pass(list(self._expected), bits))
        return self._expected.pop(fold)

    def _one_pass(
        self, folds: list[Fold], bits: int, counts: Array | None = None
    ) -> dict[Fold, arb]:
        results = {fold: arb(fold.operation.identity) for fold in folds}
        symbols = frozenset().union(*(free(fold.expr) for fold in folds))
        for start in range(0, len(self), _BLOCK):
            block = slice(start, start + _BLOCK)
            columns = {y: column[block] for y, column in self.columns.items()}
            balls = Balls(columns, {y: self._decimals_at(y, start) for y in symbols}, bits)
            repeats = None if counts is None else counts[block]
            for fold in folds:
                part = balls.folded(fold.expr, fold.operation, repeats)
                results[fold] = fold.operation(results[fold], part)
        return results

    def _repeats(self, symbols: frozenset[Symbol]) -> bool:
        """Whether the values repeat so often, as counts do, that it pays to sort them."""
        if len(symbols) != 1:
            return not symbols
        head = self.columns[next(iter(symbols))][:_BLOCK]
        return 2 * len(np.unique(head)) <= len(head)


def _is_monomial(term: Expr) -> bool:
    powers = term.as_powers_dict().items()
    return term == 1 or all(y.is_Symbol and k.is_Integer and k > 0 for y, k in powers)


def _fold_for(term: Expr) -> Fold:
    """A sum of logarithms needs one logarithm, and not a million."""
    return Fold(term.args[0], np.multiply) if isinstance(term, sp.log) else Fold(term, np.add)


def _fork(node: Expr) -> tuple[Any, Expr, Expr]:
    """A condition, and the node's value where that holds and where it does not."""
    first, *rest = node.args
    if isinstance(node, sp.Piecewise):
        return first.cond, first.expr, sp.Piecewise(*rest) if rest else S.NaN
    if isinstance(node, sp.Abs):
        return sp.Ge(first, 0), first, -first
    if isinstance(node, sp.sign):
        return sp.Gt(first, 0), S.One, sp.Piecewise((-1, sp.Lt(first, 0)), (0, True))
    other = node.func(*rest)
    return (sp.Ge if isinstance(node, sp.Max) else sp.Le)(first, other), first, other


def _replaced(body: Expr, old: Expr, new: Expr) -> Expr:
    return rewrite(body.xreplace({old: new}), lambda node: node)
