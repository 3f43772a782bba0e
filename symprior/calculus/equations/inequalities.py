"""One inequality, solved for one variable within the range of each function that is undone.

Factors that do not bear on the sign are dropped. What is left is solved as a line or a parabola, by
undoing monotone functions from the outside in, or as a monotone formula with a single zero.

For a rising f, f(u) > y is u > f⁻¹(y) only if y is among the values of f. So each step either shows
that, or adds it to the rest of the solution. Nothing here forks: a sign must be plain from the
domain, but for a set without mass.
"""

from collections.abc import Collection
from dataclasses import field
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.continuity import has_kink, is_continuous
from symprior.calculus.algebra.decisions import is_finite_real
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.equations.equalities import vanishes
from symprior.calculus.equations.inverses import inverted, is_excluded
from symprior.core.building import build, power
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import coefficients
from symprior.core.ranges import POSITIVE_REALS, Range, image_of
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from symprior.core.typed_form import typed
from symprior.special.table import record_of


@record
class Solved:
    """The inequality holds where the variable is within its bounds and the rest holds."""

    bounds: list[tuple[int, Expr]]  # (1 for a lower bound or -1 for an upper, the bound)
    rest: list[Boolean] = field(default_factory=list)

    def given(self, tests: list[Boolean]) -> "Solved":
        return Solved(self.bounds, [*tests, *self.rest])


class _Monotone(NamedTuple):
    """A function of one argument, set against a value y."""

    slope: int  # 1 if it rises, and -1 if it falls
    image: Range
    inverse: Expr  # the argument at which it is y


def solved(test: Relational, x: Symbol, variables: Collection[Symbol], domain: Domain) -> Solved:
    """The bounds that a comparison puts on x, up to a set of the variables that has no mass."""
    solver = _Solver(x, variables, domain, isinstance(test, sp.Ge | sp.Le))
    difference = test.gts - test.lts
    if [side for side in test.args if x in free(side)] == [x]:
        solution = solver.undone(difference, S.Zero, 1)
    else:
        solution = solver.any_way(solver.deciding_part(difference)) or solver.any_way(difference)
    if solution is None:
        raise not_an_interval(test, x)
    return Solved([(side, normal(end, domain)) for side, end in solution.bounds], solution.rest)


def not_an_interval(test: Boolean, x: Symbol) -> UndecidedError:
    return UndecidedError(f"The region where {typed(test)} is not one interval in {x}.")


@record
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
        domain = self.domain
        product = powers(difference, domain)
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
        if sign and self._is_seldom_zero(expr):
            return sign
        return 0

    @staticmethod
    def _exceeds(difference: Expr, closed: bool) -> Boolean:
        return difference >= 0 if closed else difference > 0

    def undone(self, g: Expr, y: Expr, way: int) -> Solved | None:
        """way · (g - y) > 0, where x occurs once in g."""
        if g == self.x:
            return Solved([(way, y)])
        varying = [a for a in g.args if self.x in free(a)]
        if len(varying) != 1:
            return None
        (inner,) = varying
        others = [a for a in g.args if a is not inner]
        if g.is_Add:
            return self.undone(inner, y - sp.Add(*others), way)
        if g.is_Mul:
            sign = self._sign(sp.Mul(*others))
            if not sign:
                return None
            return self.undone(inner, y / sp.Mul(*others), way * sign)
        monotone = self._monotone(g, inner, y)
        if monotone is None:
            return None
        rest = self._within(y, monotone.image, way)
        if rest is None:
            return None
        if any(self.domain.truth(test) is False for test in rest):
            return Solved([], [S.false])
        if not is_finite_real(monotone.inverse):
            return None
        solution = self.undone(inner, monotone.inverse, way * monotone.slope)
        if solution is None:
            return None
        return solution.given(rest)

    def _monotone(self, g: Expr, inner: Expr, y: Expr) -> _Monotone | None:
        """g as a function of its argument `inner`."""
        record = record_of(g.func)
        if record and record.direction and record.inverses:
            return _Monotone(record.direction, image_of(g.func), record.inverse(build, y))
        if not g.is_Pow:
            return None
        if inner is g.exp:
            return self._exponential(g.base, y)
        slope = self._sign(g.exp)
        if not slope:
            return None
        image = Range(S.Zero, lower_closed=slope > 0)
        if self.domain.nonnegative(inner) or (g.exp.is_Rational and not g.exp.is_Integer):
            return _Monotone(slope, image, power(y, 1 / g.exp))
        if g.exp.is_even and self.domain.nonnegative(-inner):
            return _Monotone(-slope, image, -power(y, 1 / g.exp))
        return None

    def _exponential(self, base: Expr, y: Expr) -> _Monotone | None:
        if not self.domain.positive(base):
            return None
        slope = self._sign(base - 1)
        if not slope:
            return None
        return _Monotone(slope, POSITIVE_REALS, sp.log(y) / sp.log(base))

    def _within(self, y: Expr, image: Range, way: int) -> list[Boolean] | None:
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
        polynomial = coefficients(difference, self.x)
        if polynomial is None or len(polynomial) not in (2, 3):
            return None
        leading = self._sign(polynomial[-1])
        if not leading:
            return None
        if len(polynomial) == 2:
            intercept, slope = polynomial
            return Solved([(leading, -intercept / slope)])
        zeros = self._ordered_zeros(difference)
        if zeros is None:
            return None
        return self._by_parabola(leading, *zeros)

    def _ordered_zeros(self, quadratic: Expr) -> tuple[Expr, Expr] | None:
        domain = self.domain
        candidates = inverted(quadratic, self.x, S.Zero, domain) or []
        if len(candidates) != 2 or not all(c.is_defined for c in candidates):
            return None
        first, second = (normal(c.value, domain) for c in candidates)
        order = domain.signs(normal(second - first, domain)) & NONZERO
        if order == NONZERO:
            return None
        if order == POSITIVE:
            return first, second
        return second, first

    def _by_parabola(self, leading: int, low: Expr, high: Expr) -> Solved | None:
        radicands = [p.base for p in high.atoms(sp.Pow) if p.exp == S.Half]
        unsure = [r for r in radicands if not self.domain.nonnegative(r)]
        where = self.domain[self.x]
        all_above = not where.lower.is_infinite and self._is_past(where.lower - low)
        all_below = not where.upper.is_infinite and self._is_past(high - where.upper)
        if leading < 0:  # it holds between the zeros, if there are any
            bounds = []
            if not all_above:
                bounds.append((1, low))
            if not all_below:
                bounds.append((-1, high))
            return Solved(bounds, [self._exceeds(r, self.closed) for r in unsure])
        # It holds outside the zeros, which is one interval only if the range misses one side.
        if all_above and not unsure:
            return Solved([(1, high)])
        if all_below and not unsure:
            return Solved([(-1, low)])
        return None

    def _is_past(self, gap: Expr) -> bool:
        """Whether an end of x's range is past a zero. An end with mass must not be on it."""
        where = self.domain[self.x]
        if where.integer or where.atoms:
            return self.domain.positive(gap)
        return self.domain.nonnegative(gap)

    def _by_only_zero(self, difference: Expr) -> Solved | None:
        """A monotone difference that changes sign has one zero, which is among the candidates."""
        x = self.x
        where = self.domain[x]
        domain = self.domain.with_ranges({x: Range(where.lower, where.upper)})
        if has_kink(difference, x) or not is_continuous(difference, x, domain):
            return None
        side = self._sign(normal(derivative(difference, x), domain))
        if not side:
            return None
        candidates = inverted(difference, x, S.Zero, domain)
        if not candidates:
            return None
        first, last = (limit(difference, end, domain) for end in ends(x, where))
        least, greatest = (first, last) if side > 0 else (last, first)
        if self._sign(least) >= 0:
            return None
        rest = []
        if self._sign(greatest) <= 0:
            if where.integer or where.atoms:
                return None
            rest.append(self._exceeds(greatest, self.closed))
        left = [c for c in candidates if c.is_defined and not is_excluded(c, domain[x], domain)]
        if len(left) != 1:
            return None
        return Solved([(side, left[0].value)], rest)
