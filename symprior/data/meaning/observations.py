"""Observed values: holding them to the support, and summing over them.

A sum or a product over the sample is carried out in one of three ways.

- With few distinct rows it is written out, as Σ count · g(row), and so is exact.
- With many, and no symbol in g but the columns, `Rows` finds it: exactly for a polynomial, and
  otherwise to `digits` certain digits.
- With many, and a parameter in g, `as_function` keeps it as a `DataSum`.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.core import limits
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import (
    Aggregate,
    Largest,
    Median,
    MostTies,
    Overlap,
    Product,
    Series,
    Smallest,
    Total,
    free,
)
from symprior.core.parts import is_open, size, subexpressions
from symprior.core.symbols import is_indexed, stem
from symprior.core.typed_form import typed
from symprior.data.meaning.data_sums import data_sum
from symprior.data.meaning.decimals import Array, exact
from symprior.data.meaning.exact_sums import BRANCHING, Rows
from symprior.data.meaning.fixed_numbers import facts_on
from symprior.data.meaning.pins import Pin, move_onto_limits, roundoff
from symprior.data.meaning.precision import DIGITS, digits_for
from symprior.evaluation.precise.arithmetic import overlap_at
from symprior.evaluation.precise.point import Point
from symprior.notation.ranges import described
from symprior.special.certified import NoValueError

_EXACT = 40  # with at most this many distinct observations, sums are written out term by term
_FIRST_ROWS = 20_000  # which mostly show, without a sort of them all, that the values are many
_LARGEST_OFFSET = 1e5  # of a column's mean, in standard deviations, for work in floats
_LONGEST_EXPONENT = 3000  # in bits, of a number that is written as a decimal
# Of a closed form that is kept as it is: its size as it comes, and once it is tidied.
_WORTH_TIDYING = 60
_SHORT = 7
_CONE_DIGITS = 40


class _Repeated(NamedTuple):
    row: dict[Symbol, Expr]
    times: int


@dataclass
class _Group:
    """The observations that share their pins."""

    rows: Rows
    chosen: Array
    pins: list[Pin]

    def pinned(self, expr: Basic) -> Basic:
        for pin in reversed(self.pins):
            expr = _term_at(expr, {pin.variable: pin.limit})
        return expr


@dataclass
class Data:
    """Each float stands for the number that `exact` gives, unless a pin makes it a limit."""

    columns: dict[Symbol, Array]
    pins: list[Pin] = field(default_factory=list)
    digits: int = DIGITS

    @staticmethod
    def of(
        columns: Mapping[Symbol, Array], support: Domain, indices: Collection[Symbol] = ()
    ) -> "Data":
        """Each of the `indices` is a column that counts the observations from 1."""
        as_given = {**columns, **_index_columns(indices, columns, _common_length(columns))}
        data = Data({y: column.astype(float, copy=False) for y, column in as_given.items()})
        problem = "not a finite number. Remove missing values first"
        for y, column in data.columns.items():
            data._require(y, np.isfinite(column), problem)
        roundoffs = {y: roundoff(column) for y, column in as_given.items()}
        # A limit may hold other columns, which are moved first.
        for y in sorted(as_given, key=lambda y: len(support.ancestors(y))):
            data.pins += move_onto_limits(y, support[y], data.columns, roundoffs)
        return data

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def row(self, k: int) -> dict[Symbol, Expr]:
        """The exact values of one observation."""
        values = {y: exact(column[k]) for y, column in self.columns.items()}
        for pin in self.pins:
            if pin.rows[k]:
                values[pin.variable] = substitute(pin.limit, values)
        return values

    def some(self, count: int) -> "Data":
        """A few observations, spread over the range of each column, or of the first of many."""
        places = np.linspace(0, len(self) - 1, count).astype(int)
        columns = list(self.columns.values())
        if len(columns) > 2:
            columns = columns[:1]
        chosen = np.unique([np.argsort(column, kind="stable")[places] for column in columns])
        pins = [replace(pin, rows=pin.rows[chosen]) for pin in self.pins]
        return Data({y: column[chosen] for y, column in self.columns.items()}, pins)

    def middle_values(self, y: Symbol) -> tuple[Expr, Expr]:
        """The two beside the middle of a sorted column, which are one if its length is odd."""
        order = np.argsort(self.columns[y])
        low, high = (int(order[k]) for k in ((len(self) - 1) // 2, len(self) // 2))
        return self.row(low)[y], self.row(high)[y]

    def has_at_most(self, distinct: int) -> bool:
        return self._distinct(self.columns, distinct) is not None

    @property
    def suits_floats(self) -> bool:
        """Whether differences between the values keep most of their digits."""
        for column in self.columns.values():
            spread = np.std(column)
            if spread and not np.abs(np.mean(column)) <= _LARGEST_OFFSET * spread:
                return False
        return True

    def _distinct(self, symbols: Collection[Symbol], most: int) -> list[_Repeated] | None:
        """A row for each distinct value of the symbols, with its count, if they are few."""
        columns = [column for y, column in self.columns.items() if y in symbols]
        ranks = _ranks(columns, len(self), most)
        if ranks is None:
            return None
        counts = np.bincount(ranks).tolist()
        examples = np.empty(len(counts), np.int64)
        examples[ranks] = np.arange(len(self))
        return [_Repeated(self.row(k), n) for k, n in zip(examples.tolist(), counts, strict=True)]

    @cached_property
    def _groups(self) -> list[_Group]:
        """The observations, sorted by the limits that they are pinned to."""
        everything = np.ones(len(self), bool)
        rows = Rows(self.columns, self.digits)
        if not self.pins:
            return [_Group(rows, everything, [])]
        parts: list[tuple[Array, list[Pin]]] = [(everything, [])]
        for pin in self.pins:
            on = [(chosen & pin.rows, [*pins, pin]) for chosen, pins in parts]
            off = [(chosen & ~pin.rows, pins) for chosen, pins in parts]
            parts = [(chosen, pins) for chosen, pins in off + on if np.any(chosen)]
        return [_Group(rows.where(chosen), chosen, pins) for chosen, pins in parts]

    # The support

    def require_support(self, domain: Domain, model: Model) -> None:
        self.require_ranges(domain)
        if model.positive_part != model.density:
            positive = np.zeros(len(self), bool)
            for value, test in reversed(model.density.args):
                positive = np.where(self._holds(test), value != 0, positive)
            self._require(model.variables[0], positive, "in a gap of the support")

    def require_ranges(self, domain: Domain) -> None:
        """As far as the ranges hold no symbol but the columns."""
        for y, column in self.columns.items():
            outside = "outside the support, " + _without_index(described(y, domain[y]))
            if domain[y].integer:
                self._require(y, column == np.rint(column), outside)
            for test in self._decidable(domain[y].conditions(y)):
                self._require(y, self._holds(test), outside)
            for test in self._decidable(facts_on(domain, [y])):
                self._require(y, self._holds(test), "against " + _without_index(typed(test)))

    def needs(self, domain: Domain) -> list[Boolean]:
        """What the extreme observations ask of the symbols in the ends of their ranges."""
        tests = []
        for y, column in self.columns.items():
            for test in domain[y].conditions(y):
                others = free(test) - {y}
                if others and not any(map(is_indexed, others)):
                    extremes = (self.row(int(k))[y] for k in (column.argmin(), column.argmax()))
                    tests += [substitute(test, {y: value}) for value in extremes]
        return tests

    def _decidable(self, tests: Iterable[Boolean]) -> list[Boolean]:
        return [test for test in tests if free(test) <= set(self.columns)]

    def _holds(self, test: Boolean) -> Array:
        truth = np.empty(len(self), bool)
        for group in self._groups:
            truth[group.chosen] = group.rows.holds(group.pinned(test))
        return truth

    def _require(self, y: Symbol, holds: Array, problem: str) -> None:
        if not np.all(holds):
            k = int(np.argmin(holds))
            raise NotationError(
                f"Observation {k + 1} (index {k}) has {stem(y)} = {self.columns[y][k]:.15g}, "
                f"which is {problem}."
            )

    # Sums over the sample

    def for_statistics(self, definitions: Collection[Expr]) -> "Data":
        """These data, ready to find these statistics together."""
        data = replace(self, digits=digits_for(definitions, self.columns.values()))
        bodies = [node.body for d in definitions for node in subexpressions(d, Total)]
        for group in data._groups:
            group.rows.expect(group.pinned(body) for body in bodies if not body.has(*BRANCHING))
        return data

    def statistic(self, definition: Expr, known: Mapping[Symbol, Expr]) -> Expr:
        """As `evaluate`, but a long irrational value such as Σ log yᵢ becomes a decimal.

        With one or two distinct values it stays exact, as propriety may turn on a tie.
        """
        value = self.evaluate(definition, known)
        if value.is_Rational or _is_short(value) or self._distinct(definition.atoms(Symbol), 2):
            return value
        return as_decimal(value, self.digits)

    def evaluate(self, expr: Expr, known: Mapping[Symbol, Expr]) -> Expr:
        """expr, with these values for its symbols and each sum over the sample carried out."""
        if isinstance(expr, Aggregate):
            return self._aggregate(expr, substitute(expr.body, known))
        if not expr.has(Aggregate):
            return substitute(expr, known)
        return rebuilt(expr, [self.evaluate(part, known) for part in expr.args])

    def as_function(self, node: Total, known: Mapping[Symbol, Expr], domain: Domain) -> Expr:
        """A sum that holds parameters, with its terms kept as arrays."""
        total = S.Zero
        for group in self._groups:
            body = group.pinned(substitute(node.body, known))
            held = {y: column for y, column in group.rows.columns.items() if y in free(body)}
            if held:
                total += data_sum(body, held, domain)
            else:
                total += len(group.rows) * body
        return total

    def _aggregate(self, node: Aggregate, body: Expr) -> Expr:
        if isinstance(node, Largest):
            return self.row(int(np.argmax(self.columns[body])))[body]
        if isinstance(node, Smallest):
            return self.row(int(np.argmin(self.columns[body])))[body]
        if isinstance(node, Median):
            return sp.Add(*self.middle_values(body)) / 2
        if isinstance(node, MostTies):
            return sp.Integer(np.unique(self.columns[body], return_counts=True)[1].max())
        if isinstance(node, Overlap):
            # In a random order, the first few rows mostly show that there is no free direction.
            order = np.random.default_rng(0).permutation(len(self)).tolist()
            return sp.Integer(overlap_at(node, (Point(self.row(k), _CONE_DIGITS) for k in order)))
        is_symbolic = not free(body) <= set(self.columns)
        distinct = self._distinct(free(body), limits.DISTINCT_VALUES if is_symbolic else _EXACT)
        if distinct is not None:
            return _written_out(node, body, distinct)
        if is_symbolic:
            raise UndecidedError(
                "This likelihood has no sufficient statistics. For more than "
                f"{limits.DISTINCT_VALUES} distinct values, the posterior must be proper from the "
                "prior or from a few of them, and their spread at least 1e-5 of their size. Use a "
                "proper prior, or subtract the offset."
            )
        if isinstance(node, Product):
            return sp.Mul(*(group.rows.product(group.pinned(body)) for group in self._groups))
        return sp.Add(*(group.rows.total(group.pinned(body)) for group in self._groups))


def rebuilt(expr: Expr, parts: Iterable[Expr]) -> Expr:
    """The same operation on other parts. A Series no longer keeps its terms apart."""
    if isinstance(expr, Series):
        return sp.Add(*parts)
    return build(expr.func, *parts)


def as_decimal(value: Expr, digits: int = DIGITS) -> Expr:
    """An irrational number in closed form, to more digits than any check looks at."""
    if value.is_Rational or free(value) or is_open(value):
        return value
    try:
        number = Point({}, digits)(value)
    except NoValueError:
        return value
    if abs(number.context.mag(number)) < _LONGEST_EXPONENT:
        return sp.Rational(number.context.nstr(number, digits))
    return value


def _is_short(value: Expr) -> bool:
    return size(value) < _WORTH_TIDYING and size(tidy(value, Domain())) <= _SHORT


def _term_at(body: Basic, row: Mapping[Symbol, Expr]) -> Basic:
    """An indicator that is 0 guards what it multiplies, as in 1(y > 0) log y."""
    guards = (factor for factor in body.args if body.is_Mul and factor.is_Piecewise)
    if any(substitute(guard, row) == 0 for guard in guards):
        return S.Zero
    return substitute(body, row)


def _written_out(node: Aggregate, body: Expr, distinct: list[_Repeated]) -> Expr:
    parts = [(_term_at(body, row), count) for row, count in distinct]
    if isinstance(node, Product):
        return sp.Mul(*(power(value, count) for value, count in parts))
    return sp.Add(*(count * value for value, count in parts))


def _ranks(columns: list[Array], length: int, most: int) -> Array | None:
    """Each row's place among the distinct rows, in order, unless there are more than `most`."""
    ranks = np.zeros(length, np.int64)
    for column in columns:
        if len(np.unique(column[:_FIRST_ROWS])) > most:
            return None
        values = np.unique(column)
        if len(values) > most:
            return None
        codes = ranks * len(values) + np.searchsorted(values, column)
        present = np.bincount(codes) > 0
        if np.count_nonzero(present) > most:
            return None
        ranks = (np.cumsum(present) - 1)[codes]
    return ranks


def _common_length(columns: Mapping[Symbol, Array]) -> int:
    for y, column in columns.items():
        if column.ndim != 1:
            raise NotationError(f"The observations of {stem(y)} must be a flat list of numbers.")
    lengths = {len(column) for column in columns.values()}
    if len(lengths) > 1:
        each = ", ".join(f"{stem(y)} has {len(column)}" for y, column in columns.items())
        raise NotationError(f"The data must have columns of one length, but {each}.")
    (length,) = lengths
    if not length:
        raise NotationError("The data must hold at least one observation.")
    return length


def _index_columns(
    indices: Collection[Symbol], columns: Mapping[Symbol, Array], length: int
) -> dict[Symbol, Array]:
    """1..n for each index, once any column that is given for it is seen to be just that."""
    counted = {i: np.arange(1.0, length + 1) for i in indices}
    for i in counted.keys() & columns.keys():
        if not np.array_equal(columns[i], counted[i]):
            raise NotationError(
                f"{stem(i)} is the index, which counts 1, 2, ..., but the column {stem(i)} holds "
                f"other values. Remove the column, or use it under another name, as x[{stem(i)}]."
            )
    return counted


def _without_index(text: str) -> str:
    return re.sub(r"\[\w\]", "", text)
