"""A density f that is cut off at a below, or at b above, or both.

    truncated              f(x) / P(a ≤ X ≤ b),  for a ≤ x ≤ b
    censored               P(X ≤ a) at a,  P(X ≥ b) at b,  and f(x) between them
    censored by an event   f(x) where the event was seen,  and otherwise P(X > x)

The last is a likelihood, and no density of x.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.integration import integrate
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import fresh

ENDS = ("lower", "upper")


@record
class Cut:
    """A support, with the limits at which it is cut."""

    whole: Range
    limits: dict[str, Expr]  # under "lower" and "upper", in the order in which they were given

    @staticmethod
    def of(whole: Range, limits: dict[str, Expr]) -> "Cut":
        """Without the limits that cut nothing off."""
        own = {"lower": whole.lower, "upper": whole.upper}
        inner = {end: at for end, at in limits.items() if not at.is_infinite and at != own[end]}
        return Cut(whole, inner)

    @property
    def kept(self) -> Range:
        """The support after truncation."""
        return Range(
            self.limits.get("lower", self.whole.lower),
            self.limits.get("upper", self.whole.upper),
            self.whole.integer,
            lower_closed="lower" in self.limits or self.whole.lower_closed,
            upper_closed="upper" in self.limits or self.whole.upper_closed,
        )

    @property
    def kept_with_atoms(self) -> Range:
        """The support after censoring."""
        if self.whole.integer:
            return self.kept
        return replace(self.kept, atoms=tuple(self.limits.values()))

    def room_for(self, end: str) -> Range:
        """The range in which a limit must lie."""
        if end == "lower":
            return self.whole.interior
        return Range(self.kept.lower, self.whole.upper, self.whole.integer)

    def tail(self, end: str) -> Range:
        """From a limit outwards."""
        if end == "lower":
            return Range(self.whole.lower, self.kept.lower, self.whole.integer)
        return Range(self.kept.upper, self.whole.upper, self.whole.integer)


def truncated(f: Expr, x: Symbol, cut: Cut, domain: Domain) -> Expr:
    return f / _mass(f, x, cut.kept.interior, domain)


def censored(f: Expr, x: Symbol, cut: Cut, domain: Domain) -> Expr:
    cases = [(_mass(f, x, cut.tail(end), domain), sp.Eq(x, at)) for end, at in cut.limits.items()]
    lower, upper = cut.kept.lower, cut.kept.upper
    may_coincide = len(cut.limits) == 2 and not domain.positive(upper - lower)
    if may_coincide:
        cases.insert(0, (S.One, sp.Eq(lower, upper)))
    return sp.Piecewise(*cases, (f, True))


def censored_by_event(f: Expr, x: Symbol, support: Range, event: Symbol, domain: Domain) -> Expr:
    later = fresh("tsuv", domain.ranges)
    first = x + 1 if support.integer else x
    inside = domain.inside(x).with_ranges({later: Range(first, support.upper, support.integer)})
    survival = integrate(substitute(f, {x: later}), later, inside, exists=True).value
    return sp.Piecewise((f, sp.Eq(event, 1)), (tidy(survival, inside), True))


def _mass(f: Expr, x: Symbol, where: Range, domain: Domain) -> Expr:
    return tidy(integrate(f, x, domain.with_ranges({x: where}), exists=True).value, domain)
