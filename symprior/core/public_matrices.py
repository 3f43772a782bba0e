"""Matrices and their measures as SymPy's own matrix expressions."""

from collections.abc import Callable

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.matrices.expressions.diagonal import DiagMatrix

from symprior.core import matrices as nodes

Public = Callable[[Basic], Basic]


def public_matrix(node: Basic, public: Public) -> Basic:
    """`public` converts the parts."""
    if isinstance(node, nodes.Measure):
        return _measure(node, public)
    if isinstance(node, nodes.MatrixTest):
        test = {nodes.FullRank: sp.Q.fullrank, nodes.Definite: sp.Q.positive_definite}
        return test.get(type(node), sp.Q.positive)(public(node.matrix))
    rows, columns = map(public, node.shape)
    match node:
        case nodes.Matrix():
            return _sum(node, public)
        case nodes.Letter():
            return sp.MatrixSymbol(node.symbol.name, rows, columns)
        case nodes.Ones():
            return sp.OneMatrix(rows, 1)
        case nodes.Transposed():
            return sp.Transpose(public(node.atom))
        case nodes.Inverse():
            return sp.Inverse(public(node.matrix))
        case nodes.Duplicated():
            inner = public(node.matrix)
            duplication = sp.MatrixSymbol(f"D_{inner.rows}", inner.rows**2, rows)
            return sp.MatMul(duplication.T, sp.KroneckerProduct(inner, inner), duplication)
        case nodes.OfMatrix():
            return public(node.matrix)
        case nodes.Block():
            return _block(node, public)
        case nodes.Row():
            place = public(node.index)
            return sp.Transpose(public(node.letter)[place - 1 : place, :])
        case nodes.Column() | nodes.Diagonal():
            i = public(node.index)
            entries = sp.Lambda((i, sp.Dummy("j")), public(node.body).xreplace({i: i + 1}))
            column = sp.FunctionMatrix(rows, 1, entries)
            return column if isinstance(node, nodes.Column) else DiagMatrix(column)
    return _of_rows(node, public)


def _sum(matrix: nodes.Matrix, public: Public) -> Basic:
    rows, columns = map(public, matrix.shape)
    terms = []
    for term in matrix.terms:
        factors = [public(atom) for atom in term.word] or [sp.Identity(rows)]
        if term.coefficient != 1:
            factors.insert(0, public(term.coefficient))
        terms.append(sp.MatMul(*factors) if len(factors) > 1 else factors[0])
    if not terms:
        return sp.ZeroMatrix(rows, columns)
    return sp.MatAdd(*terms) if len(terms) > 1 else terms[0]


def _block(block: nodes.Block, public: Public) -> Basic:
    def cell_of(cell: nodes.Matrix) -> Basic:
        if cell.shape != (1, 1):
            return public(cell)
        return sp.ImmutableMatrix([[sum(public(term.coefficient) for term in cell.terms)]])

    cells = [list(map(cell_of, row)) for row in block.cells]
    if all(cell.shape == (1, 1) for row in cells for cell in row):
        return sp.ImmutableMatrix([[cell[0, 0] for cell in row] for row in cells])
    return sp.BlockMatrix(cells)


def _of_rows(node: nodes.RowMean | nodes.Scatter, public: Public) -> Basic:
    (row,) = node.atoms(nodes.Row)
    array = public(row.letter)
    ones = sp.OneMatrix(array.rows, 1)
    mean = sp.MatMul(1 / array.rows, array.T, ones)
    if isinstance(node, nodes.RowMean):
        return mean
    centred = sp.MatAdd(array, sp.MatMul(-1, ones, sp.Transpose(mean)))
    return sp.MatMul(sp.Transpose(centred), centred)


def _measure(node: nodes.Measure, public: Public) -> Expr:
    """SymPy counts entries from 0, and has no scalar for a matrix with one entry but its trace."""
    first, *rest = map(public, node.args)
    if isinstance(node, nodes.Trace):
        return sp.Trace(first)
    if isinstance(node, nodes.Det):
        return sp.Determinant(first)
    if isinstance(node, nodes.Quadratic):
        weights = [weight for weight in rest if not weight.is_Identity]
        return sp.Trace(sp.MatMul(sp.Transpose(first), *weights, first))
    if isinstance(node, nodes.Entry):
        return sp.matrices.expressions.matexpr.MatrixElement(first, rest[0] - 1, 0)
    j = Symbol("j")
    gammas = sp.Product(sp.gamma(rest[0] - (j - 1) / 2), (j, 1, first))
    return sp.pi ** (first * (first - 1) / 4) * gammas
