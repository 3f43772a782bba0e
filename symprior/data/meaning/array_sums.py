"""An indexed formula with known values put in, and each sum carried out whose arrays are known.

The terms of an outermost sum become the columns of a `Data`, which adds them exactly, or keeps
them as a `DataSum` if they hold a symbol. A sum inside another is a column of floats.
"""

from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.derivatives import log_terms
from symprior.core import limits
from symprior.core.building import build, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import (
    Abbreviation,
    MaxOver,
    MinOver,
    Over,
    Product,
    ProductOver,
    SumOver,
    Total,
    bound,
    free,
)
from symprior.core.parts import conjuncts, is_open
from symprior.core.ranges import range_with
from symprior.core.spans import Span
from symprior.core.symbols import Indexed, array_name, is_index, is_indexed
from symprior.data.meaning.arrays import Known
from symprior.data.meaning.decimals import exact
from symprior.data.meaning.observations import Data
from symprior.evaluation.floats.elements import IndexRows

_FEW = 3  # distinct terms, which are written out although they hold a symbol
_NEUTRAL = {SumOver: S.Zero, ProductOver: S.One, MaxOver: -sp.oo, MinOver: sp.oo}
_WRITTEN_OUT = {SumOver: sp.Add, ProductOver: sp.Mul, MaxOver: sp.Max, MinOver: sp.Min}


class AtValues:
    """`variables` stay symbols, although their arrays may be known."""

    def __init__(self, known: Known, variables: tuple[Symbol, ...], domain: Domain) -> None:
        self.known = known
        self.variables = variables
        self.domain = domain
        self._done: dict[Basic, Basic] = {}

    def __call__(self, expr: Basic) -> Basic:
        if expr not in self._done:
            self._done[expr] = self._value(expr)
        return self._done[expr]

    def _value(self, expr: Basic) -> Basic:
        if expr in self.variables or not (free(expr) or expr.has(Symbol)):
            return expr
        if isinstance(expr, Symbol):
            return self._symbol(expr)
        if isinstance(expr, Abbreviation):
            return self(expr.body)
        if isinstance(expr, Over):
            return self._over(expr)
        if isinstance(expr, sp.Piecewise):  # a case that is not reached may be undefined
            tests = [(value, self(test)) for value, test in expr.args]
            return sp.Piecewise(*((self(v), test) for v, test in _reachable(tests)))
        if hidden := set(bound(expr)).difference(self.variables):
            return AtValues(self.known, (*self.variables, *hidden), self.domain)(expr)
        return build(expr.func, *map(self, expr.args))

    def _symbol(self, x: Symbol) -> Expr:
        known = self.known
        if x in known.numbers:
            return known.numbers[x]
        if not is_indexed(x) or x.stem not in known.arrays:
            return x
        if selectors := [z for z in x.selectors if z in self.variables]:
            return self._by_selector(x, selectors[0])
        if known.lacks(x):
            return x
        return exact(float(known.elements(x, IndexRows())[0]))

    def _by_selector(self, x: Indexed, z: Indexed) -> Expr:
        """m[z], where z is the variable, as a case for each of its values."""
        last = self(self.domain[z].upper)
        if not last.is_Integer:
            return x
        values = [self(substitute(x, {z: k})) for k in range(1, last + 1)]
        cases = [(value, z <= k) for k, value in enumerate(values[:-1], 1)]
        return sp.Piecewise(*cases, (values[-1], True))

    def _unknown_in(self, expr: Basic, rows: IndexRows) -> set[Symbol]:
        lacking = set(self.known.lacks(expr)) | (free(expr) & set(self.variables))
        return lacking - set(rows.columns)

    def _over(self, node: Over) -> Expr:
        unknown = self._unknown_in(node, IndexRows())
        needs_an_array = any(array_name(x) != x.name for x in self._others(unknown))
        sizes = {s for inner in node.atoms(Over) for s in free(inner.size)}
        if needs_an_array or unknown & sizes:
            scalars = {x: v for x, v in self.known.numbers.items() if not is_index(x)}
            return substitute(node, scalars)
        return self._combined(node, IndexRows())

    def _others(self, symbols: set[Symbol]) -> set[Symbol]:
        return symbols.difference(self.variables)

    def _combined(self, node: Over, rows: IndexRows) -> Expr:
        kind = type(node)
        body: Expr = node
        tests = []
        while isinstance(body, kind):
            span = Span.of(body)
            own = IndexRows(0, {**rows.columns, span.index: np.empty(0)})
            unsettled = [t for t in conjuncts(span.restriction) if self._unknown_in(t, own)]
            settled = sp.And(*(t for t in conjuncts(span.restriction) if t not in unsettled))
            rows = self.known.elements.terms(replace(span, restriction=settled), rows).rows
            tests += unsettled
            body = body.body
        if not rows.count:
            return _NEUTRAL[kind]
        if tests:
            body = sp.Piecewise((body, sp.And(*tests)), (_NEUTRAL[kind], True))
        is_numeric = not self._unknown_in(body, rows)
        if kind in (MaxOver, MinOver) and is_numeric:
            values = self.known.elements(body, rows)
            place = np.argmax(values) if kind is MaxOver else np.argmin(values)
            return self._at_row(body, rows, int(place))
        if kind in (MaxOver, MinOver) or not self._has_columns(body, rows):
            return self._written_out(kind, body, rows)
        return self._by_columns(kind, body, rows)

    def _at_row(self, body: Expr, rows: IndexRows, place: int) -> Expr:
        indices = {i: S(int(column[place])) for i, column in rows.columns.items()}
        return AtValues(self.known.at(indices), self.variables, self.domain)(body)

    def _written_out(self, kind: type[Over], body: Expr, rows: IndexRows) -> Expr:
        if rows.count > limits.DISTINCT_VALUES:
            raise UndecidedError(
                f"This formula has to be written out term by term, and {limits.DISTINCT_VALUES} "
                "terms are the limit. Give a value for each other symbol."
            )
        return _WRITTEN_OUT[kind](*(self._at_row(body, rows, k) for k in range(rows.count)))

    def _has_columns(self, expr: Basic, rows: IndexRows) -> bool:
        """Whether all that differs between the rows is a number in each."""
        if not rows.used_by(expr):
            return True
        if isinstance(expr, Symbol | Over):
            return not self._unknown_in(expr, rows)
        if isinstance(expr, Abbreviation):
            return self._has_columns(expr.body, rows)
        return not is_open(expr) and all(self._has_columns(part, rows) for part in expr.args)

    def _by_columns(self, kind: type[Over], body: Expr, rows: IndexRows) -> Expr:
        columns: dict[Symbol, np.ndarray] = {}
        names: dict[Expr, Symbol] = {}
        constants: dict[Symbol, Expr] = {}
        ranges = {}

        def plain(node: Basic) -> Basic:
            if isinstance(node, Abbreviation) and rows.used_by(node):
                return plain(node.body)
            if not isinstance(node, Symbol | Over | Abbreviation):
                return build(node.func, *map(plain, node.args)) if node.args else node
            if not rows.used_by(node) and self(node).is_Atom:
                return self(node)
            if node not in names:
                name = names[node] = sp.Dummy("c", real=True)
                ranges[name] = range_with(self.domain.signs(node))
                if rows.used_by(node):
                    columns[name] = np.array(self.known.elements(node, rows))
                else:
                    constants[name] = self(node)
            return names[node]

        term = plain(body)
        if not columns:
            columns[sp.Dummy("c", real=True)] = np.zeros(rows.count)
        data = Data(columns)
        count = S(rows.count)
        whole = (Total if kind is SumOver else Product)(term, count)
        if not free(substitute(term, constants)) - set(columns):
            return data.for_statistics([whole]).statistic(whole, constants)
        if data.has_at_most(_FEW) or not data.suits_floats:
            return data.evaluate(whole, constants)
        domain = self.domain.with_ranges(ranges).inside(*self.variables)
        if kind is SumOver:
            return substitute(data.as_function(whole, {}, domain), constants)
        logarithms = Total(sp.Add(*log_terms(term, domain)), count)
        return sp.exp(substitute(data.as_function(logarithms, {}, domain), constants))


def _reachable(cases: list[tuple[Expr, Basic]]) -> list[tuple[Expr, Basic]]:
    reached = []
    for value, test in cases:
        if test != S.false:
            reached.append((value, test))
        if test == S.true:
            break
    return reached
