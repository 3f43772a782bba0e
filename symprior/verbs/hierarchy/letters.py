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
        self._counted: set[str] = set()  # the sizes whose letters counts have taken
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
        if isinstance(expr, Abbreviation) or not expr.has(SumOver):
            return expr
        if isinstance(expr, SumOver) and expr.body == 1:
            return self._count(expr)
        return build(expr.func, *map(self.with_named_counts, expr.args))

    def _count(self, count: SumOver) -> Abbreviation:
        size, test = count.size, count.restriction
        letter = size.name if size.is_Symbol and not is_indexed(size) else "n"
        if not indices_in(count):
            below = test.rhs if isinstance(test, sp.Eq) and test.rhs.is_Integer else "s"
            return self.abbreviation([f"{letter}_{below}"], count, NONNEGATIVE)
        if letter not in self._counted and letter not in self._domain.arrays:
            self._counted.add(letter)
            self._taken.discard(letter)  # a subscript tells it from the size
        return self.abbreviation([letter], count, NONNEGATIVE)


def accented(x: Symbol, accent: str) -> str:
    """The name of μ̂ or ȳ. A word takes the accent as a subscript."""
    name = Name.of(stem(x))
    if not name.is_letter or name.accent:
        return f"{stem(x)}_{accent}"
    return "_".join([name.stem + accent, *name.subscripts])
