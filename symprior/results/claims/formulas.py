"""Whether one formula is equal to another, or proportional to it.

A counterexample refutes equality. A proof is algebra, if the claim takes no root that may fail to
be real where the result is, or else exact arithmetic at every point of the domain. If they are
proportional, the factor is their ratio at any one place, so that is the only factor tried. It is a
proof if the scaled result is proved equal to the claim, and the factor is proved positive.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.ranges import Range
from symprior.evaluation.balls.evaluator import UndefinedError
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point
from symprior.results.claims.comparison import Comparison, different, equal, proportional
from symprior.results.claims.judge import decimal
from symprior.results.claims.places import landmarks
from symprior.results.claims.proof import doubts, proves_equal
from symprior.results.claims.search import require_evidence, search
from symprior.results.claims.sides import Outcome, Side
from symprior.special.certified import NoValueError

Anchors = dict[Symbol, Expr]

# Where the ratio is taken: at these shares of the way through each range, and then at landmarks.
_SHARES = (S.Half, sp.Rational(1, 7), sp.Rational(6, 7), sp.Rational(1, 100))
_LANDMARKS = 40
# The points at which a factor's sign is tried: seeded, in all, and if it needs quadrature.
_SEEDED_SIGNS = 40
_SIGNS = 200
_COSTLY_SIGNS = 3
_DIGITS = 8


class Proportion(NamedTuple):
    comparison: Comparison
    factor: Expr = S.One  # claim / result, in the engine's own symbols


def equality(
    derived: Expr,
    claimed: Expr,
    domain: Domain,
    conditions: Boolean,
    spread: tuple[Symbol, ...] = (),
    words: tuple[str, str] = ("result", "claim"),
) -> Comparison:
    """Equal or different. Single values of the variables in `spread` do not count."""
    if derived == claimed:
        return equal(proved=True)

    @cache
    def is_proved() -> bool:
        return _is_proved(derived, claimed, domain.assuming(conditions))

    left, right = Side(derived), Side(claimed)
    hunt = search(left, right, domain, conditions, spread=spread, is_settled=is_proved)
    if seen := hunt.counterexample:
        return different(seen.in_words(*words), seen.values, _float(seen.left), _float(seen.right))
    if hunt.is_exhaustive or is_proved():
        return equal(proved=True)
    require_evidence(hunt)
    return equal(proved=False)


def _float(value: Outcome) -> float | None:
    if isinstance(value, UndefinedError):
        return None
    return float(decimal(value, 17))


def _is_proved(derived: Expr, claimed: Expr, domain: Domain) -> bool:
    if not proves_equal(derived, claimed, domain):
        return False
    further = doubts(claimed, domain) - doubts(derived, domain)
    return not any(isinstance(need, sp.Ge) for need in further)


def proportion(
    derived: Expr,
    claimed: Expr,
    domain: Domain,
    conditions: Boolean,
    variables: tuple[Symbol, ...] = (),
    spread: tuple[Symbol, ...] = (),
) -> Proportion:
    """Equal, proportional or different.

    The factor is positive and free of the variables or, if there are none, of every symbol. Only
    with variables does a claim hold by being proportional.
    """
    plain = equality(derived, claimed, domain, conditions, spread)
    moving = list(variables) or domain.ordered(free(sp.Tuple(derived, claimed)))
    if plain.holds or not moving or derived == 0 or claimed == 0:
        return Proportion(plain)
    factor = _factor(derived, claimed, moving, domain, conditions)
    if factor is None or factor == 1 or not _seems_positive(factor, domain, conditions):
        return Proportion(plain)
    words = ("scaled result", "claim")
    scaled = equality(factor * derived, claimed, domain, conditions, spread, words)
    if scaled.holds:
        proved = scaled.proved and domain.assuming(conditions).positive(factor)
        answer = proportional(factor, proved, holds=bool(variables))
        answer = replace(answer, point=plain.point, derived=plain.derived, claimed=plain.claimed)
        return Proportion(answer, factor)
    if not variables:
        return Proportion(plain)
    message = f"{plain.message} Nor is it proportional: if they agree elsewhere, {scaled.message}"
    return Proportion(replace(plain, message=message))


def _factor(
    derived: Expr, claimed: Expr, moving: list[Symbol], domain: Domain, conditions: Boolean
) -> Expr | None:
    """The only factor that could do: the ratio at one place where neither formula is 0."""
    ratio = claimed / derived
    with suppress(UndecidedError):
        if not is_open(ratio):
            ratio = simplified(ratio, domain).expr
        if free(ratio).isdisjoint(moving):
            return tidy(ratio, domain)
    for anchors in _places_for_ratio(derived, moving, domain, conditions):
        with suppress(NoValueError, UndecidedError):
            factor = substitute(claimed, anchors) / substitute(derived, anchors)
            if _is_usable(factor, domain, conditions):
                return tidy(factor, domain)
    return None


def _places_for_ratio(
    derived: Expr, moving: list[Symbol], domain: Domain, conditions: Boolean
) -> Iterator[Anchors]:
    for share in _SHARES:
        anchors: Anchors = {}
        for x in sorted(moving, key=lambda x: len(domain.ancestors(x))):
            anchors[x] = _anchor(domain[x].substitute(anchors), share)
        yield anchors
    for values in islice(landmarks(derived, domain, conditions), _LANDMARKS):
        yield {x: values[x] for x in moving if isinstance(values.get(x), Expr)}


def _anchor(where: Range, share: Expr) -> Expr:
    """A plain point of the range, that share of the way through it."""
    if where.integer:
        if share == S.Half and not where.lower.is_infinite:
            return where.lower
        return sp.floor(_anchor(replace(where, integer=False), share))
    if not where.length.is_infinite:
        return where.lower + share * where.length
    odds = share / (1 - share)
    if not where.lower.is_infinite:
        return where.lower + odds
    if where.is_line:
        return 2 - odds
    return where.upper - odds


def _is_usable(factor: Expr, domain: Domain, conditions: Boolean) -> bool:
    """Whether it is defined and not 0, as far as one point shows."""
    if factor.has(sp.nan, sp.zoo) or factor == 0:
        return False
    values = next(probes(domain, factor, conditions), None)
    return values is not None and Point(values, _DIGITS)(factor) != 0


def _seems_positive(factor: Expr, domain: Domain, conditions: Boolean) -> bool:
    if domain.positive(factor):
        return True
    seeded = probes(domain, factor, conditions)
    if is_open(factor):
        places = islice(seeded, _COSTLY_SIGNS)
    else:
        solved = landmarks(sp.sign(factor, evaluate=False), domain, conditions)
        places = islice(chain(islice(seeded, _SEEDED_SIGNS), solved), _SIGNS)
    for values in places:
        with suppress(NoValueError):
            point = Point(values, _DIGITS)
            value = point(factor)
            # A value that has only underflowed still has a finite logarithm.
            is_zero = value == 0 and point.ctx.isinf(point.log(factor))
            if value < 0 or is_zero:
                return False
    return True
