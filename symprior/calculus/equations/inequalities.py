"""One inequality, solved for one variable within the range of each function that is undone."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import has_kink, is_continuous
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.asymptotics.series import limit
from symprior.calculus.equations.equalities import vanishes
from symprior.calculus.equations.inverses import inverted
from symprior.calculus.equations.solving import ends, is_excluded
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import build, coefficients, power, typed
from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS, Range, image_of
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from symprior.special.table import record_of


@dataclass(frozen=True)
class Solved:
    """The inequality holds where the variable is within its bounds and the rest holds."""

    bounds: list[tuple[int, Expr]]  # (1 for a lower bound or -1 for an upper, the bound)
    rest: list[Any] = field(default_factory=list)

    def given(self, tests: list[Any]) -> "Solved":
        return Solved(self.bounds, [*tests, *self.rest])


def solved(test: Any, x: Symbol, variables: Collection[Symbol], domain: Domain) -> Solved:
    """The bounds that a comparison puts on x, up to a set of the variables that has no mass."""
    solver = _Solver(x, variables, domain, isinstance(test, sp.Ge | sp.Le))
    difference = test.gts - test.lts
    if x in test.args and x not in free(test.args[test.args[0] == x]):
        found = solver.undone(difference, S.Zero, 1)
    else:
        found = solver.any_way(solver.deciding_part(difference)) or solver.any_way(difference)
    if found is None:
        raise UndecidedError(f"The region where {typed(test)} is not one interval in {x}.")
    return Solved([(side, normal(end, domain)) for side, end in found.bounds], found.rest)


@dataclass(frozen=True)
class _Solver:
    x: Symbol
    variables: Collection[Symbol]
    domain: Domain
    closed: bool  # whether equality satisfies the comparison

    def any_way(self, difference: Expr) -> Solved | None:
        if self.x not in free(difference):
            return Solved([], [self._exceeds(difference, self.closed)])
        return (
            self._by_polynomial(difference)
            or self.undone(difference, S.Zero, 1)
            or self._by_only_zero(difference)
        )

    def deciding_part(self, difference: Expr) -> Expr:
        """The difference without the factors that do not bear on its sign."""
        product, domain = powers(difference, self.domain), self.domain
        kept = []
        for base, exponent in product.exponents.items():
            if not domain.nonnegative(base) and not exponent.is_even:
                kept.append(base if exponent.is_Rational else power(base, exponent))
            elif not domain.nonnegative(-exponent) and not self._is_seldom_zero(base):
                kept.append(power(base, exponent))
        return sp.sign(product.number) * sp.Mul(*kept)

    def _is_seldom_zero(self, expr: Expr) -> bool:
        """Whether the points at which expr is zero have no mass."""
        if not self.domain.signs(expr) & ZERO:
            return True
        while isinstance(expr, sp.Abs):
            expr = expr.args[0]
        varying = [v for v in self.variables if v in free(expr)]
        if any(self.domain[v].integer or self.domain[v].atoms for v in varying):
            return False
        inside = self.domain.inside(*varying)
        try:
            return any(not has_kink(expr, v) and not vanishes(expr, v, inside) for v in varying)
        except UndecidedError:
            factors = powers(expr, inside).exponents
            return len(factors) > 1 and all(map(self._is_seldom_zero, factors))

    def _sign(self, expr: Expr) -> int:
        """1 or -1 if expr has that sign almost everywhere, or else 0."""
        sign = {POSITIVE: 1, NEGATIVE: -1}.get(self.domain.signs(expr) & NONZERO, 0)
        return sign if sign and self._is_seldom_zero(expr) else 0

    @staticmethod
    def _exceeds(difference: Expr, closed: bool) -> Any:
        return difference >= 0 if closed else difference > 0

    def undone(self, g: Expr, y: Expr, way: int) -> Solved | None:
        """way · (g - y) > 0, where x occurs once in g."""
        if g == self.x:
            return Solved([(way, y)])
        varying = [a for a in g.args if self.x in free(a)]
        if len(varying) != 1:
            return None
        inner, others = varying[0], [a for a in g.args if self.x not in free(a)]
        if g.is_Add:
            return self.undone(inner, y - sp.Add(*others), way)
        if g.is_Mul:
            sign = self._sign(sp.Mul(*others))
            return self.undone(inner, y / sp.Mul(*others), way * sign) if sign else None
        monotone = self._monotone(g, inner, y)
        if monotone is None:
            return None
        slope, image, inverse = monotone
        rest = self._within(y, image, way)
        if rest is None:
            return None
        if any(self.domain.truth(test) is False for test in rest):
            return Solved([], [S.false])
        if inverse.has(S.NaN, S.ComplexInfinity, sp.I, sp.oo, -sp.oo):
            return None
        found = self.undone(inner, inverse, way * slope)
        return found and found.given(rest)

    def _monotone(self, g: Expr, inner: Expr, y: Expr) -> tuple[int, Range, Expr] | None:
        """Which way g runs with its argument, the values that it takes, and the argument at y."""
        record = record_of(g.func)
        if record and record.direction and record.inverses:
            return record.direction, image_of(g.func), record.inverse(build, y)
        if not g.is_Pow:
            return None
        if inner is g.exp:
            slope = self._sign(g.base - 1) if self.domain.positive(g.base) else 0
            return (slope, POSITIVE_REALS, sp.log(y) / sp.log(g.base)) if slope else None
        slope = self._sign(g.exp)
        if not slope:
            return None
        image = Range(S.Zero, lower_closed=slope > 0)
        if self.domain.nonnegative(inner) or (g.exp.is_Rational and not g.exp.is_Integer):
            return slope, image, power(y, 1 / g.exp)
        if g.exp.is_even and self.domain.nonnegative(-inner):
            return -slope, image, -power(y, 1 / g.exp)
        return None

    def _within(self, y: Expr, image: Range, way: int) -> list[Any] | None:
        """What y needs for some value of the image to pass it. None if every value might."""
        rest = []
        for side, end, reached in (
            (-1, image.lower, image.lower_closed),
            (1, image.upper, image.upper_closed),
        ):
            if end.is_infinite:
                continue
            room = normal(side * (end - y), self.domain)
            if self._sign(room) > 0 or (reached and self.domain.nonnegative(room)):
                continue
            if side != way:
                return None
            rest.append(self._exceeds(room, self.closed and reached))
        return rest

    def _by_polynomial(self, difference: Expr) -> Solved | None:
        polynomial, domain = coefficients(difference, self.x) or [], self.domain
        leading = self._sign(polynomial[-1]) if len(polynomial) in (2, 3) else 0
        if not leading:
            return None
        if len(polynomial) == 2:
            return Solved([(leading, -polynomial[0] / polynomial[1])])
        candidates = inverted(difference, self.x, S.Zero, domain) or []
        if len(candidates) != 2 or not all(c.is_defined for c in candidates):
            return None
        zeros = [normal(c.value, domain) for c in candidates]
        order = domain.signs(normal(zeros[1] - zeros[0], domain)) & NONZERO
        if order == NONZERO:
            return None
        low, high = zeros if order == POSITIVE else zeros[::-1]
        radicands = [p.base for p in high.atoms(sp.Pow) if p.exp == S.Half]
        unsure = [r for r in radicands if not domain.nonnegative(r)]
        where = domain[self.x]
        all_above = not where.lower.is_infinite and self._is_past(where.lower - low)
        all_below = not where.upper.is_infinite and self._is_past(high - where.upper)
        if leading < 0:  # it holds between the zeros, if there are any
            bounds = [] if all_above else [(1, low)]
            bounds += [] if all_below else [(-1, high)]
            return Solved(bounds, [self._exceeds(r, self.closed) for r in unsure])
        if unsure:
            return None
        if all_above:
            return Solved([(1, high)])
        return Solved([(-1, low)]) if all_below else None

    def _is_past(self, gap: Expr) -> bool:
        """Whether an end of x's range is past a zero. An end with mass must not be on it."""
        where = self.domain[self.x]
        if where.integer or where.atoms:
            return self.domain.positive(gap)
        return self.domain.nonnegative(gap)

    def _by_only_zero(self, difference: Expr) -> Solved | None:
        """A monotone difference that changes sign has one zero, which is among the candidates."""
        x, where = self.x, self.domain[self.x]
        domain = self.domain.with_ranges({x: Range(where.lower, where.upper)})
        if has_kink(difference, x) or not is_continuous(difference, x, domain):
            return None
        side = self._sign(normal(derivative(difference, x), domain))
        candidates = inverted(difference, x, S.Zero, domain) if side else None
        if not candidates:
            return None
        first, last = (side * limit(difference, end, domain) for end in ends(x, where))
        start, finish = (first, last) if side > 0 else (-last, -first)
        if self._sign(start) >= 0:
            return None
        rest = [] if self._sign(finish) > 0 else [self._exceeds(finish, self.closed)]
        if rest and (where.integer or where.atoms):
            return None
        left = [c for c in candidates if c.is_defined and not is_excluded(c, domain[x], domain)]
        return Solved([(side, left[0].value)], rest) if len(left) == 1 else None
