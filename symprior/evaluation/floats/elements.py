"""Indexed formulas on arrays, in time that is linear in the data.

A formula is evaluated on rows, each of which gives a value to some indices. A sum over one more
index repeats each row for each of its terms, evaluates its body there, and adds those up again.
Two restrictions would make that quadratic, and have ways of their own:

    Σ over g[i] = j     each row gets only the members of its group, from one sort of g
    Σ over i ≤ k        one running sum serves every k
"""

from collections.abc import Mapping
from dataclasses import field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.errors import RangeError, UndecidedError
from symprior.core.nodes import (
    Abbreviation,
    MaxOver,
    MinOver,
    Over,
    ProductOver,
    SumOver,
    free,
    indices_in,
)
from symprior.core.parts import conjuncts
from symprior.core.records import record
from symprior.core.spans import Span
from symprior.core.symbols import Indexed
from symprior.evaluation.floats.lambdified import Function

Array = np.ndarray
_MOST_TERMS = 5 * 10**7
_JOINS: dict[type, tuple[np.ufunc, float]] = {
    SumOver: (np.add, 0.0),
    ProductOver: (np.multiply, 1.0),
    MaxOver: (np.maximum, -np.inf),
    MinOver: (np.minimum, np.inf),
}


@record
class IndexRows:
    """A column for each index that runs, and for any other symbol that differs between rows."""

    count: int = 1
    columns: Mapping[Symbol, Array] = field(default_factory=dict)

    def at(self, places: Array) -> "IndexRows":
        return IndexRows(len(places), {x: column[places] for x, column in self.columns.items()})

    def having(self, x: Symbol, column: Array) -> "IndexRows":
        return IndexRows(self.count, {**self.columns, x: column})

    def used_by(self, expr: Basic) -> list[Symbol]:
        held = free(expr) | indices_in(expr)
        return [x for x in self.columns if x in held]


class TermRows(NamedTuple):
    """The rows of a sum's terms, each with the place of the row that it belongs to."""

    rows: IndexRows
    owners: Array


@record
class Elements:
    """Numbers for symbols and for indices that stay fixed, and arrays by their stems."""

    numbers: Mapping[Symbol, float]
    arrays: Mapping[str, Array]

    def __call__(self, expr: Basic, rows: IndexRows, *, log: bool = False) -> Array:
        """A value or a truth for each row."""
        if not rows.count:
            return np.empty(0)
        values: Array | float
        if expr.is_Integer and not log:
            values = float(expr)
        elif isinstance(expr, Symbol | Over) and not log:
            values = self._leaf(expr, rows)
        else:
            leaves, function = _compiled(expr, log)
            values = function(*(self._leaf(leaf, rows) for leaf in leaves))
        return np.broadcast_to(values, rows.count)

    def _leaf(self, leaf: Expr, rows: IndexRows) -> Array | float:
        if isinstance(leaf, Over):
            return self._over(leaf, rows)
        if leaf in rows.columns:
            return rows.columns[leaf]
        if leaf in self.numbers:
            return self.numbers[leaf]
        return self._element(leaf, rows)

    def _element(self, x: Indexed, rows: IndexRows) -> Array:
        array = self.arrays[x.stem]
        if array.ndim == 0:
            return array
        places = [self(subscript, rows).astype(np.intp) - 1 for subscript in x.subscripts]
        for subscript, place, length in zip(x.subscripts, places, array.shape, strict=True):
            if place.max() >= length:
                raise RangeError(
                    f"{subscript} reaches {place.max() + 1}, but {x.stem} has only {length} values."
                )
        return array[tuple(places)]

    def _over(self, node: Over, rows: IndexRows) -> Array:
        """Once for each distinct row, as far as the node can tell them apart."""
        used = rows.used_by(node)
        if not used:
            return self._combined(node, IndexRows())[0]
        codes = np.zeros(rows.count, np.int64)
        for x in used:
            values, ranks = np.unique(rows.columns[x], return_inverse=True)
            codes = codes * len(values) + ranks
        _, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
        distinct = IndexRows(len(firsts), {x: rows.columns[x][firsts] for x in used})
        return self._combined(node, distinct)[places]

    def _combined(self, node: Over, rows: IndexRows) -> Array:
        if (running := self._by_running_sum(node, rows)) is not None:
            return running
        terms = self.terms(Span.of(node), rows)
        join, neutral = _JOINS[type(node)]
        combined = np.full(rows.count, neutral)
        if terms.rows.count:
            starts = np.flatnonzero(np.diff(terms.owners, prepend=-1))
            combined[terms.owners[starts]] = join.reduceat(self(node.body, terms.rows), starts)
        return combined

    def terms(self, span: Span, rows: IndexRows) -> TermRows:
        """In the order of their owners."""
        tests = [test for test in conjuncts(span.restriction) if test != S.true]
        grouping = next((test for test in tests if self._sides(test, span, rows)), None)
        if grouping is None:
            owners, places = _repeated(self(span.size, rows).astype(np.intp))
        else:
            tests.remove(grouping)
            owners, places = self._members(grouping, span, rows)
        terms = TermRows(rows.at(owners).having(span.index, places + 1.0), owners)
        for test in tests:
            kept = np.flatnonzero(self(test, terms.rows))
            terms = TermRows(terms.rows.at(kept), terms.owners[kept])
        return terms

    def _sides(self, test: Basic, span: Span, rows: IndexRows) -> tuple[Expr, Expr] | None:
        """g[i] and j, if the test is g[i] = j and the rows have a say only in j."""
        if not isinstance(test, sp.Eq) or rows.used_by(span.size):
            return None
        for selector, group in (test.args, test.args[::-1]):
            is_own = not set(rows.used_by(selector)) - {span.index}
            if is_own and span.varying(selector) and not span.varying(group):
                return selector, group
        return None

    def _members(self, test: Basic, span: Span, rows: IndexRows) -> tuple[Array, Array]:
        sides = self._sides(test, span, rows)
        assert sides is not None
        selector, group = sides
        labels = self(selector, self._every(span))
        order = np.argsort(labels, kind="stable")
        groups = self(group, rows)
        starts, ends = (np.searchsorted(labels[order], groups, side) for side in ("left", "right"))
        owners, offsets = _repeated(ends - starts)
        return owners, order[starts[owners] + offsets]

    def _every(self, span: Span) -> IndexRows:
        size = int(self(span.size, IndexRows())[0])
        return IndexRows(size, {span.index: np.arange(1.0, size + 1)})

    def _by_running_sum(self, node: Over, rows: IndexRows) -> Array | None:
        """A sum over i ≤ k or i > k, if the rows have a say only in k."""
        test = node.restriction
        span = Span.of(node)
        is_bound = isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge) and node.index in test.args
        if not (isinstance(node, SumOver) and is_bound) or rows.used_by(node.size):
            return None
        end = test.lhs + test.rhs - node.index
        if span.varying(end) or set(rows.used_by(node.body)) - {node.index}:
            return None
        every = self._every(span)
        values = self(node.body, every)
        is_below = test.lts == node.index
        side = "right" if is_below == isinstance(test, sp.Le | sp.Ge) else "left"
        cuts = np.searchsorted(every.columns[node.index], self(end, rows), side)  # type: ignore[call-overload]
        if is_below:
            return np.append(0, np.cumsum(values))[cuts]
        return np.append(np.cumsum(values[::-1])[::-1], 0)[cuts]

    def rows_of(self, spans: tuple[Span, ...]) -> IndexRows:
        """One for each combination of the indices."""
        rows = IndexRows()
        for span in spans:
            rows = self.terms(span, rows).rows
        return rows


def _repeated(counts: Array) -> tuple[Array, Array]:
    """Each place as often as it counts, and 0, 1, 2, ... along each such run."""
    if counts.sum() > _MOST_TERMS:
        raise UndecidedError(f"These sums have more than {_MOST_TERMS:.0e} terms together.")
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


@lru_cache(maxsize=2000)
def _compiled(expr: Basic, log: bool) -> tuple[list[Expr], Function]:
    """The formula as a function of its symbols and its outermost sums."""
    names: dict[Expr, Symbol] = {}

    def plain(node: Basic) -> Basic:
        if isinstance(node, Abbreviation):
            return plain(node.body)
        if isinstance(node, ProductOver):  # which could overflow
            logarithms = Span.of(node).sum(sp.log(node.body, evaluate=False))
            return sp.exp(plain(logarithms), evaluate=False)
        if isinstance(node, Symbol | Over):
            return names.setdefault(node, Symbol(f"x{len(names)}", real=True))
        if not free(node):
            return node
        if isinstance(node, sp.log):
            return sp.log(plain(node.args[0]), evaluate=False)
        return build(node.func, *map(plain, node.args))

    formula = plain(expr)
    return list(names), Function(formula, Domain(), list(names.values()), log=log)
