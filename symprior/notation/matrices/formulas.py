"""Trees to matrices and their measures, with the shapes held to each other."""

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import product

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.matrices import algebra, measures
from symprior.calculus.matrices.algebra import lifted, of, plus, scaled, times, turned
from symprior.core import matrices as nodes
from symprior.core.building import power
from symprior.core.matrices import Letter, Matrix, holds, measures_in
from symprior.core.symbols import Index, symbol
from symprior.core.typed_form import typed
from symprior.notation.matrices.kinds import (
    Kind,
    Kinds,
    index_of,
    is_listing,
    is_of_entries,
    stem_of,
)
from symprior.notation.matrices.sizes import Sizes
from symprior.syntax.formulas import Scope, unknown_name
from symprior.syntax.functions import FUNCTIONS, function_name
from symprior.syntax.trees import Tree

IDENTITY = sp.Dummy("I")  # a factor of a scalar, until a sum or a family tells its size
_HIGHEST_POWER = 8


def described(value: Expr) -> str:
    if not isinstance(value, Matrix):
        return "a scalar"
    rows, columns = map(typed, value.shape)
    return f"a vector of {rows}" if value.columns == 1 else f"a matrix of {rows} by {columns}"


class Formulas:
    def __init__(self, kinds: Kinds, sizes: Sizes, scope: Scope, known: Mapping[str, Letter]):
        self.kinds = kinds
        self.sizes = sizes
        self.scope = scope
        self.indices: dict[Expr, Index] = {}  # one for each size
        self.inverted: list[tuple[Matrix, Tree]] = []
        self.positive: list[tuple[Matrix, Tree]] = []  # the vectors under logarithms and roots
        self.ones: list[tuple[Expr, Tree]] = []  # with their sizes
        self.letters = {name: known.get(name) or self._letter(name) for name in kinds.of}
        for name, letter in known.items():
            self._require_same(letter, self._letter(name), name)
        for name, size in kinds.indices.items():
            self.indices.setdefault(sizes.stated(size, counts_rows=True), Index(name))

    def _letter(self, name: str) -> Letter:
        kind = self.kinds.of[name]
        stated = self.kinds.spaces.get(name, ())
        is_design = kind is Kind.MATRIX and len(stated) == 2
        sizes = [self.sizes.stated(size, is_design and k == 0) for k, size in enumerate(stated)]
        if kind is Kind.ROWS:
            sizes.insert(0, self.sizes.unknown(name, 0))
        axes = 1 if kind in (Kind.VECTOR, Kind.DEFINITE) else 2
        sizes += [self.sizes.unknown(name, axis) for axis in range(len(sizes), axes)]
        rows, columns = sizes[0], sizes[-1]
        if kind is Kind.VECTOR:
            return Letter(symbol(name), rows, S.One)
        if kind is Kind.DEFINITE and rows != columns:
            raise self.kinds.places[name].error(f"{name} is a covariance, so it must be square.")
        shaped = {Kind.DEFINITE: nodes.DefiniteLetter, Kind.ROWS: nodes.RowsLetter}
        return shaped.get(kind, Letter)(symbol(name), rows, columns)

    def _require_same(self, letter: Letter, other: Letter, name: str) -> None:
        if not all(map(self.sizes.agree, letter.shape, other.shape)):
            raise self.kinds.places[name].error(
                f"{name} is {described(of(letter))} in the earlier result."
            )

    def index_over(self, size: Expr) -> Index:
        if size not in self.indices:
            taken = {*self.kinds.places, *(index.stem for index in self.indices.values())}
            is_sample = any(
                letter.rows == size != letter.columns != 1 for letter in self.letters.values()
            )
            letters = "ijlmrst" if is_sample else "jlimrst"
            self.indices[size] = Index(
                next((c for c in letters if c not in taken), f"j{len(taken)}")
            )
        return self.indices[size]

    def require_rows(self, value: Matrix, rows: Expr, tree: Tree) -> None:
        if not self.sizes.agree(value.rows, rows):
            raise tree.error(
                f"The shapes disagree: this is {described(value)}, where {typed(rows)} rows "
                "are needed."
            )

    def vector(self, tree: Tree, size: Expr) -> Matrix:
        """A scalar stands for each entry."""
        return self._as_vector(self.value(tree), size, tree)

    def _as_vector(self, value: Expr, size: Expr, tree: Tree) -> Matrix:
        if not isinstance(value, Matrix) and not holds(value, IDENTITY):
            return scaled(value, algebra.ones(size))
        if not isinstance(value, Matrix) or value.columns != 1:
            raise tree.error(f"A vector of {typed(size)} is expected here.")
        self.require_rows(value, size, tree)
        return value

    def square(self, tree: Tree, size: Expr) -> Matrix:
        return self._as_square(self.value(tree), size, tree)

    def _as_square(self, value: Expr, size: Expr, tree: Tree) -> Matrix:
        if not isinstance(value, Matrix) and holds(value, IDENTITY):
            return scaled(value.xreplace({IDENTITY: S.One}), algebra.identity(size))
        if not isinstance(value, Matrix) or value.columns == 1:
            raise tree.error(
                f"A matrix is expected here, and this is {described(value)}. Write a multiple of "
                "the identity with I, and a diagonal with diag(...)."
            )
        self.require_rows(value, size, tree)
        self.require_rows(algebra.transposed(value), size, tree)
        return value

    def scalar(self, tree: Tree) -> Expr:
        value = self.value(tree)
        if isinstance(value, Matrix) or holds(value, IDENTITY):
            raise tree.error("A scalar is expected here.")
        return value

    def value(self, tree: Tree) -> Expr:
        """A matrix, or else a scalar."""
        if not self.kinds.mentioned(tree):
            return self.scope.formula(self.scope.spelling(tree))
        if self.kinds.is_identity(tree):
            return self._identity(tree)
        if is_listing(tree):
            return self._listed(tree)
        match tree.kind:
            case "name":
                return self._name(tree)
            case "group" if len(tree.parts) == 1 and not tree.is_condition:
                return self.value(tree.operand)
            case "'":
                return self._transposed(tree)
            case "ones":
                return self._ones(tree)
            case "negate":
                return self._times(-S.One, self.value(tree.operand), tree)
            case "+":
                return self._sum(tree)
            case "*" | "beside":
                return self._product(tree)
            case "invert":
                return self._entrywise(lambda x: 1 / x, [self.value(tree.operand)], tree)
            case "^":
                return self._power(self.value(tree.left), self.scalar(tree.right), tree)
            case "call":
                return self._call(tree)
        raise tree.error("A formula is expected here.")

    def _transposed(self, tree: Tree) -> Expr:
        operand = self.value(tree.operand)
        if isinstance(operand, Matrix):
            return turned(operand)
        if not holds(operand, IDENTITY):
            raise tree.error(
                "This is the transpose of a scalar. Give a vector its space, as in 'a in R^k', and "
                "write a sum of entries as 1'x or sum(x)."
            )
        return operand

    def _ones(self, tree: Tree) -> Matrix:
        if tree.parts:
            size = self.sizes.stated(tree.operand)
        else:
            size = self.sizes.unknown(f"{tree.text} at {tree.start}", 0)
        self.ones.append((size, tree))
        return algebra.ones(size)

    def _identity(self, tree: Tree) -> Expr:
        if tree.kind == "call":
            return algebra.identity(self.sizes.stated(tree.operand))
        below = tree.value.removeprefix("I").lstrip("_")
        if below.isdigit() or below in self.kinds.scalars:
            size = tree.made("number" if below.isdigit() else "name", below)
            return algebra.identity(self.sizes.stated(size))
        return IDENTITY

    def _listed(self, tree: Tree) -> Matrix:
        rows = [row.parts if is_listing(row) else (row,) for row in tree.parts]
        if len(set(map(len, rows))) > 1:
            raise tree.error("The rows of a matrix must be of one length.")
        if len(rows) in self.sizes.given.values():
            self.index_over(S(len(rows)))  # no letter has this size, but by its data
        if len(rows[0]) == 1:
            return algebra.block([[lifted(self.scalar(cell))] for (cell,) in rows])
        return self._blocks([list(map(self._cell, row)) for row in rows], tree)

    def _cell(self, tree: Tree) -> Matrix:
        value = self.value(tree)
        if holds(value, IDENTITY):
            raise tree.error("Give the identity its size, as in I_k.")
        return value if isinstance(value, Matrix) else lifted(value)

    def _blocks(self, cells: list[list[Matrix]], tree: Tree) -> Matrix:
        """A 0 takes its shape from the blocks beside it."""
        heights = [self._shared([c.rows for c in row if c.terms], tree) for row in cells]
        columns = zip(*cells, strict=True)
        widths = [self._shared([c.columns for c in column if c.terms], tree) for column in columns]
        for j, k in product(range(len(heights)), range(len(widths))):
            if not cells[j][k].terms:
                cells[j][k] = algebra.zero(heights[j], widths[k])
        return algebra.block(cells)

    def _shared(self, sizes: list[Expr], tree: Tree) -> Expr:
        first, *others = sizes or [S.One]
        for other in others:
            if (first == 1) != (other == 1) or not self.sizes.agree(first, other):
                raise tree.error("The shapes disagree: these blocks do not line up.")
        return first

    def _name(self, tree: Tree) -> Expr:
        letter = self.letters[stem_of(tree)]
        index = index_of(tree)
        if index is None:
            return of(letter)
        if index not in self.kinds.indices:
            raise tree.error(f"The index {index} needs a range, such as '{index} in 1..n'.")
        size = self.sizes.stated(self.kinds.indices[index], counts_rows=True)
        self.require_rows(of(letter), size, tree)
        if letter.columns == 1:
            return measures.entry(of(letter), self.indices[size])
        return of(nodes.Row(letter, self.indices[size]))

    def _sum(self, tree: Tree) -> Expr:
        values = list(map(self.value, tree.parts))
        matrix = next((value for value in values if isinstance(value, Matrix)), None)
        if matrix is None:
            if len({holds(value, IDENTITY) for value in values}) > 1:
                raise tree.error("The shapes disagree: a scalar is added to a matrix.")
            return sp.Add(*values)
        terms = []
        for value, part in zip(values, tree.parts, strict=True):
            if matrix.columns == 1:
                value = self._as_vector(value, matrix.rows, part)
            elif not isinstance(value, Matrix):
                value = self._as_square(value, matrix.rows, part)
            if not all(map(self.sizes.agree, value.shape, matrix.shape)):
                raise part.error(
                    f"The shapes disagree: this is {described(value)}, and is added to "
                    f"{described(matrix)}."
                )
            terms.append(value)
        return plus(*terms)

    def _product(self, tree: Tree) -> Expr:
        """A word is closed as soon as it is a scalar, as in (x'y) z."""
        values = list(map(self.value, tree.parts))
        word = S.One
        closed = S.One
        for value, part in zip(values, tree.parts, strict=True):
            word = self._times(word, value, part)
            if isinstance(word, Matrix) and word.shape == (1, 1):
                closed *= _with_entries(measures.trace(word))
                word = S.One
        return self._times(closed, word, tree)

    def _times(self, left: Expr, right: Expr, tree: Tree) -> Expr:
        if not isinstance(left, Matrix) and not isinstance(right, Matrix):
            return left * right
        if not isinstance(left, Matrix) or not isinstance(right, Matrix):
            scalar, matrix = (right, left) if isinstance(left, Matrix) else (left, right)
            return scaled(scalar.xreplace({IDENTITY: S.One}), matrix)
        if left.columns == right.columns == 1:
            return self._entrywise(sp.Mul, [left, right], tree)
        is_outer = 1 in (left.columns, right.rows) and left.columns != right.rows
        if is_outer or not self.sizes.agree(left.columns, right.rows):
            raise tree.error(
                f"The shapes disagree: this is {described(right)}, and follows {described(left)}."
            )
        return times(left, right)

    def _power(self, base: Expr, exponent: Expr, tree: Tree) -> Expr:
        if not isinstance(base, Matrix) or base.columns == 1:
            return self._entrywise(lambda x: power(x, exponent), [base], tree, takes_identity=True)
        if not (exponent.is_Integer and 0 < abs(exponent) <= _HIGHEST_POWER):
            raise tree.error(f"The power of a matrix is a whole number, up to {_HIGHEST_POWER}.")
        base = self._as_square(base, base.rows, tree)
        if exponent < 0:
            self.inverted.append((base, tree))
            base = algebra.inverse(base)
        return reduce(times, [base] * abs(int(exponent)))

    def _call(self, call: Tree) -> Expr:
        values = list(map(self.value, call.parts))
        first = values[0]
        is_square = isinstance(first, Matrix) and first.columns != 1
        if call.value == "inverse":
            return self._power(first, -S.One, call)
        if call.value in ("det", "trace") or (call.value == "abs" and is_square):
            if not is_square:
                raise call.error(f"{call.value} takes a matrix of a stated size.")
            matrix = self._as_square(first, first.rows, call.operand)
            return measures.trace(matrix) if call.value == "trace" else measures.det(matrix)
        if call.value == "diag" or is_of_entries(call):
            return self._of_vector(first, call)
        name = function_name(call.value)
        if name is None:
            raise unknown_name(call, call.value)
        if name not in FUNCTIONS or len(values) not in FUNCTIONS[name].counts:
            raise call.error(f"{call.value} cannot take a vector here.")
        if name in ("log", "sqrt"):
            self._note_positive(first, call.left)
        return self._entrywise(FUNCTIONS[name].formula, values, call)

    def _of_vector(self, vector: Expr, call: Tree) -> Expr:
        if not isinstance(vector, Matrix) or vector.columns != 1:
            raise call.error(
                f"{call.value} takes a vector, and this is {described(vector)}. Give a vector its "
                "space, as in 'w in R^n'."
            )
        size = vector.rows
        if call.value == "diag":
            index = self.index_over(size)
            return measures.diagonal(measures.entry(vector, index), index, size)
        total = measures.trace(times(turned(algebra.ones(size)), vector))
        return total / size if call.value == "mean" else total

    def _note_positive(self, value: Expr, tree: Tree) -> None:
        if isinstance(value, nodes.Entry):
            value = value.matrix
        if isinstance(value, Matrix) and value.columns == 1:
            self.positive.append((value, tree))

    def _entrywise(
        self,
        function: Callable[..., Expr],
        values: list[Expr],
        tree: Tree,
        takes_identity: bool = False,
    ) -> Expr:
        vectors = [value for value in values if isinstance(value, Matrix)]
        has_identity = any(holds(value, IDENTITY) for value in values) and not takes_identity
        if has_identity or any(vector.columns != 1 for vector in vectors):
            raise tree.error("This takes scalars or vectors. Write an inverse as M^-1.")
        if not vectors:
            return function(*values)
        size = vectors[0].rows
        index = self.index_over(size)
        if any(holds(value, index) for value in values):
            raise tree.error("A function of a row is not supported. Apply it to the data.")
        entries = [measures.entry(self._as_vector(value, size, tree), index) for value in values]
        return measures.stacked(function(*entries), index, size)


def _with_entries(scalar: Expr) -> Expr:
    """xᵢ'β as entry i of Xβ."""
    entries: dict[Expr, Expr] = {}
    for node in measures_in(scalar):
        word = node.matrix.word if isinstance(node, nodes.Trace) else None
        for own in (word, algebra.reversed_word(word)) if word else ():
            first, *rest = own
            row = first.atom if isinstance(first, nodes.Transposed) else None
            if isinstance(row, nodes.Row) and not holds(sp.Tuple(*rest), row.index):
                vector = times(of(row.letter), *map(of, rest))
                entries[node] = measures.entry(vector, row.index)
    return scalar.xreplace(entries)


def letters_by_symbol(formulas: Formulas) -> dict[Symbol, Letter]:
    return {letter.symbol: letter for letter in formulas.letters.values()}
