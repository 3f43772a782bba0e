"""The posterior of a linear model, as a chain of conditionals.

Once the squares are complete, the kernel is

    σᵖ exp(-rate · σᵐ) · exp(-λ (R + Σ Pⱼ (bⱼ - centreⱼ)²)/2),  where λ = k σᵐ.

So bⱼ is normal given the later coefficients and σ, with precision λPⱼ, and its integral is
√(2π/(λPⱼ)). After c of them, σᵐ has a gamma kernel of shape (p + 1)/m - c/2 and of rate
rate + kR/2. The posterior is proper exactly when each Pⱼ, that shape and that rate are positive.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.tidy import tidy
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, power
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError
from symprior.core.model import Model
from symprior.core.nodes import Product, free
from symprior.core.parts import linear, multiply_out, size, split
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.symbols import is_indexed, stem
from symprior.core.typed_form import typed
from symprior.verbs.updating.likelihood.indexing import SampleModel, as_sample
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.regression.completion import Completion, complete
from symprior.verbs.updating.regression.linear_model import LinearModel, linear_model
from symprior.verbs.updating.regression.prior import ConjugatePrior, ScalePrior, conjugate_prior
from symprior.verbs.updating.regression.statistics import Name, Sums, with_typed_means



class Requirement(NamedTuple):
    """quantity > bound, with what it means to hold and to fail, where that can be said."""

    quantity: Expr
    bound: Expr = S.Zero
    holds: str = ""
    fails: str = ""

    @property
    def test(self) -> Boolean:
        return sp.Gt(self.quantity, self.bound)


@dataclass(frozen=True)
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


@dataclass(frozen=True)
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
        return power(fixed, self.size) * varying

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
    sums = Sums(model, domain.inside(*unknowns))
    completion = complete(model, prior, sums)
    requirements = _of_the_design(model, prior, completion, sums)
    scale = None
    if prior.scale:
        scale, of_scale = _scale_law(model, prior, prior.scale, completion, sums)
        requirements += of_scale
    assumptions = _requiring(requirements, sample.assumptions.on(sums.domain))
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


def _of_the_design(
    model: LinearModel, prior: ConjugatePrior, completion: Completion, sums: Sums
) -> list[Requirement]:
    """That each precision is positive."""
    requirements = []
    earlier: list[str] = []
    for b, precision, _ in completion.squares:
        if b == model.intercept:
            continue
        x = _in_words(model.regressors[b].column)
        value = sums.spelt_out(precision)
        if not (sums.domain.positive(precision) or sums.domain.positive(value)):
            _, quantity = split(value, *sums.domain.definitions)
            words = ("", "")
            if quantity.is_Symbol:
                words = _degeneracy(x, earlier, has_intercept=model.intercept is not None)
            requirements.append(Requirement(quantity, S.Zero, *words))
        earlier.append(x)
    return requirements


def _degeneracy(x: str, earlier: list[str], has_intercept: bool) -> tuple[str, str]:
    """What it means that a column has, or has not, a spread beyond the earlier ones."""
    if earlier:
        kind = "a linear function of" if has_intercept else "a combination of"
        others = " and ".join(earlier)
        return f"{x} is not {kind} {others}", f"{x} is {kind} {others}"
    alike = "equal" if has_intercept else "0"
    return f"the {x} are not all {alike}", f"the {x} are all {alike}"


def _in_words(column: Expr) -> str:
    names = {x: Symbol(stem(x)) for x in free(column)}
    return typed(column.xreplace(names))


def _scale_law(
    model: LinearModel, prior: ConjugatePrior, of_scale: ScalePrior, completion: Completion, sums: Sums
) -> tuple[ScaleLaw, list[Requirement]]:
    x, order = of_scale.variable, of_scale.order
    n = sums.size
    multiple = prior.unit / x**order
    count = sp.Rational(len(completion.squares), 2)
    shape = multiply_out((of_scale.power + n * of_scale.gain + 1) / order - count)
    rate = of_scale.rate + multiple * completion.remainder / 2
    requirements = []
    if not sums.domain.positive(shape):
        requirements.append(_of_the_size(shape, n))
    if not sums.domain.positive(rate):
        requirements.append(_of_the_residuals(model, prior, sums.spelt_out(completion.remainder)))
    suffix = "_n" if str(n) == "n" else "_1"
    if rate.is_Add:
        rate = sums.abbreviation([f"b{suffix}", f"d{suffix}"], rate, "", POSITIVE_REALS)
    variance = sp.Mul(2 * rate / multiple, 1 / multiply_out(2 * shape))
    if of_scale.rate != 0:
        variance = rate / (multiple * shape)
    typical = sums.abbreviation(["s", f"s{suffix}"], sp.sqrt(variance), "", POSITIVE_REALS)
    return ScaleLaw(x, order, shape, rate, typical), requirements


def _of_the_size(shape: Expr, n: Expr) -> Requirement:
    fails = "there are too few observations"
    if n.is_Symbol and (line := linear(shape, n)) and line[1].is_positive:
        intercept, slope = line
        return Requirement(n, multiply_out(-intercept / slope), "", fails)
    return Requirement(shape, S.Zero, "", fails)


def _of_the_residuals(model: LinearModel, prior: ConjugatePrior, remainder: Expr) -> Requirement:
    if prior.squares:
        return Requirement(remainder, S.Zero, "", "the prior's centre fits the points exactly")
    columns = [model.response.column, *(model.regressors[b].column for b in model.slopes)]
    if len(columns) > 3 or not all(column.is_Symbol for column in columns):
        return Requirement(remainder, S.Zero, "the fit is not exact", "the fit is exact")
    figure = "a line" if len(columns) == 2 else "a plane"
    if model.intercept is None:
        figure += " through the origin"
    holds = f"the points are not on {figure}"
    return Requirement(remainder, S.Zero, holds, f"the points lie exactly on {figure}")


def _requiring(requirements: list[Requirement], assumptions: Assumptions) -> Assumptions:
    causes = {}
    for requirement in requirements:
        if assumptions.domain.truth(requirement.test) is False:
            raise improper(requirement)
        assumptions = assumptions.requiring(requirement.test)
        if requirement.quantity.is_Symbol and requirement.fails:
            causes[requirement.quantity] = requirement.fails
    return assumptions.on(replace(assumptions.domain, causes=causes))


def improper(requirement: Requirement, value: Expr | None = None) -> ImproperError:
    words = "The posterior is improper"
    if requirement.fails:
        words += f": {requirement.fails}"
    if requirement.quantity.is_Symbol and value is not None:
        words += f". It needs {typed(requirement.test)}, but {requirement.quantity} = {typed(value)}"
    return ImproperError(f"{words}. Use a proper prior, or more data.")
