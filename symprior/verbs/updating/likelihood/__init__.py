"""The likelihood L(θ) of what was observed, as constant · kernel with a constant free of θ.

There are three kinds, and each has a `kernel`, a `constant` and `assumptions`. Their domain gives
θ only the values under which the observations are possible.

- One symbolic value y: L is f(y | θ) itself.
- A symbolic sample: `indexing` makes the model one of y[i], and `sample` reduces Π f(yᵢ | θ) to
  its statistics.
- Data, or their stated statistics: `data` puts numbers into the likelihood of a symbolic sample.
  So the calculus costs the same for a million observations as for three.
"""

from sympy import Expr

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import constant_and_kernel
from symprior.calculus.algebra.tidy import spelt
from symprior.calculus.equations.regions import innermost
from symprior.core.assumptions import Assumptions
from symprior.core.records import record
from symprior.verbs.updating.likelihood.data import (
    DataLikelihood,
    at_observations,
    at_statistics,
    observations_of,
)
from symprior.verbs.updating.likelihood.indexing import as_sample
from symprior.verbs.updating.likelihood.sample import SampleLikelihood, of_sample
from symprior.verbs.updating.problem import Problem


@record
class ValueLikelihood:
    """The likelihood of one symbolic observation."""

    kernel: Expr
    constant: Expr
    assumptions: Assumptions


Likelihood = ValueLikelihood | SampleLikelihood | DataLikelihood


def likelihood_of(problem: Problem) -> Likelihood:
    if not problem.has_sample:
        return _of_one_value(problem)
    data, unknowns = problem.data, problem.unknowns
    if data is None:
        sample = as_sample(problem.model, (), problem.assumptions)
        return of_sample(sample, unknowns, awaits_data=False)
    sample = as_sample(problem.model, data.varying, problem.assumptions)
    if not data.columns:
        return at_statistics(of_sample(sample, unknowns, awaits_data=True), data, problem)
    observations = observations_of(data, sample, unknowns)
    symbolic = of_sample(sample, unknowns, awaits_data=True)
    return at_observations(symbolic, observations, data, problem)


def _of_one_value(problem: Problem) -> ValueLikelihood:
    model, unknowns = problem.model, problem.unknowns
    domain, outside = innermost(unknowns, list(model.variables), problem.assumptions.domain)
    assumptions = problem.assumptions.on(domain).requiring(outside)
    domain = assumptions.domain
    product = powers(model.density, domain.inside(*unknowns))
    constant, kernel = constant_and_kernel(product, unknowns)
    return ValueLikelihood(spelt(kernel, domain), spelt(constant, domain), assumptions)
