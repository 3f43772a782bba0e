"""One name for each symbol, however the texts spell it: y_i as y[i], and σ² as sigma2."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from sympy import Expr, Integer, Symbol

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.symbols import Index, Indexed, is_indexed, symbol
from symprior.syntax.parser import parse
from symprior.syntax.subscripts import bracketed_letters, taken_apart
from symprior.syntax.trees import Tree


def square_name(root: str) -> str:
    """sigma2 for sigma, and tau2_0 for tau_0 or tau0."""
    match = re.fullmatch(r"(.+?)(?:_?([0-9]+)|_(\w+))?(\[.+\])?", root)
    assert match is not None
    stem, digits, below, index = match.groups(default="")
    return "_".join(filter(None, [stem + "2", digits, below])) + index


def name_among(text: str, names: Collection[str]) -> str:
    """The one of these names that the text spells, such as σ² or \\mu_0, or else the text."""
    if text.rstrip("_") in names:
        return text
    typed = _single_name(parse(text))
    if typed is None:
        return text
    spellings = (_key(typed), re.sub(r"_(\w)$", r"[\1]", typed))
    exact = [name for name in names if _key(name) in spellings]
    without_index = [name for name in names if name.partition("[")[0] == typed]
    return [*exact, *without_index, text][0]


def _single_name(trees: list[Tree]) -> str | None:
    if len(trees) != 1:
        return None
    (tree,) = trees
    if tree.squared_name:
        return square_name(tree.squared_name)
    if tree.kind == "name":
        return str(tree.value)
    return None


def symbol_spelt(name: str) -> Symbol:
    """The symbol for a name in a syntax tree, where y[i] is indexed and i[i] is the index."""
    stem, subscripts = taken_apart(name)
    if not subscripts:
        return symbol(name)
    if subscripts == [stem]:
        return Index(stem)
    return Indexed(stem, *map(_subscript_spelt, subscripts))


def _subscript_spelt(text: str) -> Expr:
    if text.isdigit():
        return Integer(text)
    if text.endswith("]"):
        return symbol_spelt(text)
    return Index(text)


@dataclass(eq=False, repr=False)
class Spelling:
    """Called on a tree, it gives the tree with each name in its one spelling."""

    indices: set[str] = field(default_factory=set)
    squares: dict[str, str] = field(default_factory=dict)  # root → the symbol for its square
    first: dict[str, str] = field(default_factory=dict)  # mu0 → mu_0, if that came first
    selectors: set[str] = field(default_factory=set)  # the g of g_i, which may be that of θ_g_i

    @property
    def square_symbols(self) -> dict[Symbol, str]:
        """Each symbol that is a square, with the name of its root."""
        return {symbol_spelt(name): root for root, name in self.squares.items()}

    def inherit(self, domain: Domain, conventions: Conventions) -> None:
        names = {x.name for x in domain.ranges}
        self.indices |= {i.stem for x in domain.ranges if is_indexed(x) for i in x.indices}
        self.squares |= {
            root: x.name
            for x, root in conventions.squares.items()
            if x.name in names and root not in names
        }
        for x in domain.ranges:
            self.first.setdefault(_key(x.name), x.name)

    def learn(self, statements: list[Tree], squared: Iterable[Tree]) -> None:
        """Find the indices, and the squares that are symbols. `squared` may hold more of those."""
        variables = [x for tree in statements if tree.kind == "~" for x in tree.left.items]
        self._learn_indices(statements, variables)
        valued = [tree.left for tree in statements if tree.is_equation]
        plain = {self.name(x.value) for x in variables if x.kind == "name"}
        for tree in (*variables, *valued, *squared):
            if tree.squared_name is None:
                continue
            root = self.name(tree.squared_name)
            if root not in plain:
                self.squares[root] = square_name(root)
            elif tree not in valued:
                raise tree.error(f"{root} has a distribution, so its square cannot have another.")
        arrays = {taken_apart(root)[0] for root in self.squares if root.endswith("]")}
        for name in (self.name(name) for tree in statements for name in tree.names() if arrays):
            if name.endswith("]") and taken_apart(name)[0] in arrays:
                self.squares[name] = square_name(name)

    def _learn_indices(self, statements: list[Tree], variables: list[Tree]) -> None:
        """The i of y[i] is one. That of a variable y_i is, if it runs through a finite list."""
        names = [name for x in variables for name in x.names()]
        listed = set()
        for tree in statements:
            self.indices |= {letter for name in tree.names() for letter in bracketed_letters(name)}
            if tree.kind == "in" and _is_finite_list(tree.right):
                listed.add(str(tree.left.value))
        for name in names:
            self.indices |= set(_lowered(name, listed | self.indices)[1])
        for name in (*listed, *names):
            stem, letters = _lowered(name, self.indices)
            if letters or name.endswith("]"):
                self.selectors.add(taken_apart(stem)[0])

    def name(self, name: str) -> str:
        stem, letters = _lowered(name, self.indices)
        array, _, selector = stem.rpartition("_")
        if name in self.indices:
            name = f"{name}[{name}]"
        elif letters and array and selector in self.selectors:
            name = f"{array}[{selector}[{', '.join(letters)}]]"
        elif letters:
            name = f"{stem}[{', '.join(letters)}]"
        if _key(name) in self.squares.values():
            return name
        return self.first.setdefault(_key(name), name)

    def __call__(self, tree: Tree) -> Tree:
        if tree.kind == "name":
            return tree.made("name", self.name(tree.value))
        if tree.squared_name:
            root = self.name(tree.squared_name)
            if root in self.squares:
                return tree.made("name", self.squares[root])
        return replace(tree, parts=tuple(map(self, tree.parts)))


def _lowered(name: str, indices: Collection[str]) -> tuple[str, list[str]]:
    """The stem and the indices of y_i, y_ij or y_i_j, and of yᵢⱼ, which comes as y[i]_j."""
    stem, *below = re.sub(r"\[(\w)\](?=_\w$)", r"_\1", name).split("_")
    letters: list[str] = []
    while stem and below and _are_indices(below[-1], indices):
        letters[:0] = below.pop()
    if not letters:
        return name, []
    return "_".join([stem, *below]), letters


def _are_indices(letters: str, indices: Collection[str]) -> bool:
    return len(letters) == len(set(letters)) > 0 and all(letter in indices for letter in letters)


def _key(name: str) -> str:
    """mu0 for both mu0 and mu_0."""
    return re.sub(r"(?<=[A-Za-z])_(?=[0-9])", "", name)


def _is_finite_list(tree: Tree) -> bool:
    if not any(part.kind == ".." for part in tree.walk()):
        return False
    ends_in_dots = tree.right.kind == ".." and not tree.right.parts
    return not ends_in_dots and {"oo", "inf"}.isdisjoint(tree.names())
