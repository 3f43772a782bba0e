"""Writes a likelihood: as a product, in its statistics, and at the data."""

from sympy import Symbol

from symprior.core.nodes import Aggregate, Product, Shown, Statement, Total, free, named
from symprior.core.parts import size
from symprior.core.steps import Work
from symprior.verbs.common.steps.page import letter
from symprior.verbs.updating.likelihood import Likelihood
from symprior.verbs.updating.likelihood.data import DataLikelihood
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.problem import Problem

_TOO_LONG_TO_CITE = 12  # the size of a statistic's value


def write_likelihood(work: Work, likelihood: Likelihood, problem: Problem) -> Shown:
    """Return the likelihood under its name. That of one value is on the page already."""
    unknowns = problem.prior.variables
    if isinstance(likelihood, DataLikelihood):
        return _write_data(work, likelihood, unknowns)
    if isinstance(likelihood, SampleLikelihood):
        return _write_sample(work, likelihood, unknowns)
    name = letter("f", work.under(likelihood.assumptions))
    return named(name, problem.model.density, problem.model.variables, unknowns)


def _write_sample(work: Work, likelihood: SampleLikelihood, unknowns: tuple[Symbol, ...]) -> Shown:
    work = work.under(likelihood.assumptions)
    domain, model = likelihood.domain, likelihood.model
    for x in likelihood.statistics:
        if not isinstance(domain.definitions[x], Aggregate):  # a bare sum prints as itself
            work.state(x, domain.definitions[x])
    density = named(letter("f", work), model.density, model.variables, unknowns)
    product = Product(density, likelihood.size)
    shown = named(letter("L", work), product, unknowns)
    work.state(shown, product, "the likelihood")
    reason = "constants dropped" if likelihood.kernel.has(Total) else "sufficient statistics"
    bounds = [domain[x].shown(x) for x in unknowns if domain[x].symbols & set(domain.definitions)]
    work.then(likelihood.kernel, [reason, *bounds], relation="∝", variables=unknowns)
    return shown


def _write_data(work: Work, likelihood: DataLikelihood, unknowns: tuple[Symbol, ...]) -> Shown:
    label = _write_sample(work, likelihood.symbolic, unknowns).appearance
    work = work.under(likelihood.assumptions)
    kernel = likelihood.kernel
    work.state(
        Shown(label, likelihood.substituted),
        kernel,
        "the data: ",
        _cited(likelihood, unknowns),
        relation="∝",
        variables=unknowns,
        continues=True,
    )
    if likelihood.multiplied_out is not None:
        reason = "the product over the data"
        work.audit(likelihood.multiplied_out, kernel, reason, relation="∝", variables=unknowns)
    return Shown(label, kernel)


def _cited(likelihood: DataLikelihood, unknowns: tuple[Symbol, ...]) -> list[Statement]:
    """The sample's size, and the statistics that the kernel or the unknowns' ranges hold."""
    symbolic = likelihood.symbolic
    held = free(symbolic.kernel)
    if not held.isdisjoint(unknowns):
        held = held.union(*(symbolic.domain[x].symbols for x in unknowns))
    cited = []
    for x, value in likelihood.values.items():
        if (x in held or x == symbolic.size) and size(value) < _TOO_LONG_TO_CITE:
            definition = symbolic.domain.definitions.get(x)
            left = Shown(definition, x) if isinstance(definition, Aggregate) else x
            cited.append(Statement.of(left, "=", value))
    return cited
