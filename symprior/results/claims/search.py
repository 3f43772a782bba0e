"""The hunt for a point at which two formulas differ."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from math import prod
from typing import Any

import flint
import mpmath
import sympy as sp
from flint import arb, fmpq
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.checking.steps import depth
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import is_open
from symprior.core.nodes import free
from symprior.evaluation.balls.evaluator import Ball, Balls, UndefinedError, UnsureError, magnitude
from symprior.evaluation.points.draws import (
    Values,
    admits,
    describe,
    drawn_for,
    needed,
    with_numbers,
)
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point
from symprior.results.claims.places import corners, edges_of, landmarks, outskirts
from symprior.results.claims.proof import gap, joined
from symprior.special.certified import NoValueError
from symprior.special.table import ELEMENTARY

_GLANCE = 5
_PROBES = 80
_LANDMARKS = 400
_FEW_POINTS = 1200  # a domain so small is searched in full
_MODERATE = 1000  # quadrature is tried at seeded points up to this scale

# Bits to start with and at most, by whether the formulas hold symbols and special functions.
_BITS = {
    (False, False): (20_000, 400_000),
    (False, True): (4000, 20_000),
    (True, False): (1200, 16_000),
    (True, True): (300, 2000),
}
_ELEMENTARY = (*ELEMENTARY, sp.Piecewise)
# By how deeply integrals are nested: their digits, and at how many points they can be afforded.
_QUADRATURE = ((22, 200), (20, 20), (8, 2))
_DIGITS_OF_A_NUMBER = 45

Outcome = Any  # a Ball, an UndefinedError, or None if it is not known


@dataclass(frozen=True)
class Side:
    """A formula, with what else has to exist for it to have a value."""

    value: Expr
    typed: Expr | None = None  # before its integrals, sums and derivatives were carried out
    parts: tuple[Expr, ...] = ()  # that cancelled as it was read, as in x/x
    slopes: tuple[tuple[Expr, Symbol], ...] = ()  # the derivatives that were taken


@dataclass(frozen=True)
class Counterexample:
    values: Values
    left: Outcome
    right: Outcome
    apart: Ball | None = None  # left - right

    def in_words(self, first: str, second: str) -> str:
        digits, remainder = 6, ""
        if self.apart is not None and not any(side == 0 for side in (self.left, self.right)):
            scale = max(magnitude(self.left), magnitude(self.right))
            shared = (scale - magnitude(self.apart)) * 3 // 10
            if shared > 20:
                remainder = f", but they differ by {decimal(abs(self.apart), 3)}"
            else:
                digits = min(max(digits, shared + 3), 25)
        left, right = (decimal(value, digits) for value in (self.left, self.right))
        return (
            f"the {first} is {left} and the {second} is {right}{describe(self.values)}{remainder}."
        )


@dataclass
class Search:
    """What was seen. With no counterexample, the sides agreed at `agreed` points."""

    counterexample: Counterexample | None = None
    agreed: int = 0
    is_exhaustive: bool = False  # every point of the domain was tried, in exact arithmetic
    shared_pole: Values | None = None  # a point at which neither side has a value
    unsettled: Values | None = None  # a moderate point at which a side could not be evaluated
    lopsided: Values | None = None  # one side has no value here, and the other may have one
    digits: int | None = None  # of the quadrature, if there was any


def decimal(value: Outcome, digits: int) -> str:
    if isinstance(value, UndefinedError):
        return str(value)
    with flint.ctx.workprec(200):
        ball = arb(value)
        if ball.contains(0):
            return "0.0"
        mantissa, exponent = (+ball).mid().man_exp()
    return str(mpmath.libmp.to_str(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)), digits))


def search(
    left: Side,
    right: Side,
    domain: Domain,
    conditions: Any = S.true,
    *,
    total: bool = False,
    spread: tuple[Symbol, ...] = (),
    first: Iterable[Values] = (),
    is_settled: Callable[[], bool] = lambda: False,
) -> Search:
    """Look for a point at which the sides differ, beginning with the points `first`.

    If `total`, it is also a difference that only one has a value. Otherwise the left is a result,
    which may have removable singularities, and the right must be real wherever the left is. A
    difference at a single value of a variable in `spread` does not count, as for a density.
    After a few points of agreement it asks `is_settled` whether there is any need to go on.
    """
    judge = _Judge(left, right, domain, total)
    found, exact, pole = Search(), 0, None
    count = _population(judge.everything, domain)
    places = _places(judge.everything, domain, conditions, count)
    for values, is_moderate in chain(((v, True) for v in first), places):
        judge.quadrature.is_allowed = is_moderate
        try:
            seen = judge(values)
            if judge.refutes(seen):
                if spread and not any(
                    map(judge.fails, _beside(values, spread, domain, conditions))
                ):
                    continue
                found.counterexample = seen
                return found
        except _UnaffordableError:
            continue
        undefined = [isinstance(side, UndefinedError) for side in (seen.left, seen.right)]
        if seen.left is None or seen.right is None:
            if total and any(undefined):
                found.lopsided = found.lopsided or values
            if is_moderate and found.unsettled is None:
                found.unsettled = values
        elif all(undefined):
            found.shared_pole = found.shared_pole or values
        elif undefined[1]:
            pole = pole or seen
        elif not undefined[0]:
            found.agreed += 1
            exact += isinstance(seen.left, fmpq) and isinstance(seen.right, fmpq)
            if found.agreed == _GLANCE and is_settled():
                break
    if not found.agreed and pole:  # it is no removable singularity if there is nothing else
        found.counterexample = pole
    found.is_exhaustive = exact == count and not first
    found.digits = judge.quadrature.digits - 2 if judge.quadrature.known else None
    return found


def require_evidence(found: Search) -> None:
    if not found.agreed:
        raise UndecidedError(
            "The two sides could not be evaluated closely enough at any point, so they were not "
            "compared."
        )
    if found.lopsided is not None:
        raise UndecidedError(
            f"One side is undefined{describe(found.lopsided)}, and the other could not be "
            "evaluated there."
        )


def _population(expr: sp.Basic, domain: Domain) -> int | None:
    """The number of points, if the ranges make it plain and small."""
    ranges = [domain[x] for x in drawn_for(domain, expr, S.true)]
    if not all(where.integer and where.length.is_Integer for where in ranges):
        return None
    count = prod(int(where.length) + 1 for where in ranges)
    return count if count <= _FEW_POINTS else None


def _places(
    expr: sp.Basic, domain: Domain, conditions: Any, count: int | None
) -> Iterator[tuple[Values, bool]]:
    """Distinct points, and whether each is fit for quadrature."""
    seeded = ((v, _is_moderate(v)) for v in probes(domain, expr, conditions))
    solved = ((v, True) for v in islice(landmarks(expr, domain, conditions), _LANDMARKS))
    near = ((v, True) for v in corners(expr, domain, conditions, scale=1))
    far = ((v, _is_moderate(v)) for v in corners(expr, domain, conditions))
    rest = islice(seeded, count or _PROBES)
    outer = ((v, False) for v in outskirts(expr, domain, conditions))
    seen = set()
    for values, is_moderate in chain(islice(seeded, 8), near, solved, far, rest, outer):
        key = frozenset(values.items())
        if key not in seen:
            seen.add(key)
            yield values, is_moderate


def _is_moderate(values: Values) -> bool:
    numbers = [v for v in values.values() if isinstance(v, sp.Rational) and v]
    return all(v.q <= _MODERATE**2 and 1 / _MODERATE < abs(v) < _MODERATE for v in numbers)


def _beside(
    values: Values, spread: tuple[Symbol, ...], domain: Domain, conditions: Any
) -> Iterator[Values]:
    for way in (1, -1):
        moved = dict(values)
        for k, x in enumerate(x for x in spread if isinstance(values.get(x), Expr)):
            moved[x] += way * (abs(values[x]) or S(10) ** -300) / (10**40 * S(7) ** (k + 1))
        if admits(domain, moved, conditions):
            yield moved


class _UnaffordableError(Exception):
    """This point would need quadrature, which is kept for others."""


class _Quadrature:
    """Balls for integrals and infinite sums, as wide as two precisions say they have to be."""

    def __init__(self, expr: sp.Basic, domain: Domain) -> None:
        nesting = min(depth(expr), 2)
        self.digits, self.allowance = _QUADRATURE[nesting]
        if nesting < 2 and not free(expr):
            self.digits = _DIGITS_OF_A_NUMBER
        self.domain, self.is_allowed, self.is_careful = domain, True, False
        self.known: dict[Any, Any] = {}
        self.visited: set[Any] = set()

    def __call__(self, node: Expr, values: Values) -> arb:
        value = self._value(node, values, self.digits)
        size = abs(value)
        if value == 0 and isinstance(node, sp.Integral | sp.Sum):  # perhaps all that is left over
            size = self._mass(node, values) * 10 ** (self.digits // 10 + 1)
        ball = arb(value, size * arb(10) ** (2 - self.digits))
        if self.is_careful:
            closer = self._value(node, values, self.digits + (2 if self.digits < 10 else 12))
            ball += arb(0, 1000 * abs(closer - value))
        return ball

    def _mass(self, node: sp.Integral | sp.Sum, values: Values) -> arb:
        """At least ∫|f|. By Cauchy-Schwarz where it can be, as |f| has a kink at each zero."""
        _, lower, upper = node.limits[0]
        is_bounded = len(node.limits) == 1 and not (lower.is_infinite or upper.is_infinite)
        if is_bounded and isinstance(node, sp.Integral):
            with suppress(UnsureError):
                squares = sp.Integral(node.function**2 * (upper - lower), *node.limits)
                return abs(self._value(squares, values, 6)).sqrt()
        return self._value(
            node.func(sp.Abs(node.function, evaluate=False), *node.limits), values, 6
        )

    def _value(self, node: Expr, values: Values, digits: int) -> arb:
        used = needed(self.domain, free(node)) if not self.domain.definitions else values
        place = tuple((x, values[x]) for x in used if x in values)
        if (node, place, digits) not in self.known:
            if place and not self.is_allowed:
                raise _UnaffordableError
            if is_open(node) and place and place not in self.visited and not self.is_careful:
                if len(self.visited) >= self.allowance:
                    raise _UnaffordableError
                self.visited.add(place)
            self.known[node, place, digits] = None
            with suppress(NoValueError):
                self.known[node, place, digits] = Point(values, digits)(node)
        number = self.known[node, place, digits]
        if number is None or not number.context.isfinite(number):
            raise UnsureError
        sign, mantissa, exponent, _ = number._mpf_
        return arb((int(-mantissa if sign else mantissa), int(exponent)))


class _Judge:
    """Compares the sides at one point after another, raising the precision as each demands."""

    def __init__(self, left: Side, right: Side, domain: Domain, total: bool) -> None:
        self.sides, self.domain, self.total = (left, right), domain, total
        pieces = [(s.value, *s.parts, *(sp.Tuple(*pair) for pair in s.slopes)) for s in self.sides]
        symbols = free(sp.Tuple(*(s.typed for s in self.sides if s.typed is not None)))
        self.everything = sp.Tuple(*pieces[0], *pieces[1], *domain.ordered(symbols))
        self.gap = gap(left.value, right.value, domain)
        self.gaps = [self.gap]
        if left.typed is not None and right.typed is not None:
            remainder = joined(left.typed, right.typed)
            if remainder is not None:
                self.gaps.append(remainder)
        self.quadrature = _Quadrature(self.everything, domain)
        calls = self.everything.atoms(sp.Function)
        is_special = not all(isinstance(call, _ELEMENTARY) for call in calls)
        self.bits, self.most_bits = _BITS[bool(free(self.everything)), is_special]
        self.first_bits = _BITS[False, is_special][1]  # the first point can afford more

    def refutes(self, seen: Counterexample) -> bool:
        if seen.apart is not None:
            return True
        undefined = [s for s in (seen.left, seen.right) if isinstance(s, UndefinedError)]
        if not self.total:
            return undefined == [seen.right] and seen.left is not None and not seen.right.is_pole
        if seen.left is None or seen.right is None:
            return False
        if len(undefined) < 2:
            return bool(undefined)
        # A pole that both share is passed over, unless a range was closed so as to take it in.
        at_ends = {x for x, value in seen.values.items() if self._is_end(x, value, seen.values)}
        return any(not error.is_pole or free(error.culprit) & at_ends for error in undefined)

    def _is_end(self, x: Symbol, value: Any, values: Values) -> bool:
        where = self.domain[x]
        return value in (with_numbers(where.lower, values), with_numbers(where.upper, values))

    def fails(self, values: Values) -> bool:
        return self.refutes(self(values))

    def __call__(self, values: Values) -> Counterexample:
        seen = self._closely(values)
        if seen.apart is not None and self.quadrature.known:
            self.quadrature.is_careful = True
            try:
                return self._closely(values)
            finally:
                self.quadrature.is_careful = False
        return seen

    def _closely(self, values: Values) -> Counterexample:
        bits, most_bits = self.bits, max(self.most_bits, self.first_bits)
        self.first_bits = 0
        while True:
            with flint.ctx.workprec(bits):
                balls = Balls(values, self.quadrature, is_zero)
                left, right = (_outcome(side, balls) for side in self.sides)
                if any(isinstance(side, UndefinedError) for side in (left, right)):
                    return Counterexample(values, left, right)
                if left is not None and right is not None:
                    if (apart := self._apart(left, right, balls)) is not None:
                        return Counterexample(values, left, right, apart)
                    # A term of size 2^-span can hide a difference of a few times as many bits.
                    is_enough = bits >= 4 * balls.span or self.gap == 0
                    if balls.is_blurred and self.gap != 0:
                        return Counterexample(values, None, None)
                    if is_enough and self._is_tight(left, right):
                        return Counterexample(values, left, right)
            if bits == most_bits or balls.span > most_bits:
                return Counterexample(values, None, None)
            bits = min(max(4 * bits, 4 * balls.span), most_bits)

    def _apart(self, left: Ball, right: Ball, balls: Balls) -> Ball | None:
        difference = left - right
        if difference != 0:
            return difference
        if isinstance(difference, fmpq):
            return None
        for form in self.gaps:
            with suppress(UndefinedError, UnsureError):
                if balls(form) != 0:
                    return balls(form)
        return None

    def _is_tight(self, left: Ball, right: Ball) -> bool:
        difference = arb(left - right)
        digits = self.quadrature.digits // 2 if self.quadrature.known else 40
        scale = max(arb(left).abs_lower(), arb(right).abs_lower())
        return bool(difference.rad() <= (scale if scale > 0 else 1) * arb(10) ** -digits)


def _outcome(side: Side, balls: Balls) -> Outcome:
    try:
        for part in side.parts:
            balls(part)
        try:
            for function, _ in side.slopes:
                if not is_open(function):
                    balls(function)
            value = balls(side.value)
        except UndefinedError:
            if side.typed is None or not is_open(side.typed):
                raise
            return balls(side.typed)  # the fault may lie only with the closed form
        for function, x in side.slopes:
            _require_slope(function, x, balls)
        return value
    except UndefinedError as error:
        return error
    except UnsureError:
        return None


def _may_be_sharp(function: Expr, x: Symbol, balls: Balls) -> bool:
    """Off the edges of its parts a function is smooth, however fast it changes."""
    for edge in (edge for edge in edges_of(function) if x in free(edge)):
        try:
            if arb(balls(edge)).contains(0):
                return True
        except (UndefinedError, UnsureError):
            continue  # in a case that does not apply here
    return False


def _require_slope(function: Expr, x: Symbol, balls: Balls) -> None:
    """Raise UndefinedError if the function has a jump, a corner or a cusp."""
    if is_open(function) or not _may_be_sharp(function, x, balls):
        return
    here = balls(function)
    gaps = []
    for bits in (flint.ctx.prec // 8, flint.ctx.prec // 4):
        step = S.Half**bits * min(abs(balls.values[x]) or 1, 1)  # exp(x) bends on a scale of 1
        slopes = []
        for way in (-1, 1):
            with suppress(UndefinedError):
                there = balls.at({x: balls.values[x] + way * step})(function)
                slopes.append(arb(there - here) / arb(balls(way * step)))
        # At the edge of where the function is real there is one slope, which only has to be finite.
        gaps.append((slopes[0] - slopes[-1], slopes[0]) if slopes else (arb(0), arb(0)))
    (corner, slope), (closer_corner, closer_slope) = gaps
    has_corner = (
        abs(closer_corner) > abs(corner) * 0.99 and not abs(closer_slope) < abs(slope) * 0.9
    )
    if (has_corner and corner != 0) or (slope != 0 and abs(closer_slope) > 100 * abs(slope)):
        raise UndefinedError(function, here, is_pole=True)
