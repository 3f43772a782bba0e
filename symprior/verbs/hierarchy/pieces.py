"""A joint density as a list of pieces, each a product over some indices."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.nodes import ProductOver, free
from symprior.core.parts import conjuncts
from symprior.core.records import record
from symprior.core.spans import Span, nested_over, spans_of
from symprior.core.symbols import Index, array_name, is_index, is_indexed, stem
from symprior.verbs.common.definitions import zero_unless
from symprior.verbs.hierarchy.models import Hierarchy, Mass


@record
class Piece:
    """The product of the density over the spans. It is 1 unless the guard holds, and 0 wherever
    one of the tests fails."""

    density: Expr
    spans: tuple[Span, ...] = ()  # the outermost first
    tests: tuple[Boolean, ...] = ()  # of a support that depends on other variables
    variables: tuple[Symbol, ...] = ()  # of which it is the density: none, after an integral
    mass: Mass = Mass.UNKNOWN
    guard: Boolean = S.true
    origin: str = ""  # the stem of the variable whose integral it is

    @property
    def symbols(self) -> frozenset[Symbol]:
        restrictions = (span.restriction for span in self.spans)
        return free(sp.Tuple(self.density, self.guard, *self.tests, *self.variables, *restrictions))

    @property
    def is_restricted(self) -> bool:
        return sp.And(self.guard, *(span.restriction for span in self.spans)) != S.true

    def substitute(self, values: Mapping[Any, Any]) -> "Piece":
        return Piece(
            substitute(self.density, values),
            tuple(span.substitute(values) for span in self.spans),
            tuple(substitute(test, values) for test in self.tests),
            tuple(substitute(x, values) for x in self.variables),
            self.mass,
            substitute(self.guard, values),
            self.origin,
        )

    def restricted(self, condition: Boolean) -> "Piece":
        """Each part of the condition goes to the innermost span with which it varies."""
        spans = list(self.spans)
        guard = self.guard
        for test in conjuncts(condition):
            places = [k for k, span in enumerate(spans) if span.varying(test)]
            if places:
                span = spans[places[-1]]
                spans[places[-1]] = replace(span, restriction=span.restriction & test)
            else:
                guard &= test
        return replace(self, spans=tuple(spans), guard=guard)

    def at(self, places: Mapping[Index, Expr]) -> "Piece":
        """The factor at which these running indices have these values."""
        gone = [span.restriction for span in self.spans if span.index in places]
        spans = tuple(span for span in self.spans if span.index not in places)
        factor = replace(self, spans=spans).substitute(places)
        return factor.restricted(substitute(sp.And(*gone), places))

    def product(self, density: Expr | None = None) -> Expr:
        """The piece as one formula, without its tests. Another density may stand in for its own."""
        whole = nested_over(ProductOver, self.density if density is None else density, self.spans)
        if self.guard == S.true:
            return whole
        return sp.Piecewise((whole, self.guard), (1, True))

    @property
    def on_support(self) -> Expr:
        return self.product(zero_unless(sp.And(*self.tests), self.density))


class Block(NamedTuple):
    """The elements of a variable that are treated alike: θⱼ for the fixed j, or all the others."""

    stem: str
    are_fixed: tuple[bool, ...]  # for each subscript


def block_of(x: Symbol, fixed: Collection[Index]) -> Block:
    if not is_indexed(x):
        return Block(x.name, ())
    return Block(x.stem, tuple(subscript in fixed for subscript in x.subscripts))


def occurrences(block: Block, piece: Piece, fixed: Collection[Index]) -> list[Symbol]:
    """The symbols of the piece that may stand for elements of the block."""
    held = [x for x in piece.symbols if not is_index(x) and array_name(x) == block.stem]
    # A sum over an array leaves out the element that has been singled out.
    is_summed = not all(block.are_fixed)
    own = [x for x in held if block_of(x, fixed) == block or (is_summed and stem(x) != block.stem)]
    return sorted(own, key=str)


def pieces_of(hierarchy: Hierarchy) -> list[Piece]:
    domain = hierarchy.model.domain
    pieces = []
    for factor, mass in zip(hierarchy.model.factors, hierarchy.masses, strict=True):
        tests = [
            test
            for x in factor.variables
            for test in domain[x].conditions(x)
            if len(hierarchy.random_in(test)) > 1
        ]
        spans = spans_of(factor.indices, domain)
        pieces.append(Piece(factor.density, spans, tuple(tests), factor.variables, mass))
    return pieces


def blocks_of(pieces: Iterable[Piece], fixed: Collection[Index]) -> list[Block]:
    return list(dict.fromkeys(block_of(x, fixed) for piece in pieces for x in piece.variables))
