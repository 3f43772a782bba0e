"""Sums over whole numbers.

A short sum is written out, and one whose formula changes with k is cut where it does. Any other is
split into summands, each a polynomial times one product of powers, for these rules in turn:

    Σ kⁿ over l..u        = (B_(n+1)(u + 1) - B_(n+1)(l))/(n + 1), in Bernoulli polynomials
    Σ k^(-s) logʲk        = (-1)ʲ ζ⁽ʲ⁾(s), less the terms before the first
    `hypergeometric`      if the ratio of one term to the next is rational in k
    `abel`                for powers such as (k + β)ᵏ
"""

from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import compare
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.rounding import unrounded
from symprior.calculus.equations.pieces import switches
from symprior.calculus.equations.roots import crossings
from symprior.calculus.integrals.abel import abel_series
from symprior.calculus.integrals.hypergeometric import hypergeometric_sum
from symprior.calculus.integrals.kernels import Found, Kernel, added
from symprior.calculus.integrals.methods import NO_METHOD, Rule, WrittenOut
from symprior.calculus.integrals.summands import Summand, summands
from symprior.core.building import bare, build, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import linear
from symprior.core.ranges import Range
from symprior.special.additions import ZetaDerivative

# The most terms that are written out: always, in place of a rule, and if no rule applies.
_TINY = 3
_FEW = 8
_SHORT = 60

_LATEST_START = 6  # of a zeta series that is written as ζ(s) less its first terms


def summed(f: Expr, k: Symbol, domain: Domain) -> Found | None:
    count = bare(domain[k].length) + 1

    def has_at_most(most: int) -> bool:
        return bool(count.is_Integer and count <= most)

    if has_at_most(_TINY):
        return _written_out(f, k, domain)
    f = without_kinks(unrounded(f, [k], domain), domain)
    is_of_numbers = free(f) <= {k}
    if switches(f, k):
        total = _by_pieces(f, k, domain)
    elif has_at_most(_FEW) or (is_of_numbers and has_at_most(_SHORT)):
        return _written_out(f, k, domain)
    else:
        total = _by_recognition(f, k, domain)
    if total is None and has_at_most(_SHORT):
        return _written_out(f, k, domain)
    return total


def _written_out(f: Expr, k: Symbol, domain: Domain) -> Found:
    where = domain[k]
    points = [where.lower + j for j in range(int(bare(where.length)) + 1)]
    value = sp.Add(*(without_kinks(substitute(f, {k: point}), domain) for point in points))
    return Found(value, WrittenOut(k, tuple(points)))


def _by_pieces(f: Expr, k: Symbol, domain: Domain) -> Found | None:
    cuts = _cuts(switches(f, k)[0], k, domain)
    if cuts is None:
        return None
    parts = []
    for before, last in pairwise(_edges(cuts, domain[k], domain)):
        if before == last:
            continue
        piece = domain.with_ranges({k: Range(before + 1, last, integer=True)})
        if before + 1 != last and without_kinks(f, piece) == f:
            return None
        part = summed(f, k, piece)
        if part is None:
            part = Found(piece[k].total(without_kinks(f, piece), k), Rule.PIECE_LEFT_OPEN)
        parts.append(part)
    return added(parts)


def _cuts(switch: Expr, k: Symbol, domain: Domain) -> list[Expr] | None:
    """Where the switch may change its sign, in order, if those are numbers or whole."""
    if line := linear(switch, k):
        intercept, slope = line
        cut = bare(-intercept / slope)
        if cut.is_number or domain.is_integer(cut):
            return [cut]
        return None
    if free(switch) != {k}:
        return None
    around = Range(domain[k].lower - S.Half, domain[k].upper + S.Half)
    try:
        return crossings(switch, k, domain.with_ranges({k: around}))
    except UndecidedError:
        return None


def _edges(cuts: list[Expr], where: Range, domain: Domain) -> list[Expr]:
    """The number before the range, and the last of each piece. A whole cut is a piece by itself."""
    edges = []
    for cut in cuts:
        if domain.is_integer(cut):
            edges += [cut - 1, cut]
        else:
            edges.append(sp.floor(cut))
    before = where.lower - 1
    inner = [
        edge
        for edge in dict.fromkeys(edges)
        if compare(edge, before, domain) >= 0 and compare(edge, where.upper, domain) <= 0
    ]
    return [before, *inner, where.upper]


def _by_recognition(f: Expr, k: Symbol, domain: Domain) -> Found | None:
    if f == 0:
        return Found(S.Zero, NO_METHOD)
    parts = []
    for summand in summands(f, k, domain):
        part = (
            _sum_of_powers(summand, domain)
            or _zeta_series(summand, domain)
            or hypergeometric_sum(summand, domain)
            or abel_series(summand, domain)
        )
        if part is None:
            return None
        parts.append(part)
    return added(parts)


def _sum_of_powers(summand: Summand, domain: Domain) -> Found | None:
    k, core, weights = summand
    where = domain[k]
    if core != 1 or where.lower.is_infinite or where.upper.is_infinite:
        return None
    parts = [
        way * weight * sp.bernoulli(n + 1, k).subs(k, end) / (n + 1)
        for n, weight in enumerate(weights)
        for way, end in ((1, where.upper + 1), (-1, where.lower))
    ]
    return Found(sp.Add(*parts), Rule.SUM_OF_POWERS)


def _zeta_series(summand: Summand, domain: Domain) -> Found | None:
    k, core, weights = summand
    kernel = Kernel.of(core, k, domain)
    start = kernel.lower
    if not kernel.only([k], []) or kernel.upper != sp.oo or not (start.is_Integer and start > 0):
        return None
    logs = kernel.log_power(k)
    value = S.Zero
    for n, weight in enumerate(weights):
        s = -kernel.exponent(k) - n
        if weight == 0:
            continue
        if s == 1:
            return None
        if start > _LATEST_START and not logs:
            value += weight * build(sp.zeta, s, start)
        else:
            earlier = sp.Add(*(substitute(core * k**n, {k: j}) for j in range(1, start)))
            value += weight * (_from_one(s, logs) - earlier)
    return Found(value, Rule.ZETA_SERIES, needs=-kernel.exponent(k) - len(weights) > 0)


def _from_one(s: Expr, logs: int) -> Expr:
    if logs:
        return (-1) ** logs * ZetaDerivative(logs, s)
    return build(sp.zeta, s)
