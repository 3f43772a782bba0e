"""Writes a likelihood: as a product, in its statistics, and at the data."""

from collections.abc import Iterable

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import Aggregate, Product, Shown, Statement, Total, free, named
from symprior.core.parts import coefficients, size
from symprior.core.steps import Work, listed
from symprior.verbs.common.steps.page import letter
from symprior.verbs.common.steps.rounding import USUAL, Rounding, decimal_of, is_exactly
from symprior.verbs.updating.completed_square import as_a_square
from symprior.verbs.updating.likelihood import Likelihood
from symprior.verbs.updating.likelihood.data import DataLikelihood
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.problem import Problem

_TOO_LONG_TO_CITE = 12  # the size of a statistic's value


def write_likelihood(
    work: Work, likelihood: Likelihood, problem: Problem, rounding: Rounding | None
) -> Shown:
    """Return the likelihood under its name. That of one value is on the page already.

    `rounding` is that of the data's statistics, if they are rounded.
    """
    unknowns = problem.prior.variables
    if isinstance(likelihood, DataLikelihood):
        return _write_data(work, likelihood, unknowns, rounding)
    if isinstance(likelihood, SampleLikelihood):
        return _write_sample(work, likelihood, unknowns)
    name = letter("f", work.under(likelihood.assumptions))
    return named(name, problem.model.density, problem.model.variables, unknowns)


def shown_kernel(kernel: Expr, unknowns: tuple[Symbol, ...], domain: Domain) -> Expr:
    x, *others = unknowns
    return kernel if others else as_a_square(kernel, x, domain)


def definitions_of(statistics: Iterable[Symbol], work: Work) -> list[Statement]:
    """A bare sum prints as itself, and needs none. The check gets each."""
    definitions = work.domain.definitions
    stated = [x for x in statistics if not isinstance(definitions[x], Aggregate)]
    for x in stated:
        work.audit(x, definitions[x])
    return [Statement.of(x, "=", definitions[x]) for x in stated]


def in_the_kernel(likelihood: SampleLikelihood, unknowns: tuple[Symbol, ...]) -> list[Symbol]:
    """The statistics that the kernel, the ranges or the conditions hold, and those within them."""
    domain = likelihood.domain
    held = free(sp.Tuple(likelihood.kernel, likelihood.assumptions.conditions))
    held = held.union(*(domain[x].symbols for x in unknowns))
    held = held.union(*(free(domain.definitions.get(x, x)) for x in held))
    return [x for x in likelihood.statistics if x in held]


def _write_sample(work: Work, likelihood: SampleLikelihood, unknowns: tuple[Symbol, ...]) -> Shown:
    work = work.under(likelihood.assumptions)
    domain, model = likelihood.domain, likelihood.model
    if definitions := definitions_of(in_the_kernel(likelihood, unknowns), work):
        work.remark("Let ", listed(definitions), ". Then")
    density = named(letter("f", work), model.density, model.variables, unknowns)
    product = Product(density, likelihood.size)
    shown = named(letter("LQK", work), product, unknowns)
    work.state(shown, product, "the likelihood")
    reason = "constants dropped" if likelihood.kernel.has(Total) else "sufficient statistics"
    bounds = [domain[x].shown(x) for x in unknowns if domain[x].symbols & set(domain.definitions)]
    kernel = shown_kernel(likelihood.kernel, unknowns, domain)
    work.then(kernel, [reason, *bounds], relation="∝", variables=unknowns)
    return shown


def _write_data(
    work: Work, likelihood: DataLikelihood, unknowns: tuple[Symbol, ...], rounding: Rounding | None
) -> Shown:
    """One observation needs no product. A square keeps its form, as its numbers are cited."""
    symbolic, kernel = likelihood.symbolic, likelihood.kernel
    is_single = likelihood.values.get(symbolic.size, symbolic.size) == 1
    unprinted = Work(work.domain, work.conventions, work.conditions)
    label = _write_sample(unprinted if is_single else work, symbolic, unknowns).appearance
    work = work.under(likelihood.assumptions)
    left, cited = Shown(label, likelihood.substituted), _cited(likelihood, unknowns, rounding)
    is_gaussian = any(is_bent(call.exp, unknowns) for call in kernel.atoms(sp.exp))
    if is_single:
        shown = shown_kernel(kernel, unknowns, work.domain)
        work.state(
            left, shown, "the likelihood of the one observation", relation="∝", variables=unknowns
        )
    elif is_gaussian and rounding is not None:
        work.audit(left, kernel, "the data", relation="∝", variables=unknowns)
        work.remark("The data have ", listed(cited), ". So")
    else:
        shown = shown_kernel(kernel, unknowns, work.domain)
        work.state(
            left, shown, "the data: ", cited, relation="∝", variables=unknowns, continues=True
        )
    work.audit_all(unprinted)
    if likelihood.multiplied_out is not None:
        reason = "the product over the data"
        work.audit(likelihood.multiplied_out, kernel, reason, relation="∝", variables=unknowns)
    return Shown(label, kernel)


def is_bent(exponent: Expr, unknowns: tuple[Symbol, ...]) -> bool:
    return any(len(coefficients(exponent, x) or ()) == 3 for x in unknowns)


def _cited(
    likelihood: DataLikelihood, unknowns: tuple[Symbol, ...], rounding: Rounding | None
) -> list[Statement]:
    """The sample's size, and the statistics that the kernel or the unknowns' ranges hold."""
    symbolic = likelihood.symbolic
    held = free(symbolic.kernel)
    if not held.isdisjoint(unknowns):
        held = held.union(*(symbolic.domain[x].symbols for x in unknowns))
    cited = []
    for x, exact in likelihood.values.items():
        is_long = size(exact) >= _TOO_LONG_TO_CITE
        value = decimal_of(exact, rounding or USUAL) if rounding or is_long else exact
        if (x in held or x == symbolic.size) and size(value) < _TOO_LONG_TO_CITE:
            definition = symbolic.domain.definitions.get(x)
            left = Shown(definition, x) if isinstance(definition, Aggregate) else x
            cited.append(Statement.of(left, "=" if is_exactly(value, exact) else "≈", value))
    return cited
