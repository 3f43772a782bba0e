"""New names: a second letter for an index, and the symbols by which a page abbreviates."""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.nodes import Abbreviation, SumOver, indices_in
from symprior.core.ranges import Range
from symprior.core.signs import NONNEGATIVE
from symprior.core.symbols import Index, Indexed, fresh, is_indexed, stem, symbol
from symprior.printing.names import Name

_INDEX_LETTERS = "klrsuvhq"


class Letters:
    """No name is given twice, or is one of the model's."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._taken = {stem(x) for x in domain.ranges}
        self._aliases: dict[Index, Index] = {}
        self._abbreviations: dict[Expr, Abbreviation] = {}
        self.indices: dict[Symbol, Range] = {}  # the new ones

    def _new(self, names: Sequence[str]) -> str:
        name = fresh(names, map(symbol, self._taken)).name
        self._taken.add(name)
        return str(name)

    def index(self, size: Expr) -> Index:
        index = Index(self._new(_INDEX_LETTERS))
        self.indices[index] = Range(S.One, size, integer=True)
        return index

    def alias(self, index: Index) -> Index:
        """The letter for the other values of an index that is fixed."""
        if index not in self._aliases:
            self._aliases[index] = self.index(self._domain[index].upper)
        return self._aliases[index]

    def abbreviation(self, names: Sequence[str], body: Expr, signs: int) -> Abbreviation:
        """The first free name, with the indices that the body has."""
        if body not in self._abbreviations:
            name = self._new(names)
            indices = self._domain.ordered(indices_in(body))
            shown = Indexed(name, *indices) if indices else symbol(name)
            self._abbreviations[body] = Abbreviation(shown, body, S(signs))
        return self._abbreviations[body]

    def with_named_counts(self, expr: Expr) -> Expr:
        """nⱼ for the number of i with gᵢ = j, and n₁ for the number with zᵢ = 1."""

        def named(node: Expr) -> Expr:
            if isinstance(node, Abbreviation) or not node.has(SumOver):
                return node
            if not (isinstance(node, SumOver) and node.body == 1):
                return build(node.func, *map(named, node.args))
            letter = node.size.name if node.size.is_Symbol and not is_indexed(node.size) else "n"
            value = node.restriction.rhs if isinstance(node.restriction, sp.Eq) else None
            if indices_in(node):
                self._taken.discard(letter)  # a subscript tells it from the size
                self._taken |= {
                    a.name.stem for a in self._abbreviations.values() if is_indexed(a.name)
                }
                return self.abbreviation([letter], node, NONNEGATIVE)
            below = str(value) if value is not None and value.is_Integer else "s"
            return self.abbreviation([f"{letter}_{below}"], node, NONNEGATIVE)

        return named(expr)


def accented(x: Symbol, accent: str) -> str:
    """The name of μ̂ or ȳ. A word takes the accent as a subscript."""
    name = Name.of(stem(x))
    if not name.is_letter or name.accent:
        return f"{stem(x)}_{accent}"
    return "_".join([name.stem + accent, *name.subscripts])
