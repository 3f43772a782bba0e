"""Symbols: plain ones such as θ, indexed ones such as y[i], and the index i itself."""

from collections.abc import Iterable
from typing import Any, Self

from sympy import Basic, Symbol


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
    """A symbol with one value for each value of its indices. To the calculus it is an atom."""

    __slots__ = ("indices", "stem")

    stem: str
    indices: tuple["Index", ...]

    def __new__(cls, stem: str, *indices: "Index") -> Self:
        letters = ", ".join(index.stem for index in indices)
        self: Self = Symbol.__xnew__(cls, f"{stem}[{letters}]", real=True)
        self.stem = stem
        self.indices = indices
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.stem, *self.indices), {}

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
        self.indices = (self,)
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
