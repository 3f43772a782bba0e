"""The keywords of `evaluate` and `given`: numbers, arrays, and a sample with its statistics."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import build
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError, RangeError
from symprior.core.nodes import Aggregate, bound, free
from symprior.core.symbols import Index, is_index, is_indexed, stem
from symprior.core.typed_form import typed
from symprior.data.meaning.decimals import Array
from symprior.data.meaning.feasibility import require_feasible
from symprior.data.meaning.fixed_numbers import (
    exact_value,
    pinned,
    pinned_numbers,
    require_no_cause,
    require_ranges,
)
from symprior.data.meaning.observations import Data
from symprior.data.meaning.precision import same_number
from symprior.data.meaning.stated_statistics import Summary
from symprior.data.meaning.vanishing import or_zero
from symprior.data.reading.columns import column_of
from symprior.data.reading.names import meant, suggestion
from symprior.evaluation.floats.lambdified import argument_name

_LONGEST_INDEX = 10**7  # that is counted out for a sample of which only the size is given
_SAMPLE_SUFFIX = "_data"


@dataclass
class Values:
    domain: Domain
    numbers: dict[Symbol, Expr] = field(default_factory=dict)  # with the sample's statistics
    arrays: dict[Symbol, Array] = field(default_factory=dict)  # to be broadcast
    data: Data | None = None
    needs: list[Boolean] = field(default_factory=list)  # what they ask of the other symbols

    @staticmethod
    def read(
        keywords: Mapping[str, Any],
        domain: Domain,
        variables: Collection[Symbol],
        formula: Basic,
        *,
        at_points: bool,
    ) -> "Values":
        """`variables` are those of a density. Only `at_points` may they, or arrays, be given."""
        values = Values(domain)
        columns: dict[Symbol, Array] = {}
        keywords = _in_own_statistics(keywords, domain)
        for x, value in _by_symbol(keywords, domain, variables, at_points).items():
            if is_indexed(x):
                columns[x] = column_of(value, stem(x))
            elif at_points and _is_for_floats(value):
                values.arrays[x] = column_of(value, x.name).reshape(np.shape(value))
            else:
                values.numbers[x] = _single(x, value)
        parameters = values.numbers_beside(variables)
        require_ranges(parameters, domain)
        in_use = sp.Tuple(formula, *domain.definitions.values())
        values._add_sample(columns, parameters, [i for i in domain.indices if in_use.has(i)])
        # A count of the values at a limit is a formula, while that limit is a symbol.
        derived = {x: v for x, v in values.numbers_beside(variables).items() if not free(v)}
        values.needs += require_ranges(derived, domain)
        values.needs = [test for test in values.needs if free(test).isdisjoint(variables)]
        return values

    def numbers_beside(self, variables: Collection[Symbol]) -> dict[Symbol, Expr]:
        return {x: value for x, value in self.numbers.items() if x not in variables}

    def _add_sample(
        self, columns: dict[Symbol, Array], parameters: dict[Symbol, Expr], indices: list[Index]
    ) -> None:
        domain = self.domain
        stated_size = sample_size(domain)
        if stated_size is None:
            return
        size = parameters.get(stated_size, stated_size)
        can_be_counted = size.is_Integer and size <= _LONGEST_INDEX
        if not columns and indices and can_be_counted:
            columns = {indices[0]: np.arange(1.0, int(size) + 1)}
        if not columns:
            return
        support = pinned(domain, parameters)
        data = Data.of(columns, support, indices)
        data.require_ranges(support)
        self.needs += data.needs(support)
        self._derive(stated_size, sp.Integer(len(data)))
        self._add_statistics(data)

    def _add_statistics(self, data: Data) -> None:
        definitions = {
            x: definition
            for x, definition in self.domain.definitions.items()
            if definition.has(Aggregate) and _observed_in(definition) <= set(data.columns)
        }
        self.data = data.for_statistics(definitions.values())
        earlier = pinned_numbers(self.domain)
        for x, definition in definitions.items():
            require_no_cause(self.numbers, self.domain)  # this one may divide by an earlier one
            known = earlier | self.numbers
            value = self.data.statistic(definition, known)
            if x in self.domain.causes:
                value = or_zero(value, definition, self.data, known)
            self._derive(x, value)

    def _derive(self, x: Expr, value: Expr) -> None:
        """Note what the sample makes of x, unless it is known to be something else."""
        stated = self.numbers.get(x, self.domain.resolve(x))
        if x in self.arrays:
            raise _conflict(x, "an array", value)
        if stated != x and not same_number(stated, value):
            raise _conflict(x, typed(stated), value)
        if x.is_Symbol:
            self.numbers[x] = value

    def summed(self, expr: Basic, *, partly: bool) -> Basic:
        """With the sums over the sample carried out: if `partly`, only those that are numbers."""
        return self._summed(expr, self.numbers, partly)

    def _summed(self, expr: Basic, known: Mapping[Symbol, Expr], partly: bool) -> Basic:
        if self.data is None or not expr.has(Aggregate):
            return expr
        if isinstance(expr, sp.MatrixBase):
            return expr.applyfunc(lambda entry: self._summed(entry, known, partly))
        if isinstance(expr, Aggregate):
            is_observed = _observed_in(expr) <= set(self.data.columns)
            is_numeric = free(expr) <= set(known)
            if is_observed and (is_numeric or not partly):
                return self.data.statistic(expr, known)
            return expr
        inner = {x: value for x, value in known.items() if x not in bound(expr)}
        return build(expr.func, *(self._summed(part, inner, partly) for part in expr.args))


def _conflict(x: Expr, stated: str, value: Expr) -> RangeError:
    subject = x if x.is_Symbol else "The size of the sample"
    return RangeError(f"{subject} is {stated}, but the observations make it {typed(value)}.")


def _observed_in(expr: Expr) -> set[Symbol]:
    return set(filter(is_indexed, expr.atoms(Symbol)))


def _is_array(value: Any) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str) and np.ndim(value) > 0


def _is_for_floats(value: Any) -> bool:
    return _is_array(value) or (isinstance(value, float) and not np.isfinite(value))


def _single(x: Symbol, value: Any) -> Expr:
    if _is_array(value):
        raise RangeError(
            f"{x} must be a single number. If these are observations, pass them as data=, or "
            f"write the model for a sample: {x}[i] ~ ...; i in 1..n."
        )
    return exact_value(x.name, value)


def names_of(domain: Domain) -> dict[str, Symbol]:
    """Where y is a new observation, the sample's column is y_data."""
    abbreviations = [x for x, meaning in domain.definitions.items() if not meaning.has(Aggregate)]
    names = {x.name: x for x in domain.ranges if not is_indexed(x) and x not in abbreviations}
    if sample_size(domain) is None:
        return names
    for y in domain.ranges:
        if is_indexed(y) and not is_index(y):
            name = stem(y)
            if name in names:
                name += _SAMPLE_SUFFIX
            names[name] = y
    return names


def _in_own_statistics(keywords: Mapping[str, Any], domain: Domain) -> Mapping[str, Any]:
    """Sums that a regression's result does not hold, such as Syy, may fix those that it does."""
    columns = [y for y in domain.ranges if is_indexed(y) and not is_index(y)]
    size = sample_size(domain)
    names = names_of(domain)
    foreign = [word for word in keywords if meant(word, names) is None]
    if size is None or len(columns) < 2 or not foreign:
        return keywords
    own = [x for x in domain.definitions if x.name in names]
    summary = Summary(domain.without(domain.definitions.keys() - own), columns)
    known = [x.name for x in (*free(size), *summary.definitions)]
    if not all(meant(word, known) for word in foreign):
        return keywords
    stated = {word: value for word, value in keywords.items() if meant(word, known)}
    summary.learn(stated, f"The result takes: {', '.join(names)}.")
    require_feasible(summary)
    found = {x.name: summary.value_of(x) for x in (*free(size), *own)}
    others = {word: value for word, value in keywords.items() if word not in stated}
    return others | {name: value for name, value in found.items() if value is not None}


def _by_symbol(
    keywords: Mapping[str, Any], domain: Domain, variables: Collection[Symbol], at_points: bool
) -> dict[Symbol, Any]:
    names = names_of(domain)
    values: dict[Symbol, Any] = {}
    for keyword, value in keywords.items():
        name = meant(keyword, names)
        if name is None:
            offered = [n for n, x in names.items() if at_points or x not in variables]
            raise NotationError(
                f"The result has no symbol {keyword}.{suggestion(keyword, offered)} It takes: "
                f"{', '.join(offered) or 'none'}."
            )
        x = names[name]
        if not at_points and (x in variables or _is_array(value)):
            x = names.get(name + _SAMPLE_SUFFIX, x)  # y can then mean only the sample
        if not at_points and x in variables:
            raise NotationError(
                f"{argument_name(x)} is a variable of this distribution, so it cannot be fixed."
            )
        if x in values:
            raise NotationError(f"{name} is given twice.")
        values[x] = value
    return values
