"""Substitutions suggested by an integrand's own structure.

Each aims at the variable of a master integral. In the order in which they are tried:

    the integrand holds              u is
    c + d m(x)                       d m(x)/c, for a beta integral
    ax² + bx + c                     the scaled variable of its completed square
    exp(r m(x))                      r m(x), or the standard variable if it is Gaussian
    (x - μ)²/σ², |x - μ|/σ           (x - μ)/σ
    an exponential inside a sum      that exponential
    a function of g(x)               g(x), or the call itself for log, sin, cos and atan
    a sum in a root or a divisor     that sum
    any range with an end            the variable that moves it to (0, 1) or (0, ∞)
    the whole line, and no sum       x²
    log(c + d m(x))                  d m(x)/c, for a dilogarithm

A suggestion need not be one-to-one: `monotone` cuts the range into branches.
"""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.algebra.products import separate, with_binomials
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.monotone import Branch, branches
from symprior.core.building import power, substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import coefficients, linear, size, split, subexpressions
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, NONZERO
from symprior.core.symbols import fresh

_COST_OF_A_SYMBOL = 4  # in the ends of a range, in units of complexity


@record
class Change:
    """u = g(x), branch by branch."""

    x: Symbol
    u: Symbol
    g: Expr
    branches: tuple[Branch, ...]

    def integrands(self, f: Expr, domain: Domain) -> dict[Range, Expr]:
        """The new integrand on each range of u."""
        product = powers(f, domain)
        factors = [power(base, e) for base, e in with_binomials(product.exponents.items())]
        f = product.number * sp.Mul(*factors)
        by_range: dict[Range, Expr] = {}
        for branch in self.branches:
            inside = domain.with_ranges({self.u: branch.image})
            moved = normal(substitute(f, {self.x: branch.inverse}) * branch.stretch(self.u), inside)
            by_range[branch.image] = by_range.get(branch.image, S.Zero) + moved
        return by_range


def changes(
    f: Expr, x: Symbol, domain: Domain, questions: list[UnknownSignError] | None = None
) -> Iterator[Change]:
    """Every suggested substitution that can be inverted on x's range.

    `questions` collects the signs that would have let others be inverted.
    """
    for g in dict.fromkeys(_oriented(g, x, domain) for g in _suggestions(f, x, domain)):
        if g == x or x not in free(g):
            continue
        u = fresh("uvwt" if domain.nonnegative(g) else "zwuv", [*domain.ranges, *free(f)])
        try:
            yield Change(x, u, g, tuple(branches(g, x, u, domain)))
        except UnknownSignError as question:
            if questions is not None:
                questions.append(question)
        except (UndecidedError, ZeroSeriesError):
            continue


def complexity(f: Expr, x: Symbol) -> int:
    """How much of the integrand involves x, with the parameters that are tangled up in it."""
    return sum(size(factor) for factor in sp.Mul.make_args(f) if x in free(factor))


def standard_form(density: Expr, x: Symbol, domain: Domain) -> tuple[Change, Expr] | None:
    """The one-to-one substitution that makes a density plainest, and the new density."""
    inside = domain.inside(x)
    best = None
    least = complexity(normal(density, inside), x) - 1
    for change in changes(density, x, inside):
        if len(change.branches) != 1:
            continue
        ((where, moved),) = change.integrands(density, inside).items()
        new_symbols = len(where.symbols) - len(domain[x].symbols)
        cost = complexity(moved, change.u) + _COST_OF_A_SYMBOL * new_symbols
        if cost < least:
            best = (change, moved)
            least = cost
    return best


def _oriented(g: Expr, x: Symbol, domain: Domain) -> Expr:
    """Positive if it keeps one sign, and otherwise rising."""
    signs = domain.signs(g) & NONZERO
    if signs == NONZERO:
        signs = domain.signs(derivative(g, x)) & NONZERO
    return -g if signs == NEGATIVE else g


def _suggestions(f: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    _, kernel = separate(powers(f, domain), [x])
    factors = dict(with_binomials(kernel.exponents.items()))
    sums = {base: exponent for base, exponent in factors.items() if base.is_Add}
    for base, exponent in factors.items():
        if base.is_Add and not _is_polynomial_in_logarithms(base, exponent, x):
            yield from _from_two_terms(base, x, domain)
            yield from _from_quadratic(base, x, domain)
        if x in free(exponent):
            yield from _from_exponent(exponent * sp.log(base), x, domain)
    for node in subexpressions(f, sp.Pow, sp.Abs):  # a typed (x - μ)²/σ² shows its own scale
        yield from _standardised(node, f, x, domain)
    for total in sums:
        yield from _from_exponentials(total, x, domain)
    yield from _from_calls(sp.Tuple(*factors, *factors.values()), x)
    for total, exponent in sums.items():
        if not (exponent.is_Integer and exponent > 0):
            constant, _ = total.as_independent(x, as_Add=True)
            yield total if constant == 0 else total / constant
    if not domain[x].is_line:
        yield from _from_range(x, domain[x])
    elif not sums:
        yield x**2
    for call in subexpressions(kernel.expr, sp.log):
        if call.args[0].is_Add and x in free(call) and not linear(call.args[0], x):
            yield from _from_two_terms(call.args[0], x, domain)


def _is_polynomial_in_logarithms(total: Expr, exponent: Expr, x: Symbol) -> bool:
    """Such as (log x - log a)². It is multiplied out, and u = log x/log a would only ask signs."""
    logs = {call: sp.Dummy() for call in subexpressions(total, sp.log)}
    return bool(exponent.is_Integer and exponent > 0) and x not in free(total.xreplace(logs))


def _from_two_terms(total: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    parts = terms(total, [x], domain)
    if len(parts) != 2:
        return
    if S.One not in parts:
        (first, c), (second, d) = parts.items()
        yield normal(d * second / (c * first), domain)
        return
    (monomial,) = (m for m in parts if m != 1)
    ratio = parts[monomial] / parts[S.One] * monomial
    if domain.positive(ratio**2 - 1) and monomial != x:
        ratio = 1 / ratio
    yield normal(ratio, domain)


def _from_quadratic(total: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    polynomial = coefficients(total, x)
    if polynomial is None or len(polynomial) != 3:
        return
    c, b, a = polynomial
    height = normal((c - b**2 / (4 * a)) / a, domain)
    if not domain.positive(height):
        height = -height
    if domain.positive(height):
        yield (x + normal(b / (2 * a), domain)) / normal(sp.sqrt(height), domain)


def _from_exponent(argument: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    rates = {m: c for m, c in terms(argument, [x], domain).items() if m != 1}
    for monomial in sorted(rates, key=size, reverse=True):
        rate = rates[monomial]
        if monomial.is_Pow and monomial.exp == 2 and domain.positive(-rate):
            root = monomial.base
            if root in rates or root != x:
                shift = normal(rates.get(root, S.Zero) / (2 * rate), domain)
                yield (root + shift) * normal(sp.sqrt(-2 * rate), domain)
        yield normal(rate * monomial, domain)


def _standardised(node: Expr, f: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    base, exponent = node.as_base_exp()
    inner = base.args[0] if isinstance(base, sp.Abs) else base
    whole = exponent.is_Integer and exponent > 1
    if x in free(exponent) or not linear(inner, x) or not (whole or isinstance(base, sp.Abs)):
        return
    for product in subexpressions(f, sp.Mul):
        constant, rest = split(product, x)
        _, scale = constant.as_coeff_Mul()
        if rest == node and domain.positive(scale):
            yield inner * normal(power(scale, 1 / exponent), domain)
    if not (whole and exponent > 2):
        return
    for total in subexpressions(f, sp.Add):  # σ⁴ + (x - μ)⁴
        _, scale = (total - node).as_coeff_Mul()
        if x not in free(scale) and domain.positive(scale):
            yield inner / normal(power(scale, 1 / exponent), domain)


def _from_exponentials(total: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    for exponential in subexpressions(total, sp.exp, sp.Pow):
        if x not in free(exponential.exp):
            continue
        if domain.positive(exponential - 1):
            yield 1 / exponential
        else:
            yield exponential


def _from_calls(parts: sp.Tuple, x: Symbol) -> Iterator[Expr]:
    for call in subexpressions(parts, sp.Function):
        if x not in free(call) or isinstance(call, sp.exp | sp.Piecewise):
            continue
        if not isinstance(call, sp.log):
            yield call.args[-1]
        if isinstance(call, sp.log | sp.cos | sp.sin | sp.atan):
            yield call


def _from_range(x: Symbol, where: Range) -> Iterator[Expr]:
    if not where.length.is_infinite:
        yield (x - where.lower) / where.length
        return
    end = where.upper if where.lower.is_infinite else where.lower
    yield x - end
    if end != 0:
        yield end / x
