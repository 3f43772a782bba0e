"""The predictive density of one new observation y:

    m(y | data) = ∫ f(y | θ) g(θ | data) dθ

With no sample to learn from, the normalised prior takes the place of the posterior.
"""

from sympy import S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import is_index, is_indexed, stem, symbol
from symprior.results.distribution import Distribution
from symprior.verbs.common.averaging import Average, average_over
from symprior.verbs.common.normalising import Normalisation, normalise
from symprior.verbs.updating.completed_square import spelt_out
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.update import Update, bayes_theorem


@record
class Prediction:
    problem: Problem
    belief: Update | Normalisation  # the posterior, or the prior
    average: Average
    law: Distribution  # without abbreviations
    conventions: Conventions


def predict(problem: Problem) -> Prediction:
    if problem.has_sample:
        update = bayes_theorem(problem)
        average = _average(problem, update.law.model, update.assumptions, update.conventions)
        law = spelt_out(average.law, update.meanings)
        return Prediction(problem, update, average, law, update.conventions)
    prior = normalise(problem.prior, problem.assumptions)
    average = _average(problem, prior.model, prior.assumptions, problem.conventions)
    return Prediction(problem, prior, average, average.law, problem.conventions)


def _average(
    problem: Problem, belief: Model, assumptions: Assumptions, conventions: Conventions
) -> Average:
    new = new_observation(problem.model, assumptions.domain)
    return average_over(new, belief, assumptions.on(new.domain), conventions)


def new_observation(model: Model, domain: Domain) -> Model:
    """The model of one more observation, whose symbols have no index, on this domain."""
    names = new_names(model)
    if model.is_sample and not set(names.values()).isdisjoint(model.domain.ranges):
        raise NotationError(
            "A symbol has the name of a per-observation value, which the new observation needs. "
            "Rename it."
        )
    ranges = {
        names.get(x, x): model.domain[x].substitute(names) for x in (*model.variables, *names)
    }
    # Its index may lie beyond the sample's.
    ranges |= {names[i]: Range(S.One, integer=True) for i in names if is_index(i)}
    variables = [names.get(x, x) for x in model.variables]
    density = substitute(model.density, names)
    return Model.of(variables, density, domain.with_ranges(ranges), normalised=True)


def new_names(model: Model) -> dict[Symbol, Symbol]:
    """y for y[i]."""
    return {x: symbol(stem(x)) for x in (*model.variables, *model.parameters) if is_indexed(x)}
