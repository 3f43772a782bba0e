"""Formulas in several symbols that are 0/0 somewhere, written so that they have a value there.

    (1 + ξz)^(1/ξ), log(1 + ξz)/ξ    by log(1 + u)/u, which a routine gives smoothly through 0
    (eᵃˢ - eᵇˢ)/(a - b)              by (eᵘ - 1)/u likewise, and by ₁F₁(1; m + 1; u) over (a - b)ᵐ
    z Γ(z)                           as Γ(z + 1)
    |y|ᵛ Kᵥ(|y|)                     by a case for its limit, as it loses nothing beside that point

The first two make a case such as ξ = 0 needless, and it is dropped: its gradient in ξ would be 0.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_undefined, is_zero
from symprior.calculus.asymptotics.limits import limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.roots import between, roots
from symprior.core.building import build, rewrite, substitute
from symprior.core.domain import RELATIONS, Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import multiply_out, subexpressions
from symprior.core.ranges import Approach
from symprior.core.signs import ZERO
from symprior.exporting.bridges import bridges
from symprior.exporting.program import Exprel, Log1pRatio
from symprior.exporting.sizes import in_each_case
from symprior.exporting.tails import Remainder, remainder_in
from symprior.special.additions import Hyp1F1, HyperU

# Each is like a power or a logarithm of its last argument, where that is small.
_SINGULAR_AT_ZERO = (sp.besseli, sp.besselj, sp.besselk, sp.lowergamma, HyperU)
_MOST_QUESTIONS = 2  # of signs, on which a limit may depend


def without_poles(density: Expr, domain: Domain) -> Expr:
    def rule(node: Basic) -> Basic:
        if isinstance(node, sp.Piecewise):
            return _without_needless_cases(node, domain)
        if isinstance(node, sp.Mul | sp.Pow):
            return _by_exprel(_by_log1p(_with_whole_gammas(node, domain)), domain)
        return node

    return rewrite(density, rule)


def _with_whole_gammas(product: Expr, domain: Domain) -> Expr:
    """z Γ(z) as Γ(z + 1), where z may be 0."""
    factors = sp.Mul.make_args(product)
    for gamma in (f for f in factors if isinstance(f, sp.gamma)):
        (z,) = gamma.args
        if z in factors and domain.signs(z) & ZERO:
            return product / gamma / z * build(sp.gamma, z + 1)
    return product


def _divisors(expr: Expr) -> list[Expr]:
    factors = sp.Mul.make_args(expr)
    return [f.base for f in factors if f.is_Pow and f.exp.is_Integer and f.exp < 0 and free(f)]


def _by_log1p(product: Expr) -> Expr:
    factors = sp.Mul.make_args(product)
    for x in filter(lambda divisor: divisor.is_Symbol, _divisors(product)):
        for log in (f for f in factors if isinstance(f, sp.log)):
            if (quotient := _log_over(log.args[0], x)) is not None:
                return product * x / log * quotient
    exponents = {f: multiply_out(f.exp) for f in factors if f.is_Pow}
    terms = [term for exponent in exponents.values() for term in sp.Add.make_args(exponent)]
    for x in (term.as_coeff_Mul()[1] ** -1 for term in terms if _divisors(term)):
        weights = {f: exponent.coeff(1 / x) for f, exponent in exponents.items()}
        if x.is_Symbol and all(weight.is_Integer for weight in weights.values()):
            quotient = _log_over(sp.Mul(*(f.base**c for f, c in weights.items())), x)
            if quotient is not None:
                left = {f: f.base ** (exponents[f] - c / x) for f, c in weights.items() if c}
                return sp.Mul(*(left.get(f, f) for f in factors), sp.exp(quotient))
    return product


def _log_over(base: Expr, x: Symbol) -> Expr | None:
    """log(base)/x, if the base is a quotient of polynomials that is 1 at x = 0."""
    if x not in free(base) or not base.is_rational_function(*free(base)):
        return None
    above, below = sp.fraction(sp.together(base))
    for way, top, bottom in ((1, above, below), (-1, below, above)):
        if x not in free(bottom) and multiply_out(substitute(top - bottom, {x: 0})) == 0:
            u = sp.factor((top - bottom) / bottom)
            return way * u / x * Log1pRatio(u)
    return None


def _by_exprel(product: Expr, domain: Domain) -> Expr:
    for way in (1, -1):  # the sum may stand above or below
        factors = [f**way for f in sp.Mul.make_args(product)]
        for total in (f for f in factors if f.is_Add):
            others = sp.Mul(*(f for f in factors if f != total))
            for weight, u, m in _remainders(total, domain):
                poles = _poles(others * weight, domain)
                left = sp.factor(u**m / sp.Mul(*poles)) if poles else S.One
                if len(_poles(left, domain)) < len(poles):
                    ratio = Exprel(u) if m == 1 else Hyp1F1(1, m + 1, u) / sp.factorial(m)
                    return (others * weight * sp.Mul(*poles) * left * ratio) ** way
    return product


def _poles(product: Expr, domain: Domain) -> list[Expr]:
    """The powers of polynomials that it is divided by, if they may be 0."""
    bases = [d for d in _divisors(product) if d.is_polynomial(*free(d)) and domain.signs(d) & ZERO]
    return [1 / f for f in sp.Mul.make_args(product) if f.is_Pow and f.base in bases]


def _remainders(total: Expr, domain: Domain) -> Iterator[Remainder]:
    if len(total.args) == 2:
        for first, second in permutations(total.args):
            if (u := _exponent(-first / second, domain)) is not None:
                yield Remainder(-second, u, 1)
    if found := remainder_in(total):
        yield found


def _exponent(ratio: Expr, domain: Domain) -> Expr | None:
    """Its logarithm, if it is a product of exponentials."""
    pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(ratio)]
    if not all(free(exponent) and domain.positive(base) for base, exponent in pairs):
        return None
    u = sp.Add(*(exponent * sp.log(base) for base, exponent in pairs))
    return None if u.has(sp.Piecewise) else u


def _without_needless_cases(cases: sp.Piecewise, domain: Domain) -> Expr:
    (special, test), *others = cases.args
    if not (isinstance(test, sp.Eq) and others and others[0].expr.has(Exprel, Log1pRatio, Hyp1F1)):
        return cases
    x, place = (test.lhs, test.rhs) if test.lhs.is_Symbol else (test.rhs, test.lhs)
    if not x.is_Symbol:
        return cases
    general, holds, special = (substitute(part, {x: place}) for part in (*others[0].args, special))
    with suppress(UndecidedError):
        if holds == S.true and not is_undefined(general) and is_zero(general - special, domain):
            return sp.Piecewise(*others)
    return cases


def with_limits(density: Expr, x: Symbol, domain: Domain) -> Expr:
    """With a case for each point at which a special function and another factor are 0 · ∞."""
    if isinstance(density, sp.Piecewise):
        return in_each_case(density, domain, lambda f, own: with_limits(f, x, own))
    factors = [f for f in sp.Mul.make_args(density) if x in free(f)]
    rows = []
    for call in subexpressions(sp.Tuple(*factors), *_SINGULAR_AT_ZERO):
        with suppress(UndecidedError, ZeroSeriesError):
            for place, sides in _places(call.args[-1], x, domain):
                singular = [f for f in factors if _is_singular(f, x, place)]
                whole = sp.Mul(*singular)
                is_bridged = free(whole) == {x} and len(sides) > 1 and bridges(whole, x, domain)
                if len(singular) > 1 and not is_bridged:
                    found = [limit_in_cases(density, Approach(x, place, s), domain) for s in sides]
                    if len(set(found)) == 1:
                        rows.append((found[0], sp.Eq(x, place)))
    return sp.Piecewise(*dict.fromkeys(rows), (density, True)) if rows else density


def _places(z: Expr, x: Symbol, domain: Domain) -> list[tuple[Expr, tuple[int, ...]]]:
    """Where z is 0, with the sides from which x can come."""
    where = domain[x]
    if x not in free(z) or where.integer or not domain.signs(z) & ZERO:
        return []
    ends = [(where.lower, (1,))] * where.lower_closed + [(where.upper, (-1,))] * where.upper_closed
    inner = [(place, (1, -1)) for place in between(roots(z, x, domain), where, domain)]
    return [*inner, *(end for end in ends if substitute(z, {x: end[0]}) == 0)]


def _is_singular(factor: Expr, x: Symbol, place: Expr) -> bool:
    base = factor.base if factor.is_Pow else factor
    inner = base.args[-1] if isinstance(base, _SINGULAR_AT_ZERO) else base
    return bool(multiply_out(substitute(inner, {x: place})) == 0)


def limit_in_cases(expr: Expr, approach: Approach, domain: Domain, asked: int = 0) -> Expr:
    """With a case for each sign that it depends on."""
    try:
        return limit(expr, approach, domain)
    except UnknownSignError as question:
        if asked == _MOST_QUESTIONS:
            raise
        rows = []
        for way in question.ways:
            if way & domain.signs(question.expr):
                found = limit_in_cases(
                    expr, approach, domain.restricted(question.expr, way), asked + 1
                )
                rows.append((found, RELATIONS[way](question.expr, 0)))
        return sp.Piecewise(*rows[:-1], (rows[-1][0], True))
