"""Whether one formula is equal to another, or proportional to it."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.algebra.tidy import tidy
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import is_open, substitute
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.evaluation.balls.evaluator import UndefinedError
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point
from symprior.results.claims.comparison import Comparison, different, equal, proportional
from symprior.results.claims.places import landmarks
from symprior.results.claims.proof import doubts, proves_equal
from symprior.results.claims.search import Outcome, Side, decimal, require_evidence, search
from symprior.special.certified import NoValueError


def equality(
    derived: Expr,
    claimed: Expr,
    domain: Domain,
    conditions: Any,
    spread: tuple[Symbol, ...] = (),
    words: tuple[str, str] = ("result", "claim"),
) -> Comparison:
    """Equal or different. Single values of the variables in `spread` do not count."""
    if derived == claimed:
        return equal(proved=True)

    @cache
    def is_proved() -> bool:
        return _is_proved(derived, claimed, domain.assuming(conditions))

    sides = Side(derived), Side(claimed)
    found = search(*sides, domain, conditions, spread=spread, is_settled=is_proved)
    if seen := found.counterexample:
        return different(seen.in_words(*words), seen.values, _float(seen.left), _float(seen.right))
    if found.is_exhaustive or is_proved():
        return equal(proved=True)
    require_evidence(found)
    return equal(proved=False)


def _float(value: Outcome) -> float | None:
    return None if isinstance(value, UndefinedError) else float(decimal(value, 17))


def _is_proved(derived: Expr, claimed: Expr, domain: Domain) -> bool:
    if not proves_equal(derived, claimed, domain):
        return False
    further = doubts(claimed, domain) - doubts(derived, domain)
    return not any(isinstance(need, sp.Ge) for need in further)


def proportion(
    derived: Expr,
    claimed: Expr,
    domain: Domain,
    conditions: Any,
    variables: tuple[Symbol, ...] = (),
    spread: tuple[Symbol, ...] = (),
) -> tuple[Comparison, Expr]:
    """Equal, proportional or different, and the factor.

    The factor is positive and free of the variables or, if there are none, of every symbol.
    """
    found = equality(derived, claimed, domain, conditions, spread)
    moving = list(variables) or domain.ordered(free(sp.Tuple(derived, claimed)))
    if found.holds or not moving or derived == 0 or claimed == 0:
        return found, sp.S.One
    factor = _factor(derived, claimed, moving, domain, conditions)
    if factor is None or factor == 1 or not _seems_positive(factor, domain, conditions):
        return found, sp.S.One
    words = ("scaled result", "claim")
    scaled = equality(factor * derived, claimed, domain, conditions, spread, words)
    if not scaled.holds and variables:
        message = (
            f"{found.message} Nor is it proportional: if they agree elsewhere, {scaled.message}"
        )
        return replace(found, message=message), sp.S.One
    if not scaled.holds:
        return found, sp.S.One
    proved = scaled.proved and domain.assuming(conditions).positive(factor)
    answer = proportional(factor, proved, holds=bool(variables))
    return replace(answer, point=found.point, derived=found.derived, claimed=found.claimed), factor


def _factor(
    derived: Expr, claimed: Expr, moving: list[Symbol], domain: Domain, conditions: Any
) -> Expr | None:
    """The only factor that could do: the ratio at one place where neither formula is 0."""
    ratio = claimed / derived
    with suppress(UndecidedError, ArithmeticError):
        exact = ratio if is_open(ratio) else simplified(ratio, domain).expr
        if free(exact).isdisjoint(moving):
            return tidy(exact, domain)
    for share in (sp.S.Half, sp.Rational(1, 7), sp.Rational(6, 7), sp.Rational(1, 100)):
        anchors: dict[Symbol, Expr] = {}
        for x in sorted(moving, key=lambda x: len(domain.ancestors(x))):
            anchors[x] = _anchor(domain[x].substitute(anchors), share)
        if (factor := _ratio_at(derived, claimed, anchors, domain, conditions)) is not None:
            return factor
    for values in islice(landmarks(derived, domain, conditions), 40):
        anchors = {x: values[x] for x in moving if isinstance(values.get(x), Expr)}
        if (factor := _ratio_at(derived, claimed, anchors, domain, conditions)) is not None:
            return factor
    return None


def _anchor(where: Range, share: Expr) -> Expr:
    if where.integer:
        if share == sp.S.Half and not where.lower.is_infinite:
            return where.lower
        return sp.floor(_anchor(replace(where, integer=False), share))
    if not where.length.is_infinite:
        return where.lower + share * where.length
    if not where.lower.is_infinite:
        return where.lower + share / (1 - share)
    return (2 if where.is_line else where.upper) - share / (1 - share)


def _ratio_at(
    derived: Expr, claimed: Expr, anchors: dict[Symbol, Expr], domain: Domain, conditions: Any
) -> Expr | None:
    with suppress(NoValueError, UndecidedError, ArithmeticError):
        factor = substitute(claimed, anchors) / substitute(derived, anchors)
        if factor.has(sp.nan, sp.zoo) or factor == 0:
            return None
        for values in islice(probes(domain, factor, conditions), 1):
            if Point(values, 8)(factor):
                return tidy(factor, domain)
    return None


def _seems_positive(factor: Expr, domain: Domain, conditions: Any) -> bool:
    if domain.positive(factor):
        return True
    seeded = probes(domain, factor, conditions)
    if is_open(factor):
        places = islice(seeded, 3)
    else:
        solved = landmarks(sp.sign(factor, evaluate=False), domain, conditions)
        places = islice(chain(islice(seeded, 40), solved), 200)
    for values in places:
        with suppress(NoValueError):
            point = Point(values, 8)
            if point(factor) < 0 or (not point(factor) and point.ctx.isinf(point.log(factor))):
                return False
    return True
