"""Vectors and matrices of symbolic size, and the numbers that are made from them.

A `Matrix` is a sum of terms, and a term is a scalar times a word: a product of atoms, in order. The
empty word is the identity, and the empty sum is zero. A vector is a matrix with one column. A
`Measure`, such as a determinant, is a scalar that may stand in any formula.

These nodes only hold their parts. Build them with `calculus/matrices/algebra.py`, and never with
SymPy's own operators, which would let their factors commute.
"""

from collections.abc import Iterator

from sympy import Basic, Expr, S, Symbol, postorder_traversal
from sympy.logic.boolalg import Boolean
from sympy.printing.str import StrPrinter

from symprior.core.nodes import Abbreviation, Node, Over, Sealed, Statement, free
from symprior.core.symbols import Index

Shape = tuple[Expr, Expr]


class _Spelt:
    """SymPy's printer would take some of these nodes for its own, which have the same names."""

    args: tuple[Basic, ...]

    def _sympystr(self, printer: StrPrinter) -> str:
        return f"{type(self).__name__}({', '.join(map(printer.doprint, self.args))})"


class Atom(_Spelt, Node):
    """A factor of a word."""

    @property
    def shape(self) -> Shape:
        raise NotImplementedError

    @property
    def rows(self) -> Expr:
        return self.shape[0]

    @property
    def columns(self) -> Expr:
        return self.shape[1]


Word = tuple[Atom, ...]


class Term(Basic):
    """Term(coefficient, *word)."""

    @property
    def coefficient(self) -> Expr:
        return self.args[0]

    @property
    def word(self) -> Word:
        return tuple(self.args[1:])


class Matrix(Atom):
    """Matrix(rows, columns, *terms). Within a word, it is a sum in brackets."""

    @property
    def shape(self) -> Shape:
        return self.args[0], self.args[1]

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(self.args[2:])

    @property
    def word(self) -> Word | None:
        """That of its only term."""
        return self.terms[0].word if len(self.terms) == 1 else None

    @property
    def atom(self) -> Atom | None:
        """The one atom that it consists of."""
        if self.word and len(self.word) == 1 and self.terms[0].coefficient == 1:
            return self.word[0]
        return None


class Letter(Atom):
    """Letter(symbol, rows, columns): a symbol with a shape."""

    @property
    def symbol(self) -> Symbol:
        return self.args[0]

    @property
    def shape(self) -> Shape:
        return self.args[1], self.args[2]


class DefiniteLetter(Letter):
    """One that is symmetric and positive definite."""


class RowsLetter(Letter):
    """The array whose rows are the vectors x[i]."""


class Ones(Atom):
    """Ones(n): the vector of ones."""

    @property
    def shape(self) -> Shape:
        return self.args[0], S.One


class Transposed(Atom):
    @property
    def atom(self) -> Atom:
        atom: Atom = self.args[0]
        return atom

    @property
    def shape(self) -> Shape:
        return self.atom.columns, self.atom.rows


class OfMatrix(Atom):
    """An atom that is made from one matrix, its last argument."""

    @property
    def matrix(self) -> Matrix:
        matrix: Matrix = self.args[-1]
        return matrix

    @property
    def shape(self) -> Shape:
        return self.matrix.shape


class Inverse(OfMatrix):
    """Inverse(matrix)."""


class Named(OfMatrix):
    """Named(name, matrix) prints as its name, and algebra keeps it whole."""

    @property
    def name(self) -> str:
        return str(self.args[0].name)


class Minimiser(OfMatrix):
    """Minimiser(fits, matrix): the x with the least Σ (c - Ax)'W(c - Ax), for each fit (A, W, c).

    The matrix is its formula, (Σ A'WA)⁻¹ Σ A'Wc, which would lose half the digits in floats.
    """

    @property
    def fits(self) -> list[tuple[Matrix, Matrix, Matrix]]:
        return [tuple(fit) for fit in self.args[0]]


class Duplicated(OfMatrix):
    """D'(M ⊗ M)D: the form tr(MUMV) of symmetric U and V, in their lower triangles by columns."""

    @property
    def shape(self) -> Shape:
        k = self.matrix.rows
        return k * (k + 1) / 2, k * (k + 1) / 2


class Block(Atom):
    """Block(*rows), each a tuple of matrices."""

    @property
    def cells(self) -> list[list[Matrix]]:
        return [list(row) for row in self.args]

    @property
    def shape(self) -> Shape:
        cells = self.cells
        return sum(row[0].rows for row in cells), sum(cell.columns for cell in cells[0])


class Row(Atom):
    """Row(letter, i): one row of an array, as a column."""

    @property
    def letter(self) -> Letter:
        letter: Letter = self.args[0]
        return letter

    @property
    def index(self) -> Index:
        index: Index = self.args[1]
        return index

    @property
    def shape(self) -> Shape:
        return self.letter.columns, S.One


class Column(Atom, Over):
    """The vector with a formula's value at each value of its index."""

    @property
    def shape(self) -> Shape:
        return self.size, S.One


class Diagonal(Atom, Over):
    """The same values, on a diagonal."""

    @property
    def shape(self) -> Shape:
        return self.size, self.size


class RowMean(Atom, Over):
    """The mean of a `Row`."""

    @property
    def shape(self) -> Shape:
        return self.body.rows, S.One


class Scatter(Atom, Over):
    """Σᵢ (yᵢ - ȳ)(yᵢ - ȳ)'. Its body is the difference."""

    @property
    def shape(self) -> Shape:
        return self.body.rows, self.body.rows


class Measure(_Spelt, Sealed):
    """A scalar that is made from matrices."""

    @property
    def matrix(self) -> Matrix:
        matrix: Matrix = self.args[0]
        return matrix


class Trace(Measure):
    """Of one word. That of a word with one row, such as a'b, is its value."""


class Det(Measure):
    """A determinant."""


class Quadratic(Measure):
    """Quadratic(r, W) is r'Wr."""

    @property
    def weight(self) -> Matrix:
        weight: Matrix = self.args[1]
        return weight


class Entry(Measure):
    """Entry(vector, place)."""

    @property
    def place(self) -> Expr:
        return self.args[1]


class MultiGamma(Measure):
    """MultiGamma(k, a) is π^(k(k - 1)/4) Πⱼ Γ(a - (j - 1)/2), for j in 1..k."""


class RealSpace(Basic):
    """RealSpace(n, k), to be printed."""


class MatrixTest(Boolean):
    """A condition on a matrix."""

    @property
    def matrix(self) -> Matrix:
        matrix: Matrix = self.args[0]
        return matrix


class FullRank(MatrixTest):
    """Its columns are independent."""


class Definite(MatrixTest):
    """It is positive definite."""


class AllPositive(MatrixTest):
    """Each entry of a vector is positive."""


def measures_in(expr: Basic) -> list[Expr]:
    """The outermost parts of a scalar formula that the scalar calculus cannot look into."""
    return list(dict.fromkeys(_measures(expr)))


def _measures(expr: Basic) -> Iterator[Expr]:
    if isinstance(expr, Measure | Abbreviation | Over):
        yield expr
    elif not isinstance(expr, Atom | MatrixTest):
        for part in expr.args:
            yield from _measures(part)


def definitions_in(expr: Basic) -> list[Statement]:
    """What each of its names stands for, inner ones first."""
    names = (node for node in postorder_traversal(expr) if isinstance(node, Named | Abbreviation))
    return [
        Statement.of(name, "=", name.matrix if isinstance(name, Named) else name.body)
        for name in dict.fromkeys(names)
    ]


def holds(expr: Basic, *symbols: Symbol) -> bool:
    return not free(expr).isdisjoint(symbols)
