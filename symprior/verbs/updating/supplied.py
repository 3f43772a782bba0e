"""What `data=` says of each symbol: a column, a fixed value, or a statistic of the sample."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.equations.removable import at_values
from symprior.core.conventions import DECIMALS
from symprior.core.domain import sample_size
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import Statement, free
from symprior.core.steps import Work
from symprior.core.symbols import is_index, is_indexed, stem
from symprior.data.decimals import Array, exact
from symprior.data.names import looks_like_a_statistic, suggestion
from symprior.data.observed import Data
from symprior.data.ranges import exact_value, facts_on, pinned, require_all, require_ranges
from symprior.data.selection import by_position, lone_column, places_of, refuse_frequencies
from symprior.data.sources import Table, read
from symprior.notation.tokens import plain_name


@dataclass
class Supplied:
    columns: dict[Symbol, Array] = field(default_factory=dict)  # none, if there are only statistics
    statistics: dict[str, Any] = field(default_factory=dict)  # single numbers that name no symbol
    varying: list[Symbol] = field(default_factory=list)  # were typed without an index
    fixed: dict[Symbol, Expr] = field(default_factory=dict)


def with_data(
    model: Model, prior: Model, data: Any, work: Work
) -> tuple[Model, Model, Supplied | None]:
    """Read the data, and put the values that they fix into both models."""
    if data is None:
        return model, prior, None
    roles = _Roles(model, prior)
    source = read(data, [stem(x) for x in (*roles.required, *roles.optional)])
    supplied = roles.by_position(source) if isinstance(source, np.ndarray) else roles.named(source)
    fixed = supplied.fixed
    needs = require_ranges(fixed, work.domain) + require_all(facts_on(work.domain, fixed), fixed)
    fixed |= _of_the_sample(model, prior, supplied)
    if not fixed:
        return model, prior, supplied
    work.remark("The data fix ", [Statement.of(x, "=", v) for x, v in fixed.items()], ".")
    random = {*model.variables, *prior.variables, *supplied.varying}
    domain = pinned(work.domain, fixed).without(fixed.keys() & work.domain.definitions)
    work.domain = domain.with_ranges({i: domain[i].substitute(fixed) for i in domain.indices})
    if any(map(_is_decimal, fixed.values())):
        work.conventions |= DECIMALS
    work.require(sp.And(*(test for test in needs if free(test).isdisjoint(random))))
    model, prior = (
        replace(m.with_density(at_values(m.density, fixed, m.domain)), domain=work.domain)
        for m in (model, prior)
    )
    return model, prior, supplied


def _is_decimal(value: Expr) -> bool:
    return bool(value.is_Rational and not value.is_Integer and 10**20 % value.q == 0)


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


class _Roles:
    def __init__(self, model: Model, prior: Model) -> None:
        self.model, self.prior = model, prior
        self.covariates = [x for x in model.parameters if is_indexed(x) and not is_index(x)]
        self.required = [*model.variables, *self.covariates]
        others = {*model.parameters, *prior.variables, *prior.parameters} - {*self.required}
        taken = set(map(stem, self.required))
        self.optional = [
            x
            for x in model.domain.ordered(others)
            if stem(x) not in taken
            and x != sample_size(model.domain)
            and x not in model.domain.definitions
        ]

    def by_position(self, values: Array) -> Supplied:
        model = self.model
        is_split = model.family in ("Multinomial", "Dirichlet")
        whole = model.domain[model.variables[0]].upper if is_split else None
        columns = by_position(values, list(map(stem, self.required)), not self.covariates, whole)
        return Supplied(dict(zip(self.required, columns, strict=True)))

    def named(self, table: Table) -> Supplied:
        found = places_of(table, list(map(stem, self.required)), list(map(stem, self.optional)))
        places = {x: found[stem(x)] for x in (*self.required, *self.optional) if stem(x) in found}
        for x in (x for x in self.prior.variables if x in places):
            raise NotationError(
                f"{x} has a prior, so it is unknown, but the data give it too. Remove it from the "
                "data if it is unknown, or from the prior if it is known."
            )
        lone = lone_column(table)
        if not places and len(self.required) == 1 and lone is not None:
            places[self.required[0]] = lone
        others = {plain_name(n): k for k, n in enumerate(table.names) if k not in places.values()}
        if places.keys().isdisjoint(self.model.variables) and (
            any(map(looks_like_a_statistic, others))
            or (others and all(map(table.is_number, others.values())))
        ):
            return self._statistics(table, places, others)
        if missing := [stem(x) for x in self.required if x not in places]:
            raise NotationError(
                f"The data have no column {missing[0]}. They need: "
                f"{', '.join(map(stem, self.required))}. They have: "
                f"{', '.join(filter(None, table.names))[:200] or 'none'}."
            )
        return self._observations(table, places, others)

    def _statistics(
        self, table: Table, places: dict[Symbol, int], others: dict[str, int]
    ) -> Supplied:
        supplied = Supplied()
        for k, name in enumerate(table.names):
            if name and table.single(k) is None:
                raise NotationError(
                    f"The data have no column {stem(self.model.variables[0])}, so they are taken "
                    f"for statistics, but {name} is not a single number."
                )
            if name and table.names.count(name) > 1:
                raise NotationError(f"The data give {name} twice.")
        for x, k in places.items():
            if is_indexed(x):
                others[stem(x)] = k
            else:
                supplied.fixed[x] = exact_value(x.name, table.single(k))
        supplied.statistics = {name: table.single(k) for name, k in others.items() if name}
        sums = [name for name in others if name.startswith("sum_")]
        for x in self.optional:
            is_summed = f"{x}bar" in others or any(f"_{x}_" in f"{name}_" for name in sums)
            if is_summed and x not in (*places, *self.prior.variables) and not is_indexed(x):
                self._require_free_to_vary(x)
                supplied.varying.append(x)
        return supplied

    def _observations(
        self, table: Table, places: dict[Symbol, int], others: dict[str, int]
    ) -> Supplied:
        supplied = Supplied()
        numbers = {x: k for x, k in places.items() if x in self.optional and table.is_number(k)}
        supplied.fixed = {x: exact_value(x.name, table.single(k)) for x, k in numbers.items()}
        wanted = {x: k for x, k in places.items() if x not in numbers}
        columns = dict(zip(wanted, table.columns(list(wanted.values())), strict=True))
        self._require_groups_of_one_size(columns)
        count = len(columns[self.model.variables[0]])
        for x, column in columns.items():
            if x in self.covariates and table.is_number(wanted[x]):
                supplied.columns[x] = np.repeat(column, count)
            elif is_indexed(x) or x in self.required:
                supplied.columns[x] = column
            elif x in self.prior.parameters and _is_constant(column):
                supplied.fixed[x] = exact(column[0])
            else:
                self._require_free_to_vary(x)
                supplied.varying.append(x)
                supplied.columns[x] = column
        if {column.shape for column in supplied.columns.values()} == {(count,)}:
            refuse_frequencies(table, places.values(), list(supplied.columns.values()))
        for name, k in others.items():
            if table.is_number(k):
                self._refuse_misspelling(name, places)
                supplied.statistics[name] = table.single(k)
            elif name == str(sample_size(self.model.domain)) and self.model.is_sample:
                supplied.statistics[name] = self._size_in(table.columns([k])[0], name)
        return supplied

    def _require_groups_of_one_size(self, columns: dict[Symbol, Array]) -> None:
        sizes = {stem(x): len(columns[x]) for x in self.model.variables}
        if len(set(sizes.values())) > 1:
            each = ", ".join(f"{name} has {count}" for name, count in sizes.items())
            raise NotationError(
                f"The data must have columns of one length, but {each}. For independent groups "
                "of different sizes, find a posterior for each, and pass a list of the "
                "posteriors as the model of transform, probability or expect."
            )

    def _require_free_to_vary(self, x: Symbol) -> None:
        if x in self.prior.parameters:
            raise NotationError(
                f"The prior holds {x}, so {x} cannot differ between observations. Give it as a "
                "single number, or rename the column."
            )

    def _refuse_misspelling(self, name: str, places: dict[Symbol, int]) -> None:
        unset = [stem(x) for x in self.optional if x not in (*places, *self.prior.variables)]
        if len(name) > 2 and (offer := suggestion(name, unset)):
            raise NotationError(f"The data give {name}, which is no symbol of the model.{offer}")

    @staticmethod
    def _size_in(column: Array, name: str) -> float:
        if not _is_constant(column):
            raise NotationError(
                f"{name} is the size of the sample, but the data have a column {name} whose values "
                "differ. Rename one of them."
            )
        return float(column[0])


def _is_constant(column: Array) -> bool:
    return bool(column.ndim == 1 and len(column) and np.isfinite(column[0]) and np.ptp(column) == 0)
