"""The range of one symbol."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.expressions import point_masses, public, spread_out, substitute
from symprior.core.nodes import Within, free


@dataclass(frozen=True)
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
        for end in ("lower", "upper"):
            closed = getattr(self, f"{end}_closed") or self.integer
            object.__setattr__(self, f"{end}_closed", closed and not getattr(self, end).is_infinite)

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
        return sp.oo if unbounded else self.upper - self.lower

    @property
    def symbols(self) -> frozenset[Symbol]:
        return free(sp.Tuple(self.lower, self.upper, *self.atoms))

    @property
    def interior(self) -> "Range":
        return Range(self.lower, self.upper, self.integer)

    @property
    def inner_point(self) -> Expr:
        if self.lower.is_infinite:
            return S.One if self.upper.is_infinite else self.upper - 1
        return self.lower + 1 if self.upper.is_infinite else (self.lower + self.upper) / 2

    def substitute(self, values: Any) -> "Range":
        lower, upper, *atoms = (
            substitute(e, values) for e in (self.lower, self.upper, *self.atoms)
        )
        return replace(self, lower=lower, upper=upper, atoms=tuple(dict.fromkeys(atoms)))

    def conditions(self, x: Expr) -> list[Any]:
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
        if self.symbols:
            lower, upper = (
                end.xreplace({s: Symbol(s.name, integer=True) for s in end.free_symbols})
                for end in (lower, upper)
            )
        return S.Integers if self.is_line else sp.Range(lower, upper + 1)


COUNTS = Range(S.Zero, integer=True)
POSITIVE_REALS = Range(S.Zero)
UNIT_INTERVAL = Range(S.Zero, S.One)
