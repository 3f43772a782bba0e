"""Symbols: plain ones such as θ, indexed ones such as y[i], and the index i itself."""

from collections.abc import Iterable
from typing import Any, Self

from sympy import Basic, Expr, Symbol


def symbol(name: str) -> Symbol:
    """The one symbol of this name. All that is known beyond its being real is in a Domain."""
    return Symbol(name, real=True)


def fresh(names: Iterable[str], taken: Iterable[Basic]) -> Symbol:
    """A symbol with the first of these names that is free, numbered if none is."""
    used = {str(s) for s in taken}
    wanted = list(names)
    wanted += [f"{wanted[0]}{k}" for k in range(1, len(used) + 2)]
    return symbol(next(name for name in wanted if name not in used))


class Indexed(Symbol):
    """A symbol with one value for each value of its indices. To the calculus it is an atom.

    A subscript is an index, a whole number, or a selector such as the g[i] of θ[g[i]]. All the
    symbols of one stem are elements of one array.
    """

    __slots__ = ("indices", "stem", "subscripts")
    stem: str
    subscripts: tuple[Expr, ...]
    indices: tuple["Index", ...]  # those of its selectors too

    def __new__(cls, stem: str, *subscripts: Expr) -> Self:
        letters = ", ".join(s.stem if isinstance(s, Index) else str(s) for s in subscripts)
        self: Self = Symbol.__xnew__(cls, f"{stem}[{letters}]", real=True)
        self.stem = stem
        self.subscripts = subscripts
        self.indices = tuple(
            dict.fromkeys(i for s in subscripts if isinstance(s, Indexed) for i in s.indices)
        )
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.stem, *self.subscripts), {}

    @property
    def selectors(self) -> list["Indexed"]:
        return [s for s in self.subscripts if isinstance(s, Indexed) and not isinstance(s, Index)]

    @property
    def has_plain_subscripts(self) -> bool:
        """Whether they are indices, and no two are the same."""
        return self.subscripts == self.indices

    @property
    def array(self) -> Symbol:
        """A symbol for all the elements together, on which a sum over them depends."""
        return symbol(f"{self.stem}[]")

    @classmethod
    def class_key(cls) -> tuple[int, int, str]:
        """It sorts among the plain symbols, by its name."""
        return Symbol.class_key()


class Index(Indexed):
    """The index of a sample. Its range in a domain is 1..n, and as a value it is i[i]."""

    __slots__ = ()

    def __new__(cls, stem: str) -> Self:
        self: Self = Symbol.__xnew__(cls, f"{stem}[{stem}]", real=True)
        self.stem = stem
        self.subscripts = self.indices = (self,)
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.stem,), {}

    def __getstate__(self) -> None:
        return None


def is_indexed(x: Basic) -> bool:
    return isinstance(x, Indexed)


def is_index(x: Basic) -> bool:
    return isinstance(x, Index)


def stem(x: Symbol) -> str:
    """y for both y and y[i]."""
    if isinstance(x, Indexed):
        return x.stem
    return str(x.name)


def array_name(x: Symbol) -> str:
    """y for y, for y[i], and for the symbol of the whole array."""
    return stem(x).removesuffix("[]")
