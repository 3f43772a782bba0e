"""What `data=` says of each symbol: a column, a fixed value, or a statistic of the sample."""

from dataclasses import field, replace
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from symprior.core.building import substitute
from symprior.core.domain import sample_size
from symprior.core.errors import NotationError
from symprior.core.model import Factor, Model
from symprior.core.records import record
from symprior.core.symbols import is_index, is_indexed, stem
from symprior.core.typed_form import typed
from symprior.data.meaning.decimals import Array, exact
from symprior.data.meaning.fixed_numbers import exact_value
from symprior.data.reading.names import looks_like_a_statistic, suggestion
from symprior.data.reading.selection import by_position, lone_column, places_of, refuse_frequencies
from symprior.data.reading.sources import Table, read
from symprior.families import implies_last_part
from symprior.syntax.tokens import plain_name

_LONGEST_LIST = 200  # characters of column names in a message
_ROUNDED_SHARES = 1e-5  # by which their total may miss 1


@record
class Supplied:
    columns: dict[Symbol, Array] = field(default_factory=dict)  # none, if there are only statistics
    statistics: dict[str, Any] = field(default_factory=dict)  # single numbers that name no symbol
    varying: tuple[Symbol, ...] = ()  # differ between observations, but were typed with no index
    fixed: dict[Symbol, Expr] = field(default_factory=dict)


def read_data(data: Any, model: Model, prior: Model) -> Supplied:
    roles = _Roles(model, prior)
    source = read(data, [stem(x) for x in (*roles.required, *roles.optional)])
    if isinstance(source, np.ndarray):
        return roles.by_position(source)
    return roles.by_name(source)


class _Roles:
    """The symbols that observations must give, and those that the data may give.

    In a table, `places` are the columns of such symbols, and `others` the rest, by name.
    """

    def __init__(self, model: Model, prior: Model) -> None:
        self.model, self.prior = model, prior
        domain = model.domain
        self.covariates = [x for x in model.parameters if is_indexed(x) and not is_index(x)]
        self.required = [*model.variables, *self.covariates]
        held = {*model.parameters, *prior.variables, *prior.parameters}
        of_the_sample = {sample_size(domain), *domain.definitions}
        taken = set(map(stem, self.required))
        self.optional = [x for x in domain.ordered(held - of_the_sample) if stem(x) not in taken]

    def by_position(self, values: Array) -> Supplied:
        has_parts = implies_last_part(self.model.family)
        names = list(map(stem, self.required))
        columns = by_position(values, names, not self.covariates, has_parts)
        supplied = Supplied(dict(zip(self.required, columns, strict=False)))
        if len(columns) > len(names):
            return self._with_whole(supplied, self.model.factors[0], columns[-1])
        return supplied

    def _with_whole(self, supplied: Supplied, factor: Factor, last: Array) -> Supplied:
        """Once the last part is given too, the parts fix their total or must agree with it."""
        whole = self.model.domain[factor.variables[0]].upper
        parts = [supplied.columns[x] for x in factor.variables]
        if len(last) != len(parts[0]) or not np.all(last >= 0):
            raise NotationError("The last part needs a value of 0 or more for each observation.")
        totals = np.sum([*parts, last], axis=0)
        known = supplied.columns.get(whole, substitute(whole, supplied.fixed))
        if whole in self.optional and whole not in (*supplied.columns, *supplied.fixed):
            return self._with_total(supplied, whole, totals)
        if isinstance(known, Expr) and not known.is_number:
            raise NotationError(f"The parts add up to {typed(whole)}. Give its value too.")
        slack = 0 if self.model.domain[factor.variables[0]].integer else _ROUNDED_SHARES
        if not np.allclose(totals, np.asarray(known, float), rtol=0, atol=slack):
            raise NotationError(f"The parts of each observation must add up to {typed(whole)}.")
        return supplied

    def _with_total(self, supplied: Supplied, whole: Symbol, totals: Array) -> Supplied:
        if whole in self.prior.variables:
            raise NotationError(f"{whole} has a prior, but the parts add up to it. Leave one out.")
        if _is_constant(totals):
            return replace(supplied, fixed=supplied.fixed | {whole: exact(totals[0])})
        self._require_free_to_vary(whole)
        columns = supplied.columns | {whole: totals}
        return replace(supplied, columns=columns, varying=(*supplied.varying, whole))

    def by_name(self, table: Table) -> Supplied:
        places = self._places(table)
        others = {plain_name(n): k for k, n in enumerate(table.names) if k not in places.values()}
        has_no_observations = places.keys().isdisjoint(self.model.variables)
        if has_no_observations and _are_statistics(table, others):
            return self._statistics(table, places, others)
        if missing := [stem(x) for x in self.required if x not in places]:
            raise NotationError(
                f"The data have no column {missing[0]}. They need: "
                f"{', '.join(map(stem, self.required))}. They have: "
                f"{', '.join(filter(None, table.names))[:_LONGEST_LIST] or 'none'}."
            )
        lasts = {stem(x): each for each in self.model.factors if (x := each.last_part) is not None}
        given = places_of(table, list(lasts), [])
        others = {name: k for name, k in others.items() if k not in given.values()}
        supplied = self._observations(table, places, others)
        for name, k in given.items():
            if k not in places.values():
                (last,) = table.columns([k])
                supplied = self._with_whole(supplied, lasts[name], last)
        return supplied

    def _places(self, table: Table) -> dict[Symbol, int]:
        by_stem = places_of(table, list(map(stem, self.required)), list(map(stem, self.optional)))
        symbols = (*self.required, *self.optional)
        places = {x: by_stem[stem(x)] for x in symbols if stem(x) in by_stem}
        for x in self.prior.variables:
            if x in places:
                raise NotationError(
                    f"{x} has a prior, so it is unknown, but the data give it too. Remove it from "
                    "the data if it is unknown, or from the prior if it is known."
                )
        lone = lone_column(table)
        if not places and len(self.required) == 1 and lone is not None:
            return {self.required[0]: lone}
        return places

    def _statistics(
        self, table: Table, places: dict[Symbol, int], others: dict[str, int]
    ) -> Supplied:
        self._require_single_numbers(table)
        fixed = {
            x: exact_value(x.name, table.single(k)) for x, k in places.items() if not is_indexed(x)
        }
        stated = others | {stem(x): k for x, k in places.items() if is_indexed(x)}
        statistics = {name: table.single(k) for name, k in stated.items() if name}
        varying = [x for x in self._unset(places) if not is_indexed(x) and _is_summed(x, stated)]
        for x in varying:
            self._require_free_to_vary(x)
        return Supplied({}, statistics, tuple(varying), fixed)

    def _observations(
        self, table: Table, places: dict[Symbol, int], others: dict[str, int]
    ) -> Supplied:
        numbers = {x: k for x, k in places.items() if x in self.optional and table.is_number(k)}
        fixed = {x: exact_value(x.name, table.single(k)) for x, k in numbers.items()}
        wanted = {x: k for x, k in places.items() if x not in numbers}
        given = dict(zip(wanted, table.columns(list(wanted.values())), strict=True))
        self._require_groups_of_one_size(given)
        count = len(given[self.model.variables[0]])
        columns: dict[Symbol, Array] = {}
        varying = []
        for x, column in given.items():
            if x in self.covariates and table.is_number(wanted[x]):
                columns[x] = np.repeat(column, count)
            elif is_indexed(x) or x in self.required:
                columns[x] = column
            elif x in self.prior.parameters and _is_constant(column):
                fixed[x] = exact(column[0])
            else:
                self._require_free_to_vary(x)
                varying.append(x)
                columns[x] = column
        if {column.shape for column in columns.values()} == {(count,)}:
            refuse_frequencies(table, places.values(), list(columns.values()))
        statistics = self._statistics_beside(table, places, others)
        return Supplied(columns, statistics, tuple(varying), fixed)

    def _statistics_beside(
        self, table: Table, places: dict[Symbol, int], others: dict[str, int]
    ) -> dict[str, Any]:
        """Those that are stated with the observations, and have to agree with them."""
        statistics = {}
        for name, k in others.items():
            if table.is_number(k):
                self._refuse_misspelling(name, places)
                statistics[name] = table.single(k)
            elif name == str(sample_size(self.model.domain)) and self.model.is_sample:
                (column,) = table.columns([k])
                statistics[name] = _size_in(column, name)
        return statistics

    def _unset(self, places: dict[Symbol, int]) -> list[Symbol]:
        """The symbols that the data might give, but do not."""
        return [x for x in self.optional if x not in places and x not in self.prior.variables]

    def _require_single_numbers(self, table: Table) -> None:
        for k, name in enumerate(table.names):
            if name and table.single(k) is None:
                raise NotationError(
                    f"The data have no column {stem(self.model.variables[0])}, so they are taken "
                    f"for statistics, but {name} is not a single number."
                )
            if name and table.names.count(name) > 1:
                raise NotationError(f"The data give {name} twice.")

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
        unset = list(map(stem, self._unset(places)))
        if len(name) > 2 and (offer := suggestion(name, unset)):
            raise NotationError(f"The data give {name}, which is no symbol of the model.{offer}")


def _are_statistics(table: Table, columns: dict[str, int]) -> bool:
    if any(map(looks_like_a_statistic, columns)):
        return True
    return bool(columns) and all(map(table.is_number, columns.values()))


def _is_summed(x: Symbol, statistics: dict[str, int]) -> bool:
    """Whether x is in the name of a statistic, as t is in tbar and in sum_t_y."""
    sums = [name for name in statistics if name.startswith("sum_")]
    return f"{x}bar" in statistics or any(f"_{x}_" in f"{name}_" for name in sums)


def _size_in(column: Array, name: str) -> float:
    if not _is_constant(column):
        raise NotationError(
            f"{name} is the size of the sample, but the data have a column {name} whose values "
            "differ. Rename one of them."
        )
    return float(column[0])


def _is_constant(column: Array) -> bool:
    return bool(column.ndim == 1 and len(column) and np.isfinite(column[0]) and np.ptp(column) == 0)
