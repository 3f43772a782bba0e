"""Sums and products over many observations, in linear time and without cancellation.

A body with cases (Piecewise, Abs, sign, Max, Min) first splits the rows into groups, on each of
which it is one smooth formula. That is multiplied out, and each term is summed by itself.

- A monomial is summed exactly: the values of a column are whole multiples of one unit.
- Any other term is summed in ball arithmetic, at a precision that rises until `digits` digits are
  certain. They are so many that differences such as n log ȳ - Σ log yᵢ keep theirs.
- Σ log g is found as log Π g, and a term in a column that repeats, as counts do, once for each
  distinct value.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import NamedTuple

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import build, rewrite
from symprior.core.nodes import free
from symprior.core.parts import multiply_out, split, subexpressions
from symprior.data.meaning.balls import as_balls
from symprior.data.meaning.decimals import Array, Decimals, exact
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.precise.point import Point
from symprior.special.certified import ball_precision
from symprior.special.rounding import Value

_BLOCK = 16_384  # rows at a time, so that few Python objects are alive at once
_GUARD_BITS = 64
_VANISHING_BITS = 2200  # 2^-2200 is below the square of the smallest float
BRANCHING = (sp.Piecewise, sp.Abs, sp.sign, sp.Max, sp.Min)


class Fold(NamedTuple):
    expr: Expr
    operation: np.ufunc  # np.add or np.multiply, over the rows


class _Term(NamedTuple):
    """One term of a body, on the rows where it applies."""

    rows: "Rows"
    constant: Expr
    varying: Expr


class _Fork(NamedTuple):
    test: Boolean
    if_true: Expr
    if_false: Expr


class Rows:
    """Observations, each float with the meaning that `exact` gives it."""

    def __init__(self, columns: dict[Symbol, Array], digits: int) -> None:
        self.columns = columns
        self.digits = digits
        self._decimals: dict[tuple[Symbol, int], Decimals] = {}
        self._sums: dict[Expr, Expr] = {}
        self._expected: list[Fold] = []  # to be found in one pass, when the first is needed
        self._ready: dict[Fold, arb] = {}
        self._halves: dict[Boolean, tuple[Rows, Rows]] = {}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def where(self, chosen: Array) -> "Rows":
        return Rows({y: column[chosen] for y, column in self.columns.items()}, self.digits)

    def holds(self, test: Boolean) -> Array:
        """For each row, whether the condition holds exactly."""
        floats = Floats(self.columns, {})
        if not _compares_bare_values(test):
            for y in free(test):  # a float is half a unit from what it means
                floats.values[y] = Value(self.columns[y], np.abs(self.columns[y]))
        with np.errstate(all="ignore"):
            truth, doubt = (np.broadcast_to(a, len(self)) for a in floats.holds(test))
        if not np.any(doubt):
            return truth
        truth = truth.copy()
        truth[doubt] = self.where(doubt)._holds_precisely(test)
        return truth

    def _holds_precisely(self, test: Boolean) -> Array:
        symbols = [y for y in self.columns if y in free(test)] or list(self.columns)
        table = np.column_stack([self.columns[y] for y in symbols])
        distinct, which = np.unique(table, axis=0, return_inverse=True)
        points = (Point(dict(zip(symbols, map(exact, row), strict=True))) for row in distinct)
        return np.array([point.holds(test) for point in points])[which.ravel()]

    def expect(self, bodies: Iterable[Expr]) -> None:
        """Sum the terms of all these in one pass, which shares their logarithms and quotients."""
        for body in bodies:
            for rows, _, term in self._terms(body):
                if _is_monomial(term) or not free(term) <= set(self.columns):
                    continue
                fold = _fold_for(term)
                if fold not in rows._expected and not rows._repeats(free(term)):
                    rows._expected.append(fold)

    def total(self, body: Expr) -> Expr:
        """Σ body, or NaN if it has no finite value."""
        return sp.Add(*(constant * rows._sum(term) for rows, constant, term in self._terms(body)))

    def _terms(self, body: Expr) -> Iterator[_Term]:
        for rows, branch in self._branches(body):
            for term in sp.Add.make_args(multiply_out(branch)):
                yield _Term(rows, *split(term, *self.columns))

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
        fork = _fork(forks[0])
        if fork.test not in self._halves:
            truth = self.holds(fork.test)
            self._halves[fork.test] = self.where(truth), self.where(~truth)
        for rows, choice in zip(
            self._halves[fork.test], (fork.if_true, fork.if_false), strict=True
        ):
            if len(rows):
                yield from rows._branches(_replaced(body, forks[0], choice))

    def _sum(self, term: Expr) -> Expr:
        if term not in self._sums:
            if term == 1:
                self._sums[term] = sp.Integer(len(self))
            elif _is_monomial(term):
                self._sums[term] = self._power_sum(term.as_powers_dict())
            else:
                self._sums[term] = self._settled(_fold_for(term))
        return self._sums[term]

    def _decimals_at(self, y: Symbol, start: int) -> Decimals:
        if (y, start) not in self._decimals:
            self._decimals[y, start] = Decimals.of(self.columns[y][start : start + _BLOCK])
        return self._decimals[y, start]

    def _power_sum(self, powers: dict[Symbol, Expr]) -> Expr:
        total = Fraction(0)
        for start in range(0, len(self), _BLOCK):
            factors: list[Array] = []
            unit = Fraction(1)
            for y, power in powers.items():
                multiples, own_unit = self._decimals_at(y, start).as_multiples()
                factors += [multiples] * int(power)
                unit *= own_unit ** int(power)
            total += unit * sum(reduce(mul, factors))
        return sp.Rational(total.numerator, total.denominator)

    def _settled(self, fold: Fold) -> Expr:
        """The sum, or the logarithm of the product, as a decimal whose digits are certain."""
        needed = math.ceil(self.digits * math.log2(10))
        for bits in (needed + _GUARD_BITS, 2 * needed + _GUARD_BITS, 4 * needed + _VANISHING_BITS):
            with ball_precision(bits):
                ball = self._folded(fold, bits)
                if fold.operation is np.multiply:
                    ball = ball.log()
                if ball.is_finite() and ball.rel_accuracy_bits() >= needed:
                    return sp.Rational(ball.mid().str(self.digits, radius=False))
        if ball.is_finite() and ball.rad() < arb(2) ** -_VANISHING_BITS:
            return S.Zero  # terms that cancel to the last of all these digits cancel exactly
        return S.NaN

    def _folded(self, fold: Fold, bits: int) -> arb:
        if self._repeats(free(fold.expr)):
            y = next(iter(free(fold.expr) or self.columns))
            distinct, counts = np.unique(self.columns[y], return_counts=True)
            return Rows({y: distinct}, self.digits)._one_pass([fold], bits, counts)[fold]
        if fold not in self._expected:
            return self._one_pass([fold], bits)[fold]
        if fold not in self._ready:
            self._ready = self._one_pass(self._expected, bits)
        self._expected.remove(fold)  # so that a second try, with more bits, starts afresh
        return self._ready.pop(fold)

    def _one_pass(
        self, folds: list[Fold], bits: int, counts: Array | None = None
    ) -> dict[Fold, arb]:
        results = {fold: arb(fold.operation.identity) for fold in folds}
        symbols = frozenset().union(*(free(fold.expr) for fold in folds))
        for start in range(0, len(self), _BLOCK):
            block = slice(start, start + _BLOCK)
            columns = {y: column[block] for y, column in self.columns.items()}
            balls = as_balls(columns, {y: self._decimals_at(y, start) for y in symbols}, bits)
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


def _compares_bare_values(test: Boolean) -> bool:
    """As y < x and y > 0 do. Floats are in the same order as the numbers that they mean."""
    return bool(test.is_Relational) and all(side.is_Symbol or side == 0 for side in test.args)


def _is_monomial(term: Expr) -> bool:
    powers = term.as_powers_dict().items()
    return term == 1 or all(y.is_Symbol and k.is_Integer and k > 0 for y, k in powers)


def _fold_for(term: Expr) -> Fold:
    """A sum of logarithms needs one logarithm, and not a million."""
    if isinstance(term, sp.log):
        return Fold(term.args[0], np.multiply)
    return Fold(term, np.add)


def _fork(node: Expr) -> _Fork:
    """The first choice that one of the BRANCHING functions makes."""
    first, *rest = node.args
    if isinstance(node, sp.Piecewise):
        otherwise = sp.Piecewise(*rest) if rest else S.NaN
        return _Fork(first.cond, first.expr, otherwise)
    if isinstance(node, sp.Abs):
        return _Fork(sp.Ge(first, 0), first, -first)
    if isinstance(node, sp.sign):
        return _Fork(sp.Gt(first, 0), S.One, sp.Piecewise((-1, sp.Lt(first, 0)), (0, True)))
    other = node.func(*rest)
    if isinstance(node, sp.Max):
        return _Fork(sp.Ge(first, other), first, other)
    return _Fork(sp.Le(first, other), first, other)


def _replaced(body: Expr, old: Expr, new: Expr) -> Expr:
    return rewrite(body.xreplace({old: new}), lambda node: node)
