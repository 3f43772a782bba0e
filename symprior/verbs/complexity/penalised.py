"""The penalised-complexity prior: an exponential prior on the distance d, carried back to θ.

    g(θ) = w λ e^(-λd) |d′| / (1 - e^(-λD))

on a side of the base that has the weight w, and where d reaches D. It needs no inverse of d.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import build, substitute
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.records import record
from symprior.families import common_families
from symprior.results.distribution import Distribution
from symprior.verbs.common.naming import identify
from symprior.verbs.complexity.distances import Distance, Side, root
from symprior.verbs.complexity.rates import Fit


@record
class Rate:
    symbol: Symbol
    value: Expr  # the symbol itself, if it has no other
    fit: Fit | None = None


@record
class Piece:
    """The prior on one side, or on both if they have one formula."""

    sides: tuple[Side, ...]
    domain: Domain
    distance: Expr
    stretch: Expr  # |d′|
    density: Expr  # in the symbol of the rate


@record
class Penalised:
    distance: Distance
    rate: Rate
    pieces: tuple[Piece, ...]
    law: Distribution


def penalised(distance: Distance, rate: Rate, conventions: Conventions) -> Penalised:
    theta, domain = distance.theta, distance.assumptions.domain
    first, *others = distance.sides
    are_alike = all((s.square, s.reach) == (first.square, first.reach) for s in others)
    groups = [distance.sides] if are_alike else [(side,) for side in distance.sides]
    pieces = tuple(_piece(sides, distance, rate.symbol) for sides in groups)
    densities = [substitute(piece.density, {rate.symbol: rate.value}) for piece in pieces]
    density = densities[-1]
    if len(densities) > 1:
        density = sp.Piecewise((densities[0], theta < distance.base.value), (density, True))
    model = Model.of([theta], density, domain, normalised=True)
    prefer = ["Exponential", *common_families()]
    law = identify(model, distance.assumptions.conditions, conventions, prefer)
    return Penalised(distance, rate, pieces, law)


def within_reach(side: Side, rate: Expr) -> Expr:
    """The mass that the exponential has on the distances of this side."""
    return S.One if side.reach == sp.oo else 1 - sp.exp(-rate * side.reach)


def _piece(sides: tuple[Side, ...], distance: Distance, rate: Symbol) -> Piece:
    side, *others = sides
    theta = distance.theta
    domain = distance.assumptions.domain if others else distance.on(side)
    d = root(side.square, domain)
    slope = tidy(derivative(side.square, theta) / 2, domain)
    steepness = tidy(build(sp.Abs, slope) if others else side.way * slope, domain)
    stretch = steepness / d
    if d != sp.sqrt(side.square) or not side.square.has(sp.Add):
        stretch = tidy(stretch, domain)
    weight = S.One / len(distance.sides)
    density = weight * rate * stretch * sp.exp(-rate * d) / within_reach(side, rate)
    return Piece(sides, domain, d, stretch, density)
