"""Observed values: holding them to the support, and summing over them."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import (
    build,
    coefficients,
    is_open,
    power,
    rewrite,
    size,
    subexpressions,
    substitute,
    typed,
)
from symprior.core.model import Model
from symprior.core.nodes import (
    Aggregate,
    DataSum,
    Largest,
    Product,
    Series,
    Smallest,
    Terms,
    Total,
    free,
)
from symprior.core.signs import ANY, NEGATIVE
from symprior.core.symbols import is_indexed, stem
from symprior.data.decimals import exact
from symprior.data.ranges import facts_on
from symprior.data.rounding import Pin, move_onto_limits, roundoff
from symprior.data.rows import BRANCHING, Rows
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.quadrature import NoValueError
from symprior.notation.ranges import described

_EXACT = 40  # with at most this many distinct observations, sums are written out term by term
# Of an irrational statistic. A spread in the 17th digit of the data cancels twice 17 of them.
_DIGITS = 56


def as_decimal(value: Expr, digits: int = _DIGITS) -> Expr:
    """An irrational number in closed form, to more digits than any check looks at."""
    if value.is_Rational or free(value) or is_open(value):
        return value
    try:
        number = Point({}, digits)(value)
    except NoValueError:
        return value
    fits = abs(number.context.mag(number)) < 3000
    return sp.Rational(number.context.nstr(number, digits)) if fits else value


def _is_scale_free(definition: Expr) -> bool:
    """Whether it is made of powers and logarithms, whose digits do not depend on the unit."""
    for node in definition.atoms(sp.Function, sp.Pow):
        is_polynomial = node.is_Pow and node.exp.is_Integer and node.exp > 0
        if is_polynomial or not free(node) or isinstance(node, sp.Piecewise | sp.Abs):
            continue
        if not isinstance(node, sp.log | sp.Pow) or node.has(sp.Add):
            return False
    return True


def same_number(stated: Expr, found: Expr) -> bool:
    """Whether they agree as far as a float can say, or exactly if both are whole."""
    if free(stated) or free(found) or (stated.is_Integer and found.is_Integer):
        return bool(stated == found)
    point = Point({})
    return bool(abs(point(stated - found)) <= 1e-12 * abs(point(found)))


def _with_squares(body: Expr, y: Symbol) -> Expr:
    """m² - 2my + y² + s² as (y - m)² + s², which does not cancel."""

    def completed(node: Expr) -> Expr:
        terms = coefficients(node, y) if node.is_Add else None
        if not terms or len(terms) != 3 or terms[1] == 0:
            return node
        centre = sp.cancel(-terms[1] / (2 * terms[2]))
        return terms[2] * (y - centre) ** 2 + sp.factor(terms[0] - terms[2] * centre**2)

    return rewrite(body, completed)


def _without_index(text: str) -> str:
    return re.sub(r"\[\w\]", "", text)


def _counted(indices: Collection[Symbol], columns: Mapping[Symbol, Any]) -> dict[Symbol, Any]:
    """The columns 1..n, once the others are seen to have one length n."""
    for y, column in columns.items():
        if column.ndim != 1:
            raise NotationError(f"The observations of {stem(y)} must be a flat list of numbers.")
    lengths = {len(column) for column in columns.values()}
    if len(lengths) > 1:
        each = ", ".join(f"{stem(y)} has {len(column)}" for y, column in columns.items())
        raise NotationError(f"The data must have columns of one length, but {each}.")
    if not (count := lengths.pop()):
        raise NotationError("The data must hold at least one observation.")
    counted = {i: np.arange(1.0, count + 1) for i in indices}
    for i in counted.keys() & columns.keys():
        if not np.array_equal(columns[i], counted[i]):
            raise NotationError(
                f"{stem(i)} is the index, which counts 1, 2, ..., but the column {stem(i)} holds "
                f"other values. Remove the column, or use it under another name, as x[{stem(i)}]."
            )
    return counted


@dataclass
class Data:
    """Each float stands for the number that `exact` gives, unless a pin makes it a limit."""

    columns: dict[Symbol, Any]
    pins: list[Pin] = field(default_factory=list)
    digits: int = _DIGITS

    @staticmethod
    def of(
        columns: Mapping[Symbol, Any], support: Domain, indices: Collection[Symbol] = ()
    ) -> "Data":
        """Each of the `indices` is a column that counts the observations from 1."""
        as_given = {**columns, **_counted(indices, columns)}
        data = Data({s: column.astype(float, copy=False) for s, column in as_given.items()})
        for s, column in data.columns.items():
            data._require(
                s, np.isfinite(column), "not a finite number. Remove missing values first"
            )
        roundoffs = {s: roundoff(column) for s, column in as_given.items()}
        for s in sorted(as_given, key=lambda s: len(support.ancestors(s))):
            data.pins += move_onto_limits(s, support[s], data.columns, roundoffs)
        return data

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def _require(self, y: Symbol, holds: Any, problem: str) -> None:
        if not np.all(holds):
            k = int(np.argmin(holds))
            raise NotationError(
                f"Observation {k + 1} (index {k}) has {stem(y)} = {self.columns[y][k]:.15g}, "
                f"which is {problem}."
            )

    def require_ranges(self, domain: Domain) -> None:
        for y, column in self.columns.items():
            problem = "outside the support, " + _without_index(described(y, domain[y]))
            self._require(y, (column == np.rint(column)) | (not domain[y].integer), problem)
            for test in (c for c in domain[y].conditions(y) if free(c) <= set(self.columns)):
                self._require(y, self._holds(test), problem)
            for test in (c for c in facts_on(domain, [y]) if free(c) <= set(self.columns)):
                self._require(y, self._holds(test), "against " + _without_index(typed(test)))

    def needs(self, domain: Domain) -> list[Any]:
        """What the extreme observations ask of the symbols in the ends of their ranges."""
        tests = []
        for y, column in self.columns.items():
            for test in domain[y].conditions(y):
                others = free(test) - {y}
                if others and not any(map(is_indexed, others)):
                    extremes = (self.row(int(k))[y] for k in (column.argmin(), column.argmax()))
                    tests += [substitute(test, {y: value}) for value in extremes]
        return tests

    def require_support(self, domain: Domain, model: Model) -> None:
        self.require_ranges(domain)
        if model.positive_part != model.density:
            positive = np.zeros(len(self), bool)
            for value, test in reversed(model.density.args):
                positive = np.where(self._holds(test), value != 0, positive)
            self._require(model.variables[0], positive, "in a gap of the support")

    def _holds(self, test: Any) -> Any:
        truth = np.empty(len(self), bool)
        for group in self._groups:
            truth[group.chosen] = group.rows.holds(group.pinned(test))
        return truth

    def for_statistics(self, definitions: Collection[Expr]) -> "Data":
        """These data, ready to find these statistics together."""
        data = replace(self, digits=self._digits_for(definitions))
        bodies = [node.args[0] for d in definitions for node in subexpressions(d, Total)]
        for group in data._groups:
            group.rows.expect(group.pinned(body) for body in bodies if not body.has(*BRANCHING))
        return data

    def _digits_for(self, definitions: Collection[Expr]) -> int:
        """Far from a scale of 1, log(1 + y) and cos y hold the data only in their later digits."""
        if all(map(_is_scale_free, definitions)):
            return _DIGITS
        sizes = [np.abs(column).max() for column in self.columns.values()]
        scale = max((abs(math.log10(size)) for size in sizes if size), default=0)
        return _DIGITS + 2 * max(0, int(scale) - 3)

    @cached_property
    def _groups(self) -> list["_Group"]:
        """The observations, sorted by the limits that they are pinned to."""
        parts: list[tuple[Any, list[Pin]]] = [(np.ones(len(self), bool), [])]
        for pin in self.pins:
            on = [(chosen & pin.rows, [*pins, pin]) for chosen, pins in parts]
            off = [(chosen & ~pin.rows, pins) for chosen, pins in parts]
            parts = [(chosen, pins) for chosen, pins in off + on if np.any(chosen)]
        rows = Rows(self.columns, self.digits)
        return [
            _Group(rows.where(chosen) if self.pins else rows, chosen, pins)
            for chosen, pins in parts
        ]

    def row(self, k: int) -> dict[Symbol, Expr]:
        """The exact values of one observation."""
        values = {y: exact(column[k]) for y, column in self.columns.items()}
        for pin in self.pins:
            if pin.rows[k]:
                values[pin.variable] = substitute(pin.limit, values)
        return values

    def _distinct(
        self, symbols: frozenset[Symbol], most: int
    ) -> list[tuple[dict[Symbol, Expr], int]] | None:
        """A row for each distinct value of the symbols, with its count, if they are few."""
        columns = [column for y, column in self.columns.items() if y in symbols]
        codes = np.zeros(len(self), np.int64)
        for column in columns:
            if len(np.unique(column[:20_000])) > most or len(values := np.unique(column)) > most:
                return None
            codes = codes * len(values) + np.searchsorted(values, column)
            present = np.bincount(codes) > 0
            if np.count_nonzero(present) > most:
                return None
            codes = (np.cumsum(present) - 1)[codes]
        counts = np.bincount(codes)
        examples = np.empty(len(counts), np.int64)
        examples[codes] = np.arange(len(self))
        return list(zip(map(self.row, examples.tolist()), counts.tolist(), strict=True))

    def evaluate(self, expr: Expr, known: Mapping[Symbol, Expr]) -> Expr:
        """expr, with these values for its symbols and each sum over the sample carried out."""
        if isinstance(expr, Aggregate):
            return self._aggregate(expr, substitute(expr.args[0], known))
        if not expr.has(Aggregate):
            return substitute(expr, known)
        return build(
            sp.Add if isinstance(expr, Series) else expr.func,
            *(self.evaluate(a, known) for a in expr.args),
        )

    def as_function(self, node: Total, known: Mapping[Symbol, Expr], domain: Domain) -> Expr:
        """A sum that holds parameters, with its terms kept as arrays."""
        total = S.Zero
        for group in self._groups:
            body = group.pinned(substitute(node.args[0], known))
            held = [y for y in self.columns if y in free(body)]
            if not held:
                total += int(np.sum(group.chosen)) * body
                continue
            signs, body = domain.signs(body), _with_squares(body, held[0])
            table = np.column_stack([self.columns[y][group.chosen] for y in held])
            rows, counts = np.unique(table, axis=0, return_counts=True)
            columns = {y: np.ascontiguousarray(rows[:, k]) for k, y in enumerate(held)}
            parameters = tuple(domain.ordered(free(body) - set(held)))
            terms = Terms(
                body, parameters, columns, counts.astype(float), ANY if signs & NEGATIVE else signs
            )
            total += DataSum(terms, *parameters)
        return total

    def has_at_most(self, distinct: int) -> bool:
        return self._distinct(frozenset(self.columns), distinct) is not None

    @property
    def suits_floats(self) -> bool:
        """Whether differences between the values keep most of their digits."""
        spreads = [(np.std(column), np.abs(np.mean(column))) for column in self.columns.values()]
        return all(size <= 1e5 * spread or not spread for spread, size in spreads)

    def some(self, count: int) -> "Data":
        """A few observations, spread over the range of each column."""
        places = np.linspace(0, len(self) - 1, count).astype(int)
        orders = [np.argsort(column, kind="stable")[places] for column in self.columns.values()]
        chosen = np.unique(orders[0] if len(orders) > 2 else orders)
        pins = [replace(pin, rows=pin.rows[chosen]) for pin in self.pins]
        return Data({y: column[chosen] for y, column in self.columns.items()}, pins)

    def statistic(self, definition: Expr, known: Mapping[Symbol, Expr]) -> Expr:
        """As `evaluate`, but a long irrational value such as Σ log yᵢ becomes a decimal.

        With one or two distinct values it stays exact, as propriety may turn on a tie.
        """
        value = self.evaluate(definition, known)
        if value.is_Rational or (size(value) < 60 and size(tidy(value, Domain())) <= 7):
            return value
        observed = frozenset(definition.atoms(Symbol))
        return value if self._distinct(observed, 2) else as_decimal(value, self.digits)

    def _aggregate(self, node: Aggregate, body: Expr) -> Expr:
        if isinstance(node, Largest | Smallest):
            extreme = np.argmax if isinstance(node, Largest) else np.argmin
            return self.row(int(extreme(self.columns[body])))[body]
        symbolic = not free(body) <= set(self.columns)
        distinct = self._distinct(free(body), limits.DISTINCT_VALUES if symbolic else _EXACT)
        if distinct is not None:
            parts = [(substitute(body, row), count) for row, count in distinct]
            if isinstance(node, Product):
                return sp.Mul(*(power(value, count) for value, count in parts))
            return sp.Add(*(count * value for value, count in parts))
        if symbolic:
            raise UndecidedError(
                "This likelihood has no sufficient statistics. For more than "
                f"{limits.DISTINCT_VALUES} distinct values, the posterior must be proper from the "
                "prior or from a few of them, and their spread at least 1e-5 of their size. Use a "
                "proper prior, or subtract the offset."
            )
        if isinstance(node, Product):
            return sp.Mul(*(group.rows.product(group.pinned(body)) for group in self._groups))
        return sp.Add(*(group.rows.total(group.pinned(body)) for group in self._groups))


@dataclass
class _Group:
    """The observations that share their pins."""

    rows: Rows
    chosen: Any
    pins: list[Pin]

    def pinned(self, expr: Any) -> Any:
        for pin in reversed(self.pins):
            expr = substitute(expr, {pin.variable: pin.limit})
        return expr
