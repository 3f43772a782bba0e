"""What a Bayes factor means, written from the input as it was read. No calculus is used here.

A number m is the evidence exactly when prior × likelihood / m has mass 1. That is held in two
parts: prior × the product over the raw data is a multiple of a kernel, point by point, and a
quadrature of that kernel gives the rest of m. The result must then be the quotient of the two.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symprior.checking.definitions import Definition
from symprior.core.building import substitute
from symprior.core.model import Model
from symprior.core.nodes import Factors, Raised
from symprior.core.symbols import is_index
from symprior.data.meaning.observations import Data
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import has_mass_one, zero_unless
from symprior.verbs.evidence.marginals import Impossible, Marginal
from symprior.verbs.evidence.quotient import EVIDENCES, LOG_FACTOR, Quotient
from symprior.verbs.updating.definitions.statistics import Summarised
from symprior.verbs.updating.definitions.updates import Bayes
from symprior.verbs.updating.likelihood.data import DataLikelihood, Stated
from symprior.verbs.updating.likelihood.sample import SampleLikelihood


def of_factor(quotient: Quotient, derivation: Derivation) -> list[Definition]:
    one, zero = quotient.one, quotient.zero
    work, stated = derivation.work, derivation.extras

    def equation(name: str, meaning: Expr, result: Expr) -> Definition:
        return Definition(name, meaning, result, work.domain, work.conditions)

    definitions = _of_evidence(zero, stated.get(EVIDENCES[1]))
    if isinstance(one, Impossible):
        return [*definitions, *_of_impossibility(one, derivation.value)]
    definitions += _of_evidence(one, stated.get(EVIDENCES[0]))
    ratio = Factors(_of_constants(quotient), one.value, Raised(zero.value, S.NegativeOne))
    definitions.append(equation("the quotient of the evidences", ratio, derivation.value))
    from_logarithm = sp.exp(stated[LOG_FACTOR], evaluate=False)
    definitions.append(equation("the log factor", derivation.value, from_logarithm))
    return definitions


def _of_constants(quotient: Quotient) -> Expr:
    """Where the statistics leave them open, the page has an audit of their quotient."""
    assert isinstance(quotient.one, Marginal)
    first, second = quotient.one.observed.constant, quotient.zero.observed.constant
    if first is None or second is None:
        return quotient.constants
    return Factors(first, Raised(second, S.NegativeOne))


def _of_evidence(marginal: Marginal, stated: Expr | None) -> list[Definition]:
    observed, prior = marginal.observed, marginal.prior
    domain, conditions = marginal.assumptions.domain, marginal.assumptions.conditions
    constant = S.One if observed.constant is None else observed.constant
    joint = Factors(observed.likelihood.kernel, prior.model.density)
    integrand = Model.of(prior.model.variables, joint, domain)
    bayes = _bayes_of(marginal)
    definitions = bayes.proportional(integrand, constant, conditions)
    if isinstance(bayes.data, Summarised) and observed.constant is None:
        with_constant = replace(bayes.data, stated=Stated(bayes.data.stated.tests, {}))
        definitions.append(with_constant.sufficiency(bayes.prior))
    if integrand.variables:
        whole = integrand.expectation(S.One)
        name = "the integral of prior × likelihood"
        integral = Definition(name, whole, marginal.value, domain, conditions)
        definitions.append(replace(integral, refutes_only=_has_steps_for_it(marginal)))
    else:
        definitions.append(Definition("the likelihood", joint, marginal.value, domain, conditions))
    if stated is not None:
        whole = Factors(constant, marginal.value)
        definitions.append(Definition("the evidence", whole, stated, domain, conditions))
    for each in prior.normalisations:
        needs = each.assumptions
        definitions.append(has_mass_one(each.model, needs.domain, needs.conditions))
    return definitions


def _has_steps_for_it(marginal: Marginal) -> bool:
    """A quadrature in several variables may be out of reach. The page takes one at a time."""
    return len(marginal.prior.model.variables) > 1


def _bayes_of(marginal: Marginal) -> Bayes:
    """The likelihood is the one that was read, with the points put into it anew."""
    likelihood = marginal.observed.likelihood
    prior = replace(marginal.observed.problem.prior, normalised=True)
    model = _as_read(marginal)
    kernel = likelihood.kernel
    if isinstance(likelihood, SampleLikelihood):
        return Bayes(prior, model, likelihood.size, None, kernel)
    if not isinstance(likelihood, DataLikelihood):
        return Bayes(prior, model, None, None, kernel)
    if isinstance(likelihood.source, Data):
        return Bayes(prior, model, None, likelihood.source, kernel)
    symbolic = replace(likelihood.symbolic, as_read=model)
    return Bayes(
        prior, model, None, Summarised(symbolic, likelihood.values, likelihood.source), kernel
    )


def _as_read(marginal: Marginal | Impossible) -> Model:
    points, sample = marginal.hypothesis.points, marginal.reduced.sample
    model = marginal.hypothesis.problem.model
    names = sample.names if sample else {}
    supports = {
        names.get(y, y): model.domain[y].substitute(points).substitute(names)
        for y in model.variables
    }
    at_points = model.with_each_density(lambda density: substitute(density, points))
    return replace(at_points.renamed(names), domain=model.domain.with_ranges(supports))


def _of_impossibility(impossible: Impossible, result: Expr) -> list[Definition]:
    """The product over the raw data is 0 wherever the prior is not, if there are raw data."""
    problem = impossible.hypothesis.problem
    prior = replace(impossible.prior.model, normalised=True)
    sample, supplied = impossible.reduced.sample, problem.data
    nothing = Model.of(prior.variables, result, prior.domain)
    if sample is None or supplied is None or not supplied.columns:
        return [Definition("the factor", S.Zero, result, prior.domain)]
    columns = {sample.names.get(x, x): column for x, column in supplied.columns.items()}
    indices = list(filter(is_index, sample.model.parameters))
    data = Data.of(columns, sample.model.domain, indices)
    model = _as_read(impossible)
    whole = [sp.Eq(y, sp.floor(y)) for y in model.variables if model.domain[y].integer]
    model = model.with_density(zero_unless(sp.And(*whole), model.density))
    bayes = Bayes(prior, model, None, data, S.Zero)
    return bayes.proportional(nothing, S.One, impossible.prior.assumptions.conditions)
