"""Sums that are a tail of a distribution, or the mass between two points, in forms that keep it.

With F the normal, gamma or beta distribution function, and Q = 1 - F:

    1 - F(z)                   Q(z)
    F(b) - F(a)                F(b) Q(a) - F(a) Q(b), whose first term dominates in either tail
    eᶻ - Σ zᵏ/k!, over k < m   eᶻ F(z), for the gamma distribution of shape m
    1 ± tanh z                 exp(±z)/cosh z, a tail of the logistic distribution
"""

from itertools import permutations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symprior.core.domain import Domain
from symprior.core.parts import multiply_out
from symprior.exporting.sizes import is_number
from symprior.special.additions import BetaRegularized, Phi

_SHARES = (Phi, sp.erf, sp.erfc, sp.lowergamma, sp.uppergamma, BetaRegularized)


class _Share(NamedTuple):
    """A call is offset + scale · own, where own + other = whole."""

    own: Expr
    other: Expr
    whole: Expr = S.One
    scale: Expr = S.One
    offset: Expr = S.Zero


def by_tails(total: Expr, domain: Domain) -> Expr:
    if not total.is_Add:
        return total
    return _as_a_mass(total) or _as_a_remainder(total, domain) or total


def with_a_mass(total: Expr) -> Expr:
    """The same for F(b) - F(a) among other terms."""
    terms = sp.Add.make_args(total)
    own = sp.Add(*(term for term in terms if term.has(*_SHARES)))
    others = sp.Add(*(term for term in terms if not term.has(*_SHARES)))
    if others == 0 or len(own.atoms(*_SHARES)) != 2:
        return total
    multiplied = multiply_out(own)
    mass = _as_a_mass(multiplied) if multiplied.is_Add else None
    return total if mass is None else others + mass


def without_tanh(total: Expr) -> Expr:
    """1 ± tanh z is exp(±z)/cosh z, wherever the sum has such a factor."""
    calls = total.atoms(sp.tanh)
    if not total.is_Add or len(calls) != 1:
        return total
    (call,), t = calls, sp.Dummy("t")
    polynomial = total.xreplace({call: t}).as_poly(t)
    if polynomial is None:
        return total
    z, factors = call.args[0], S.One
    for way in (1, -1):
        while polynomial.degree() > 0 and polynomial.eval(-way) == 0:
            polynomial = polynomial.quo(sp.Poly(1 + way * t, t))
            factors *= sp.exp(way * z) / sp.cosh(z)
    return total if factors == 1 else factors * polynomial.as_expr().xreplace({t: call})


def _share(call: Expr) -> _Share:
    *shapes, z = call.args
    if isinstance(call, sp.erf | sp.erfc):
        below, above = (Phi(way * sp.sqrt(2) * z, evaluate=False) for way in (1, -1))
        if isinstance(call, sp.erfc):
            return _Share(above, below, scale=S(2))
        return _Share(below, above, scale=S(2), offset=S.NegativeOne)
    if isinstance(call, Phi):
        return _Share(call, Phi(-z, evaluate=False))
    if isinstance(call, BetaRegularized):
        return _Share(call, BetaRegularized(shapes[1], shapes[0], 1 - z))
    other = sp.uppergamma if isinstance(call, sp.lowergamma) else sp.lowergamma
    return _Share(call, other(*call.args, evaluate=False), sp.gamma(*shapes))


def _as_a_mass(total: Expr) -> Expr | None:
    """If it is linear in one or two of `_SHARES`, and the constant fits."""
    weights: dict[Expr, Expr] = {}
    constant = S.Zero
    for term in total.args:
        calls = [f for f in sp.Mul.make_args(term) if isinstance(f, _SHARES)]
        if len(calls) == 1:
            weights[calls[0]] = weights.get(calls[0], S.Zero) + term / calls[0]
        else:
            constant += term
    if len(weights) not in (1, 2):
        return None
    shares = [(_share(call), weight) for call, weight in weights.items()]
    constant += sum(weight * share.offset for share, weight in shares)
    (first, weight), *others = [(share, weight * share.scale) for share, weight in shares]
    if not others:
        if _cancel(constant, weight * first.whole):
            return -weight * first.other
        return weight * first.own if _cancel(constant, S.Zero) else None
    ((second, its_weight),) = others
    if first.whole != second.whole:
        return None
    if _cancel(weight, -its_weight) and _cancel(constant, weight * first.whole):
        second = _Share(second.other, second.own)
    elif not (_cancel(weight, its_weight) and _cancel(constant, S.Zero)):
        return None
    weight /= first.whole
    return weight * first.own * second.other - weight * first.other * second.own


def _cancel(first: Expr, second: Expr) -> bool:
    return bool(multiply_out(first + second) == 0)


class Remainder(NamedTuple):
    """weight · Σ zᵏ/k!, over k ≥ m."""

    weight: Expr
    z: Expr
    m: int


def remainder_in(total: Expr) -> Remainder | None:
    """If it is a multiple of what is left of the exponential series after two or more terms."""
    if not total.has(sp.exp):
        return None
    terms = sp.Add.make_args(multiply_out(total))
    groups: dict[Expr, Expr] = {}  # by their exponents
    for term in terms:
        powers = [f for f in sp.Mul.make_args(term) if isinstance(f, sp.exp) and not is_number(f)]
        exponent = sp.Add(*(power.exp for power in powers))
        groups[exponent] = groups.get(exponent, S.Zero) + term / sp.Mul(*powers)
    if len(groups) != 2 or len(terms) < 3:
        return None
    for (first, weight), (second, head) in permutations(groups.items()):
        z = first - second
        for m in range(1, len(terms)):
            head = multiply_out(head + weight * z ** (m - 1) / sp.factorial(m - 1))
            if head == 0 and m > 1:
                return Remainder(weight * sp.exp(second), z, m)
    return None


def _as_a_remainder(total: Expr, domain: Domain) -> Expr | None:
    found = remainder_in(total)
    if found is None or not domain.nonnegative(found.z):
        return None
    weight, z, m = found
    return weight * sp.exp(z) * sp.lowergamma(m, z, evaluate=False) / sp.factorial(m - 1)
