"""Asymptotic series on the scale of `orders`, with symbols in their exponents.

As x nears a point, put x = point ± t, or x = ±1/t, with t → 0+. A series is

    Σ coefficient · exp(order) + Σ O(exp(error)).

It may need several errors, as t^a and t^b cannot be ranked until the sign of a - b is known. That
sign is asked for only when a leading term rests on it.

Sums and products are taken term by term. For the rest, a series is written as c · m · (1 + ε) with
its leading term c · m, or as large + centre + ε with the terms that grow. In both, ε → 0:

    (c m (1 + ε))^p          = c^p m^p Σ C(p, k) εᵏ
    log(c m (1 + ε))         = log c + log m - Σ (-ε)ᵏ/k
    exp(large + centre + ε)  = exp(large) e^centre Σ εᵏ/k!,   where exp(large) is a new order
    f(centre + ε)            = Σ f⁽ᵏ⁾(centre) εᵏ/k!

At a pole or at infinity, a function's record gives its expansion (`expansions`).

Each of these sums is cut at some depth, and what is cut joins the errors. A term counts only if it
stands above every error. So when leading terms cancel the answer is never wrong: TooShortError is
raised, and `limits` starts again with a greater depth.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational

from symprior.calculus.algebra.decisions import by_comparisons, decide, is_finite_real, is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.index_sums import sum_of
from symprior.calculus.algebra.normal_form import flat, normal
from symprior.calculus.asymptotics.expansions import by_rule
from symprior.calculus.asymptotics.means import Mean, averaged
from symprior.calculus.asymptotics.orders import (
    as_order,
    as_scale,
    by_scale,
    direction,
    largest,
    level,
)
from symprior.core.building import build, by_definition, power, substitute
from symprior.core.domain import Domain, UnknownSignError, as_signs
from symprior.core.errors import UndecidedError
from symprior.core.nodes import (
    Abbreviation,
    Largest,
    ProductOver,
    Shown,
    Smallest,
    SumOver,
    Total,
    bound,
    free,
    indices_in,
)
from symprior.core.parts import multiply_out
from symprior.core.ranges import Approach
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, POSITIVE, as_mask
from symprior.core.spans import Span
from symprior.core.typed_form import typed
from symprior.special.table import kinds

UNKNOWN = sp.Dummy("c", real=True)  # stands for a bounded quantity, on which no order may depend

_DEFINED = kinds(lambda record: record.definition)
_HIGHEST_MULTIPLIED = 4  # power that is taken as a product, which needs no leading term
_SLOWEST = level(5)  # a scale below any that convergence turns on
_SLOPE_TOWARDS = {Largest: POSITIVE, Smallest: NEGATIVE}  # of a term that is largest there


class TooShortError(Exception):
    """More terms are needed."""


class ZeroSeriesError(ZeroDivisionError):
    """A divisor, or the argument of a logarithm, is exactly zero near the point."""


@record
class Expansion:
    """Σ coefficient · exp(order) + Σ O(exp(error))."""

    terms: dict[Expr, Expr]  # {order: coefficient}
    errors: tuple[Expr, ...] = ()

    @property
    def orders(self) -> tuple[Expr, ...]:
        return (*self.terms, *self.errors)


class Term(NamedTuple):
    order: Expr
    coefficient: Expr


class Parts(NamedTuple):
    """A series as the terms that grow, the constant, and the part that vanishes."""

    large: dict[Expr, Expr]
    centre: Expr
    small: Expansion


def _constant(value: Expr) -> Expansion:
    if value == 0:
        return Expansion({})
    return Expansion({S.Zero: value})


@record
class Arithmetic:
    """Operations on series, which keep `depth` terms of each power series."""

    domain: Domain
    depth: int

    def add(self, *parts: Expansion) -> Expansion:
        terms: dict[Expr, Expr] = {}
        for part in parts:
            for order, coefficient in part.terms.items():
                terms[order] = terms.get(order, S.Zero) + coefficient
        return self._pruned(terms, [e for part in parts for e in part.errors])

    def multiply(self, product: Expansion, *factors: Expansion) -> Expansion:
        for factor in factors:
            terms: dict[Expr, Expr] = {}
            for m, c in product.terms.items():
                for n, d in factor.terms.items():
                    terms[m + n] = terms.get(m + n, S.Zero) + c * d
            errors = [e + m for e in product.errors for m in factor.orders]
            errors += [e + m for e in factor.errors for m in product.terms]
            product = self._pruned(terms, errors)
        return product

    def _pruned(self, terms: dict[Expr, Expr], errors: list[Expr]) -> Expansion:
        """Without the errors and terms that some error is known to cover."""
        kept: list[Expr] = []
        for error in dict.fromkeys(errors):
            if not self._is_covered(error, kept):
                kept = [k for k in kept if not self._is_covered(k, [error])] + [error]
        terms = {m: c for m, c in terms.items() if c != 0 and not self._is_covered(m, kept)}
        return Expansion(terms, tuple(kept))

    def _is_covered(self, order: Expr, errors: list[Expr]) -> bool:
        for error in errors:
            try:
                if self._compare(order, error) <= 0:
                    return True
            except UnknownSignError:
                continue  # keeping both is right in every case
        return False

    def _compare(self, order: Expr, other: Expr) -> int:
        return direction(order - other, self.domain)

    def lead(self, series: Expansion) -> Term | None:
        """The largest term, or None for exactly zero."""
        terms = dict(series.terms)
        while terms:
            top = largest(terms, self._compare)
            coefficient = sp.Add(*(terms.pop(order) for order in top))
            if any(self._compare(error, top[0]) >= 0 for error in series.errors):
                break
            if decide(coefficient, self.domain):
                return Term(top[0], coefficient)
        if series.errors:
            raise TooShortError
        return None

    def sign(self, series: Expansion) -> int:
        lead = self.lead(series)
        if lead is None:
            return 0
        return decide(lead.coefficient, self.domain)

    def split(self, series: Expansion) -> Parts:
        if any(direction(error, self.domain) >= 0 for error in series.errors):
            raise TooShortError
        groups: dict[int, dict[Expr, Expr]] = {-1: {}, 0: {}, 1: {}}
        for order, coefficient in series.terms.items():
            if not is_zero(coefficient, self.domain):
                groups[direction(order, self.domain)][order] = coefficient
        return Parts(groups[1], sp.Add(*groups[0].values()), Expansion(groups[-1], series.errors))

    def _relative(self, series: Expansion) -> tuple[Term, Expansion]:
        """The lead and ε, with series = lead · (1 + ε)."""
        lead = self.lead(series)
        if lead is None:
            raise ZeroSeriesError
        order, c = lead
        terms = {m - order: d / c for m, d in series.terms.items() if self._compare(m, order) < 0}
        return lead, Expansion(terms, tuple(e - order for e in series.errors))

    def power_series(self, weights: list[Expr], small: Expansion) -> Expansion:
        """Σ weights[k] εᵏ + O(εⁿ), for n weights."""
        omitted = Expansion({}, tuple(multiply_out(len(weights) * m) for m in small.orders))
        total = omitted
        term = _constant(S.One)
        for k, weight in enumerate(weights):
            if k:
                term = self.add(self.multiply(term, small), omitted)
            total = self.add(total, self.multiply(_constant(weight), term))
        return total

    def raise_to(self, series: Expansion, exponent: Expr) -> Expansion:
        domain = self.domain
        if exponent.is_Integer and 0 < exponent <= _HIGHEST_MULTIPLIED:
            return self.multiply(*(series for _ in range(exponent)))
        if self.lead(series) is None and decide(exponent, domain) >= 0:
            return _constant(S.Zero ** decide(exponent, domain))  # 0⁰ is 1
        (order, c), small = self._relative(series)
        if not domain.is_integer(exponent) and decide(c, domain) < 0:
            raise UndecidedError("A negative quantity is raised to a power that need not be whole.")
        binomials = [
            sp.Mul(*(exponent - j for j in range(k))) / sp.factorial(k) for k in range(self.depth)
        ]
        head = Expansion({flat(order * exponent, domain): power(normal(c, domain), exponent)})
        return self.multiply(head, self.power_series(binomials, small))

    def exponential(self, series: Expansion) -> Expansion:
        large, centre, small = self.split(series)
        scales = [multiply_out(flat(c, self.domain) * as_scale(m)) for m, c in large.items()]
        head = Expansion({sp.Add(*scales): build(sp.exp, centre)})
        weights = [1 / sp.factorial(k) for k in range(self.depth)]
        return self.multiply(head, self.power_series(weights, small))

    def logarithm(self, series: Expansion) -> Expansion:
        (order, c), small = self._relative(series)
        if decide(c, self.domain) < 0:
            raise UndecidedError("The logarithm of a negative quantity is taken.")
        scales = Expansion({as_order(scale): weight for scale, weight in by_scale(order).items()})
        centre = _constant(sp.log(normal(c, self.domain)))
        weights = [S.Zero, *(sp.Rational((-1) ** (k + 1), k) for k in range(1, self.depth))]
        return self.add(scales, centre, self.power_series(weights, small))


class Expander:
    """Expands expressions, from the leaves up, as a variable nears a point."""

    def __init__(self, approach: Approach, domain: Domain, depth: int) -> None:
        self.domain = domain
        self.arithmetic = Arithmetic(domain, depth)
        point = domain.resolve(approach.point)
        side = sp.Integer(approach.side)
        if point.is_infinite:
            start = Expansion({level(1): -side})
        else:
            start = self.arithmetic.add(_constant(point), Expansion({-level(1): side}))
        self.known: dict[Expr, Expansion] = {approach.variable: start}

    def __call__(self, expr: Expr) -> Expansion:
        if expr not in self.known:
            self.known[expr] = self._expand(expr) if self._varies(expr) else _constant(expr)
        return self.known[expr]

    def lead(self, expr: Expr) -> Term | None:
        return self.arithmetic.lead(self(expr))

    def sign(self, expr: Expr) -> int:
        return self.arithmetic.sign(self(expr))

    def parts(self, expr: Expr) -> Parts:
        return self.arithmetic.split(self(expr))

    def _varies(self, expr: Expr) -> bool:
        return not free(expr).isdisjoint(self.known)

    def _expand(self, expr: Expr) -> Expansion:
        arithmetic = self.arithmetic
        if expr.is_Add:
            return arithmetic.add(*map(self, expr.args))
        if expr.is_Mul:
            return arithmetic.multiply(*map(self, expr.args))
        if expr.is_Pow:
            return self._power(expr)
        if isinstance(expr, sp.exp):
            return arithmetic.exponential(self(expr.exp))
        if isinstance(expr, sp.log):
            return arithmetic.logarithm(self(expr.args[0]))
        if isinstance(expr, sp.sign):
            return _constant(sp.Integer(self.sign(expr.args[0])))
        if isinstance(expr, sp.Abs):
            (z,) = expr.args
            return arithmetic.multiply(_constant(sp.Integer(self.sign(z))), self(z))
        if isinstance(expr, sp.Max | sp.Min):
            return self._extreme(expr)
        if isinstance(expr, sp.Piecewise):
            return self(next(v for v, test in expr.args if by_comparisons(test, self._is_true)))
        if isinstance(expr, sp.floor):
            return self._floor(expr.args[0])
        if isinstance(expr, sp.ceiling):
            return arithmetic.multiply(_constant(S.NegativeOne), self._floor(-expr.args[0]))
        if isinstance(expr, Shown | Abbreviation):
            return self(expr.body)
        if isinstance(expr, SumOver):
            return self._term_by_term(expr)
        if isinstance(expr, ProductOver):
            logarithm = SumOver(sp.log(expr.body, evaluate=False), *expr.args[1:])
            return arithmetic.exponential(self(logarithm))
        if isinstance(expr, Mean):
            body = self(expr.body)
            terms, errors = averaged(expr, body.terms, body.errors, self.domain)
            return arithmetic.add(Expansion(terms, errors))
        if isinstance(expr, Total):
            return self._sample_total(expr)
        if expr.func in _DEFINED:
            return self(by_definition(expr))
        return self._call(expr)

    def _power(self, expr: Expr) -> Expansion:
        base, exponent = expr.args
        if not self._varies(exponent):
            return self.arithmetic.raise_to(self(base), exponent)
        if self.sign(base) <= 0:
            raise UndecidedError(f"{typed(expr)} does not keep one sign.")
        log = self.arithmetic.multiply(self(exponent), self(sp.log(base, evaluate=False)))
        return self.arithmetic.exponential(log)

    def _extreme(self, expr: Expr) -> Expansion:
        way = 1 if isinstance(expr, sp.Max) else -1
        winners = (a for a in expr.args if all(way * self.sign(a - b) >= 0 for b in expr.args))
        return self(next(winners))

    def _is_true(self, comparison: Relational) -> bool:
        difference, wanted = as_signs(comparison)
        return bool(wanted & as_mask(self.sign(difference)))

    def _floor(self, z: Expr) -> Expansion:
        large, centre, _ = self.parts(z)
        if large:  # ⌊z⌋ = z + O(1)
            return self.arithmetic.add(self(z), Expansion({}, (S.Zero,)))
        if self.sign(z - centre) < 0:
            return _constant(sp.ceiling(centre) - 1)
        return _constant(sp.floor(centre))

    def _sample_total(self, total: Total) -> Expansion:
        """Σ g(y_i, x) lies between 1 and n times its largest term, which is at an extreme y."""
        body, domain = total.body, self.domain
        for extreme, definition in domain.definitions.items():
            slope = _SLOPE_TOWARDS.get(type(definition))
            if slope is None or bound(total) != [definition.body]:
                continue
            y = definition.body
            if domain.positive(body) and domain.signs(derivative(body, y)) == slope:
                lead = self.lead(substitute(body, {y: extreme}))
                assert lead is not None
                return Expansion({lead.order: sp.exp(UNKNOWN)}, (lead.order - _SLOWEST,))
        raise UndecidedError(f"No expansion is known for the sum of {typed(body)} over the sample.")

    def _term_by_term(self, total: SumOver) -> Expansion:
        """A finite sum of series that have the same orders for every index."""
        unlike = UndecidedError(f"The terms of {typed(total)} may grow in different ways.")
        try:
            series = self(total.body)
        except UnknownSignError as error:
            if total.index in indices_in(error.expr):
                raise unlike from None
            raise
        if self._varies(total.restriction) or total.index in indices_in(sp.Tuple(*series.orders)):
            raise unlike
        span = Span(total.index, total.size, total.restriction)
        terms = {order: sum_of(c, span, self.domain) for order, c in series.terms.items()}
        return self.arithmetic.add(Expansion(terms, series.errors))

    def _call(self, call: Expr) -> Expansion:
        """A function of one argument that varies, by its record or else by Taylor's theorem."""
        varying = [a for a in call.args if self._varies(a)]
        if len(varying) != 1 or not call.is_Function:
            raise UndecidedError(f"No expansion is known for {typed(call)}.")
        (argument,) = varying
        z = sp.Dummy("z", real=True)
        generic = call.func(*(z if a is argument else a for a in call.args), evaluate=False)
        large, centre, small = self.parts(argument)
        towards_infinity = self.sign(argument) if large else 0
        if towards_infinity:
            centre = towards_infinity * sp.oo
        rule = by_rule(generic, z, centre, self.arithmetic.depth, self.domain)
        if rule is not None:
            self.known[z] = self(argument)
            omitted = Expansion({}, self(rule.error).orders)
            return self.arithmetic.add(self(rule.formula), omitted)
        if towards_infinity:
            raise UndecidedError(f"No expansion is known for {typed(call)} at a large argument.")
        weights = _taylor_weights(generic, z, centre, self.arithmetic.depth)
        if not all(map(is_finite_real, weights)):
            raise UndecidedError(f"No expansion is known for {typed(call)} at {typed(centre)}.")
        return self.arithmetic.power_series(weights, small)


def _taylor_weights(f: Expr, z: Expr, centre: Expr, count: int) -> list[Expr]:
    derivatives = [f]
    while len(derivatives) < count:
        derivatives.append(derivative(derivatives[-1], z))
    return [substitute(d, {z: centre}) / sp.factorial(k) for k, d in enumerate(derivatives)]
