"""Splits each product over an index into the factor for one fixed j, and the product of the rest.

    Πⱼ f(θⱼ)       = f(θⱼ) · Π_{k ≠ j} f(θₖ)
    Πᵢ f(θ[gᵢ])    = Π_{i: gᵢ = j} f(θⱼ) · Π_{i: gᵢ ≠ j} f(θ[gᵢ])

Afterwards an element has the subscript j exactly if it is the one that was singled out. Indices
that stand in the same place of one array are one plate, and are split together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symprior.core.errors import UndecidedError
from symprior.core.nodes import indices_in
from symprior.core.spans import spans_of
from symprior.core.symbols import Index, Indexed, is_index, is_indexed
from symprior.verbs.hierarchy.letters import Letters
from symprior.verbs.hierarchy.models import Hierarchy
from symprior.verbs.hierarchy.pieces import Piece, pieces_of


def singled_out(fixed: Sequence[Index], hierarchy: Hierarchy, letters: Letters) -> list[Piece]:
    pieces = pieces_of(hierarchy)
    done: list[Index] = []
    for span in spans_of(fixed, hierarchy.model.domain):
        plate = _plate(span.index, hierarchy)
        if not plate.isdisjoint(done):
            raise UndecidedError(
                f"The indices {done[0].stem} and {span.index.stem} run over the same array, so "
                "one element cannot be singled out."
            )
        singling = _Singling(span.index, plate, done, hierarchy, letters)
        pieces = [part for piece in pieces for part in singling.parts(piece)]
        done.append(span.index)
    return pieces


def _plate(index: Index, hierarchy: Hierarchy) -> set[Index]:
    pairs = [
        {subscript, own}
        for factor in hierarchy.model.factors
        for x in filter(is_indexed, hierarchy.parents(factor))
        for subscript, own in zip(x.subscripts, hierarchy.variables[x.stem].subscripts, strict=True)
        if is_index(subscript)
    ]
    plate = {index}
    for _ in pairs:
        plate = plate.union(*(pair for pair in pairs if pair & plate))
    sizes = {hierarchy.model.domain[i].upper for i in plate}
    if len(sizes) > 1:
        names = " and ".join(sorted(i.stem for i in plate))
        raise UndecidedError(f"The indices {names} run over one array, so give them one size.")
    return plate


class _Singling:
    def __init__(
        self, j: Index, plate: set[Index], done: list[Index], hierarchy: Hierarchy, letters: Letters
    ) -> None:
        self.j = j
        self.plate = plate
        self.done = tuple(done)
        self.hierarchy = hierarchy
        self.letters = letters

    def parts(self, piece: Piece) -> Iterator[Piece]:
        if any(span.index == self.j for span in piece.spans):
            piece = piece.substitute({self.j: self.letters.alias(self.j)})
        plate = {*self.plate, self.letters.alias(self.j)}
        # Where i runs to n[k] for some other k, the fixed i means nothing.
        running = [
            span.index
            for span in piece.spans
            if span.index in plate and indices_in(span.size) <= set(self.done)
        ]
        for part in self._by_indices(piece, running):
            yield from self._by_selectors(part, self._selectors(part))

    def _by_indices(self, piece: Piece, running: list[Index]) -> Iterator[Piece]:
        if not running:
            yield piece
            return
        index, *later = running
        for part in (piece.at({index: self.j}), piece.restricted(sp.Ne(index, self.j))):
            yield from self._by_indices(part, later)

    def _selectors(self, piece: Piece) -> list[Expr]:
        """The subscripts that may or may not be j."""
        subscripts = [
            subscript
            for x in self._elements(piece)
            for subscript, own in zip(x.subscripts, self._declared(x).subscripts, strict=True)
            if own in self.plate and not is_index(subscript)
        ]
        return list(dict.fromkeys(subscripts))

    def _elements(self, piece: Piece) -> list[Indexed]:
        return list(filter(is_indexed, self.hierarchy.random_in(sp.Tuple(*piece.symbols))))

    def _declared(self, x: Indexed) -> Indexed:
        return self.hierarchy.variables[x.stem]

    def _by_selectors(self, piece: Piece, selectors: list[Expr]) -> Iterator[Piece]:
        if not selectors:
            yield piece
            return
        selector, *later = selectors
        at_j = {x: self._with_j(x, selector) for x in self._elements(piece)}
        own = replace(piece.substitute(at_j), variables=piece.variables)
        yield from self._by_selectors(own.restricted(sp.Eq(selector, self.j)), later)
        yield from self._by_selectors(piece.restricted(sp.Ne(selector, self.j)), later)

    def _with_j(self, x: Indexed, selector: Expr) -> Indexed:
        places = zip(x.subscripts, self._declared(x).subscripts, strict=True)
        subscripts = (self.j if s == selector and own in self.plate else s for s, own in places)
        return Indexed(x.stem, *subscripts)
