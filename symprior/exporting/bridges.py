"""Polynomials for the stretches on which a formula in one symbol cancels.

Beside such a place, log|f| = order · log|gap| + a polynomial in the gap. The gap is x - place, or
1/x at an infinite end. The polynomial interpolates values from mpmath, and is kept only if its
Chebyshev series converges, which it does only if the rest is smooth there. A formula
in two symbols qualifies if it is one in their product or their ratio.
"""

import math
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from numpy.polynomial import Chebyshev, Polynomial
from sympy import Expr, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.roots import between, roots
from symprior.core.building import substitute
from symprior.core.domain import Domain, per_domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import split, subexpressions
from symprior.evaluation.precise.point import Point
from symprior.exporting.cancelling import far_series
from symprior.exporting.sizes import is_number, is_wide, never_negative
from symprior.exporting.tails import by_tails
from symprior.special.certified import NoValueError
from symprior.special.table import kinds

_SPECIAL = kinds(lambda record: not record.is_elementary)
_WINDOWS = (sp.Rational(1, 10), sp.Rational(1, 20), sp.Rational(1, 100))  # of the room
_DEGREE = 9  # odd, so that no node is the place itself
_CONVERGED = 1e-10
_NEGLIGIBLE = 1e-12
_CLOSE = sp.Rational(1, 10**6)  # a gap at which the leading term rules
_LOSS = math.log(1000)  # of digits, from which a sum counts as cancelling
_LARGEST_DENOMINATOR = 10**4  # of a zero that is found by a search


class Bridge(NamedTuple):
    place: Expr
    width: sp.Rational  # the largest size of the gap
    order: sp.Rational
    coefficients: list[Any]  # floats, the lowest power first


@per_domain
def bridges(product: Expr, x: Symbol, domain: Domain) -> list[Bridge]:
    where = domain[x]
    if where.integer or not product.atoms(sp.Function):
        return []
    ends = [(end, side) for end, side in ((where.lower, 1), (where.upper, -1)) if is_number(end)]
    bases = [_base(factor) for factor in sp.Mul.make_args(product)]
    try:
        zeros = _inner_zeros(product, x, domain)
        places = [(zero, 0) for zero in zeros]
        places += [end for end in ends if any(_cancels(b, x, *end, domain) for b in bases)]
        marks = [*zeros, *(end for end, _ in ends)]
        found = [_bridge(product, x, place, side, marks) for place, side in places]
    except (UndecidedError, NoValueError):
        return []
    # A plain pole or zero loses nothing.
    return [b for b in found if b and (b.order == 0 or zeros.get(b.place, True))]


class Reduced(NamedTuple):
    """A formula in two symbols as rest · shape, where the shape holds only t = definition."""

    rest: Expr
    shape: Expr
    definition: Expr


def in_one_symbol(product: Expr, t: Symbol, domain: Domain) -> Reduced | None:
    """By the product or the ratio of its two symbols, if it then has a bridge. t is positive."""
    sums = [s for s in subexpressions(product, sp.Add) if s.atoms(sp.Function)]
    if all(never_negative(term, domain) for total in sums for term in total.args):
        return None
    x, c = domain.ordered(free(product))
    if not all(domain.positive(s) and not domain[s].integer for s in (x, c)):
        return None
    for way in (1, -1):
        with suppress(UndecidedError, NoValueError):
            moved = substitute(product, {x: t * c**way})
            if not _may_separate(moved, t, c):
                continue
            rest, shape = split(tidy(normal(moved, domain), domain), t)
            if free(shape) == {t} and bridges(shape, t, domain):
                return Reduced(rest, shape, x / c**way)
    return None


def _may_separate(product: Expr, t: Symbol, c: Symbol) -> bool:
    """Four points rule out most formulas, and cost much less than the algebra."""
    places = (sp.Rational(3, 7), sp.Rational(11, 5))
    values = [abs(Point({t: a, c: b}, 12)(product)) for a in places for b in places]
    return bool(abs(values[0] * values[3] - values[1] * values[2]) < 1e-9 * values[0] * values[3])


def _base(factor: Expr) -> Expr:
    while factor.is_Pow or isinstance(factor, sp.Abs):
        factor = factor.args[0]
    return factor


def _inner_zeros(product: Expr, x: Symbol, domain: Domain) -> dict[Expr, bool]:
    """Those of its divisors and roots, and whether each is that of more than a polynomial."""
    inside = domain.inside(x)
    powers = subexpressions(product, sp.Pow)
    found: dict[Expr, bool] = {}
    for base in (_base(p) for p in powers if not (p.exp.is_Integer and p.exp > 0)):
        if not (is_number(base) or inside.positive(base) or inside.positive(-base)):
            for zero in _zeros(base, x, inside):
                found[zero] = found.get(zero, False) or bool(base.atoms(sp.Function))
    return {zero: found[zero] for zero in between(list(found), domain[x], domain) if zero in found}


@per_domain
def _zeros(base: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    with suppress(UndecidedError):
        return [root for root in roots(base, x, domain) if is_number(root)]
    slope = derivative(base, x)
    turns = [turn for f in (slope, base) for turn in _changes_of_sign(f, x, domain)]
    return [t for t in turns if _log_at(base, x, t + _CLOSE**2) < _log_at(base, x, t + _CLOSE) - 1]


def _changes_of_sign(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """Each as the nearest short fraction, on a grid of many scales."""
    where = domain[x]
    lower = float(where.lower) if is_number(where.lower) else -math.inf
    upper = float(where.upper) if is_number(where.upper) else math.inf
    steps = np.exp(np.arange(-6.5, 7))
    marks = [0.0, *filter(math.isfinite, (lower, upper))]
    grid = {float(mark + way * step) for mark in marks for way in (-1, 1) for step in steps}

    def is_above(point: float) -> bool:
        return bool(Point({x: sp.Rational(point)}, 5)(expr) > 0)

    sides = {}
    for point in sorted(point for point in grid if lower < point < upper):
        with suppress(NoValueError):
            sides[point] = is_above(point)
    changes = []
    for left, right in pairwise(sides):
        if (start := sides[left]) != sides[right]:
            for _ in range(40):
                middle = (left + right) / 2
                left, right = (middle, right) if is_above(middle) == start else (left, middle)
            changes.append(sp.Rational(Fraction(left).limit_denominator(_LARGEST_DENOMINATOR)))
    return changes


@per_domain
def _cancels(total: Expr, x: Symbol, end: Expr, side: int, domain: Domain) -> bool:
    """Whether a sum with no better form loses its digits at this end."""
    if not total.is_Add or not total.atoms(sp.Function) or by_tails(total, domain) != total:
        return False
    if all(never_negative(term, domain) for term in total.args):
        return False
    if end.is_infinite and (not total.has(*_SPECIAL) or far_series(total, domain)):
        return False
    if len(total.args) == 2 and is_wide(total) and not total.has(*_SPECIAL):
        return False  # it is log(1 - exp)
    point = _beside(end, side * _CLOSE)
    try:
        log = _log_at(total, x, point)
        terms = [_log_at(term, x, point) for term in total.args]
    except NoValueError:
        return False
    return max(terms) - log > _LOSS or (bool(end.is_finite) and log < -_LOSS)


def _beside(place: Expr, gap: Expr) -> Expr:
    return -1 / gap if place.is_infinite else place + gap


def _log_at(expr: Expr, x: Symbol, point: Expr) -> float:
    value = Point({x: point}, 17)(expr)
    return float(value.context.log(abs(value)))


def _bridge(product: Expr, x: Symbol, place: Expr, side: int, marks: list[Expr]) -> Bridge | None:
    """`side` is 1 at a lower end, -1 at an upper one, and 0 between."""
    others = [mark for mark in marks if mark.is_finite and mark != place]
    if place.is_infinite:
        room = 1 / max([1.0, *(abs(float(mark)) for mark in others)])
    else:
        room = min((abs(float(mark - place)) for mark in others), default=1.0)
    scale = sp.Rational(f"{room:.1g}")
    near, nearer = (
        _log_at(product, x, _beside(place, (side or 1) * scale * _CLOSE / k)) for k in (1, 2)
    )
    slope = (near - nearer) / math.log(2)
    if not math.isfinite(slope) or abs(2 * slope - round(2 * slope)) > 1e-3:
        return None
    order = sp.Rational(round(2 * slope), 2)
    for width in (share * scale for share in _WINDOWS):

        def rest(nodes: np.ndarray, width: Expr = width) -> np.ndarray:
            gaps = [width * sp.Rational(node) for node in nodes]
            logs = [_log_at(product, x, _beside(place, gap)) for gap in gaps]
            return np.array(logs) - float(order) * np.log(np.abs(nodes) * float(width))

        series = Chebyshev.interpolate(rest, _DEGREE, sorted([side, 0]) if side else [-1, 1])
        if np.abs(series.coef[-2:]).max() < _CONVERGED:
            scaled = series.trim(_NEGLIGIBLE).convert(kind=Polynomial).coef.tolist()
            unit = float(-width if place.is_infinite else width)
            kept = [0.0 if abs(c) < _NEGLIGIBLE else c / unit**k for k, c in enumerate(scaled)]
            return Bridge(place, width, order, kept)
    return None
