"""Small matrices in mpmath, exactly as their formulas read: with inverses, and entry by entry."""

from typing import Any

import numpy as np
from sympy import Expr, S

from symprior.core import matrices as nodes
from symprior.core.matrices import Atom, Matrix, holds
from symprior.core.nodes import Over, ProductOver, Shown
from symprior.evaluation.precise.matrix_formulas import MatrixFormulas, MatrixValues
from symprior.special.certified import NoValueError, Number

Dense = Any  # a matrix of mpmath
_SINGULAR = 1e-6  # a least eigenvalue, relative to the greatest


class SmallMatrices(MatrixFormulas):
    def __call__(self, expr: Expr) -> Dense:
        """A scalar too is a matrix."""
        if isinstance(expr, Shown):
            return self(expr.body)
        if not isinstance(expr, Atom):
            return self.context.matrix([[self.number(expr)]])
        key = ("dense", expr)
        if key not in self.memo:
            self.memo[key] = self._dense(expr)
        return self.memo[key]

    def at(self, values: MatrixValues) -> "SmallMatrices":
        moved = SmallMatrices({**self.values, **values}, self.digits)
        moved.memo = {key: v for key, v in self.memo.items() if not holds(key[-1], *values)}
        return moved

    def floats(self, expr: Expr) -> np.ndarray:
        return np.array(self(expr).tolist(), dtype=float)

    def _each(self, node: Over) -> list[Dense]:
        places = range(1, self.size(node.size) + 1)
        return [self.at({node.index: S(k)})(node.body) for k in places]

    def _dense(self, atom: Atom) -> Dense:
        context = self.context
        match atom:
            case Matrix():
                return self._sum(atom)
            case nodes.Letter():
                return context.matrix(self.values[atom.symbol].tolist())
            case nodes.Ones():
                return context.ones(self.size(atom.rows), 1)
            case nodes.Transposed():
                return self(atom.atom).T
            case nodes.Inverse():
                return self._inverse(self(atom.matrix))
            case nodes.Duplicated():
                duplication = context.matrix(
                    duplication_matrix(self.size(atom.matrix.rows)).tolist()
                )
                entries = np.array(self(atom.matrix).tolist(), dtype=object)
                return (
                    duplication.T * context.matrix(np.kron(entries, entries).tolist()) * duplication
                )
            case nodes.OfMatrix():
                return self(atom.matrix)
            case nodes.Block():
                cells = [[np.array(self(c).tolist(), dtype=object) for c in r] for r in atom.cells]
                return context.matrix(np.block(cells).tolist())
            case nodes.Row():
                return self(atom.letter)[self.size(atom.index) - 1, :].T
        return self._over_an_index(atom)

    def _over_an_index(self, atom: Over) -> Dense:
        first, *rest = each = self._each(atom)
        if isinstance(atom, nodes.RowMean):
            return sum(rest, first) / len(each)
        if isinstance(atom, nodes.Scatter):
            return sum((row * row.T for row in rest), first * first.T)
        entries = [value[0, 0] for value in each]
        if isinstance(atom, nodes.Diagonal):
            return self.context.diag(entries)
        return self.context.matrix(entries)

    def _sum(self, matrix: Matrix) -> Dense:
        rows, columns = map(self.size, matrix.shape)
        total = self.context.zeros(rows, columns)
        for term in matrix.terms:
            first, *rest = [self(atom) for atom in term.word] or [self.context.eye(rows)]
            for factor in rest:
                first = first * factor
            total += self.number(term.coefficient) * first
        return total

    def _inverse(self, matrix: Dense) -> Dense:
        try:
            return self.context.inverse(matrix)
        except (ZeroDivisionError, TypeError):  # mpmath finds no pivot in a column of zeros
            raise NoValueError("a matrix is singular") from None

    def measure(self, node: Expr) -> Number:
        context = self.context
        if isinstance(node, Over):
            combine = context.fprod if isinstance(node, ProductOver) else context.fsum
            return combine(value[0, 0] for value in self._each(node))
        matrix = self(node.matrix)
        if isinstance(node, nodes.Det):
            return context.mpf(context.det(matrix))
        if isinstance(node, nodes.Entry):
            return context.mpf(matrix[self.size(node.place) - 1, 0])
        if isinstance(node, nodes.Quadratic):
            matrix = matrix.T * self(node.weight) * matrix
        return context.fsum(matrix[k, k] for k in range(matrix.rows))

    def passes(self, test: nodes.MatrixTest) -> bool:
        """With room to spare, so that a point is well conditioned."""
        matrix = self.floats(test.matrix)
        if isinstance(test, nodes.AllPositive):
            return bool(np.all(matrix > 0))
        if isinstance(test, nodes.FullRank):
            matrix = matrix.T @ matrix
        sizes = np.linalg.eigvalsh(matrix)
        return bool(np.allclose(matrix, matrix.T) and sizes[0] > _SINGULAR * max(sizes[-1], 1))


def duplication_matrix(size: int) -> np.ndarray:
    """It takes the lower triangle of a symmetric matrix, by columns, to all its entries."""
    columns, rows = np.triu_indices(size)
    matrix = np.zeros((size * size, len(rows)))
    places = np.arange(len(rows))
    matrix[rows * size + columns, places] = matrix[columns * size + rows, places] = 1
    return matrix
