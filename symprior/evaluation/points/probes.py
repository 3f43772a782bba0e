"""Many seeded points of a domain, half of them placed where formulas tend to go wrong.

Points can refute a fact. They never establish one.

An awkward point is an ordinary one with a `Move` applied to one or two of its symbols. The kinds of
move take turns, and each kind runs through all its symbols and numbers before it repeats any.
"""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations, count, cycle
from typing import Any

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain, sample_size
from symprior.core.nodes import Expectation, Label, Numeral, free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import is_index, is_indexed
from symprior.evaluation.balls.evaluator import Ball, Balls, UndefinedError, UnsureError
from symprior.evaluation.points.draws import (
    Style,
    Values,
    admits,
    drawn_for,
    ordinary,
    rows,
    with_numbers,
)
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number

_SAMPLE_SIZES = 8
_MOST_TERMS = 1000  # of a sum that is left to be added up at the point
_MOST_MARKS = 24
_SECOND_MOVE = 0.4  # the chance that an awkward point has one
_TINY = sp.Float(10) ** -1000  # a decimal beyond it is a normaliser, too long as a fraction
_PATIENCE = 400  # misses in a row, after which the domain is taken to be exhausted
_COMMON = frozenset([S.Zero, S.Half, S.One, S(2)])  # in nearly every formula
_SMALL = (S.Zero, S.One, S(2), S.NegativeOne, S(3), S.Half, S(-2), S(4))
_EXPONENTS = ((3, -3), (12, -12), (6, -6), (2, -2), (9, -9), (1, -1), (4, -4))


class Kind(Enum):
    AT = auto()  # the value itself, which may be another symbol
    BESIDE = auto()  # a little below or above the value
    SCALE = auto()  # about that far from an end, or from 0


@record
class Move:
    symbol: Symbol
    kind: Kind
    value: Expr


def probes(
    domain: Domain,
    expr: Basic,
    conditions: Boolean = S.true,
    *,
    numbers: Iterable[Any] = (),
    given: Values | None = None,
    seed: int = 0,
) -> Iterator[Values]:
    """Distinct points for the symbols of expr that meet the conditions, until none is left.

    The first is ordinary, and so is every second one. The others take one or two symbols to a
    scale between 1e-12 and 1e12, to or beside a number in expr, in the ranges or in `numbers`, to
    a closed end or an atom, to a small whole number, or to the value of another symbol.
    """
    prober = _Prober(domain, expr, conditions, given or {}, random.Random(seed))
    seen: set[tuple[Any, ...]] = set()
    awkward = prober.moves(numbers)
    total = prober.population()
    misses = 0
    while misses < _PATIENCE and len(seen) != total:
        # Either sort of point can run out, and then the other takes its turn.
        moves = []
        if (len(seen) + misses // 10) % 2 == 1:
            moves = next(awkward)
        style = None if seen or misses else Style.MIDDLE
        values = prober.point(moves, style, spread=1 + misses // 20 + len(seen) // 100)
        if values is None or tuple(values.values()) in seen or not prober.admits(values):
            misses += 1
            continue
        seen.add(tuple(values.values()))
        misses = 0
        yield values


@lru_cache(maxsize=20_000)
def numbers_in(expr: Basic) -> tuple[Expr, ...]:
    """The rationals and named constants in an expression, in an order that never varies."""
    if isinstance(expr, Numeral):
        return (expr.value,)
    if expr.is_Rational or expr.is_NumberSymbol:
        return (expr,)
    if expr.is_Float and _TINY < abs(expr) < 1 / _TINY:
        return (sp.Rational(str(expr)),)
    if isinstance(expr, Label):
        return ()
    return tuple(dict.fromkeys(number for arg in expr.args for number in numbers_in(arg)))


class _Prober:
    def __init__(
        self, domain: Domain, expr: Basic, conditions: Boolean, given: Values, rng: random.Random
    ) -> None:
        self.domain = domain
        self.expr = expr
        self.conditions = conditions
        self.given = given
        self.rng = rng
        self.symbols = [x for x in drawn_for(domain, expr, conditions) if x not in given]
        self.ranges = {x: self._affordable(x) for x in self.symbols if x not in domain.definitions}
        self.movable = [x for x, where in self.ranges.items() if not where.is_point]
        self.term_counts = _term_counts(expr)

    def _affordable(self, x: Symbol) -> Range:
        """The range of x, cut short if it is the size of a sample that has to be drawn."""
        where = self.domain[x]
        size = sample_size(self.domain)
        if size is None or x not in free(size) or not any(map(is_indexed, self.symbols)):
            return where
        if not where.lower.is_Integer or not where.upper.is_Number:
            return where
        return replace(where, upper=min(where.upper, where.lower + _SAMPLE_SIZES - 1))

    def population(self) -> int | None:
        """How many points there are at most, where that is plain."""
        total = 1
        for x in self.movable:
            where = self.ranges[x]
            if not where.integer or not where.length.is_Integer or self._is_column(x):
                return None
            total *= int(where.length) + 1
        return total

    def _is_column(self, x: Symbol) -> bool:
        return is_indexed(x) and sample_size(self.domain) is not None

    def moves(self, numbers: Iterable[Any]) -> Iterator[list[Move]]:
        """The moves for one awkward point after another."""
        marks = self._marks(numbers)
        relatives = [other for mark in marks for other in (-mark, 1 / mark) if other not in marks]
        scales = self._scales()
        kinds = [
            self._each(Kind.AT, marks),
            self._ends(),
            scales,
            self._each(Kind.AT, _SMALL),
            self._each(Kind.BESIDE, marks),
            self._coincidences(),
            self._each(Kind.AT, relatives),
            scales,
            self._each(Kind.BESIDE, [S.One, S.Zero, S(2), *relatives]),
        ]
        # The scales have two turns, from one queue.
        queues = {id(kind): cycle(kind) for kind in kinds if kind}
        turns = [queues[id(kind)] for kind in kinds if kind]
        while not turns:
            yield []
        for turn in count():
            first = next(turns[turn % len(turns)])
            others = [m for m in self.rng.choice(kinds) if m.symbol != first.symbol]
            if others and self.rng.random() < _SECOND_MOVE:
                yield [first, self.rng.choice(others)]
            else:
                yield [first]

    def _marks(self, numbers: Iterable[Any]) -> list[Expr]:
        """The numbers that are peculiar to this input, the caller's first."""
        sources = [S(number) for number in numbers]
        for where in self.ranges.values():
            sources += [where.lower, where.upper, *where.atoms]
        sources += [S(self.conditions), *(fact for fact, _ in self.domain.facts), self.expr]
        sizes = dict.fromkeys(abs(number) for source in sources for number in numbers_in(source))
        return [size for size in sizes if size not in _COMMON][:_MOST_MARKS]

    def _each(self, kind: Kind, values: Iterable[Expr]) -> list[Move]:
        """A move to each value for each symbol whose range may hold it."""
        moves = []
        for value in values:
            for x in self.rng.sample(self.movable, len(self.movable)):
                if _may_reach(self.ranges[x], value, closed=kind is Kind.BESIDE):
                    moves.append(Move(x, kind, value))
        return moves

    def _ends(self) -> list[Move]:
        moves = []
        for x in self.movable:
            where = self.ranges[x]
            moves += [Move(x, Kind.AT, atom) for atom in where.atoms]
            if where.lower_closed:
                moves.append(Move(x, Kind.AT, where.lower))
            if where.upper_closed:
                moves.append(Move(x, Kind.AT, where.upper))
        return self.rng.sample(moves, len(moves))

    def _scales(self) -> list[Move]:
        """Each symbol is soon made both large and small, and meets every scale in the end."""
        order = self.rng.sample(self.movable, len(self.movable))
        moves = []
        for lap in range(len(_EXPONENTS)):
            for place, x in enumerate(order):
                for exponent in _EXPONENTS[(lap + place) % len(_EXPONENTS)]:
                    if exponent > 0 or not self.ranges[x].integer:
                        moves.append(Move(x, Kind.SCALE, _power_of_ten(exponent)))
        return moves

    def _coincidences(self) -> list[Move]:
        """Symbols take the values of those that are drawn before them."""
        pairs = [(earlier, x) for earlier in self.given for x in self.movable]
        pairs += combinations(self.movable, 2)
        moves = [Move(x, Kind.AT, earlier) for earlier, x in pairs]
        return self.rng.sample(moves, len(moves))

    def point(self, moves: list[Move], style: Style | None, spread: int) -> Values | None:
        """A point within the ranges, or None if the first move does not fit them."""
        values = dict(self.given)
        planned = {move.symbol: move for move in moves}
        try:
            for x in self.symbols:
                if x in self.domain.definitions:
                    values[x] = self.domain.definitions[x]
                elif self._is_column(x):
                    values[x] = self._column(x, planned.get(x), values, spread)
                else:
                    values[x] = self._value(x, planned.get(x), values, style, spread)
        except NoValueError:
            if len(moves) > 1:
                return self.point(moves[:1], style, spread)
            return None
        return values

    def _column(self, x: Symbol, move: Move | None, known: Values, spread: int) -> tuple[Expr, ...]:
        """A move takes one observation, two (a tie), or all of them."""
        observations = rows(self.domain, known)
        size = len(observations)
        if is_index(x):
            return tuple(map(sp.Integer, range(1, size + 1)))
        moved = self.rng.sample(range(size), min(size, self.rng.choice((1, 2, size))))
        return tuple(
            self._value(x, move if k in moved else None, row, None, spread)
            for k, row in enumerate(observations)
        )

    def _value(
        self, x: Symbol, move: Move | None, known: Values, style: Style | None, spread: int
    ) -> Expr:
        where = self.ranges[x]
        if move is None:
            value = ordinary(where, known, self.rng, style, spread)
            if where.symbols and not _lies_in(where, value, known):
                raise NoValueError("the range is empty")
            return value
        value = self._moved(move, where, known)
        if not _lies_in(where, value, known):
            raise NoValueError("the move leaves the range")
        if x in self.term_counts and abs(Point(known, 15)(value)) > _MOST_TERMS:
            raise NoValueError("too many terms")
        return value

    def _moved(self, move: Move, where: Range, known: Values) -> Expr:
        value = known.get(move.value, move.value)
        if isinstance(value, tuple):
            value = self.rng.choice(value)
        value = with_numbers(S(value), known)
        if move.kind is Kind.AT:
            return value
        if move.kind is Kind.SCALE:
            return with_numbers(self._at_scale(value, where), known)
        way = self.rng.choice((-1, 1))
        if value == where.lower:
            way = 1
        elif value == where.upper:
            way = -1
        if where.integer:
            return sp.floor(value) + way
        step = sp.Rational(way * self.rng.randint(50, 150), self.rng.choice((1009, 100_003)))
        return value + step * (abs(value) or 1)

    def _at_scale(self, scale: Expr, where: Range) -> Expr:
        distance = scale * sp.Rational(self.rng.randint(101, 400), 101)
        if where.integer:
            distance = sp.Integer(distance.p // distance.q)
        starts = [(where.lower, 1), (where.upper, -1)]
        starts = [(end, way) for end, way in starts if not end.is_infinite]
        if len(starts) == 2 and not where.integer:
            # An interval has no large scale, but it has two ends to come near.
            if scale > 1:
                return where.upper - where.length / distance
            if where.length.is_Rational and where.length > 1:
                return where.lower + distance
            return where.lower + where.length * distance
        end, way = self.rng.choice(starts or [(S.Zero, 1), (S.Zero, -1)])
        return end + way * distance

    def admits(self, values: Values) -> bool:
        """What the ranges of the drawn symbols have not settled already."""
        is_unconstrained = self.conditions is S.true and not self.domain.facts and not self.given
        has_statistics = len(self.ranges) < len(self.symbols)
        if is_unconstrained and not has_statistics:
            return True
        if not admits(self.domain, values, self.conditions):
            return False
        constrained = free(sp.Tuple(self.conditions, *(fact for fact, _ in self.domain.facts)))
        if not any(isinstance(values.get(x), tuple) for x in constrained):
            return True
        statistics = self.domain.definitions
        return all(
            admits(self.domain, {x: v for x, v in row.items() if x not in statistics})
            for row in rows(self.domain, values)
        )


@lru_cache(maxsize=64)
def _power_of_ten(exponent: int) -> Expr:
    return sp.Rational(10 ** max(exponent, 0), 10 ** max(-exponent, 0))  # ** would ask for signs


@lru_cache(maxsize=1000)
def _term_counts(expr: Basic) -> frozenset[Symbol]:
    """The symbols that set how many terms a sum has."""
    ends = []
    for node in subexpressions(expr, sp.Sum):
        ends += [end for _, *both in node.limits for end in both]
    for node in subexpressions(expr, Expectation):
        for _, lower, upper, integer, _ in node.limits:
            if integer:
                ends += [lower, upper]
    return free(sp.Tuple(*ends))


@lru_cache(maxsize=10_000)
def _may_reach(where: Range, value: Expr, closed: bool) -> bool:
    """False only if the value lies outside the range whatever the other symbols are."""
    lower, upper = where.lower, where.upper
    if free(lower):
        lower = S.NegativeInfinity
    if free(upper):
        upper = S.Infinity
    if closed:
        return _lies_in(Range(lower, upper, False, True, True), value, {})
    return _lies_in(replace(where, lower=lower, upper=upper), value, {})


def _lies_in(where: Range, value: Expr, known: Values) -> bool:
    if where.integer and not value.is_Integer:
        point = Point(known, 15)
        if value.is_Rational or not point.ctx.isint(point(value)):
            return False
    above = _precedes(where.lower, value, where.lower_closed, known)
    return above and _precedes(value, where.upper, where.upper_closed, known)


def _precedes(low: Expr, high: Expr, or_equal: bool, known: Values) -> bool:
    if low is S.NegativeInfinity or high is S.Infinity:
        return True
    gap = _gap(low, high, known)
    return bool(gap > 0 or (or_equal and gap == 0))


def _gap(low: Expr, high: Expr, known: Values) -> Ball | Number:
    """By balls where they tell its sign: they are far quicker than SymPy, and never misjudge."""
    if low.is_Rational and high.is_Rational:
        return fmpq(high.p, high.q) - fmpq(low.p, low.q)
    balls = Balls(known)
    with suppress(UnsureError, UndefinedError):
        gap = balls(high) - balls(low)
        if isinstance(gap, fmpq) or not gap.contains(0):
            return gap
    return Point(known, 15)(with_numbers(high, known) - with_numbers(low, known))
