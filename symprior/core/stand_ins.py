"""Plain symbols in place of elements, indices and sums, so that the calculus needs none of those.

A stand-in knows the range of what it stands for, and none of its ties with the others. So what is
proved of the plain formula holds of the indexed one.
"""

from collections.abc import Sequence

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.building import build, rewrite, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Abbreviation, Over, bound, free
from symprior.core.parts import multiply_out
from symprior.core.ranges import Range, range_with
from symprior.core.symbols import fresh, is_indexed, stem


class StandIns:
    """Called on a formula, it gives the plain one. A sum that holds a variable stays as it is."""

    def __init__(self, domain: Domain, variables: Sequence[Symbol]) -> None:
        self._indexed = domain
        self._names: dict[Expr, Symbol] = {}
        self._ranges: dict[Symbol, Range] = {}
        self._keeps_sums = False
        self._originals = tuple(variables)
        self.variables = tuple(map(self, variables))

    def __call__(self, expr: Basic) -> Basic:
        if expr in self._names:
            return self._names[expr]
        if isinstance(expr, Abbreviation) and not expr.body.has(Symbol):
            return expr.body
        if isinstance(expr, Symbol | Over | Abbreviation):
            is_entangled = expr not in self._originals and free(expr) & set(self._originals)
            return self._kept(expr) if is_entangled else self._named(expr)
        if not expr.has(Symbol):
            return expr
        if isinstance(expr, sp.Integral | sp.Sum):
            inner = StandIns(self._indexed, ())
            inner._names, inner._ranges = self._names, self._ranges
            inner._originals = (*self._originals, *bound(expr))
            whole = build(expr.func, *map(inner, expr.args))
            self._keeps_sums |= inner._keeps_sums
            return whole
        return build(expr.func, *map(self, expr.args))

    def _kept(self, node: Expr) -> Expr:
        self._keeps_sums = True
        for x in self._indexed.ordered(free(node)):
            if x in self._indexed.ranges and not is_indexed(x):
                self(x)
        return substitute(node, {x: self(x) for x in self._originals})

    def _named(self, node: Expr) -> Symbol:
        indexed = self._indexed
        if isinstance(node, Symbol):
            where = indexed[node]
        else:
            where = range_with(indexed.signs(node), indexed.is_integer(node))
        name = node
        if is_indexed(node) or not isinstance(node, Symbol):
            taken = [*self._names.values(), *(x for x in indexed.ranges if not is_indexed(x))]
            name = fresh([stem(node) if is_indexed(node) else "s_"], taken)
        self._names[node] = name
        ends = sp.Tuple(where.lower, where.upper, *where.atoms)
        self._ranges[name] = where.substitute({part: self(part) for part in _leaves(ends)})
        return name

    def restored(self, expr: Basic) -> Basic:
        originals = {name: node for node, name in self._names.items() if name != node}
        return rewrite(expr, lambda node: originals.get(node, node))

    def restored_range(self, where: Range) -> Range:
        return where.substitute({name: node for node, name in self._names.items()})

    @property
    def meanings(self) -> dict[Symbol, Expr]:
        return {name: node for node, name in self._names.items()}

    @property
    def keeps_sums(self) -> bool:
        return self._keeps_sums

    @property
    def domain(self) -> Domain:
        """Of all the formulas so far."""
        facts = [
            (multiply_out(self(fact)), signs)
            for fact, signs in self._indexed.facts
            if all(part in self._names for part in _leaves(fact))
        ]
        order = {x: k for k, x in enumerate(self._indexed.ranges)}
        nodes = sorted(self._names, key=lambda node: order.get(node, len(order)))
        ranges = {self._names[node]: self._ranges[self._names[node]] for node in nodes}
        if self._keeps_sums:
            ranges |= {x: self._indexed[x] for x in self._indexed.arrays.values()}
        return Domain(ranges, tuple((fact, signs) for fact, signs in facts if fact != S.Zero))


def _leaves(expr: Basic) -> list[Expr]:
    """Its symbols and its outermost sums."""
    if isinstance(expr, Symbol | Over | Abbreviation):
        return [expr]
    return list(dict.fromkeys(leaf for part in expr.args for leaf in _leaves(part)))
