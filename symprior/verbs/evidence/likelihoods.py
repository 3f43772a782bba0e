"""The likelihood of one model, as L(θ) = c · kernel(θ), at its fixed parameters and the data.

The sample is reduced to its statistics before a point null goes in. So two models with one
likelihood have one constant c, which cancels even where the stated statistics do not fix it.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.removable import at_values
from symprior.core.building import build, power, substitute
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Product, free
from symprior.core.parts import size, split
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import is_index
from symprior.data.meaning.observations import Data
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.points import Points, domain_at, model_at
from symprior.verbs.evidence.priors import Prior
from symprior.verbs.updating.completed_square import as_a_square
from symprior.verbs.updating.likelihood import Likelihood, ValueLikelihood, likelihood_of
from symprior.verbs.updating.likelihood.data import (
    IMPOSSIBLE,
    DataLikelihood,
    ImpossibleDataError,
    at_observations,
    at_statistics,
    observations_of,
)
from symprior.verbs.updating.likelihood.indexing import SampleModel, as_sample
from symprior.verbs.updating.likelihood.sample import SampleLikelihood, of_sample, possible_values
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.supplied import Supplied
from symprior.verbs.updating.update import separated


@record
class Reduced:
    """The likelihood of symbolic observations, before the `points` go into it."""

    likelihood: ValueLikelihood | SampleLikelihood
    parameters: tuple[Symbol, ...]
    points: Points
    problem: Problem
    sample: SampleModel | None

    @property
    def arguments(self) -> list[Symbol]:
        """The parameters that the likelihood holds, in its own order."""
        return [x for x in self.problem.preparation.model.parameters if x in self.parameters]


@record
class Observed:
    """The likelihood with the points and the data in it, and the problem that is left."""

    likelihood: Likelihood
    constant: Expr | None  # c, unless the stated statistics leave it open
    problem: Problem


def reduced_of(hypothesis: Hypothesis, prior: Prior, taken: list[Symbol]) -> Reduced:
    """No statistic gets a name that is `taken`."""
    problem, points = hypothesis.problem, hypothesis.points
    model = problem.model
    assumptions = problem.assumptions.requiring(prior.assumptions.conditions)
    domain = assumptions.domain.with_ranges(dict.fromkeys(taken, Range()))
    model = replace(model, domain=domain)
    parameters = tuple(problem.unknowns)
    if _moves_the_support(points, model):
        model = model_at(model, points)
        parameters, points = tuple(hypothesis.unknowns), {}
    problem = replace(
        problem,
        model=model,
        prior=Model.of(parameters, S.One, model.domain),
        assumptions=assumptions.on(model.domain),
    )
    if not problem.has_sample:
        of_value = likelihood_of(problem)
        assert isinstance(of_value, ValueLikelihood)
        return Reduced(of_value, parameters, points, problem, None)
    data = problem.data
    sample = as_sample(model, data.varying if data else (), problem.assumptions)
    likelihood = of_sample(sample, list(parameters), awaits_data=data is not None)
    likelihood = replace(likelihood, constant=_in_its_own_spelling(likelihood, parameters))
    return Reduced(_with_a_square(likelihood, parameters), parameters, points, problem, sample)


def _with_a_square(
    likelihood: SampleLikelihood, parameters: tuple[Symbol, ...]
) -> SampleLikelihood:
    """A normal likelihood is c exp(-n(μ - ȳ)²/(2σ²)), with the c that goes with it."""
    kernel, domain = likelihood.kernel, likelihood.domain
    square = as_a_square(kernel, parameters[0], domain) if len(parameters) == 1 else kernel
    if square == kernel:
        return likelihood
    moved = build(sp.exp, tidy(kernel.exp - square.exp, domain))
    return replace(likelihood, kernel=square, constant=tidy(likelihood.constant * moved, domain))


def _in_its_own_spelling(likelihood: SampleLikelihood, parameters: tuple[Symbol, ...]) -> Expr:
    """The constant as Π C(20, yᵢ), where the reduction has 20!ⁿ Π 1/(yᵢ! (20 - yᵢ)!)."""
    constant, n = likelihood.constant, likelihood.size
    outside, product = constant.as_independent(Product, as_Add=False)
    if not isinstance(product, Product) or outside == 1 or not parameters:
        return constant
    as_read, _ = split(likelihood.model.density, *parameters)
    rest = powers(as_read / product.body, likelihood.domain).expr
    if power(rest, n) != outside:
        return constant
    return min(constant, Product(as_read, n), key=size)


def _moves_the_support(points: Points, model: Model) -> bool:
    """The reduction would then confine a parameter that is no longer free."""
    domain = model.domain
    ends = frozenset().union(*map(domain.ancestors, model.variables))
    tests = [case.cond for cases in model.density.atoms(sp.Piecewise) for case in cases.args]
    return not (ends | free(sp.Tuple(*tests))).isdisjoint(points)


def observed_of(reduced: Reduced, prior: Prior) -> Observed:
    """It raises ImpossibleDataError if the likelihood is 0."""
    points, problem = reduced.points, reduced.problem
    model = model_at(problem.model, points)
    problem = replace(
        problem,
        model=model,
        prior=replace(prior.model, domain=model.domain),
        assumptions=problem.assumptions.on(model.domain),
    )
    symbolic = _at_points(reduced.likelihood, points)
    supplied = problem.data
    if supplied is None:
        return Observed(symbolic, symbolic.constant, problem)
    assert isinstance(symbolic, SampleLikelihood) and reduced.sample
    if supplied.columns:
        _require_possible(supplied, reduced.sample, list(reduced.parameters))
        data = observations_of(supplied, reduced.sample, list(reduced.parameters))
        likelihood = at_observations(symbolic, data, supplied, problem)
    else:
        likelihood = at_statistics(symbolic, supplied, problem)
    # The factor that the numbers add to the kernel differs between the models, so it stays there.
    whole = replace(likelihood, kernel=likelihood.substituted)
    return Observed(whole, _constant_at_data(likelihood, problem.unknowns), problem)


def _at_points(
    likelihood: ValueLikelihood | SampleLikelihood, points: Points
) -> ValueLikelihood | SampleLikelihood:
    domain = likelihood.assumptions.domain
    kernel = at_values(likelihood.kernel, points, domain)
    assumptions = likelihood.assumptions.on(domain_at(domain, points))
    if isinstance(likelihood, ValueLikelihood):
        return replace(likelihood, kernel=kernel, assumptions=assumptions)
    return replace(
        likelihood,
        kernel=kernel,
        assumptions=assumptions,
        as_read=model_at(likelihood.as_read, points),
        model=model_at(likelihood.model, points),
    )


def _require_possible(supplied: Supplied, sample: SampleModel, parameters: list[Symbol]) -> None:
    """On an open end of its support a density is a convention, so that is no impossible value."""
    model = sample.model
    columns = {sample.names.get(x, x): column for x, column in supplied.columns.items()}
    data = Data.of(columns, model.domain, list(filter(is_index, model.parameters)))
    possible = possible_values(model, parameters)
    data.require_ranges(possible.with_ranges(dict.fromkeys(model.variables, Range())))
    closed = {
        y: replace(possible[y], lower_closed=True, upper_closed=True) for y in model.variables
    }
    try:
        data.require_support(possible.with_ranges(closed), model)
    except NotationError as error:
        raise ImpossibleDataError(str(error)) from None


def _constant_at_data(likelihood: DataLikelihood, unknowns: list[Symbol]) -> Expr | None:
    constant, source = likelihood.symbolic.constant, likelihood.source
    if not isinstance(source, Data):
        if source.products is None:
            return None
        return substitute(constant.xreplace(source.products), likelihood.values)
    if likelihood.constant is None:
        raise UndecidedError(
            "The constant of the likelihood holds a symbol and too many distinct observations. "
            "Give that symbol a value."
        )
    inside = likelihood.assumptions.domain.inside(*unknowns)
    gained, _ = separated(likelihood.substituted, unknowns, inside)
    value = likelihood.constant / gained
    if value == 0:
        raise ImpossibleDataError(IMPOSSIBLE)
    return value
