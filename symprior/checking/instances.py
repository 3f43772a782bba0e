"""An indexed model at small sizes, where every element is a plain symbol and every sum is written.

The check then needs nothing new: a step or a definition of an instance is like any other. Sizes
differ from each other, so that one cannot be taken for another, and the smallest are all 1.
Selectors such as g[i] take seeded values, which may leave a group empty.
"""

import random
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.nodes import (
    Abbreviation,
    Label,
    MaxOver,
    MinOver,
    Over,
    ProductOver,
    Shown,
    SumOver,
    free,
    indices_in,
)
from symprior.core.parts import multiply_out
from symprior.core.ranges import Approach, Range
from symprior.core.spans import Span, spans_of
from symprior.core.steps import Step
from symprior.core.symbols import Index, Indexed, is_index, is_indexed, symbol

Place = Mapping[Index, int]
_JOINS = {
    SumOver: (sp.Add, S.Zero),
    ProductOver: (sp.Mul, S.One),
    MaxOver: (sp.Max, -sp.oo),
    MinOver: (sp.Min, sp.oo),
}


@dataclass(frozen=True, eq=False)
class Instance:
    """Called on an indexed formula, it gives the plain one."""

    model: Domain
    box: Domain  # the same, but no variable's range depends on another variable
    least: int  # of the sizes
    seed: int = 0
    selectors: Collection[str] = ()  # the stems of those that get values

    @cached_property
    def _sizes(self) -> dict[Symbol, int]:
        """Each is above the one before, or below it for an odd seed."""
        arrays = self.model.arrays.values()
        subscripts = [*self.model.indices, *(s for x in arrays for s in x.selectors)]
        ends = dict.fromkeys(self.model[subscript].upper for subscript in subscripts)
        symbols = [end for end in ends if end.is_Symbol and not is_indexed(end)]
        if self.seed % 2:
            symbols.reverse()
        sizes: dict[Symbol, int] = {}
        for k, n in enumerate(symbols):
            where = self.model[n].substitute(sizes)
            size = self.least + (k % 3 if self.least > 1 else 0)
            if where.upper.is_Integer:
                size = min(size, int(where.upper))
            if where.lower.is_Integer:
                size = max(size, int(where.lower))
            sizes[n] = size
        return sizes

    @cached_property
    def _ragged(self) -> set[str]:
        ends = (self.model[index].upper for index in self.model.indices)
        return {end.stem for end in ends if is_indexed(end)}

    @cached_property
    def place(self) -> dict[Index, int]:
        """A value for each index that a formula leaves free."""
        place: dict[Index, int] = {}
        for span in spans_of(self.model.indices, self.model):
            rng = random.Random(f"{self.seed} {self.least} {span.index}")
            place[span.index] = rng.randint(1, int(self._at(span.size, place)))
        return place

    def __call__(self, expr: Basic) -> Basic:
        return self._at(expr, self.place)

    @cached_property
    def _done(self) -> dict[Hashable, Basic]:
        return {}

    def _at(self, expr: Basic, place: Place) -> Basic:
        if not isinstance(expr, Over | Abbreviation):
            return self._plain(expr, place)
        key = (expr, frozenset((index, place[index]) for index in indices_in(expr)))
        if key not in self._done:
            self._done[key] = self._plain(expr, place)
        return self._done[key]

    def _plain(self, expr: Basic, place: Place) -> Basic:
        if isinstance(expr, Index):
            return S(place[expr])
        if isinstance(expr, Indexed):
            return self._element(expr, [self._at(s, place) for s in expr.subscripts])
        if isinstance(expr, Symbol):
            return S(self._sizes.get(expr, expr))
        if isinstance(expr, Label) or not expr.has(Symbol):
            return expr
        if isinstance(expr, Abbreviation):
            return self._at(expr.body, place)
        if isinstance(expr, Shown):
            return Shown(expr.appearance, self._at(expr.body, place))
        if isinstance(expr, Over):
            return self._written_out(expr, place)
        if isinstance(expr, sp.Piecewise):
            return self._cases(expr, place)
        return build(expr.func, *(self._at(part, place) for part in expr.args))

    def _element(self, x: Indexed, subscripts: list[Expr]) -> Expr:
        for k, subscript in enumerate(subscripts):
            if not subscript.is_Integer:  # a selector that is still unknown
                last = int(self(self.model[x.subscripts[k]].upper))
                each = [[*subscripts[:k], S(v), *subscripts[k + 1 :]] for v in range(1, last + 1)]
                *first, final = (self._element(x, own) for own in each)
                cases = [(value, sp.Eq(subscript, v)) for v, value in enumerate(first, 1)]
                return sp.Piecewise(*cases, (final, True))
        name = "_".join([x.stem, *map(str, subscripts)])
        rng = random.Random(f"{self.seed} {self.least} {name}")
        if x.stem in self._ragged:
            return S(rng.randint(1, self.least + 1))
        if x.stem in self.selectors:
            where = self.model[self.model.arrays[x.stem]]
            return S(rng.randint(int(self(where.lower)), int(self(where.upper))))
        while symbol(name) in self.model.ranges:
            name += "'"
        return symbol(name)

    def _written_out(self, node: Over, place: Place) -> Expr:
        join, neutral = _JOINS[type(node)]
        terms = []
        for inner, test in self._places([Span.of(node)], place):
            term = self._at(node.body, inner)
            terms.append(term if test == S.true else sp.Piecewise((term, test), (neutral, True)))
        return join(*terms)

    def _cases(self, cases: sp.Piecewise, place: Place) -> Expr:
        rows = []
        for value, test in cases.args:
            test = self._at(test, place)
            if test != S.false:
                rows.append((self._at(value, place), test))
            if test == S.true:
                break
        return sp.Piecewise(*rows)

    def _places(self, spans: Sequence[Span], place: Place) -> Iterator[tuple[Place, Boolean]]:
        """Those that a restriction may allow, each with what is left of that."""
        if not spans:
            yield place, S.true
            return
        span, *later = spans
        for k in range(1, int(self._at(span.size, place)) + 1):
            inner = {**place, span.index: k}
            test = self._at(span.restriction, inner)
            if test != S.false:
                yield from ((deep, test & more) for deep, more in self._places(later, inner))

    def elements(self, x: Symbol, spans: Sequence[Span]) -> list[Symbol]:
        """The plain symbols of x, as its indices run through the spans."""
        each = (self._at(x, place) for place, _ in self._places(spans, self.place))
        return [element for element in each if element.is_Symbol]

    def range_of(self, where: Range, place: Place | None = None) -> Range:
        lower, upper, *atoms = (
            self._at(end, place or self.place) for end in (where.lower, where.upper, *where.atoms)
        )
        return replace(where, lower=lower, upper=upper, atoms=tuple(atoms))

    def domain(self, indexed: Domain, own: Collection[Symbol] = ()) -> Domain:
        """The range of each of the `own` elements does not hold of the rest of its array."""
        ranges: dict[Symbol, Range] = {}
        for x, where in indexed.ranges.items():
            for place in () if is_index(x) else self._each_place(x):
                if (element := self._at(x, place)).is_Symbol:
                    is_other = x in own and element != self(x)
                    ranges[element] = self.range_of(self.box[x] if is_other else where, place)
        facts = [
            (multiply_out(self._at(fact, place)), signs)
            for fact, signs in indexed.facts
            for place in self._each_place(fact)
        ]
        return Domain(ranges, tuple((fact, signs) for fact, signs in facts if free(fact)))

    def _each_place(self, expr: Basic) -> list[Place]:
        indices = indices_in(expr).union(
            *(indices_in(self.model[i].upper) for i in indices_in(expr))
        )
        spans = spans_of(self.model.ordered(indices), self.model)
        return [place for place, _ in self._places(spans, self.place)]

    def step(self, step: Step) -> Step:
        approaches = [Approach(self(a.variable), self(a.point), a.side) for a in step.approaches]
        return replace(
            step,
            left=self(step.left),
            expression=self(step.expression),
            domain=self._domain_of(
                step.domain, (*step.variables, *(a.variable for a in step.approaches))
            ),
            conditions=self(step.conditions),
            variables=tuple(map(self, step.variables)),
            approaches=tuple(approaches),
        )

    def _domain_of(self, indexed: Domain, own: tuple[Symbol, ...]) -> Domain:
        """Steps on one domain share their points."""
        key = (indexed, frozenset(own))
        if key not in self._domains:
            self._domains[key] = self.domain(indexed, own)
        return self._domains[key]

    @cached_property
    def _domains(self) -> dict[Hashable, Domain]:
        return {}
