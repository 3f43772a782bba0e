"""The range of one symbol, and the ways in which it nears a point."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import point_masses, spread_out, substitute
from symprior.core.nodes import Within, free
from symprior.core.public_form import public
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, POSITIVE, ZERO
from symprior.special.record import Interval
from symprior.special.table import record_of


@record
class Range:
    """An interval, or the whole numbers in one. Its ends may hold other symbols.

    `atoms` are the points of an interval that carry mass of their own, as under censoring. The
    density at an atom is the whole mass at that point, so atoms that coincide count once.
    """

    lower: Expr = S.NegativeInfinity
    upper: Expr = S.Infinity
    integer: bool = False
    lower_closed: bool = False
    upper_closed: bool = False
    atoms: tuple[Expr, ...] = ()
    atoms_apart: bool = False  # known to differ for every value of the symbols

    def __post_init__(self) -> None:
        """A range of whole numbers holds its finite ends, and no range holds an infinite one."""
        holds_lower = (self.lower_closed or self.integer) and not self.lower.is_infinite
        holds_upper = (self.upper_closed or self.integer) and not self.upper.is_infinite
        object.__setattr__(self, "lower_closed", holds_lower)
        object.__setattr__(self, "upper_closed", holds_upper)

    @staticmethod
    def of(interval: Interval) -> "Range":
        lower, upper, lower_closed, upper_closed = interval
        return Range(lower, upper, False, lower_closed, upper_closed)

    @staticmethod
    def point(value: Expr, integer: bool = False) -> "Range":
        return Range(value, value, integer, True, True)

    @property
    def is_line(self) -> bool:
        return bool(self.lower.is_infinite and self.upper.is_infinite)

    @property
    def is_point(self) -> bool:
        return bool(self.lower == self.upper)

    @property
    def length(self) -> Expr:
        """SymPy leaves ∞ - 2^(1/t) as a sum, and does not call it infinite."""
        unbounded = self.lower.is_infinite or self.upper.is_infinite
        if unbounded:
            return sp.oo
        return self.upper - self.lower

    @property
    def symbols(self) -> frozenset[Symbol]:
        return free(sp.Tuple(self.lower, self.upper, *self.atoms))

    @property
    def interior(self) -> "Range":
        return Range(self.lower, self.upper, self.integer)

    @property
    def inner_point(self) -> Expr:
        if self.is_line:
            return S.One
        if self.lower.is_infinite:
            return self.upper - 1
        if self.upper.is_infinite:
            return self.lower + 1
        return (self.lower + self.upper) / 2

    def substitute(self, values: Mapping[Any, Any]) -> "Range":
        lower, upper = substitute(self.lower, values), substitute(self.upper, values)
        atoms = dict.fromkeys(substitute(atom, values) for atom in self.atoms)
        return replace(self, lower=lower, upper=upper, atoms=tuple(atoms))

    def conditions(self, x: Expr) -> list[Boolean]:
        """The inequalities that put x in this range."""
        above = sp.Ge if self.lower_closed else sp.Gt
        below = sp.Le if self.upper_closed else sp.Lt
        return [
            test(x, end)
            for test, end in ((above, self.lower), (below, self.upper))
            if not end.is_infinite
        ]

    def shown(self, x: Symbol) -> Within:
        return Within(
            x, self.lower, self.upper, S(self.integer), S(self.lower_closed), S(self.upper_closed)
        )

    def limit(self, x: Symbol) -> sp.Tuple:
        """The limit of an Expectation."""
        return sp.Tuple(x, self.lower, self.upper, self.integer, sp.Tuple(*self.atoms))

    def total(self, body: Expr, x: Symbol) -> Expr:
        """The unevaluated integral or sum of `body` over this range, with its atoms."""
        whole = spread_out(body, x, self.lower, self.upper, self.integer)
        return sp.Add(whole, *point_masses(body, x, self.atoms, self.atoms_apart))

    def as_set(self) -> sp.Set:
        lower, upper = public(self.lower), public(self.upper)
        if not self.integer:
            return sp.Interval(lower, upper, not self.lower_closed, not self.upper_closed)
        if self.is_line:
            return S.Integers
        return sp.Range(_in_whole_symbols(lower), _in_whole_symbols(upper) + 1)


def _in_whole_symbols(end: Expr) -> Expr:
    return end.xreplace({s: Symbol(s.name, integer=True) for s in end.free_symbols})


@cache
def image_of(function: Any) -> Range:
    """The values that a function can take."""
    record = record_of(function)
    if record:
        return Range.of(record.image)
    return Range()


@record
class Approach:
    """A variable on its way to a point, from above (side 1) or from below (side -1)."""

    variable: Symbol
    point: Expr
    side: int

    def at(self, t: Expr) -> Expr:
        """The variable in terms of t → 0+."""
        if self.point.is_infinite:
            return -self.side / t
        return self.point + self.side * t


COUNTS = Range(S.Zero, integer=True)
POSITIVE_REALS = Range(S.Zero)
UNIT_INTERVAL = Range(S.Zero, S.One)


def range_with(signs: int, integer: bool = False) -> Range:
    """The least range whose values have all these signs."""
    holds_zero = bool(signs & ZERO)
    lower = -sp.oo if signs & NEGATIVE else S(int(integer and not holds_zero))
    upper = sp.oo if signs & POSITIVE else -S(int(integer and not holds_zero))
    return Range(lower, upper, integer, holds_zero, holds_zero)
