"""Values for the symbols of a hierarchical model: numbers, arrays, and the sizes that those fix.

An array has one axis for each subscript, in their order. Where one index has a size for each value
of another, as in 'i in 1..n[j]', it is a list with a list for each j.
"""

from collections.abc import Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Basic, Expr, S, Symbol

from symprior.core.domain import RELATIONS, Domain, per_domain
from symprior.core.errors import NotationError, RangeError
from symprior.core.nodes import free, indices_in
from symprior.core.records import record
from symprior.core.spans import spans_of
from symprior.core.symbols import Indexed, array_name, is_index, is_indexed, stem
from symprior.core.typed_form import typed
from symprior.data.meaning.fixed_numbers import exact_value
from symprior.data.reading.columns import column_of
from symprior.data.reading.names import meant, suggestion
from symprior.evaluation.floats.elements import Elements, IndexRows
from symprior.evaluation.walk import COMPARISONS

Array = np.ndarray
_MOST_ELEMENTS = 10**8  # of a ragged array, with its gaps filled


@per_domain
def keywords_of(domain: Domain) -> dict[str, Symbol]:
    return {stem(x): x for x in domain.ranges}


def symbol_meant(keyword: str, domain: Domain) -> Symbol:
    names = keywords_of(domain)
    name = keyword if keyword in names else meant(keyword, names)
    own = names.get(keyword.removesuffix("_new"))
    if name is None and own is not None and _is_group_index(own, domain):
        raise NotationError(
            f"The model has no symbol {keyword}. A new observation is in a new group, unless the "
            "prior holds the groups' parameter. Choose its group then by that one's index, as j=2."
        )
    if name is None:
        raise NotationError(
            f"The model has no symbol {keyword}.{suggestion(keyword, names)} It has: "
            f"{', '.join(names)}."
        )
    return names[name]


def _is_group_index(x: Symbol, domain: Domain) -> bool:
    return is_indexed(x) and any(domain[x] == domain[index] for index in domain.indices)


@record
class Known:
    """An array with no axes has the same value in each element."""

    domain: Domain  # of the model as it was read
    numbers: Mapping[Symbol, Expr] = field(default_factory=dict)  # with sizes and fixed indices
    arrays: Mapping[str, Array] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.numbers or self.arrays)

    @cached_property
    def elements(self) -> Elements:
        return Elements({x: float(value) for x, value in self.numbers.items()}, self.arrays)

    def lacks(self, expr: Basic) -> list[Symbol]:
        """The symbols, arrays and indices that expr needs beyond these."""
        missing = []
        for x in free(expr):
            name = array_name(x)
            if x in self.numbers:
                continue
            if name not in self.arrays:
                missing.append(x)
            elif is_indexed(x) and self.arrays[name].ndim:
                missing += [i for i in x.subscripts if is_index(i) and i not in self.numbers]
        return self.domain.ordered(missing)

    def with_values(self, values: Mapping[Symbol, Any]) -> "Known":
        """With more values, once they are seen to fit the model and the earlier ones."""
        numbers, arrays = dict(self.numbers), dict(self.arrays)
        for x, value in values.items():
            if is_indexed(x) and not is_index(x):
                _add_array(x, value, numbers, arrays, self.domain)
            else:
                _add_number(x, exact_value(stem(x), value), numbers, "it is given as")
        known = replace(self, numbers=numbers, arrays=arrays)
        for x in values:
            known._require_whole(x)
        known._require_ranges(
            {*map(stem, values), *map(stem, numbers.keys() - self.numbers.keys())}
        )
        return known

    def at(self, indices: Mapping[Symbol, Expr]) -> "Known":
        """With values for indices that are known to be in range."""
        return replace(self, numbers={**self.numbers, **indices})

    def _require_whole(self, x: Symbol) -> None:
        if not self.domain[x].integer:
            return
        values = np.ravel(self.elements.numbers[x] if x in self.numbers else self.arrays[stem(x)])
        fractions = values[values % 1 > 0]
        if len(fractions):
            raise RangeError(f"{stem(x)} must be whole, but has the value {fractions[0]:.15g}.")

    def _require_ranges(self, new: set[str]) -> None:
        """Each element is held to each test whose symbols are all known."""
        for test, names, indices in _tests_of(self.domain):
            if names.isdisjoint(new):
                continue
            if is_index(test.lhs):
                indices = ()
            if not set(self.lacks(test)) <= set(indices):
                continue
            running = [i for i in indices if self._varies(test, i)]
            spans = spans_of(running, self.domain)
            if all(set(self.lacks(span.size)) <= set(running) for span in spans):
                self._require(test, self.elements.rows_of(spans))

    def _varies(self, test: Basic, index: Symbol) -> bool:
        elements = [x for x in free(test) if index in indices_in(x)]
        return any(is_index(x) or self.arrays[x.stem].ndim for x in elements)

    def _require(self, test: Basic, rows: IndexRows) -> None:
        sides = self.elements(test.lhs, rows), self.elements(test.rhs, rows)
        holds = COMPARISONS[test.rel_op](*sides)
        if np.all(holds):
            return
        row = rows.at(np.array([np.argmin(holds)]))
        symbols = [*self.domain.ordered(free(test)), *row.columns]
        place = [f"{typed(x)} = {self.elements(x, row)[0]:.15g}" for x in dict.fromkeys(symbols)]
        raise RangeError(
            f"The values lie outside their ranges: {typed(test)} fails at {', '.join(place)}."
        )


@per_domain
def _tests_of(domain: Domain) -> list[tuple[Basic, set[str], tuple[Symbol, ...]]]:
    """Each with the names that it holds, and its indices. Those of selectors come first."""
    symbols = sorted(domain.ranges, key=lambda x: not domain[x].integer)
    tests = [test for x in symbols for test in domain[x].conditions(x)]
    tests += [RELATIONS[signs](fact, S.Zero) for fact, signs in domain.facts]
    return [
        (test, set(map(stem, free(test))), tuple(domain.ordered(indices_in(test))))
        for test in tests
        if test.is_Relational
    ]


def _add_number(x: Expr, value: Expr, numbers: dict[Symbol, Expr], source: str) -> None:
    stated = numbers.get(x, x)
    if not stated.is_Symbol and stated != value:
        subject = typed(x) if x.is_Symbol else "The size"
        raise RangeError(f"{subject} is {typed(stated)}, but {source} {typed(value)}.")
    if x.is_Symbol:
        numbers[x] = value


def _add_array(
    x: Indexed, value: Any, numbers: dict[Symbol, Expr], arrays: dict[str, Array], domain: Domain
) -> None:
    sizes = [domain[subscript].upper for subscript in x.subscripts]
    if isinstance(value, Basic) or (np.isscalar(value) and not isinstance(value, str)):
        array = np.array(float(exact_value(x.stem, value)))
    elif any(map(is_indexed, sizes)):
        array = _ragged(x, value, sizes, numbers, arrays, domain)
    else:
        array = _finite(x, column_of(value, x.stem))
        _add_sizes(x, array, sizes, numbers, arrays, domain)
    if x.stem in arrays and not np.array_equal(arrays[x.stem], array, equal_nan=True):
        raise RangeError(f"{x.stem} has other values already.")
    arrays[x.stem] = array


def _finite(x: Indexed, array: Array) -> Array:
    if not np.all(np.isfinite(array)):
        raise RangeError(f"{x.stem} holds a value that is not a finite number.")
    if not array.size:
        raise RangeError(f"{x.stem} needs at least one value.")
    return array.astype(float)


def _add_sizes(
    x: Indexed,
    array: Array,
    sizes: list[Expr],
    numbers: dict[Symbol, Expr],
    arrays: dict[str, Array],
    domain: Domain,
) -> None:
    if array.ndim != len(sizes):
        shape = " by ".join(map(typed, sizes))
        raise RangeError(f"{x} needs an array of {shape} values, not one of shape {array.shape}.")
    for axis, (size, length) in enumerate(zip(sizes, array.shape, strict=True)):
        source = f"{x.stem} has a length of"
        if len(sizes) > 1:
            source = f"along {typed(x.subscripts[axis])}, axis {axis} of {x.stem} has a length of"
        _add_number(size, S(length), numbers, source)


def _ragged(
    x: Indexed,
    value: Any,
    sizes: list[Expr],
    numbers: dict[Symbol, Expr],
    arrays: dict[str, Array],
    domain: Domain,
) -> Array:
    """The groups side by side, with NaN where one is shorter than the longest."""
    inner = next(axis for axis, size in enumerate(sizes) if is_indexed(size))
    is_ambiguous = inner == 0 and getattr(value, "ndim", 1) > 1
    if len(sizes) != 2 or is_ambiguous or not all(np.ndim(group) == 1 for group in value):
        raise RangeError(f"Give {x.stem} as a list with one list of values for each group.")
    if not all(map(len, value)):
        raise RangeError(
            f"A group of {x.stem} is empty, but {typed(sizes[inner])} counts from 1. For empty "
            "groups, use a group index, as in θ[g[i]]."
        )
    groups = [_finite(x, column_of(group, x.stem)) for group in value]
    lengths = [len(group) for group in groups]
    _add_array(domain.arrays[sizes[inner].stem], lengths, numbers, arrays, domain)
    if len(groups) * max(lengths) > _MOST_ELEMENTS:
        raise RangeError(f"The groups of {x.stem} are too unequal. Use a group index, g[i].")
    array = np.full((len(groups), max(lengths)), np.nan)
    for row, group in zip(array, groups, strict=True):
        row[: len(group)] = group
    return array if inner == 1 else array.T
