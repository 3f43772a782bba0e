"""Asymptotic series on the scale of `growth`, with symbols in their exponents.

A series knows the orders of what it leaves out. When leading terms cancel, so that no term stands
above those, the expansion is made again with more terms.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import flat, normal
from symprior.calculus.algebra.recurrences import decide, is_zero
from symprior.calculus.asymptotics.expansions import by_rule
from symprior.calculus.asymptotics.orders import as_order, as_scale, by_scale, direction, level
from symprior.core.domain import Domain, UnknownSignError, as_signs
from symprior.core.errors import UndecidedError
from symprior.core.expressions import build, by_definition, multiply_out, power, substitute, typed
from symprior.core.nodes import Largest, Shown, Smallest, Total, bound, free
from symprior.core.signs import NEGATIVE, POSITIVE, ZERO
from symprior.core.steps import Approach
from symprior.special.table import kinds

T = TypeVar("T")
UNKNOWN = sp.Dummy("c", real=True)  # stands for a bounded quantity, on which no order may depend
_DEFINED = kinds(lambda record: record.definition)


class _TooShortError(Exception):
    """More terms are needed."""


@dataclass(frozen=True)
class Expansion:
    """Σ coefficient · exp(order) + Σ O(exp(error))."""

    terms: dict[Expr, Expr]
    errors: tuple[Expr, ...] = ()


def _constant(value: Expr) -> Expansion:
    return Expansion({S.Zero: value} if value != 0 else {})


class Expander:
    """Expands expressions as a variable nears a point, with `depth` terms of each function."""

    def __init__(self, approach: Approach, domain: Domain, depth: int) -> None:
        self.x, self.domain, self.depth = approach.variable, domain, depth
        point, side = domain.resolve(approach.point), sp.Integer(approach.side)
        start = (
            Expansion({level(1): -side})
            if point.is_infinite
            else self.add(_constant(point), Expansion({-level(1): side}))
        )
        self.known: dict[Expr, Expansion] = {self.x: start}

    def __call__(self, expr: Expr) -> Expansion:
        if expr not in self.known:
            self.known[expr] = self._expand(expr) if self._varies(expr) else _constant(expr)
        return self.known[expr]

    def _varies(self, expr: Expr) -> bool:
        return not free(expr).isdisjoint(self.known)

    def _expand(self, expr: Any) -> Expansion:
        if expr.is_Add:
            return self.add(*map(self, expr.args))
        if expr.is_Mul:
            return self.multiply(*map(self, expr.args))
        if expr.is_Pow and not self._varies(expr.exp):
            return self.raise_to(self(expr.base), expr.exp)
        if expr.is_Pow:
            if self.sign(expr.base) <= 0:
                raise UndecidedError(f"{typed(expr)} does not keep one sign.")
            return self.exponential(
                self.multiply(self(expr.exp), self(sp.log(expr.base, evaluate=False)))
            )
        if isinstance(expr, sp.exp):
            return self.exponential(self(expr.args[0]))
        if isinstance(expr, sp.log):
            return self.logarithm(self(expr.args[0]))
        if isinstance(expr, sp.Abs | sp.sign):
            sign = _constant(sp.Integer(self.sign(expr.args[0])))
            return self.multiply(sign, self(expr.args[0])) if isinstance(expr, sp.Abs) else sign
        if isinstance(expr, sp.Max | sp.Min):
            way = 1 if isinstance(expr, sp.Max) else -1
            return self(
                next(a for a in expr.args if all(way * self.sign(a - b) >= 0 for b in expr.args))
            )
        if isinstance(expr, sp.Piecewise):
            return self(next(value for value, test in expr.args if self._holds(test)))
        if isinstance(expr, sp.floor):
            return self._floor(expr.args[0])
        if isinstance(expr, sp.ceiling):
            return self.multiply(_constant(S.NegativeOne), self._floor(-expr.args[0]))
        if isinstance(expr, Shown):
            return self(expr.body)
        if isinstance(expr, Total):
            return self._sample_total(expr)
        if expr.func in _DEFINED:
            return self(by_definition(expr))
        return self._function(expr)

    def _floor(self, z: Expr) -> Expansion:
        large, centre, _ = self.split(self(z))
        if large:
            return self.add(self(z), Expansion({}, (S.Zero,)))
        if self.sign(z - centre) < 0:
            return _constant(sp.ceiling(centre) - 1)
        return _constant(sp.floor(centre))

    def _holds(self, test: Any) -> bool:
        if test.is_Relational:
            difference, wanted = as_signs(test)
            return bool(wanted & (ZERO, POSITIVE, NEGATIVE)[self.sign(difference)])
        return (
            bool(test)
            if not test.args
            else (all if isinstance(test, sp.And) else any)(map(self._holds, test.args))
        )

    def _sample_total(self, total: Total) -> Expansion:
        """Σ g(y_i, x) lies between 1 and n times its largest term, which is at an extreme y."""
        body, domain = total.args[0], self.domain
        for name, definition in domain.definitions.items():
            y, wanted = (
                definition.args[0],
                {Largest: POSITIVE, Smallest: NEGATIVE}.get(type(definition)),
            )
            if (
                wanted
                and bound(total) == [y]
                and domain.positive(body)
                and domain.signs(derivative(body, y)) == wanted
            ):
                lead = self.lead(self(substitute(body, {y: name})))
                assert lead is not None
                return Expansion({lead[0]: sp.exp(UNKNOWN)}, (lead[0] - level(5),))
        raise UndecidedError(f"No expansion is known for the sum of {typed(body)} over the sample.")

    def _function(self, call: Expr) -> Expansion:
        varying = [k for k, a in enumerate(call.args) if self._varies(a)]
        if len(varying) != 1 or not call.is_Function:
            raise UndecidedError(f"No expansion is known for {typed(call)}.")
        z, inner = sp.Dummy("z", real=True), self(call.args[varying[0]])
        generic = call.func(
            *(z if k in varying else a for k, a in enumerate(call.args)), evaluate=False
        )
        large, centre, small = self.split(inner)
        lead = self.lead(inner) if large else None
        if lead:
            centre = decide(lead[1], self.domain) * sp.oo
        rule = by_rule(generic, z, centre, self.depth, self.domain)
        if rule is not None:
            self.known[z] = inner
            formula, error = rule
            omitted = self(error)
            return self.add(self(formula), Expansion({}, (*omitted.terms, *omitted.errors)))
        if lead:
            raise UndecidedError(f"No expansion is known for {typed(call)} at a large argument.")
        weights = []
        for k in range(self.depth):
            weights.append(substitute(generic, {z: centre}) / sp.factorial(k))
            generic = derivative(generic, z) if k + 1 < self.depth else generic
        if any(w.has(S.NaN, S.ComplexInfinity, sp.oo, -sp.oo, sp.I) for w in weights):
            raise UndecidedError(f"No expansion is known for {typed(call)} at {typed(centre)}.")
        return self._taylor(weights, small)

    def _below(self, order: Expr, other: Expr) -> bool:
        try:
            return direction(order - other, self.domain) <= 0
        except UnknownSignError:
            return False

    def _pruned(self, terms: dict[Expr, Expr], errors: list[Expr]) -> Expansion:
        kept: list[Expr] = []
        for error in dict.fromkeys(errors):
            if not any(self._below(error, k) for k in kept):
                kept = [k for k in kept if not self._below(k, error)] + [error]
        return Expansion(
            {m: c for m, c in terms.items() if c != 0 and not any(self._below(m, e) for e in kept)},
            tuple(kept),
        )

    def add(self, *parts: Expansion) -> Expansion:
        terms: dict[Expr, Expr] = {}
        for part in parts:
            for order, coefficient in part.terms.items():
                terms[order] = terms.get(order, S.Zero) + coefficient
        return self._pruned(terms, [e for part in parts for e in part.errors])

    def multiply(self, *parts: Expansion) -> Expansion:
        product = parts[0]
        for part in parts[1:]:
            terms: dict[Expr, Expr] = {}
            for m, c in product.terms.items():
                for n, d in part.terms.items():
                    terms[m + n] = terms.get(m + n, S.Zero) + c * d
            errors = [e + m for e in product.errors for m in (*part.terms, *part.errors)]
            product = self._pruned(
                terms, errors + [e + m for e in part.errors for m in product.terms]
            )
        return product

    def lead(self, series: Expansion) -> tuple[Expr, Expr] | None:
        """The order and coefficient of the largest term, or None for exactly zero."""
        terms = dict(series.terms)
        while terms:
            top = [next(iter(terms))]
            for order in list(terms)[1:]:
                ahead = direction(order - top[0], self.domain)
                top = [order] if ahead > 0 else top if ahead < 0 else [*top, order]
            coefficient = sp.Add(*(terms.pop(order) for order in top))
            if any(direction(error - top[0], self.domain) >= 0 for error in series.errors):
                break
            if decide(coefficient, self.domain):
                return top[0], coefficient
        if series.errors:
            raise _TooShortError
        return None

    def sign(self, expr: Expr) -> int:
        lead = self.lead(self(expr))
        return decide(lead[1], self.domain) if lead else 0

    def split(self, series: Expansion) -> tuple[dict[Expr, Expr], Expr, Expansion]:
        """The terms that grow, the constant, and the part that vanishes."""
        if any(direction(error, self.domain) >= 0 for error in series.errors):
            raise _TooShortError
        groups: list[dict[Expr, Expr]] = [{}, {}, {}]
        for order, coefficient in series.terms.items():
            if not is_zero(coefficient, self.domain):
                groups[direction(order, self.domain)][order] = coefficient
        return groups[1], sp.Add(*groups[0].values()), Expansion(groups[-1], series.errors)

    def _relative(self, series: Expansion) -> tuple[Expr, Expr, Expansion]:
        """(order, c, ε) with series = c · exp(order) · (1 + ε)."""
        lead = self.lead(series)
        if lead is None:
            raise ZeroDivisionError
        order, c = lead
        smaller = {
            m - order: d / c
            for m, d in series.terms.items()
            if direction(m - order, self.domain) < 0
        }
        return order, c, Expansion(smaller, tuple(e - order for e in series.errors))

    def _taylor(self, weights: list[Expr], small: Expansion) -> Expansion:
        omitted = Expansion(
            {}, tuple(multiply_out(len(weights) * m) for m in (*small.terms, *small.errors))
        )
        total, term = omitted, _constant(S.One)
        for k, weight in enumerate(weights):
            term = self.add(self.multiply(term, small), omitted) if k else term
            total = self.add(total, self.multiply(_constant(weight), term))
        return total

    def raise_to(self, series: Expansion, exponent: Expr) -> Expansion:
        if exponent.is_Integer and 0 < exponent <= 4:
            return self.multiply(*[series] * int(exponent))
        if self.lead(series) is None and decide(exponent, self.domain) >= 0:
            return _constant(S.Zero if decide(exponent, self.domain) else S.One)
        order, c, small = self._relative(series)
        if not self.domain.is_integer(exponent) and decide(c, self.domain) < 0:
            raise UndecidedError("A negative quantity is raised to a power that need not be whole.")
        weights = [
            sp.Mul(*(exponent - j for j in range(k))) / sp.factorial(k) for k in range(self.depth)
        ]
        head = Expansion(
            {flat(order * exponent, self.domain): power(normal(c, self.domain), exponent)}
        )
        return self.multiply(head, self._taylor(weights, small))

    def exponential(self, series: Expansion) -> Expansion:
        large, centre, small = self.split(series)
        order = sp.Add(
            *(multiply_out(flat(c, self.domain) * as_scale(m)) for m, c in large.items())
        )
        weights = [1 / sp.factorial(k) for k in range(self.depth)]
        return self.multiply(
            Expansion({order: build(sp.exp, centre)}), self._taylor(weights, small)
        )

    def logarithm(self, series: Expansion) -> Expansion:
        order, c, small = self._relative(series)
        if decide(c, self.domain) < 0:
            raise UndecidedError("The logarithm of a negative quantity is taken.")
        scales = Expansion({as_order(scale): weight for scale, weight in by_scale(order).items()})
        weights = [sp.Rational((-1) ** (k + 1), k) if k else S.Zero for k in range(self.depth)]
        return self.add(
            scales, _constant(sp.log(normal(c, self.domain))), self._taylor(weights, small)
        )


def _deep_enough(work: Callable[[Expander], T], approach: Approach, domain: Domain) -> T:
    for depth in (1, 2, 3, 5, 8):
        try:
            return work(Expander(approach, domain, depth))
        except _TooShortError:
            continue
    raise UndecidedError("The leading terms cancel too deeply.")


def order_of(expr: Expr, approach: Approach, domain: Domain) -> Expr | None:
    """The order of expr, factor by factor. None if expr is zero near the point."""
    expr, x = domain.resolve(expr), approach.variable
    if x not in free(expr):
        return S.Zero if expr != 0 else None
    if expr.is_Mul:
        orders = [order_of(f, approach, domain) for f in expr.args]
        return None if None in orders else sp.Add(*orders)
    if expr.is_Pow and x not in free(expr.base) and decide(expr.base, domain) <= 0:  # as in (-1)^k
        return (
            order_of(power(-expr.base, expr.exp), approach, domain)
            if decide(expr.base, domain)
            else None
        )
    if (
        expr.is_Pow
        and x not in free(expr.exp)
        and (inner := order_of(expr.base, approach, domain)) is not None
    ):
        return flat(inner * expr.exp, domain)
    lead = _deep_enough(lambda expand: expand.lead(expand(expr)), approach, domain)
    if lead and lead[0].has(UNKNOWN):
        raise UndecidedError(f"The order of {typed(expr)} depends on the whole sample.")
    return lead[0] if lead else None


def limit(expr: Expr, approach: Approach, domain: Domain) -> Expr:
    def work(expand: Expander) -> Expr:
        series = expand(domain.resolve(expr))
        if (
            any(direction(order, domain) > 0 for order in series.terms)
            and (lead := expand.lead(series))
            and direction(lead[0], domain) > 0
        ):
            return decide(lead[1], domain) * sp.oo
        return expand.split(series)[1]

    return normal(_deep_enough(work, approach, domain), domain)


def finite_limit(expr: Expr, approach: Approach, domain: Domain) -> Expr | None:
    """The limit, or None if expr grows without bound."""
    large, centre, _ = _deep_enough(lambda expand: expand.split(expand(expr)), approach, domain)
    return None if large else centre


def finite_part(expr: Expr, epsilon: Symbol, domain: Domain) -> Expr:
    """The constant term of the Laurent series at ε = 0."""
    return _deep_enough(
        lambda expand: expand.split(expand(expr))[1], Approach(epsilon, S.Zero, 1), domain
    )
