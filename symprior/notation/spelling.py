"""One name for each symbol, however the texts spell it: y_i as y[i], and σ² as sigma2."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from sympy import Symbol

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.symbols import Index, Indexed, is_indexed, symbol
from symprior.notation.parser import parse
from symprior.notation.trees import Tree


def square_name(root: str) -> str:
    """sigma2 for sigma, and tau2_0 for tau_0 or tau0."""
    match = re.fullmatch(r"(.+?)(?:_?([0-9]+)|_(\w+))?(\[\w\])?", root)
    assert match is not None
    stem, digits, below, index = match.groups(default="")
    return "_".join(filter(None, [stem + "2", digits, below])) + index


def name_among(text: str, names: Collection[str]) -> str:
    """The one of these names that the text spells, such as σ² or \\mu_0, or else the text."""
    trees = [] if text.rstrip("_") in names else parse(text)
    if len(trees) != 1 or not (trees[0].kind == "name" or trees[0].squared_name):
        return text
    root = trees[0].squared_name
    typed = square_name(root) if root else trees[0].value
    spellings = (_key(typed), re.sub(r"_(\w)$", r"[\1]", typed))
    exact = (name for name in names if _key(name) in spellings)
    return next(exact, next((name for name in names if name.split("[")[0] == typed), text))


def symbol_spelt(name: str) -> Symbol:
    """The symbol for a name in a syntax tree, where y[i] is indexed and i[i] is the index."""
    match = re.fullmatch(r"(.+)\[(.+)\]", name)
    if match is None:
        return symbol(name)
    stem, letter = match.groups()
    if stem == letter:
        return Index(letter)
    return Indexed(stem, Index(letter))


@dataclass
class Spelling:
    indices: set[str] = field(default_factory=set)
    squares: dict[str, str] = field(default_factory=dict)  # root → the symbol for its square
    first: dict[str, str] = field(default_factory=dict)  # mu0 → mu_0, if that came first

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
        variables = [x for t in statements if t.kind == "~" for x in _items(t.parts[0])]
        subscripts = {name.rpartition("_")[2] for x in variables for name in x.names()}
        for tree in statements:
            self.indices |= {n[-2] for n in tree.names() if re.search(r"\[[A-Za-z]\]$", n)}
            if tree.kind == "in" and len(index := str(tree.parts[0].value)) == 1:
                is_subscript = any(n.endswith(f"_{index}") for x in variables for n in x.names())
                if index in subscripts and is_subscript and _is_finite_list(tree.parts[1]):
                    self.indices.add(index)
        valued = [tree.parts[0] for tree in statements if tree.value == ("=",)]
        plain = {self.name(x.value) for x in variables if x.kind == "name"}
        for tree in (*variables, *valued, *squared):
            if tree.squared_name is None:
                continue
            root = self.name(tree.squared_name)
            if root not in plain:
                self.squares[root] = square_name(root)
            elif tree not in valued:
                raise tree.error(f"{root} has a distribution, so its square cannot have another.")

    def name(self, name: str) -> str:
        stem, _, below = name.rpartition("_")
        if name in self.indices or (stem and below in self.indices):
            name = f"{stem or name}[{below}]"
        if _key(name) in self.squares.values():
            return name
        return self.first.setdefault(_key(name), name)

    def __call__(self, tree: Tree) -> Tree:
        if tree.kind == "name":
            return tree.made("name", self.name(tree.value))
        if tree.squared_name and (square := self.squares.get(self.name(tree.squared_name))):
            return tree.made("name", square)
        return replace(tree, parts=tuple(map(self, tree.parts)))


def _key(name: str) -> str:
    return re.sub(r"(?<=[A-Za-z])_(?=[0-9])", "", name)


def _items(left: Tree) -> tuple[Tree, ...]:
    return left.parts if left.kind == "group" else (left,)


def _is_finite_list(tree: Tree) -> bool:
    last = tree.parts[-1] if tree.parts else tree
    is_endless = (last.kind == ".." and not last.parts) or {"oo", "inf"} & {*tree.names()}
    return any(part.kind == ".." for part in tree.walk()) and not is_endless
