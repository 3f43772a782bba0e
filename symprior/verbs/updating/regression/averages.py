"""The law of a quantity that is normal about a linear function of the coefficients.

If t ~ N(c b + d, v/λ) and b ~ N(m, 1/(λP)), then t ~ N(c m + d, (v + c²/P)/λ). So the coefficients
are averaged out one at a time. If then λ has a gamma law of shape a, t is a Student t with 2a
degrees of freedom, whose scale is √(v/E[λ]).

That gives both the marginal of a coefficient and the law of a new observation.
"""

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.core.nodes import free
from symprior.core.parts import multiply_out
from symprior.core.records import record
from symprior.families.members import Member, member_of
from symprior.verbs.updating.regression.fit import Fit, ScaleLaw
from symprior.verbs.updating.regression.naming import named_normal


@record
class Spread:
    """N(mean, variance/λ)."""

    mean: Expr
    variance: Expr


@record
class Averaging:
    """One link: `before`, averaged over a variable with the density `weight`, is `after`."""

    over: Symbol
    weight: Expr
    before: Member
    after: Member


@record
class Averaged:
    variable: Symbol
    links: tuple[Averaging, ...]
    given_scale: Member  # a normal
    member: Member


def conditional_of(fit: Fit, k: int) -> Member:
    """Of coefficient k, given the later ones and σ."""
    b, precision, centre = fit.completion.squares[k]
    return _normal(b, Spread(centre, 1 / precision), fit)


def marginal_of(fit: Fit, k: int) -> Averaged:
    b, precision, centre = fit.completion.squares[k]
    return _averaged(b, Spread(centre, 1 / precision), fit.completion.estimates[b], fit)


def about_the_line(fit: Fit, t: Symbol, line: Expr, weight: Expr) -> Averaged:
    """Of t ~ N(line, 1/(λ weight)), for the likelihood's own λ."""
    variance = fit.prior.unit / (fit.model.precision * weight)
    return _averaged(t, Spread(line, variance), line.xreplace(fit.completion.estimates), fit)


def _averaged(t: Symbol, spread: Spread, mean: Expr, fit: Fit) -> Averaged:
    """`mean` is the last mean, as it is to be written."""
    links = []
    member = _normal(t, spread, fit)
    for k, (b, precision, centre) in enumerate(fit.completion.squares):
        if b not in free(spread.mean):
            continue
        variance = spread.variance + spread.mean.diff(b) ** 2 / precision
        spread = Spread(spread.mean.xreplace({b: centre}), variance)
        if free(spread.mean).isdisjoint(fit.unknowns):
            spread = Spread(mean, variance)
        links.append(Averaging(b, conditional_of(fit, k).density, member, _normal(t, spread, fit)))
        member = links[-1].after
    if fit.scale is None:
        return Averaged(t, tuple(links), member, member)
    scale = fit.scale
    arguments = [multiply_out(2 * scale.shape), mean, scale.typical * _root(spread.variance)]
    student = member_of("StudentT", arguments, t)
    links.append(Averaging(scale.variable, scale.kernel / scale.mass, member, student))
    return Averaged(t, tuple(links), member, student)


def _root(positive: Expr) -> Expr:
    """1/√P, and not √(1/P)."""
    above, below = sp.fraction(positive)
    return sp.sqrt(above) / sp.sqrt(below)


def _normal(t: Symbol, spread: Spread, fit: Fit) -> Member:
    unit = fit.prior.unit
    sd = tidy(1 / sp.sqrt(unit), fit.assumptions.domain) * _root(spread.variance)
    return named_normal(t, spread.mean, sd, spread.variance / unit, fit.problem.conventions)


def scale_family(scale: ScaleLaw) -> tuple[Expr, Member]:
    """σ² with its inverse-gamma law, or a precision with its gamma law."""
    family = "Gamma" if scale.order > 0 else "InverseGamma"
    subject = scale.variable ** abs(scale.order)
    return subject, member_of(family, [scale.shape, scale.rate], subject)


def density_at(member: Member, t: Symbol, value: Expr) -> Expr:
    """Of a member in the variable t."""
    assert member.density is not None
    return member.density.xreplace({t: value})
