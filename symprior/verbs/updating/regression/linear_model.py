"""Finds a normal linear model in the density of one observation, however that is spelt:

    f = h · g(σ) · exp(-λ(σ) w (r - Σ bⱼ xⱼ)²/2)

The response r, the covariates xⱼ, the weight w and h hold no unknown. The logarithm of f has the
term -λw xⱼxₖ bⱼbₖ/2 for each two coefficients, and λw r xⱼ bⱼ for each one. Their ratios give r/xⱼ
and xₖ/xⱼ, and the scale is set by giving the observation the factor 1 in r. That is only a guess,
until f is divided by the exponential and no coefficient is left.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.algebra.tidy import tidy
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Series, free
from symprior.core.parts import coefficients, is_open, multiply_out, size, split
from symprior.core.records import record
from symprior.core.symbols import is_indexed


@record
class Regressor:
    """factor · column + shift. Only the column differs between observations."""

    factor: Expr  # a number, which is 0 for an intercept
    column: Expr
    shift: Expr

    @property
    def formula(self) -> Expr:
        return self.factor * self.column + self.shift


@record
class LinearModel:
    response: Regressor
    intercept: Symbol | None
    regressors: dict[Symbol, Regressor]  # by coefficient, with the intercept first
    weight: Expr
    precision: Expr  # λ, at a weight of 1
    scale: Symbol | None  # the unknown in λ
    of_scale: Expr  # g
    base: Expr  # h

    @property
    def coefficients(self) -> list[Symbol]:
        return list(self.regressors)

    @property
    def slopes(self) -> list[Symbol]:
        return [b for b in self.regressors if b != self.intercept]

    def residual(self, values: dict[Symbol, Expr] | None = None) -> Expr:
        """r - Σ bⱼxⱼ in that order, at these values of the coefficients."""
        values = values or {}
        terms = [-values.get(b, b) * x.formula for b, x in self.regressors.items()]
        return Series(self.response.formula, *terms)


def linear_model(model: Model, unknowns: list[Symbol], domain: Domain) -> LinearModel | None:
    """None unless there is a covariate, and at most one unknown beside the coefficients."""
    y, *others = model.variables
    located = [b for b in unknowns if domain[b].is_line and not domain[b].integer]
    scales = [x for x in unknowns if x not in located]
    has_covariate = any(map(is_indexed, model.parameters))
    if others or len(scales) > 1 or not (located and has_covariate):
        return None
    if model.density.has(sp.Piecewise) or is_open(model.density) or _ties(domain, unknowns):
        return None
    domain = domain.inside(y, *unknowns)
    density = powers(model.density, domain)
    square = _square_in(density, y, located, domain)
    if square is None:
        return None
    whole_precision, response, covariates = square
    residual = response - sp.Add(*(b * x for b, x in covariates.items()))
    rest = density * powers(sp.exp(whole_precision * residual**2 / 2, evaluate=False), domain)
    base, of_scale = separate(rest, unknowns)
    columns = list(filter(is_indexed, free(model.density)))
    precision, weight = (part.expr for part in separate(powers(whole_precision, domain), columns))
    if not free(of_scale.expr).isdisjoint([*located, *columns]):
        return None
    if not (domain.positive(precision) and domain.positive(weight)):
        return None
    intercept = next((b for b, x in covariates.items() if free(x).isdisjoint(columns)), None)
    ordered = sorted(covariates, key=lambda b: b != intercept)
    found = LinearModel(
        _regressor(response, columns, may_shift=intercept is not None),
        intercept,
        {b: _regressor(covariates[b], columns, may_shift=intercept is not None) for b in ordered},
        weight,
        precision,
        next(iter(scales), None),
        of_scale.expr,
        base.expr,
    )
    return found if _has_statistics(found, unknowns, domain) else None


def _ties(domain: Domain, unknowns: list[Symbol]) -> bool:
    """Whether an unknown is bound up with another symbol, or has point masses."""
    constrained = [free(fact) for fact, _ in domain.facts]
    constrained += [where.symbols for where in domain.ranges.values()]
    if any(not symbols.isdisjoint(unknowns) for symbols in constrained):
        return True
    return any(domain[x].atoms or domain[x].symbols for x in unknowns)


def _square_in(
    density: Powers, y: Symbol, located: list[Symbol], domain: Domain
) -> tuple[Expr, Expr, dict[Symbol, Expr]] | None:
    """λw, r and each xⱼ, if the logarithm is a quadratic in the coefficients."""
    _, kernel = separate(density, located)
    logarithm = sp.Add(*(exponent * sp.log(base) for base, exponent in kernel.exponents.items()))
    quadratics = {}
    for b in located:
        polynomial = coefficients(logarithm, b)
        if polynomial is None or len(polynomial) != 3:
            return None
        quadratics[b] = polynomial
    first = min(located, key=lambda b: size(quadratics[b][2]))
    _, slope, curvature = quadratics[first]
    at_zero = slope.xreplace(dict.fromkeys(located, S.Zero))
    if y not in free(at_zero):
        return None
    per_unit, observed = separate(powers(at_zero / (-2 * curvature), domain), [y])
    terms = sp.Add.make_args(multiply_out(observed.expr))
    leading, _ = split(next(term for term in terms if y in free(term)), y)
    unit = 1 / (per_unit.expr * leading)
    covariates = {first: unit}
    for b in located:
        if b != first:
            covariates[b] = powers(unit * slope.diff(b) / (2 * curvature), domain).expr
    whole_precision = powers(-2 * curvature / unit**2, domain).expr
    response = sp.Add(*(term / leading for term in terms))
    return whole_precision, response, {b: tidy(covariates[b], domain) for b in located}


def _regressor(formula: Expr, columns: list[Symbol], may_shift: bool) -> Regressor:
    if free(formula).isdisjoint(columns):
        return Regressor(S.Zero, S.Zero, formula)
    shift, varying = multiply_out(formula).as_independent(*columns, as_Add=True)
    if not may_shift or varying.is_Add:
        shift, varying = S.Zero, formula
    factor, column = varying.as_coeff_Mul()
    return Regressor(factor, column, shift)


def _has_statistics(model: LinearModel, unknowns: list[Symbol], domain: Domain) -> bool:
    """Whether the sums of products are numbers once the data are known, and the slopes differ."""
    regressors = [model.response, *(model.regressors[b] for b in model.slopes)]
    columns = [x.column for x in regressors]
    summed = free(sp.Tuple(model.weight, *columns))
    if not all(is_indexed(x) or x in domain.definitions for x in summed):
        return False
    if not model.slopes or 0 in columns or len(set(columns)) < len(columns):
        return False
    if model.intercept is not None and not model.regressors[model.intercept].shift.is_number:
        return False
    return all(free(x.shift).isdisjoint(unknowns) for x in regressors)
