"""Reads a prior that is conjugate to a linear model, or a limit of such priors:

    g = constant · σᵖ exp(-rate · σᵐ) · exp(-λ Σ kⱼ (bⱼ - centreⱼ)²/2),  where λ ∝ σᵐ.

A centre may hold later coefficients. One with no square has a flat prior. If σ is known, then 1
stands for λ, so that the kⱼ are the precisions themselves.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import flat, powers
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.algebra.tidy import tidy
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import coefficients, is_open, multiply_out
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.records import record
from symprior.verbs.updating.regression.linear_model import LinearModel


class Square(NamedTuple):
    """precision · (coefficient - centre)²."""

    coefficient: Symbol
    precision: Expr
    centre: Expr

    @property
    def formula(self) -> Expr:
        return self.precision * (self.coefficient - self.centre) ** 2


@record
class ScalePrior:
    """σ^power · exp(-rate · σ^order). Each observation adds `gain` to the power."""

    variable: Symbol
    order: Expr
    power: Expr
    rate: Expr
    gain: Expr


@record
class ConjugatePrior:
    constant: Expr
    squares: dict[Symbol, Square]
    unit: Expr  # λ or 1, by which every square is multiplied
    scale: ScalePrior | None


def conjugate_prior(density: Expr, model: LinearModel, domain: Domain) -> ConjugatePrior | None:
    if density.is_Add or density.has(sp.Piecewise) or is_open(density):
        return None
    scales = [] if model.scale is None else [model.scale]
    unknowns = [*model.coefficients, *scales]
    domain = domain.inside(*unknowns)
    others = dict(powers(density, domain).exponents)
    exponent = others.pop(S.Exp1, S.Zero)
    is_flat = free(exponent).isdisjoint(model.coefficients)
    unit = model.precision if scales or is_flat else S.One
    completed = _squares(exponent, model.coefficients, unit, domain)
    if completed is None:
        return None
    squares, remainder = completed
    rest = Powers(powers(density, domain).number, others)
    rest *= powers(sp.exp(remainder, evaluate=False), domain)
    constant, kernel = separate(rest, unknowns)
    if any(not free(sp.Tuple(*square[1:])).isdisjoint(scales) for square in squares.values()):
        return None
    if model.scale is None:
        return None if kernel.exponents else ConjugatePrior(constant.expr, squares, unit, None)
    scale = _scale_prior(kernel, model, model.scale, domain)
    if scale is None:
        return None
    return ConjugatePrior(constant.expr, squares, unit, scale)


def _squares(
    exponent: Expr, located: list[Symbol], unit: Expr, domain: Domain
) -> tuple[dict[Symbol, Square], Expr] | None:
    """exponent = remainder - unit · Σ squares/2."""
    squares = {}
    for b in located:
        polynomial = coefficients(exponent, b)
        if polynomial is not None and len(polynomial) == 1:
            continue
        if polynomial is None or len(polynomial) != 3:
            return None
        constant, slope, curvature = polynomial
        centre = tidy(-slope / (2 * curvature), domain)
        is_linear = all(free(centre.diff(other)).isdisjoint(located) for other in located)
        if not (is_linear and free(curvature).isdisjoint(located) and domain.positive(-curvature)):
            return None
        squares[b] = Square(b, tidy(-2 * curvature / unit, domain), centre)
        exponent = flat(multiply_out(constant - curvature * centre**2), domain)
    return squares, exponent


def _scale_prior(
    kernel: Powers, model: LinearModel, x: Symbol, domain: Domain
) -> ScalePrior | None:
    others = dict(kernel.exponents)
    exponent = others.pop(S.Exp1, S.Zero)
    power = others.pop(x, S.Zero)
    order = _exponent_of(x, model.precision, domain)
    gain = _exponent_of(x, model.of_scale, domain)
    if others or order is None or gain is None or domain[x].interior != POSITIVE_REALS:
        return None
    if not order.is_Integer or order == 0 or not free(power).isdisjoint([x, *model.coefficients]):
        return None
    rate = tidy(-exponent / x**order, domain)
    if not free(rate).isdisjoint([x, *model.coefficients]) or not domain.nonnegative(rate):
        return None
    return ScalePrior(x, order, power, rate, gain)


def _exponent_of(x: Symbol, formula: Expr, domain: Domain) -> Expr | None:
    """m, if the formula is a multiple of xᵐ."""
    _, varying = separate(powers(formula, domain), [x])
    if set(varying.exponents) - {x}:
        return None
    return varying.exponents.get(x, S.Zero)
