"""What a belief speaks of, as a formula in the parameters of the family.

A mean and a variance are integrals, and a mode is the one root of (log g)' with (log g)'' < 0. A
probability comes from the tails: P(a < x ≤ b) = F(b) - F(a), and its complement is the sum
F(a) + (1 - F(b)) of two tails, in which nothing cancels.

Each formula is found once for a family, and then remembered.
"""

from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.inverses import preimages
from symprior.calculus.integrals.integration import integrate
from symprior.calculus.integrals.tails import tail
from symprior.core.building import substitute
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.ranges import Range
from symprior.verbs.elicitation.beliefs import Belief, Kind
from symprior.verbs.elicitation.candidates import Candidates

_remembered = lru_cache(maxsize=256)


class Summary(NamedTuple):
    """A mean, a variance or a mode."""

    formula: Expr
    condition: Boolean  # under which it holds
    definition: Expr  # that the check holds it to


def formula_of(belief: Belief, family: Candidates) -> Expr:
    """The quantity that the belief gives a value to."""
    if belief.is_probability:
        return _probability(family, belief.variable, belief.lower, belief.upper)
    formula = summary_of(belief, family).formula
    if belief.kind is Kind.SD:
        return sp.sqrt(formula)
    return formula


def complement_of(belief: Belief, family: Candidates) -> Expr:
    """1 less the probability that the belief is about."""
    below = _beyond(family, belief.variable, belief.lower, upper=False)
    above = _beyond(family, belief.variable, belief.upper, upper=True)
    return below + above


def summary_of(belief: Belief, family: Candidates) -> Summary:
    """For a belief that is no probability. That of a standard deviation is the variance."""
    x = belief.variable
    if belief.kind is Kind.MODE:
        return _mode(family, x)
    kind = Kind.VARIANCE if belief.kind.is_spread else Kind.MEAN
    summary = moment(family, x, kind)
    if summary is None:
        raise NotationError(
            f"The {kind.value} of {x} does not exist in this family. State quantiles instead."
        )
    return summary


@_remembered
def moment(family: Candidates, x: Symbol, kind: Kind) -> Summary | None:
    """The mean or the variance, unless no member is known to have one."""
    model = family.models[x]
    domain = model.domain.inside(x)
    first = integrate(x * model.density, x, domain)
    if kind is Kind.MEAN:
        value = first.value
        condition = first.condition
        definition = model.expectation(x)
    else:
        second = integrate(x**2 * model.density, x, domain)
        value = second.value - first.value**2
        condition = second.condition
        definition = model.expectation(x**2) - model.expectation(x) ** 2
    if condition in (S.false, None):
        return None
    return Summary(tidy(value, domain.assuming(condition)), condition, definition)


@_remembered
def _mode(family: Candidates, x: Symbol) -> Summary:
    model = family.models[x]
    domain = model.domain.inside(x)
    slope = sp.Add(*(derivative(term, x) for term in log_terms(model.density, domain)))
    slope = tidy(slope, domain)
    roots = [
        root
        for root in preimages(slope, x, S.Zero, domain) or []
        if not any(domain.truth(inside) is False for inside in domain[x].conditions(root))
    ]
    if len(roots) != 1 or domain[x].integer:
        raise UndecidedError(
            f"No formula was found for the mode of {x}. State the median or the mean instead."
        )
    mode = tidy(roots[0], domain)
    curvature = substitute(derivative(slope, x), {x: mode})
    return Summary(mode, sp.And(*domain[x].conditions(mode), curvature < 0), mode)


def _probability(family: Candidates, x: Symbol, lower: Expr, upper: Expr) -> Expr:
    if upper.is_infinite:
        return _beyond(family, x, lower, upper=True)
    return _beyond(family, x, upper, upper=False) - _beyond(family, x, lower, upper=False)


@_remembered
def _beyond(family: Candidates, x: Symbol, end: Expr, *, upper: bool) -> Expr:
    """P(x > end) for the upper tail, and P(x ≤ end) for the lower."""
    at_the_start = S.One if upper else S.Zero
    at_the_finish = 1 - at_the_start
    if end is S.NegativeInfinity:
        return at_the_start
    if end is S.Infinity:
        return at_the_finish
    model = family.models[x]
    support = model.domain[x]
    if support.integer and not support.lower.is_infinite:
        below = Range(support.lower, end, integer=True).total(model.density, x)
        if not upper:
            return below
        if support.upper.is_infinite:  # a finite sum in place of a series
            return 1 - below
    formula, t = _tail(family, x, upper)
    inside = substitute(formula, {t: end})
    if not support.symbols:
        return inside
    return sp.Piecewise(
        (at_the_start, end <= support.lower), (at_the_finish, end >= support.upper), (inside, True)
    )


@_remembered
def _tail(family: Candidates, x: Symbol, upper: bool) -> tuple[Expr, Symbol]:
    """The tail beyond a new symbol, and that symbol."""
    formula, t, _ = tail(family.models[x], upper)
    return formula, t
