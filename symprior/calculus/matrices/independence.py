"""Whether the entries of a vector are independent normals, by the form of its kernel."""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.matrices.algebra import inverse, minus, of, scaled
from symprior.core import matrices as nodes
from symprior.core.matrices import Atom, Letter, Matrix, holds
from symprior.core.parts import split


def independent_normals(density: Expr, y: Letter) -> tuple[Matrix, Matrix] | None:
    """The mean and the diagonal covariance of y."""
    _, kernel = split(density, y.symbol)
    if not isinstance(kernel, sp.exp):
        return None
    scalar, square = split(kernel.exp, y.symbol)
    if not isinstance(square, nodes.Quadratic) or square.matrix.rows != y.rows:
        return None
    if not is_diagonal(square.weight) or holds(square.weight, y.symbol):
        return None
    for residual in (square.matrix, scaled(-S.One, square.matrix)):
        mean = minus(of(y), residual)
        if not holds(mean, y.symbol):
            return mean, inverse(scaled(-2 * scalar, square.weight))
    return None


def is_diagonal(atom: Atom) -> bool:
    if isinstance(atom, Matrix):
        parts = [part for term in atom.terms for part in term.word]
        return atom.rows == atom.columns and all(map(is_diagonal, parts))
    if isinstance(atom, nodes.Inverse):
        return is_diagonal(atom.matrix)
    return isinstance(atom, nodes.Diagonal)
