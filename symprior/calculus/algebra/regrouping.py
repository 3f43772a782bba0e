"""Factors that the normal form keeps apart, put together again for the page."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.normal_form import flat, gamma
from symprior.calculus.algebra.products import Pair
from symprior.core.building import bare, build
from symprior.core.domain import Domain
from symprior.core.parts import multiply_out, size

Factors = dict[Expr, Expr]  # {base: exponent}, which the functions here change in place

_HIGHEST_JOINED = 12  # power of a whole number that goes into a joint base


def name_gammas(factors: Factors, domain: Domain) -> None:
    """Put binomial coefficients, beta functions and factorials for products of Γ."""
    for way in (1, -1):
        _name_triples(factors, way, 1, _as_binomial, domain)
    for way in (1, -1):
        _name_triples(factors, way, 0, _as_beta, domain)
    for call in [base for base in factors if isinstance(base, sp.gamma)]:
        (z,) = call.args
        less = bare(z) - 1
        if domain.is_integer(less) and size(less) < size(z):
            factors[build(sp.factorial, less)] = factors.pop(call)
    for base in [base for base, exponent in factors.items() if exponent == 0]:
        del factors[base]


def _as_binomial(a: Expr, b: Expr, domain: Domain) -> Pair | None:
    """Γ(a) Γ(b)/Γ(a + b - 1) = 1/C(a + b - 2, a - 1)."""
    if domain.is_integer(a) and domain.is_integer(b):
        return build(sp.binomial, a + b - 2, min(a, b, key=size) - 1), S.NegativeOne
    return None


def _as_beta(a: Expr, b: Expr, domain: Domain) -> Pair | None:
    """Γ(a) Γ(b)/Γ(a + b) = B(a, b)."""
    if domain.positive(a) and domain.positive(b):
        return build(sp.beta, a, b), S.One
    return None


def _name_triples(
    factors: Factors,
    way: int,
    less: int,
    named: Callable[[Expr, Expr, Domain], Pair | None],
    domain: Domain,
) -> None:
    """Replace each (Γ(a) Γ(b)/Γ(a + b - less))^way that has a name."""

    def calls(side: int) -> list[Expr]:
        whole = {base: e for base, e in factors.items() if e.is_Integer}
        return [base for base, e in whole.items() if isinstance(base, sp.gamma) and side * e > 0]

    for first, second in combinations_with_replacement(calls(way), 2):
        a, b = bare(first.args[0]), bare(second.args[0])
        third = gamma(flat(a + b - less, domain))
        needed = 2 if first == second else 1
        if third not in calls(-way) or min(way * factors[first], way * factors[second]) < needed:
            continue
        if pair := named(a, b, domain):
            call, exponent = pair
            factors[first] -= way
            factors[second] -= way
            factors[third] += way
            factors[call] = factors.get(call, S.Zero) + way * exponent


def _replace_base(factors: Factors, old: Expr, new: Expr) -> None:
    factors[new] = factors.pop(old) + factors.get(new, 0)


def absorb_exponential(factors: Factors) -> None:
    """e^(-r) (e^r - 1) becomes 1 - e^(-r)."""
    if S.Exp1 not in factors:
        return
    for total, exponent in [(b, e) for b, e in factors.items() if b.is_Add]:
        parts = [f for term in total.args for f in sp.Mul.make_args(term)]
        rates = {f.exp for f in parts if isinstance(f, sp.exp)}
        if len(rates) != 1:
            continue
        (rate,) = rates
        left = multiply_out(factors[S.Exp1] + exponent * rate)
        turned = multiply_out(total * build(sp.exp, -rate))
        gain = size(factors[S.Exp1]) + size(total) - size(left) - size(turned)
        if gain > 0 or (gain == 0 and left == 0):
            factors[S.Exp1] = left
            _replace_base(factors, total, turned)


def absorb_minus_sign(factors: Factors, domain: Domain) -> bool:
    """-(a - b) becomes b - a. Whether there was a difference to take the sign."""
    for base, exponent in factors.items():
        is_odd = exponent.is_Integer and exponent.is_odd
        is_difference = base.is_Add and any(t.as_coeff_Mul()[0] < 0 for t in base.args)
        if is_odd and is_difference and not domain.nonnegative(base):
            _replace_base(factors, base, -base)
            return True
    return False


class _Multiple(NamedTuple):
    """base^exponent, whose exponent is about `count` times a unit that it shares with others."""

    base: Expr
    count: Expr
    exponent: Expr


def with_shared_exponents(
    pairs: list[Pair], *, loosely: bool, respelt: Callable[[Expr], Expr] = lambda base: base
) -> list[Pair]:
    """x^k λ^(-k) becomes (x/λ)^k. `loosely` also joins exponents that differ by a number."""
    groups: dict[Expr, list[_Multiple]] = {}
    joined = []
    for base, exponent in pairs:
        if exponent.is_Rational or base is S.Exp1:
            joined.append((base, exponent))
            continue
        varying = exponent.as_coeff_Add()[1] if loosely else exponent
        count, unit = varying.as_content_primitive()
        if unit.could_extract_minus_sign():
            count, unit = -count, -unit
        groups.setdefault(multiply_out(unit), []).append(_Multiple(base, count, exponent))
    for group in groups.values():
        joined += _under_one_exponent(group, respelt)
    return joined


def _under_one_exponent(group: list[_Multiple], respelt: Callable[[Expr], Expr]) -> list[Pair]:
    leader = _leader(group)
    joining = [member for member in group if _can_join(member, leader)]
    symbolic_above = [bool(m.count > 0) for m in joining if not m.base.is_number]
    is_plain_product = len(symbolic_above) > 1 and len(set(symbolic_above)) == 1  # as x^k y^k
    if len(joining) < 2 or is_plain_product:
        return [(m.base, m.exponent) for m in group]
    _, count, exponent = leader
    if count < 0 and any(symbolic_above):
        count, exponent = -count, -exponent
    joint = sp.Mul(*(m.base ** (m.count / count) for m in joining))
    apart = [(m.base, m.exponent) for m in group if m not in joining]
    left_over = [(m.base, multiply_out(m.exponent - exponent * m.count / count)) for m in joining]
    return [*apart, (respelt(joint), exponent), *left_over]


def _leader(group: list[_Multiple]) -> _Multiple:
    """The member whose exponent the others take."""
    if all(m.base.is_Integer for m in group):
        return min(group, key=lambda m: (abs(m.count), bool(m.count < 0)))
    return max(group, key=lambda m: (not m.base.is_Integer, size(m.base), bool(m.count > 0)))


def _can_join(member: _Multiple, leader: _Multiple) -> bool:
    ratio = member.count / leader.count
    highest = _HIGHEST_JOINED if member.base.is_Integer else 1
    if not ratio.is_Integer or abs(ratio) > highest:
        return False
    if member.base.is_number:
        return True
    left_over = multiply_out(member.exponent - leader.exponent * member.count / leader.count)
    return bool(abs(bare(left_over)) <= 1)
