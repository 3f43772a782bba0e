"""Matrices whose entries are all written out, such as [[1, r], [r, 1]], which SymPy can work on."""

from functools import reduce
from operator import mul

import sympy as sp

from symprior.core.matrices import Atom, Block, Inverse, Matrix, Transposed

_LARGEST_INVERTED = 4


def written_out(atom: Atom) -> sp.Matrix | None:
    if not all(size.is_Integer for size in atom.shape):
        return None
    if isinstance(atom, Matrix):
        return _sum(atom)
    if isinstance(atom, Block):
        cells = [[written_out(cell) for cell in row] for row in atom.cells]
        is_whole = all(cell is not None for row in cells for cell in row)
        return sp.Matrix.vstack(*(sp.Matrix.hstack(*row) for row in cells)) if is_whole else None
    if isinstance(atom, Transposed):
        inner = written_out(atom.atom)
        return None if inner is None else inner.T
    if isinstance(atom, Inverse) and atom.rows <= _LARGEST_INVERTED:
        inner = written_out(atom.matrix)
        return None if inner is None else inner.adjugate() / inner.det(method="berkowitz")
    return None


def _sum(matrix: Matrix) -> sp.Matrix | None:
    total = sp.zeros(*matrix.shape)
    for term in matrix.terms:
        factors = [written_out(atom) for atom in term.word]
        if any(factor is None for factor in factors):
            return None
        total += term.coefficient * reduce(mul, factors, sp.eye(matrix.rows))
    return total
