"""Primitives of rational functions, also times a power of one logarithm.

A rational function is a polynomial plus partial fractions. With Q = ax² + bx + c and the gap
Δ = 4ac - b² > 0, these have the primitives

    ∫ Q'/Qⁿ       = Q^(1-n)/(1 - n), or log Q for n = 1, and likewise for a linear Q
    ∫ 1/Q^(n+1)   = Q'/(nΔQⁿ) + 2a(2n - 1)/(nΔ) ∫ 1/Qⁿ
    ∫ 1/Q         = 2 atan(Q'/√Δ)/√Δ

A factor logᵐ L, with L linear, is lowered by parts: ∫ R' logᵐ L = R logᵐ L - m ∫ R L'/L logᵐ⁻¹ L.
That stays elementary if R is rational, but for a multiple of log L itself. Any other simple pole
brings polylogarithms, as d Liₖ₊₁(z) = Liₖ(z) dz/z. With z = -βL/α and j = 0..m,

    ∫ logᵐ L · β dL/(α + βL) = -Σ (-1)ʲ m!/(m - j)! logᵐ⁻ʲ L Liⱼ₊₁(z)             if α > 0
                             = logᵐ⁺¹ L/(m + 1) - Σ m!/(m - j)! logᵐ⁻ʲ L Liⱼ₊₁(1/z)  if β > 0
"""

from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.integrals.kernels import Found
from symprior.calculus.integrals.methods import Rule
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import coefficients, linear, subexpressions
from symprior.core.records import record
from symprior.special.additions import Polylog

_HIGHEST_POWER = 150  # that is split into partial fractions
_LOG_POWERS = (1, 2, 3)  # that are lowered by parts


@record
class RationalMultiple:
    """rational · rest, where each factor of the denominator has degree one or two in x."""

    rational: Powers
    rest: Expr
    x: Symbol
    domain: Domain

    @staticmethod
    def of(f: Expr, x: Symbol, domain: Domain) -> "RationalMultiple | None":
        exponents = powers(f, domain).exponents
        factors = {b: e for b, e in exponents.items() if e.is_Integer and b.is_polynomial(x)}
        divisors = [b for b, e in factors.items() if e < 0]
        if any(sp.degree(b, x) > 2 for b in divisors):
            return None
        if any(abs(e) > _HIGHEST_POWER for e in factors.values()):
            return None
        rest = Powers(S.One, {b: e for b, e in exponents.items() if b not in factors})
        if not (divisors or _lines_of_two_logarithms(rest.expr, x)):
            return None
        return RationalMultiple(Powers(S.One, factors), rest.expr, x, domain)

    def primitive(self, with_polylogarithms: bool) -> Expr | None:
        x, domain = self.x, self.domain
        if self.rest == 1:
            return _primitive(self.rational.expr, S.One, 0, x, domain, with_polylogarithms)
        if with_polylogarithms and (lines := _lines_of_two_logarithms(self.rest, x)):
            return _with_two_logarithms(self.rational.expr, lines, x, domain)
        log, order = self.rest.as_base_exp()
        if isinstance(log, sp.log) and order in _LOG_POWERS and linear(log.args[0], x):
            (line,) = log.args
            return _primitive(self.rational.expr, line, int(order), x, domain, with_polylogarithms)
        return None

    def between_ends(self, primitive: Expr) -> Found | None:
        low, high = (
            limit(primitive, end, self.domain) for end in ends(self.x, self.domain[self.x])
        )
        if low.is_infinite or high.is_infinite:
            return None
        if self.rest == 1:
            return Found(high - low, Rule.PARTIAL_FRACTIONS)
        if primitive.has(Polylog):
            return Found(high - low, Rule.POLYLOGARITHMS)
        return Found(high - low, Rule.PARTS_AND_PARTIAL_FRACTIONS)

    def fractions(self) -> list[Expr]:
        """Each partial fraction times the rest."""
        if len(self.rational.exponents) < 2:
            return [self.rational.expr * self.rest]
        return [part * self.rest for part in partial_fractions(self.rational.expr, self.x)]


@lru_cache(maxsize=500)  # a term with no primitive is split again, to be integrated piece by piece
def partial_fractions(rational: Expr, x: Symbol) -> tuple[Expr, ...]:
    constants = {
        c: sp.Dummy()
        for c in subexpressions(rational, sp.Function, sp.Pow)
        if x not in free(c) and not c.is_rational_function()
    }
    pieces = sp.apart(rational.xreplace(constants), x)
    return tuple(sp.Add.make_args(pieces.xreplace({d: c for c, d in constants.items()})))


class _Primitive(NamedTuple):
    algebraic: Expr
    transcendental: Expr  # logarithms and arctangents


def _primitive(
    rational: Expr, line: Expr, order: int, x: Symbol, domain: Domain, with_polylogarithms: bool
) -> Expr | None:
    """Of rational · log^order(line)."""
    algebraic = transcendental = S.Zero
    for term in partial_fractions(rational, x):
        constant, part = separate(powers(term, domain), [x])
        poles = [(b, int(-e)) for b, e in part.exponents.items() if e < 0]
        if not poles:
            weights = enumerate(coefficients(term, x) or [], 1)
            algebraic += sp.Add(*(c * x**n / n for n, c in weights))
            continue
        (base, times), *other_poles = poles
        if other_poles or not domain.inside(x).positive(base):
            return None
        own = _of_fraction(normal(part.expr * base**times, domain), base, times, x, domain)
        if own is None:
            return None
        algebraic += constant.expr * own.algebraic
        if not order or own.transcendental == 0 or base == line:
            logs = own.transcendental * sp.log(line) ** order / (order + 1)
        elif with_polylogarithms and (pole := _of_simple_pole(base, line, order, x, domain)):
            logs = own.transcendental / sp.log(base) * pole
        else:
            return None
        transcendental += constant.expr * logs
    if not order or algebraic == 0:
        return algebraic + transcendental
    lowered = algebraic * derivative(line, x) / line
    rest = _primitive(lowered, line, order - 1, x, domain, with_polylogarithms)
    if rest is None:
        return None
    return transcendental + algebraic * sp.log(line) ** order - order * rest


def _lines_of_two_logarithms(product: Expr, x: Symbol) -> list[Expr]:
    """K and L, if the product is log K log L."""
    factors = sp.Mul.make_args(product)
    lines = [f.args[0] for f in factors if isinstance(f, sp.log) and linear(f.args[0], x)]
    return lines if len(lines) == len(factors) == 2 else []


def _with_two_logarithms(
    rational: Expr, lines: list[Expr], x: Symbol, domain: Domain
) -> Expr | None:
    """∫ R' log K log L = R log K log L - ∫ R K'/K log L - ∫ R L'/L log K, if R is rational."""
    outer = _primitive(rational, S.One, 0, x, domain, with_polylogarithms=False)
    if outer is None or not outer.is_rational_function(x):
        return None
    total = outer * sp.log(lines[0]) * sp.log(lines[1])
    for line, other in (lines, lines[::-1]):
        lowered = outer * derivative(line, x) / line
        part = _primitive(lowered, other, 1, x, domain, with_polylogarithms=True)
        if part is None:
            return None
        total -= part
    return total


def _of_simple_pole(base: Expr, line: Expr, m: int, x: Symbol, domain: Domain) -> Expr | None:
    """Of logᵐ(line) · base'/base. Both are positive, so each argument of Li is below 1."""
    if not linear(base, x):
        return None
    beta = derivative(base, x) / derivative(line, x)
    alpha = normal(base - beta * line, domain)
    log = sp.log(line)
    if m == 1 and base == x and domain.positive(-alpha / beta):  # L = c + dx, with c > 0
        return sp.log(-alpha / beta) * sp.log(x) - Polylog(2, x / alpha)
    if domain.positive(alpha):
        head, way, z = S.Zero, -1, -beta * line / alpha
    elif domain.positive(beta):
        head, way, z = log ** (m + 1) / (m + 1), 1, -alpha / (beta * line)
    else:
        return None
    terms = (way**j * sp.ff(m, j) * log ** (m - j) * Polylog(j + 1, z) for j in range(m + 1))
    return head - sp.Add(*terms)


def _of_fraction(top: Expr, base: Expr, times: int, x: Symbol, domain: Domain) -> _Primitive | None:
    """Of top/base^times."""
    below = coefficients(base, x) or []
    above = coefficients(top, x) or []
    if not 0 < len(above) < len(below) <= 3:
        return None
    if len(below) == 2:
        return _of_exact_derivative(top / below[1], base, times)
    c, b, a = below
    q = above[0]  # top = px + q
    p = above[1] if len(above) == 2 else S.Zero
    gap = normal(4 * a * c - b**2, domain)
    if not domain.positive(gap):
        return None
    algebraic, transcendental = _of_exact_derivative(p / (2 * a), base, times)
    weight = q - p * b / (2 * a)
    slope = 2 * a * x + b
    for n in range(times - 1, 0, -1):
        algebraic += weight * slope / (n * gap * base**n)
        weight *= 2 * a * (2 * n - 1) / (n * gap)
    root = normal(sp.sqrt(gap), domain)
    return _Primitive(algebraic, transcendental + 2 * weight * sp.atan(slope / root) / root)


def _of_exact_derivative(weight: Expr, base: Expr, times: int) -> _Primitive:
    """Of weight · base'/base^times."""
    if times == 1:
        return _Primitive(S.Zero, weight * sp.log(base))
    return _Primitive(weight * base ** (1 - times) / (1 - times), S.Zero)
