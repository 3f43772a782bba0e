"""The derivations of a regression's posterior and predictive."""

from dataclasses import replace

from sympy import S

from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.results.plots import Curve, Picture
from symprior.verbs.updating.regression.averages import density_at
from symprior.verbs.updating.regression.definitions import (
    bayes_of,
    chain_of,
    of_average,
    of_joint,
)
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.laws import (
    Posterior,
    joint_of,
    outcome_of,
    posterior_of,
    prediction_of,
)
from symprior.verbs.updating.regression.steps.results import narrate_posterior, narrate_prediction
from symprior.verbs.updating.regression.values import likelihood_of


def regression_posterior(fit: Fit) -> Derivation:
    outcome = outcome_of(fit)
    result = posterior_of(outcome)
    page = narrate_posterior(result)
    model = result.law.model
    derivation = Derivation(
        page.title,
        page.work,
        model.density,
        page.headline,
        model.variables,
        result.law,
        result.quantities,
        _picture(result),
    )
    return derivation.defined_by(of_joint, bayes_of(outcome), chain_of(outcome), None)


def regression_predictive(fit: Fit) -> Derivation:
    outcome = outcome_of(fit)
    result = prediction_of(outcome)
    page = narrate_prediction(result)
    model = result.law.model
    derivation = Derivation(
        page.title, page.work, model.density, page.headline, model.variables, result.law
    )
    derivation.defined_by(of_joint, bayes_of(outcome), chain_of(outcome), joint_of(outcome))
    averaged = result.averaged
    last = result.jacobian * density_at(averaged.member, averaged.variable, result.response)
    return derivation.defined_by(of_average, outcome.value(last))


def _picture(result: Posterior) -> Picture:
    outcome = result.outcome
    prior = outcome.fit.problem.prior
    likelihood = result.law.model.with_density(outcome.value(likelihood_of(outcome.fit).kernel))
    curves = (
        Curve(Distribution(prior, S.true if prior.normalised else None), "prior"),
        Curve(Distribution(replace(likelihood, normalised=False), None), "likelihood"),
        Curve(result.law, "posterior"),
    )
    return Picture(curves)
