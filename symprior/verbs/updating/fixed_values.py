"""Puts the single values that the data give into the likelihood and the prior."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.equations.removable import at_values
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain, sample_size
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.core.symbols import is_index
from symprior.data.meaning.fixed_numbers import (
    exact_value,
    facts_on,
    pinned,
    require_all,
    require_ranges,
)
from symprior.data.meaning.observations import Data
from symprior.verbs.updating.supplied import Supplied

_DECIMAL_PLACES = 20  # a fraction that needs more was not typed as a decimal


@record
class Fixed:
    values: dict[Symbol, Expr]
    model: Model
    prior: Model
    assumptions: Assumptions

    @property
    def has_decimals(self) -> bool:
        return any(map(_is_decimal, self.values.values()))


def fix_values(model: Model, prior: Model, supplied: Supplied) -> Fixed:
    """Both models at the values, with what those need of the symbols that are left."""
    domain = model.domain
    stated = supplied.fixed
    needs = require_ranges(stated, domain) + require_all(facts_on(domain, stated), stated)
    values = stated | _of_the_sample(model, prior, supplied)
    if not values:
        return Fixed({}, model, prior, Assumptions(domain))
    domain = pinned(domain, values).without(values.keys() & domain.definitions)
    domain = domain.with_ranges({i: domain[i].substitute(values) for i in domain.indices})
    random = {*model.variables, *prior.variables, *supplied.varying}
    condition = sp.And(*(test for test in needs if free(test).isdisjoint(random)))
    assumptions = Assumptions(domain).requiring(condition)
    return Fixed(
        values,
        _at(model, values, assumptions.domain),
        _at(prior, values, assumptions.domain),
        assumptions,
    )


def _at(model: Model, values: dict[Symbol, Expr], domain: Domain) -> Model:
    fixed = model.with_each_density(lambda density: at_values(density, values, model.domain))
    return replace(fixed, domain=domain)


def _is_decimal(value: Expr) -> bool:
    return bool(value.is_Rational and not value.is_Integer and 10**_DECIMAL_PLACES % value.q == 0)


def _of_the_sample(model: Model, prior: Model, supplied: Supplied) -> dict[Symbol, Expr]:
    """The size and the statistics that the models themselves hold, as a Jeffreys prior may."""
    domain = model.domain
    held = {*model.parameters, *prior.parameters} & {sample_size(domain), *domain.definitions}
    if not (model.is_sample and held):
        return {}
    if not supplied.columns:
        stated = {x: supplied.statistics[x.name] for x in held if x.name in supplied.statistics}
        values = {x: exact_value(x.name, value) for x, value in stated.items()}
        require_ranges(values, domain)
        return values
    data = Data.of(supplied.columns, domain, list(filter(is_index, model.parameters)))
    data.require_ranges(domain)
    values = {sample_size(domain): sp.Integer(len(data))}
    for x, definition in domain.definitions.items():
        values[x] = data.statistic(definition, values)
    return {x: value for x, value in values.items() if x.is_Symbol}
