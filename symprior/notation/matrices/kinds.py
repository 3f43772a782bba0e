"""Which names are vectors or matrices.

A space such as R^k says so, and so does a place in a family. Within a product, a name with no range
is a vector if it follows a matrix or is transposed, and a capital is a matrix if it meets one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from symprior.core.matrices import DefiniteLetter, Letter, RowsLetter
from symprior.families.matrices.table import Slot, variable_of
from symprior.notation.matrices.calls import (
    NORMAL,
    MatrixCall,
    family_of,
    matched,
    may_be_multivariate_normal,
)
from symprior.printing.names import Name
from symprior.syntax.matrices import OF_ENTRIES
from symprior.syntax.parser import name_or_number
from symprior.syntax.subscripts import taken_apart
from symprior.syntax.trees import Tree

_PASSES = 3  # as one name's kind may settle another's
_CONSTANTS = ("e", "pi", "oo")


class Kind(Enum):
    VECTOR = auto()  # also y, where the text has y[i]
    MATRIX = auto()
    DEFINITE = auto()
    ROWS = auto()  # each x[i] is a vector


class Rank(NamedTuple):
    """Whether a value has several rows, and several columns."""

    is_tall: bool = False
    is_wide: bool = False

    def __bool__(self) -> bool:
        return self.is_tall or self.is_wide


SCALAR, COLUMN, FULL = Rank(), Rank(is_tall=True), Rank(is_tall=True, is_wide=True)


def stem_of(tree: Tree) -> str:
    return taken_apart(tree.value)[0]


def index_of(tree: Tree) -> str | None:
    """The i of a name such as y[i]."""
    stem, subscripts = taken_apart(tree.value)
    if not subscripts:
        return None
    if subscripts == [stem]:
        raise tree.error("In a model with matrices an index has no value. Give it as a covariate.")
    if len(subscripts) > 1 or not subscripts[0].isalpha():
        raise tree.error(
            "In a model with matrices a subscript is one index. For groups, use a design such as "
            "Z u, and for one entry, a product such as c'beta."
        )
    return subscripts[0]


def is_listing(tree: Tree) -> bool:
    return tree.kind == "group" and tree.value in ("[]", "()") and len(tree.parts) > 1


def is_of_entries(tree: Tree) -> bool:
    """Whether it is the sum or the mean of a vector."""
    return tree.kind == "call" and tree.value in OF_ENTRIES and len(tree.parts) == 1


@dataclass
class Kinds:
    of: dict[str, Kind] = field(default_factory=dict)
    spaces: dict[str, tuple[Tree, ...]] = field(default_factory=dict)  # the stated sizes
    indices: dict[str, Tree] = field(default_factory=dict)  # each with its size
    scalars: set[str] = field(default_factory=lambda: set(_CONSTANTS))  # stated to be so
    calls: dict[Tree, MatrixCall] = field(default_factory=dict)  # by their statements
    places: dict[str, Tree] = field(default_factory=dict)  # where each name was first used

    inherited: set[str] = field(default_factory=set)  # the letters of earlier results

    def inherit(self, letters: Mapping[str, Letter], scalars: Iterable[str]) -> None:
        self.scalars |= set(scalars)
        self.inherited |= set(letters)
        for name, letter in letters.items():
            kind = Kind.VECTOR if letter.columns == 1 else Kind.MATRIX
            self.of[name] = {DefiniteLetter: Kind.DEFINITE, RowsLetter: Kind.ROWS}.get(
                type(letter), kind
            )

    def is_identity(self, tree: Tree) -> bool:
        if tree.kind != "name":
            return tree.kind == "call" and tree.value == "I"
        is_taken = tree.value in self.of or tree.value in self.scalars
        return bool(re.fullmatch(r"I(_\w+|\d+)?", tree.value)) and not is_taken

    def mentioned(self, tree: Tree) -> bool:
        """Whether it holds anything but scalars."""
        for part in tree.walk():
            if part.kind == "name" and stem_of(part) in self.of:
                return True
            if part.kind in ("'", "ones") or is_listing(part) or self.is_identity(part):
                return True
            if is_of_entries(part) or (part.kind == "call" and part.value == "diag"):
                return True
        return False

    def rank(self, tree: Tree) -> Rank:
        if self.is_identity(tree):
            return FULL
        if tree.kind == "name":
            return self._rank_of_name(tree)
        if tree.kind == "ones":
            return COLUMN
        ranks = [rank for rank in map(self.rank, tree.parts) if rank]
        if is_listing(tree):
            return FULL if ranks else COLUMN
        if not ranks or tree.value in ("det", "trace") or is_of_entries(tree):
            return SCALAR
        if tree.kind == "'":
            return Rank(ranks[0].is_wide, ranks[0].is_tall)
        if tree.value == "diag":
            return FULL
        if tree.value == "abs" and ranks[0] == FULL:
            return SCALAR
        if tree.kind in ("*", "beside"):
            return Rank(ranks[0].is_tall, ranks[-1].is_wide)
        return max(ranks)

    def _rank_of_name(self, name: Tree) -> Rank:
        kind = self.of.get(stem_of(name))
        if kind is None:
            return SCALAR
        if index_of(name):
            return SCALAR if kind is Kind.VECTOR else COLUMN
        return COLUMN if kind is Kind.VECTOR else FULL

    def learn(self, statements: list[Tree], formulas: list[Tree]) -> None:
        for tree in (*statements, *formulas):
            for name in (part for part in tree.walk() if part.kind == "name"):
                self.places.setdefault(stem_of(name), name)
        for tree in statements:
            self._learn_stated(tree)
        for _ in range(_PASSES):
            for tree in statements:
                self._learn_from_call(tree)
            for tree in (*statements, *formulas):
                self._learn_from_products(tree)
        names = [part for tree in (*statements, *formulas) for part in tree.walk()]
        for name in names:
            if (
                name.kind == "name"
                and name.value.endswith("]")
                and stem_of(name) not in self.indices
            ):
                self.of.setdefault(stem_of(name), Kind.VECTOR)
        for tree in statements * _PASSES:
            self._learn_from_entries(tree)
        self._require_products_apart(names)

    def _require_products_apart(self, parts: list[Tree]) -> None:
        """Xb would be a scalar of its own, beside the X and the b that were meant."""
        names = [part for part in parts if part.kind == "name"]
        uses = Counter(map(stem_of, names))
        matrices = [name for name, kind in self.of.items() if kind is not Kind.VECTOR]
        for name, matrix in product(names, matrices):
            stem = stem_of(name)
            rest = stem.removeprefix(matrix)
            is_stated = stem in self.spaces or stem in self.scalars or stem in self.inherited
            if rest == stem or not rest[:1].isalpha() or is_stated:
                continue
            if rest in self.places or uses[matrix] == 1:
                raise name.error(
                    f"{stem} reads as one name. For a product, write '{matrix} {rest}'."
                )

    def _learn_stated(self, tree: Tree) -> None:
        if tree.is_assignment:
            self.scalars.add(tree.left.value)
        if tree.kind != "in" or tree.left.kind != "name":
            return
        name, where = stem_of(tree.left), tree.right
        if tree.left.value == f"{name}[{name}]":
            self.indices[name] = _last_of(where)
            self.scalars |= set(self.indices[name].names())
        elif where.kind == "space":
            self._learn_space(tree.left, where)
        elif where.value == "R" and name not in self.of and tree.left.value == name:
            self.scalars.add(name)

    def _learn_space(self, name: Tree, space: Tree) -> None:
        stem = stem_of(name)
        is_matrix = len(space.parts) == 2
        if index_of(name) and is_matrix:
            raise space.error("An array of matrices is not supported. Stack them into one design.")
        if stem in self.spaces and list(map(str, self.spaces[stem])) != list(map(str, space.parts)):
            raise space.error(f"{stem} is given two spaces.")
        kind = Kind.MATRIX if is_matrix else Kind.VECTOR
        self.of.setdefault(stem, Kind.ROWS if index_of(name) else kind)
        self.spaces[stem] = space.parts
        self.scalars |= set(space.names())
        self.scalars.discard(stem)

    def _is_open(self, tree: Tree) -> bool:
        """Whether it is a name that may be anything."""
        if tree.kind != "name" or self.is_identity(tree):
            return False
        name = stem_of(tree)
        return name not in self.of and name not in self.scalars and name not in self.indices

    def _as_vector(self, name: Tree) -> None:
        if self._is_open(name):
            self.of[stem_of(name)] = Kind.ROWS if index_of(name) else Kind.VECTOR

    def _as_definite(self, name: Tree) -> None:
        stem = stem_of(name)
        if index_of(name):
            raise name.error("An array of matrices is not supported.")
        if self._is_open(name) or self.of.get(stem) is Kind.MATRIX:
            self.of[stem] = Kind.DEFINITE

    def _learn_from_call(self, tree: Tree) -> None:
        is_positive = tree.kind == "compare" and tree.value == (">",) and tree.right.value == "0"
        if is_positive and self.of.get(tree.left.value) is Kind.MATRIX:
            self._as_definite(tree.left)
        call = tree.right.unbracketed.as_call() if tree.kind == "~" else None
        if call is None or tree.left.kind != "name":
            return
        name = family_of(call)
        if may_be_multivariate_normal(call) and self._has_matrix_spread(call, tree.left):
            name = NORMAL
        if name is None:
            return
        self.calls[tree] = own = matched(name, call)
        if re.fullmatch(r"N_[a-z0-9]", call.value) and stem_of(tree.left) not in self.spaces:
            size = name_or_number(call, call.value.removeprefix("N_"))
            self._learn_space(tree.left, call.made("space", None, size))
        for slot, value in [(variable_of(name), tree.left), *own.arguments]:
            if slot is Slot.DEFINITE:
                self._learn_definite(value)
            elif slot not in (Slot.POSITIVE, Slot.COUNT):
                self._as_vector(value.unbracketed)

    def _has_matrix_spread(self, call: Tree, variable: Tree) -> bool:
        """Or a capital with no range, beside a vector."""
        mean, spread = (argument.value for argument in call.arguments)
        if FULL in (self.rank(mean), self.rank(spread)):
            return self.rank(spread) == FULL
        has_capital = any(self._is_open(p) and _is_capital(p) for p in spread.walk())
        return has_capital and COLUMN in (self.rank(mean), self.rank(variable))

    def _learn_definite(self, tree: Tree) -> None:
        """In each term, the one matrix or the one capital is definite."""
        for term in tree.unbracketed.parts if tree.unbracketed.kind == "+" else [tree]:
            bases = [_base_of(factor) for factor in term.unbracketed.factors]
            shaped = [base for base in bases if self.rank(base)]
            squared = [f.left for f in term.unbracketed.factors if f.is_square]
            names = [base for base in bases if self._is_open(base) and base not in squared]
            capitals = list(filter(_is_capital, names))
            sums = [base for base in bases if base.kind == "+"]
            candidates = shaped or capitals or (names if len(bases) == 1 else sums)
            if len(candidates) == 1 and candidates[0].kind == "name":
                self._as_definite(candidates[0])
            elif len(candidates) == 1 and candidates[0].kind in ("+", "*", "beside"):
                self._learn_definite(candidates[0])
            elif len(shaped) > 1:
                for middle in filter(_is_capital, bases[1:-1]):
                    if self._is_open(middle):
                        self._as_definite(middle)

    def _learn_from_products(self, tree: Tree) -> None:
        for part in tree.walk():
            operand = part.parts[0].unbracketed if len(part.parts) == 1 else part
            if part.kind == "'" and self._is_open(operand) and not _is_capital(operand):
                self._as_vector(operand)
            elif (part.kind == "'" or part.value in _OF_MATRICES) and self._is_open(operand):
                self.of[stem_of(operand)] = Kind.MATRIX
            elif is_of_entries(part) or (part.value == "diag" and part.kind == "call"):
                self._learn_only_vector(operand)
            elif part.kind == "ones":
                self.scalars |= set(part.names())
            elif part.kind in ("*", "beside"):
                self._learn_from_factors([f for f in part.factors if f.kind != "invert"])

    def _learn_only_vector(self, formula: Tree) -> None:
        """The w of diag(1/w), as nothing else there can be the vector."""
        names = {part.value: part for part in formula.walk() if self._is_open(part)}
        if len(names) == 1 and not self.rank(formula):
            (name,) = names.values()
            if not index_of(name):
                self._as_vector(name)

    def _learn_from_factors(self, factors: list[Tree]) -> None:
        for k, factor in enumerate(factors):
            name = _base_of(factor)
            if not self._is_open(name):
                continue
            before = [rank for rank in map(self.rank, factors[:k]) if rank]
            after = [rank for rank in map(self.rank, factors[k + 1 :]) if rank]
            follows = bool(before) and before[-1].is_wide
            following = [f for f in factors[k + 1 : k + 2] if not self.is_identity(f)]
            precedes = any(self.rank(f).is_tall for f in following)
            if _is_capital(name) and not index_of(name) and precedes:
                self.of[stem_of(name)] = Kind.MATRIX
            elif follows and not after and factor is name and self._may_end(factors, k):
                self._as_vector(name)

    def _may_end(self, factors: list[Tree], k: int) -> bool:
        """In Σ g the g is a scalar, as a covariance is not applied to a name with no range."""
        before = _base_of(factors[k - 1])
        is_spread = self.is_identity(before) or (
            before.kind == "name" and self.of.get(stem_of(before)) is Kind.DEFINITE
        )
        return not is_spread or Rank(is_wide=True) in map(self.rank, factors[:k])

    def _learn_from_entries(self, tree: Tree) -> None:
        """A scalar family with a vector among its arguments has a vector for its variable."""
        if tree.kind != "~" or tree in self.calls or tree.left.kind != "name":
            return
        call = tree.right.unbracketed
        values = [argument.value for argument in call.arguments] if call.kind == "call" else [call]
        if COLUMN in map(self.rank, values) and self._is_open(tree.left):
            self.of[stem_of(tree.left)] = Kind.VECTOR


_OF_MATRICES = ("det", "trace", "inverse")


def _is_capital(name: Tree) -> bool:
    return name.kind == "name" and Name.of(name.value).is_letter and name.value[0].isupper()


def _base_of(factor: Tree) -> Tree:
    """The Σ of Σ⁻¹."""
    factor = factor.unbracketed
    if factor.kind == "^" or (factor.kind == "call" and factor.value == "inverse"):
        return _base_of(factor.left)
    return factor


def _last_of(where: Tree) -> Tree:
    """The n of 1..n or of {1, ..., n}."""
    first = next(part for part in where.walk() if not part.parts)
    if first.value != "1" or not any(part.kind == ".." for part in where.walk()):
        raise where.error("An index needs a range from 1, such as 'i in 1..n'.")
    last = where.right
    return last.right if last.kind == ".." and last.parts else last
