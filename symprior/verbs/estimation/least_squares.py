"""The likelihood of a normal linear model in the statistics that books use: Sxx, Sxy and RSS."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Expr, S, Symbol

from symprior.core.domain import Domain
from symprior.core.errors import NonRegularError
from symprior.core.symbols import is_indexed
from symprior.verbs.updating.likelihood.indexing import SampleModel
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.regression.completion import complete
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.linear_model import linear_model
from symprior.verbs.updating.regression.prior import conjugate_prior
from symprior.verbs.updating.regression.propriety import of_the_design, requiring
from symprior.verbs.updating.regression.statistics import Sums, with_typed_means
from symprior.verbs.updating.regression.values import likelihood_of

_EXACT_FIT = "the fit is exact"


def least_squares(problem: Problem, sample: SampleModel) -> SampleLikelihood | None:
    """None unless the model is a linear one."""
    unknowns = problem.unknowns
    if problem.assumptions.domain.definitions or not any(map(is_indexed, sample.model.parameters)):
        return None
    domain = with_typed_means(sample.assumptions.domain, sample.model.parameters, unknowns)
    model = linear_model(sample.model, unknowns, domain)
    if model is None:
        return None
    flat = conjugate_prior(S.One, model, domain)
    if flat is None:
        return None
    sums = Sums(model, domain.inside(*unknowns))
    completion = complete(model, flat, sums)
    requirements = of_the_design(model, completion, sums)
    ranged = sums.domain.with_ranges({x: domain[x] for x in unknowns})
    assumptions = requiring(requirements, sample.assumptions.on(ranged))
    causes = {**assumptions.domain.causes, completion.least: _EXACT_FIT}
    assumptions = assumptions.on(replace(assumptions.domain, causes=causes))
    fit = Fit(
        problem,
        sample,
        model,
        flat,
        completion,
        None,
        sums.size,
        tuple(sums.names),
        sums.meanings,
        tuple(requirements),
        assumptions,
    )
    return likelihood_of(fit)


def require_a_design(domain: Domain, values: Mapping[Symbol, Expr]) -> None:
    """Each covariate needs a spread beyond that of the others."""
    for x, cause in domain.causes.items():
        if cause != _EXACT_FIT and values.get(x) == 0:
            raise NonRegularError(f"The coefficients are not identified, as {cause}.")
