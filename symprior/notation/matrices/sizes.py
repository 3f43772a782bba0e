"""The sizes of a model's letters. One that was not stated is whatever a product needs it to be."""

from collections.abc import Callable, Iterable, Mapping

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.nodes import free
from symprior.core.symbols import fresh, symbol
from symprior.syntax.trees import Tree

_KEPT = range(2, 5)  # the numbers that stay numbers, as the check can write them out


class SizeFoundError(Exception):
    """An unknown size has been found, so all that was built on it must be built again."""


class Sizes:
    def __init__(self, taken: Iterable[str], formula: Callable[[Tree], Expr], keeps_all: bool):
        self.numbers: dict[Symbol, Expr] = {}  # the symbols that stand for stated numbers
        self.given: Mapping[Symbol, Expr] = {}  # the sizes of an earlier result's data
        self.premises: Boolean = sp.true  # those of them on which the shapes rest
        self._taken = list(map(symbol, taken))
        self._formula = formula
        self._keeps_all = keeps_all  # as vectors that are written out need
        self._unknowns: dict[tuple[str, int], sp.Dummy] = {}
        self._found: dict[Expr, Expr] = {}

    def stated(self, tree: Tree, counts_rows: bool = False) -> Expr:
        """R^500 is derived for any size, so that it can be checked where that is small."""
        size = self._formula(tree)
        if free(size):
            return size
        if not (size.is_Integer and size > 0):
            raise tree.error("A size must be a whole number, from 1.")
        if size in _KEPT or (self._keeps_all and not counts_rows and size > 1):
            return size
        if size not in self.numbers.values():
            self.numbers[self._fresh(counts_rows)] = size
        return next(name for name, number in self.numbers.items() if number == size)

    def _fresh(self, counts_rows: bool) -> Symbol:
        self._taken.append(fresh("nmN" if counts_rows else "kmK", self._taken))
        return self._taken[-1]

    def unknown(self, name: str, axis: int) -> Expr:
        size = self._unknowns.setdefault((name, axis), sp.Dummy(name))
        while size in self._found:
            size = self._found[size]
        return size

    def agree(self, first: Expr, second: Expr) -> bool:
        if sp.expand(first - second) == 0:
            return True
        for unknown, other in ((first, second), (second, first)):
            if unknown.is_Dummy:
                self._found[unknown] = other
                raise SizeFoundError
        numbers = {**self.given, **self.numbers}
        held = free(first) | free(second)
        if held.isdisjoint(self.given) or (first - second).xreplace(numbers) != 0:
            return False
        self.premises &= sp.And(*(sp.Eq(x, numbers[x]) for x in held))
        return True

    def name_one(self, of_rows: Iterable[Expr]) -> bool:
        """Give a letter to a size that nothing has settled. False if there is none."""
        for name, axis in self._unknowns:
            size = self.unknown(name, axis)
            if size.is_Dummy:
                self._found[size] = self._fresh(size in of_rows)
                return True
        return False
