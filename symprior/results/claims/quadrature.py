"""Balls for integrals and infinite sums, at as many points as can be afforded.

Their radius is only what the quadrature claims, so agreement here is never a proof. Before a
difference refutes a claim, each ball is widened by as much as a second precision moves it.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress

import sympy as sp
from flint import arb
from sympy import Basic, Expr

from symprior.checking.nesting import depth
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.evaluation.balls.evaluator import UnsureError
from symprior.evaluation.points.draws import Values, needed
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number, as_ball

# By how deeply integrals are nested: their digits, and at how many points they can be afforded.
_EFFORTS = ((22, 200), (20, 20), (8, 2))
_DIGITS_OF_A_NUMBER = 45
_DIGITS_OF_A_MASS = 6
_DOUBTFUL_DIGITS = 2
_WIDENING = 1000  # times the change between two precisions


class UnaffordableError(Exception):
    """This point would need quadrature, which is kept for others."""


class Quadrature:
    """For the nodes of `expr` that flint cannot evaluate."""

    def __init__(self, expr: Basic, domain: Domain) -> None:
        nesting = min(depth(expr), 2)
        self.digits, self._allowance = _EFFORTS[nesting]
        if nesting < 2 and not free(expr):
            self.digits = _DIGITS_OF_A_NUMBER
        self._further_digits = 12 if nesting < 2 else 2
        self._domain = domain
        self._known: dict[Hashable, Number | None] = {}
        self._visited: set[Hashable] = set()
        self._is_careful = False
        self.is_allowed = True  # at the point in hand

    @property
    def was_used(self) -> bool:
        return bool(self._known)

    @property
    def trusted_digits(self) -> int:
        return self.digits - _DOUBTFUL_DIGITS

    @contextmanager
    def careful(self) -> Iterator[None]:
        """Meanwhile, each ball is as wide as two precisions say that it has to be."""
        self._is_careful = True
        try:
            yield
        finally:
            self._is_careful = False

    def __call__(self, node: Expr, values: Values) -> arb:
        value = self._value(node, values, self.digits)
        size = abs(value)
        if value == 0 and isinstance(node, sp.Integral | sp.Sum):  # perhaps all that is left over
            size = self._mass(node, values) * 10 ** (self.digits // 10 + 1)
        ball = arb(value, size * arb(10) ** -self.trusted_digits)
        if self._is_careful:
            closer = self._value(node, values, self.digits + self._further_digits)
            ball += arb(0, _WIDENING * abs(closer - value))
        return ball

    def _mass(self, node: sp.Integral | sp.Sum, values: Values) -> arb:
        """At least ∫|f|. By Cauchy-Schwarz where it can be, as |f| has a kink at each zero."""
        _, lower, upper = node.limits[0]
        is_bounded = len(node.limits) == 1 and not (lower.is_infinite or upper.is_infinite)
        if is_bounded and isinstance(node, sp.Integral):
            with suppress(UnsureError):
                squares = sp.Integral(node.function**2 * (upper - lower), *node.limits)
                return abs(self._value(squares, values, _DIGITS_OF_A_MASS)).sqrt()
        absolute = node.func(sp.Abs(node.function, evaluate=False), *node.limits)
        return self._value(absolute, values, _DIGITS_OF_A_MASS)

    def _value(self, node: Expr, values: Values, digits: int) -> arb:
        used = values if self._domain.definitions else needed(self._domain, free(node))
        place = tuple((x, values[x]) for x in used if x in values)
        key = (node, place, digits)
        if key not in self._known:
            if place:
                self._pay_for(node, place)
            try:
                self._known[key] = Point(values, digits)(node)
            except NoValueError:
                self._known[key] = None
        number = self._known[key]
        if number is None or not number.context.isfinite(number):
            raise UnsureError
        return as_ball(number)

    def _pay_for(self, node: Expr, place: Hashable) -> None:
        if not self.is_allowed:
            raise UnaffordableError
        if is_open(node) and place not in self._visited and not self._is_careful:
            if len(self._visited) >= self._allowance:
                raise UnaffordableError
            self._visited.add(place)
