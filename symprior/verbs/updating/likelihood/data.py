"""Puts numbers into the likelihood of a symbolic sample: observations, or their statistics."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import constant_and_kernel
from symprior.calculus.algebra.tidy import spelt
from symprior.calculus.equations.regions import confined
from symprior.calculus.integrals.iterated import iterated
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError, RangeError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, Product, Total, free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import is_index, is_indexed, stem, symbol
from symprior.data.meaning.feasibility import require_feasible
from symprior.data.meaning.fixed_numbers import require_ranges
from symprior.data.meaning.observations import Data
from symprior.data.meaning.stated_statistics import Summary, require_agreement
from symprior.verbs.updating.likelihood.indexing import SampleModel
from symprior.verbs.updating.likelihood.propriety import Propriety, of_data
from symprior.verbs.updating.likelihood.sample import SampleLikelihood, possible_values
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.supplied import Supplied

Values = dict[Symbol, Expr]

# With no more distinct values, for one unknown and for several, a closed form is worth seeking.
_FEW = 8
_FEW_FOR_SEVERAL = 3
_MOST_MULTIPLIED = 50  # observations whose densities are also multiplied out, for the check

IMPOSSIBLE = (
    "The data are impossible under every value that the prior allows. Widen the prior, or check "
    "the data."
)


class ImpossibleDataError(NotationError):
    """The likelihood is 0 wherever the prior is not."""


@record
class Stated:
    """What stands in for the observations, where only their statistics were given."""

    tests: tuple[Boolean, ...]  # the likelihood is 0 where one fails
    products: dict[Expr, Expr] | None  # the values of those in the constant, if that is known


@record
class DataLikelihood:
    kernel: Expr
    constant: Expr | None  # None if the statistics do not fix it, or it is too long to find
    assumptions: Assumptions
    symbolic: SampleLikelihood
    values: Values  # of its size and its statistics
    substituted: Expr  # its kernel at those values, which may have gained a constant factor
    source: Data | Stated
    has_decimals: bool
    multiplied_out: Expr | None = None  # the product over a few data, with no statistic in between
    propriety: Propriety | None = None  # if it was decided before the sums were carried out
    is_judged: bool = False  # whether that was tried


def observations_of(supplied: Supplied, sample: SampleModel, unknowns: list[Symbol]) -> Data:
    """The columns as data, once they are seen to be a possible sample of the model."""
    model = sample.model
    columns = {sample.names.get(x, x): column for x, column in supplied.columns.items()}
    data = Data.of(columns, model.domain, list(filter(is_index, model.parameters)))
    stated = sample_size(model.domain)
    if stated is not None and stated.is_Integer and stated != len(data):
        raise NotationError(
            f"The model has a sample of {stated}, but the data hold {len(data)} observations."
        )
    data.require_support(possible_values(model, unknowns), model)
    return data


def at_observations(
    symbolic: SampleLikelihood, observations: Data, supplied: Supplied, problem: Problem
) -> DataLikelihood:
    definitions = symbolic.domain.definitions
    data = observations.for_statistics(definitions.values())
    values: Values = dict.fromkeys(free(symbolic.size), sp.Integer(len(data)))
    for x, definition in definitions.items():
        if x not in problem.assumptions.domain.definitions:
            values[x] = data.statistic(definition, values)
    require_agreement(supplied.statistics, data, symbolic.domain, values)
    is_judged = _needs_an_early_verdict(symbolic, data, problem)
    propriety = of_data(symbolic, problem.prior, data) if is_judged else None
    arrays = _sums_as_arrays(symbolic, data, values, problem.prior, propriety is not None)
    substituted = data.evaluate(symbolic.kernel.xreplace(arrays), values)
    assumptions = assumptions_at(symbolic, values, symbolic.tests, problem)
    dropped, kernel = _separated(substituted, problem.unknowns, assumptions.domain)
    multiplied_out = None
    if len(data) <= _MOST_MULTIPLIED and not arrays:
        multiplied_out = _product_over(data, symbolic.model)
    try:
        constant = data.evaluate(symbolic.constant, values) * dropped
    except UndecidedError:
        constant = None
    return DataLikelihood(
        kernel,
        constant,
        assumptions,
        symbolic,
        values,
        substituted,
        source=observations,
        has_decimals=any(np.any(column != np.rint(column)) for column in data.columns.values()),
        multiplied_out=multiplied_out,
        propriety=propriety,
        is_judged=is_judged,
    )


def _product_over(data: Data, model: Model) -> Expr:
    return data.evaluate(Product(model.density, sp.Integer(len(data))), {})


def _sums_with_unknowns(symbolic: SampleLikelihood, prior: Model) -> list[Total]:
    sums = subexpressions(symbolic.kernel, Total)
    return [node for node in sums if free(node.body).intersection(prior.variables)]


def _needs_an_early_verdict(symbolic: SampleLikelihood, data: Data, problem: Problem) -> bool:
    """A proper prior needs none for probabilities, and nor does a short product in one unknown."""
    prior = problem.prior
    if not _sums_with_unknowns(symbolic, prior):
        return False
    if len(prior.variables) == 1:
        return not (prior.normalised or data.has_at_most(_FEW))
    are_counts = all(symbolic.domain[y].integer for y in symbolic.model.variables)
    return not (prior.normalised and are_counts)


def _sums_as_arrays(
    symbolic: SampleLikelihood, data: Data, values: Values, prior: Model, is_proper: bool
) -> dict[Expr, Expr]:
    """The sums that hold a parameter, unless they are better written out term by term.

    The calculus cannot see into an array, so the posterior has to be proper without it. Where it
    is, sums in several unknowns stay whole, as their terms written out would cancel.
    """
    unknowns = prior.variables
    sums = _sums_with_unknowns(symbolic, prior)
    few = _FEW if len(unknowns) == 1 else _FEW_FOR_SEVERAL
    is_short = data.has_at_most(few) and not (is_proper and len(unknowns) > 1)
    if not sums or is_short or not data.suits_floats:
        return {}
    if not (is_proper or prior.normalised or _soon_proper(prior, symbolic, data)):
        return {}
    inside = symbolic.model.domain.inside(*unknowns)
    return {node: data.as_function(node, values, inside) for node in sums}


def _soon_proper(prior: Model, symbolic: SampleLikelihood, data: Data) -> bool:
    """Whether the prior is proper, or becomes so with a few of the observations."""
    unknowns = list(prior.variables)
    domain = prior.domain.inside(*unknowns)
    if iterated(prior.density, unknowns, domain, value=False).condition == S.true:
        return True
    if symbolic.tests:
        return False
    joint = _product_over(data.some(_FEW_FOR_SEVERAL + 1), symbolic.model) * prior.density
    _, kernel = constant_and_kernel(powers(joint, domain), unknowns)
    mass = iterated(spelt(kernel, domain), unknowns, domain, value=False)
    return bool(mass.condition == S.true)


def at_statistics(
    symbolic: SampleLikelihood, supplied: Supplied, problem: Problem
) -> DataLikelihood:
    summary = summary_of(symbolic, supplied.statistics, problem.unknowns)
    wanted = {x: summary.value_of(x) for x in (*free(symbolic.size), *symbolic.domain.definitions)}
    values = {x: value for x, value in wanted.items() if value is not None}
    require_feasible(summary)
    try:
        needs = require_ranges(values, symbolic.domain)
    except RangeError as error:
        raise NotationError(f"No sample has these statistics. {error}") from None
    unstated = wanted.keys() - values.keys()
    tests = tuple(test for test in (*symbolic.tests, *needs) if free(test).isdisjoint(unstated))
    substituted = substitute(symbolic.kernel, values)
    assumptions = assumptions_at(symbolic, values, tests, problem)
    dropped, kernel = _separated(substituted, problem.unknowns, assumptions.domain)
    constant = summary.value_of(symbolic.constant)
    products = None
    if constant is not None:
        constant *= dropped
        products = {node: summary.value_of(node) for node in symbolic.constant.atoms(Aggregate)}
    return DataLikelihood(
        kernel,
        constant,
        assumptions,
        symbolic,
        values,
        substituted,
        source=Stated(tests, products),
        has_decimals=not all(value.is_Integer for value in values.values()),
    )


def summary_of(
    symbolic: SampleLikelihood, stated: dict[str, Any], unknowns: list[Symbol]
) -> Summary:
    """The stated statistics, once they are seen to be enough."""
    columns = [*symbolic.model.variables, *filter(is_indexed, symbolic.model.parameters)]
    names = ", ".join(stem(y) for y in columns if not is_index(y))
    if symbolic.kernel.has(Aggregate):
        raise NotationError(
            "This likelihood has no sufficient statistics, so the data must give each "
            f"observation of {names}."
        )
    held = free(symbolic.kernel).union(*(free(t) for t in symbolic.tests if free(t) & {*unknowns}))
    needed = [x for x in (*symbolic.domain.definitions, *free(symbolic.size)) if x in held]
    advice = f"Give the observations of {names}, or: {', '.join(map(str, needed))}."
    summary = Summary(symbolic.domain, columns)
    summary.learn(stated, advice)
    if missing := [x.name for x in needed if summary.value_of(x) is None]:
        raise NotationError(f"The data lack {', '.join(missing)}. {advice}")
    return summary


def assumptions_at(
    symbolic: SampleLikelihood, values: Values, tests: Sequence[Boolean], problem: Problem
) -> Assumptions:
    """The problem's assumptions, with the tests that the data put to each symbol."""
    unknowns = problem.unknowns
    tests = [substitute(test, values) for test in tests]
    domain = without_the_sample(problem.assumptions.domain, symbolic, values)
    domain, outside = confined(unknowns, tests, domain)
    of_others = [test for test in tests if free(test).isdisjoint(unknowns)]
    needs = simplest(sp.And(outside, *of_others), domain)
    if needs == S.false:
        raise ImpossibleDataError(IMPOSSIBLE)
    return problem.assumptions.on(domain).requiring(needs)


def without_the_sample(domain: Domain, symbolic: SampleLikelihood, values: Values) -> Domain:
    """The observations are spent and their number is known, so neither takes a new value."""
    still_used = set(domain.definitions).union(*(free(fact) for fact, _ in domain.facts))
    spent = {symbol(stem(y)) for y in symbolic.model.variables} - still_used
    ranges = {x: where for x, where in domain.ranges.items() if x not in spent}
    n = symbolic.size
    if n in ranges and n in values:
        ranges[n] = Range.point(values[n], integer=True)
    afterwards = replace(domain, ranges=ranges)
    if domain.definitions:  # which may be sums over the index
        return afterwards
    return afterwards.without(domain.indices)


def _separated(likelihood: Expr, unknowns: list[Symbol], domain: Domain) -> tuple[Expr, Expr]:
    """Its constant and its kernel."""
    inside = domain.inside(*unknowns)
    product = powers(likelihood, inside)
    if product.number == 0 or product.expr.has(S.NaN, S.ComplexInfinity):
        kind = ImpossibleDataError if product.number == 0 else NotationError
        raise kind(
            "The likelihood of these data is zero or undefined. Check for values at the ends "
            "of the support."
        )
    constant, kernel = constant_and_kernel(product, unknowns)
    return spelt(constant, inside), spelt(kernel, inside)
