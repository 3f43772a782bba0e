"""What the observations, or their stated statistics, make of a regression's statistics."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Aggregate, free
from symprior.core.records import record
from symprior.core.symbols import is_indexed, symbol
from symprior.data.meaning.feasibility import require_feasible
from symprior.data.meaning.fixed_numbers import exact_value
from symprior.data.meaning.observations import Data
from symprior.data.meaning.stated_statistics import require_agreement
from symprior.data.meaning.vanishing import or_zero
from symprior.verbs.updating.definitions.statistics import Summarised
from symprior.verbs.updating.likelihood.data import (
    Stated,
    observations_of,
    summary_of,
    without_the_sample,
)
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.propriety import Requirement, improper
from symprior.verbs.updating.supplied import Supplied

Values = dict[Symbol, Expr]


@record
class AtData:
    values: Values  # of the size and the statistics
    base: Expr | None  # Π hᵢ, if it is known
    source: Data | Summarised
    assumptions: Assumptions  # on the symbols that are left
    has_decimals: bool


def at_data(fit: Fit, supplied: Supplied) -> AtData:
    likelihood = likelihood_of(fit)
    if supplied.columns:
        return _at_observations(fit, likelihood, supplied)
    return _at_statistics(fit, likelihood, supplied)


def likelihood_of(fit: Fit) -> SampleLikelihood:
    """In the statistics alone. If σ is known, then RSS or Syy is only in its constant."""
    model, completion = fit.model, fit.completion
    constant = fit.base
    terms = list(completion.varying)
    if model.scale is None:
        constant *= build(sp.exp, -model.precision * completion.least / 2)
    else:
        terms.append(completion.least)
    exponent = -model.precision * fit.spelt_out(sp.Add(*terms)) / 2
    kernel = power(model.of_scale, fit.size) * build(sp.exp, exponent)
    domain = fit.assumptions.domain.without(fit.meanings)
    return SampleLikelihood(
        kernel,
        constant,
        fit.assumptions.on(domain),
        fit.sample.model,
        fit.sample.model,
        tuple(domain.definitions),
        tests=(),
        spreads=(),
    )


def _at_observations(fit: Fit, likelihood: SampleLikelihood, supplied: Supplied) -> AtData:
    observations = observations_of(supplied, fit.sample, fit.unknowns)
    domain = likelihood.domain
    data = observations.for_statistics(domain.definitions.values())
    values: Values = dict.fromkeys(free(fit.size), sp.Integer(len(data)))
    _require_proper(fit, values)
    for x, definition in domain.definitions.items():
        values[x] = data.statistic(definition, values)
        if x in domain.causes:
            values[x] = or_zero(values[x], definition, data, values)
        _require_proper(fit, values)  # before the next statistic divides by this one
    require_agreement(supplied.statistics, data, domain, values)
    try:
        base = data.evaluate(fit.base, values)
    except UndecidedError:
        base = None
    has_decimals = any((column != column.round()).any() for column in data.columns.values())
    return AtData(values, base, observations, _left(fit, likelihood, values), has_decimals)


def _at_statistics(fit: Fit, likelihood: SampleLikelihood, supplied: Supplied) -> AtData:
    domain = likelihood.domain
    stated = _with_fixed_means(supplied, domain)
    known = {x: exact_value(x.name, stated[x.name]) for x in domain.causes if x.name in stated}
    _require_proper(fit, {x: value for x, value in known.items() if value.is_nonnegative})
    summary = summary_of(likelihood, stated, fit.unknowns)
    require_feasible(summary)
    values: Values = {}
    for x in (*free(fit.size), *domain.definitions):
        if (value := summary.value_of(x)) is not None:
            values[x] = value
            _require_proper(fit, values)
    products = None
    if summary.value_of(likelihood.constant) is not None:
        products = {node: summary.value_of(node) for node in likelihood.constant.atoms(Aggregate)}
    source = Summarised(likelihood, values, Stated((), products))
    base = None if products is None else summary.value_of(fit.base)
    has_decimals = not all(value.is_Integer for value in values.values())
    return AtData(values, base, source, _left(fit, likelihood, values), has_decimals)


def _with_fixed_means(supplied: Supplied, domain: Domain) -> dict[str, object]:
    """Among statistics, the x̄ of a model with β (xᵢ - x̄) is also the mean of x."""
    stated = dict(supplied.statistics)
    for x, value in supplied.fixed.items():
        twin = symbol(f"{x}1")
        if x.name.endswith("bar") and twin in domain.definitions:
            stated[twin.name] = value
    return stated


def _require_proper(fit: Fit, values: Values) -> None:
    for requirement in fit.requirements:
        if free(requirement.test) <= set(values):
            margin = substitute(requirement.quantity - requirement.bound, values)
            if not Domain().positive(margin):
                raise improper(requirement, values.get(requirement.quantity))


def _left(fit: Fit, likelihood: SampleLikelihood, values: Values) -> Assumptions:
    """The problem's assumptions, with what propriety still asks of its other symbols."""
    assumptions = fit.problem.assumptions
    domain = without_the_sample(assumptions.domain, likelihood, values)
    columns = list(filter(is_indexed, domain.ranges))  # so that x is only a new observation's
    domain = domain.without([*likelihood.domain.definitions, *columns])
    facts = tuple(fact for fact in domain.facts if free(fact[0]).isdisjoint(columns))
    domain = replace(domain, facts=facts)
    tests = [each.test for each in fit.requirements if not free(each.test) <= set(values)]
    needs = simplest(sp.And(*(substitute(test, values) for test in tests)), domain)
    if needs == S.false:
        raise improper(Requirement(S.Zero))
    return assumptions.on(domain).requiring(needs)
