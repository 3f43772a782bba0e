"""The posterior of a linear model, as a chain of conditionals.

Once the squares are complete, the kernel is

    σᵖ exp(-rate · σᵐ) · exp(-λ (R + Σ Pⱼ (bⱼ - centreⱼ)²)/2),  where λ = k σᵐ.

So bⱼ is normal given the later coefficients and σ, with precision λPⱼ, and its integral is
√(2π/(λPⱼ)). After c of them, σᵐ has a gamma kernel of shape (p + 1)/m - c/2 and of rate
rate + kR/2. The posterior is proper exactly when each Pⱼ, that shape and that rate are positive.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, power
from symprior.core.domain import sample_size
from symprior.core.nodes import Product, free
from symprior.core.parts import multiply_out, split
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.verbs.updating.likelihood.indexing import SampleModel, as_sample
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.regression.completion import Completion, complete
from symprior.verbs.updating.regression.linear_model import LinearModel, linear_model
from symprior.verbs.updating.regression.prior import ConjugatePrior, ScalePrior, conjugate_prior
from symprior.verbs.updating.regression.propriety import (
    Requirement,
    of_the_design,
    of_the_residuals,
    of_the_size,
    require_enough,
    requiring,
)
from symprior.verbs.updating.regression.statistics import Name, Role, Sums, with_typed_means


@record
class ScaleLaw:
    """variable^order ~ Gamma(shape, rate)."""

    variable: Symbol
    order: Expr
    shape: Expr
    rate: Expr
    typical: Symbol  # 1/√E[λ], which takes the place of σ in a Student t

    @property
    def kernel(self) -> Expr:
        x = self.variable
        exponent = multiply_out(self.order * self.shape - 1)
        return power(x, exponent) * build(sp.exp, -self.rate * x**self.order)

    @property
    def mass(self) -> Expr:
        return build(sp.gamma, self.shape) * power(self.rate, -self.shape) / abs(self.order)


@record
class Fit:
    """Its formulas may hold the symbols of `meanings`."""

    problem: Problem
    sample: SampleModel
    model: LinearModel
    prior: ConjugatePrior
    completion: Completion
    scale: ScaleLaw | None
    size: Expr
    names: tuple[Name, ...]
    meanings: dict[Symbol, Expr]
    requirements: tuple[Requirement, ...]
    assumptions: Assumptions

    @property
    def unknowns(self) -> list[Symbol]:
        """In the order in which they are integrated out."""
        scales = [self.scale.variable] if self.scale else []
        return [*self.model.coefficients, *scales]

    def spelt_out(self, formula: Expr) -> Expr:
        return formula.xreplace(self.meanings)

    def of_scale(self, integrated: int) -> Expr:
        """The kernel's factors in σ alone, but for R, once so many coefficients are gone."""
        scale = self.prior.scale
        if scale is None:
            return S.One
        x = scale.variable
        exponent = scale.power + self.size * scale.gain - integrated * scale.order / 2
        return power(x, exponent) * build(sp.exp, -scale.rate * x**scale.order)

    def terms(self, integrated: int) -> list[Expr]:
        """Of Q, once so many coefficients are gone. R is a constant if σ is known."""
        squares = [square.formula for square in reversed(self.completion.squares[integrated:])]
        if self.scale is None:
            return squares
        return [self.completion.remainder, *squares]

    def kernel(self, integrated: int = 0) -> Expr:
        exponent = sp.Mul(-self.prior.unit / 2, sp.Add(*self.terms(integrated)))
        return self.of_scale(integrated) * build(sp.exp, exponent)

    def gaussian_integral(self, k: int) -> Expr:
        """The constant that the integral over coefficient k leaves."""
        multiple, _ = split(self.prior.unit, *self.unknowns)
        precision = self.completion.squares[k].precision
        return sp.sqrt(2 * sp.pi) / (sp.sqrt(multiple) * sp.sqrt(precision))

    @property
    def mass(self) -> Expr:
        count = len(self.completion.squares)
        gaussian = sp.Mul(*map(self.gaussian_integral, range(count)))
        return gaussian * self.scale.mass if self.scale else gaussian

    @property
    def base(self) -> Expr:
        """Π hᵢ."""
        h = self.model.base
        fixed, varying = split(h, *filter(is_indexed, free(h)))
        if varying != 1:
            varying = Product(varying, self.size)
        return tidy(power(fixed, self.size), self.assumptions.domain) * varying

    @property
    def constant(self) -> Expr:
        """likelihood × prior = constant · kernel."""
        constant = self.base * self.prior.constant
        if self.scale is None:
            return constant * build(sp.exp, -self.prior.unit * self.completion.remainder / 2)
        return constant


def fit_of(problem: Problem) -> Fit | None:
    """None unless the model is a linear one, and its prior is conjugate."""
    if not problem.has_sample or problem.assumptions.domain.definitions:
        return None
    varying = problem.data.varying if problem.data else ()
    if not varying and not any(map(is_indexed, problem.model.parameters)):
        return None
    sample = as_sample(problem.model, varying, problem.assumptions)
    unknowns = problem.unknowns
    if any(map(is_indexed, problem.prior.parameters)):
        return None
    domain = with_typed_means(sample.assumptions.domain, sample.model.parameters, unknowns)
    model = linear_model(sample.model, unknowns, domain)
    if model is None:
        return None
    prior = conjugate_prior(problem.prior.density, model, domain)
    if prior is None:
        return None
    require_enough(model, prior, sample_size(domain))
    sums = Sums(model, domain.inside(*unknowns))
    completion = complete(model, prior, sums)
    requirements = of_the_design(model, completion, sums)
    scale = None
    if prior.scale:
        scale, of_scale = _scale_law(model, prior, prior.scale, completion, sums)
        requirements += of_scale
    assumptions = requiring(requirements, sample.assumptions.on(sums.domain))
    return Fit(
        problem,
        sample,
        model,
        prior,
        completion,
        scale,
        sums.size,
        tuple(sums.names),
        sums.meanings,
        tuple(requirements),
        assumptions,
    )


def _scale_law(
    model: LinearModel,
    prior: ConjugatePrior,
    of_scale: ScalePrior,
    completion: Completion,
    sums: Sums,
) -> tuple[ScaleLaw, list[Requirement]]:
    x, order = of_scale.variable, of_scale.order
    n = sums.size
    multiple = prior.unit / x**order
    count = sp.Rational(len(completion.squares), 2)
    shape = multiply_out((of_scale.power + n * of_scale.gain + 1) / order - count)
    rate = of_scale.rate + multiple * completion.remainder / 2
    requirements = []
    if not sums.domain.positive(shape):
        requirements.append(of_the_size(shape, n))
    if of_scale.rate == 0:
        requirements.append(of_the_residuals(model, prior, sums.spelt_out(completion.remainder)))
    elif not sums.domain.positive(rate):
        requirements.append(Requirement(sums.spelt_out(rate)))
    suffix = "_n" if str(n) == "n" else "_1"
    if rate.is_Add:
        rate = sums.abbreviation([f"b{suffix}", f"d{suffix}"], rate, Role.RATE, POSITIVE_REALS)
    variance = sp.Mul(2 * rate / multiple, 1 / multiply_out(2 * shape))
    if of_scale.rate != 0:
        variance = rate / (multiple * shape)
    typical = sums.abbreviation(["s", f"s{suffix}"], sp.sqrt(variance), Role.SCALE, POSITIVE_REALS)
    return ScaleLaw(x, order, shape, rate, typical), requirements
