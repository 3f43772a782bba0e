"""The sign of a formula in the means of some groups of observations.

If it is linear in them, it is itself a mean of some h(y), and has any sign that h has throughout.

Otherwise let it be linear in all but one mean, that of t(y), and call that mean t(w). The formula
is then a mean of some G(y, w). If G is convex as a function of t(y), Jensen's inequality puts that
above G(w, w), unless the observations are all equal. If it is concave, it is below.
"""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import decide, is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.asymptotics.means import Mean, observed_in
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import linear, multiply_out, subexpressions
from symprior.core.signs import NEGATIVE, POSITIVE, SINGLE, ZERO, as_mask, is_mixed, negated


class TiesNeededError(Exception):
    """It must be known whether the observations of y are all equal."""

    def __init__(self, y: Symbol) -> None:
        self.y = y


def sign_of_means(
    expr: Expr, counts: Sequence[Expr], is_unequal: bool | None, domain: Domain
) -> int | None:
    """Its one sign as a mask, or None. `is_unequal` is None if the sample is several groups."""
    if is_linear_in_means(expr):
        return _term_by_term(of_one_observation(expr), counts, domain)
    if is_unequal is None:
        return None
    for pivot in subexpressions(expr, Mean):
        signs = _by_jensen(expr, pivot, domain)
        if signs is not None and not is_unequal:
            raise TiesNeededError(*observed_in(pivot.body))
        if signs is not None:
            return signs
    return None


def is_linear_in_means(expr: Expr) -> bool:
    for term in sp.Add.make_args(multiply_out(expr)):
        held = [factor for factor in sp.Mul.make_args(term) if factor.has(Mean)]
        if len(held) > 1 or not all(isinstance(factor, Mean) for factor in held):
            return False
    return True


def of_one_observation(expr: Expr) -> Expr:
    return expr.xreplace({node: node.body for node in expr.atoms(Mean)})


def by_group(expr: Expr, counts: Sequence[Expr]) -> tuple[list[Expr], Expr] | None:
    """The hⱼ and the c of Σ countⱼ hⱼ + c. Of two counts, the first is n less the second."""
    first, *others = counts
    symbols = [first if first.is_Symbol else sp.Add(*counts), *others]
    slopes = []
    for count in symbols:
        line = linear(expr, count) if count in free(expr) else (expr, S.Zero)
        if line is None or not free(line[1]).isdisjoint(symbols):
            return None
        expr, slope = line
        slopes.append(slope)
    if not first.is_Symbol:
        slopes[1] += slopes[0]
    return slopes, expr


def _term_by_term(h: Expr, counts: Sequence[Expr], domain: Domain) -> int | None:
    signs = _signs(h, domain)
    if signs in SINGLE:
        return signs
    parts = by_group(h, counts)
    if parts is None:
        return None
    terms = [*zip(counts, parts[0], strict=True), (S.One, parts[1])]
    present = [
        (count, domain.resolve(term)) for count, term in terms if domain.signs(count) != ZERO
    ]
    each = [_signs(term, domain) for _, term in present]
    if any(map(is_mixed, each)):
        return None
    found = set()
    for (count, term), signs in zip(present, each, strict=True):
        if signs != ZERO and decide(count, domain):
            found.add(signs if signs in SINGLE else as_mask(decide(term, domain)))
    found.discard(ZERO)
    return None if len(found) > 1 else next(iter(found), ZERO)


def _signs(h: Expr, domain: Domain) -> int:
    """Also of a monotone h that vanishes at an end of the observation's range."""
    signs = domain.signs(normal(h, domain))
    observed = observed_in(h)
    if signs in SINGLE or len(observed) != 1:
        return signs
    (y,) = observed
    where = domain[y]
    slope = domain.signs(normal(derivative(h, y), domain))
    for end, is_closed, inward in (
        (where.lower, where.lower_closed, slope),
        (where.upper, where.upper_closed, negated(slope)),
    ):
        is_usable = slope in (POSITIVE, NEGATIVE) and free(end)
        if is_usable and is_zero(substitute(h, {y: end}), domain):
            return signs & (inward | ZERO if is_closed else inward)
    return signs


def _by_jensen(expr: Expr, pivot: Mean, domain: Domain) -> int | None:
    """Its sign, for observations that are not all equal."""
    observed = {y for node in expr.atoms(Mean) for y in observed_in(node.body)}
    if len(observed) != 1:
        return None
    (y,) = observed
    w = sp.Dummy("w", real=True)
    domain = domain.with_ranges({y: domain[y].interior, w: domain[y].interior})
    rest = expr.xreplace({pivot: substitute(pivot.body, {y: w})})
    slope = normal(derivative(pivot.body, y), domain)
    is_monotone = domain.signs(slope) in (POSITIVE, NEGATIVE)
    if domain[y].integer or not (is_monotone and is_linear_in_means(rest)):
        return None
    whole = of_one_observation(rest)
    curvature = domain.signs(normal(derivative(derivative(whole, y) / slope, y) / slope, domain))
    when_tied = domain.signs(normal(substitute(whole, {y: w}), domain))
    if curvature in (POSITIVE, NEGATIVE) and not when_tied & negated(curvature):
        return curvature
    return None
