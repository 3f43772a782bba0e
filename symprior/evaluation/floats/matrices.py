"""Matrices in floats, by QR and Cholesky factors, in memory that is linear in the data.

A sum of squares M = Σ A'WA is never formed, as that would square its condition number. Its rows
W^½ A are stacked and reduced to a triangle R with R'R = M. That gives its determinant, its rank,
solves with it, and least squares. A word is applied from the right, so that no matrix of n by n
arises on the way to a vector.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import scipy
from sympy import Expr, S

from symprior.core import matrices as nodes
from symprior.core.domain import Domain
from symprior.core.errors import RangeError, UndecidedError
from symprior.core.matrices import Atom, Matrix, Term, Word, holds, measures_in
from symprior.core.nodes import Over, ProductOver, free
from symprior.core.symbols import fresh
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.floats.matrix_factors import Fit, Reduction, definite_triangle
from symprior.evaluation.floats.matrix_rounding import (
    CANCELLED,
    fit_behind,
    peaks,
    share_of_data,
    uncancelled,
    without_noise,
)
from symprior.evaluation.precise.matrices import duplication_matrix
from symprior.evaluation.precise.matrix_formulas import MatrixFormulas, MatrixValues
from symprior.special.certified import Number

Array = np.ndarray
T = TypeVar("T")

LARGEST_DENSE = 5000  # rows of a square matrix that is written out
_DIGITS = 17


class SingularError(RangeError):
    """A matrix has no inverse, or is not positive definite."""

    def __init__(self, matrix: Matrix) -> None:
        super().__init__("A matrix that must be positive definite is singular, or nearly so.")
        self.matrix = matrix


class Arrays(MatrixFormulas):
    def __init__(self, values: MatrixValues) -> None:
        super().__init__(values, _DIGITS)

    def __getstate__(self) -> dict[str, Any]:
        return {"values": self.values}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Arrays.__init__(self, state["values"])

    def at(self, values: MatrixValues) -> "Arrays":
        """What the new values do not touch is kept, such as the factors of a design."""
        moved = type(self)({**self.values, **values})
        moved.memo = {key: v for key, v in self.memo.items() if not holds(key[-1], *values)}
        return moved

    def share(self, other: "Arrays", changed: MatrixValues) -> None:
        """Take over what `other`, which is this one at some changed values, has worked out."""
        self.memo |= {key: v for key, v in other.memo.items() if not holds(key[-1], *changed)}

    def _once(self, kind: str, node: Any, find: Callable[[], T]) -> T:
        if (kind, node) not in self.memo:
            self.memo[kind, node] = find()
        value: T = self.memo[kind, node]
        return value

    # Matrices.

    def __call__(self, atom: Atom) -> Array:
        return self._once("dense", atom, lambda: self._dense(atom))

    def _eye(self, size: Expr) -> Array:
        count = self.size(size)
        if count > LARGEST_DENSE:
            raise UndecidedError(
                f"This needs a matrix of {count} by {count}, and the limit is {LARGEST_DENSE}."
            )
        return np.eye(count)

    def _dense(self, atom: Atom) -> Array:
        match atom:
            case Matrix():
                return self._whole(atom)
            case nodes.Letter():
                return np.broadcast_to(self.values[atom.symbol], tuple(map(self.size, atom.shape)))
            case nodes.Ones():
                return np.ones((self.size(atom.rows), 1))
            case nodes.Transposed():
                return self(atom.atom).T
            case nodes.Named():
                return self(atom.matrix)
            case nodes.Minimiser():
                return self._fit(atom).estimate
            case nodes.Block():
                return np.block([list(map(self, row)) for row in atom.cells])
            case nodes.Duplicated():
                self._eye(atom.matrix.rows**2)
                inner = self(atom.matrix)
                duplication = duplication_matrix(len(inner))
                return duplication.T @ np.kron(inner, inner) @ duplication
            case nodes.Row():
                return self(atom.letter)[self.size(atom.index) - 1, :, None]
            case nodes.Column():
                return self._entries(atom)[:, None]
            case nodes.RowMean():
                return self(atom.body.letter).mean(axis=0)[:, None]
            case nodes.Scatter():
                centred = self._centred(atom)
                return centred.T @ centred
        return self._applied(atom, self._eye(atom.columns))

    def _centred(self, scatter: nodes.Scatter) -> Array:
        centred = self._sample(scatter)
        for _ in range(2):  # the second pass takes out the rounding error of the mean
            centred = centred - centred.mean(axis=0)
        return without_noise(centred, self._noise_in_sample(scatter))

    def _sample(self, scatter: nodes.Scatter) -> Array:
        (row,) = scatter.atoms(nodes.Row)
        return self(row.letter)

    def _noise_in_sample(self, scatter: nodes.Scatter) -> Array:
        sample = self._sample(scatter)
        return share_of_data(sample) * peaks(sample)

    def _whole(self, matrix: Matrix) -> Array:
        """With zeros for each column that is all rounding error."""
        if len(matrix.terms) < 2:
            return self._sum(matrix, None)
        sizes = self._uncancelled(matrix)
        estimate = fit_behind(matrix)
        if estimate is None:
            return without_noise(self._sum(matrix, None), CANCELLED * sizes)
        residuals = self._fit(estimate).residuals
        if np.all(peaks(residuals) > CANCELLED * sizes):
            return residuals
        ((design, _, target),) = estimate.fits
        return without_noise(residuals, share_of_data(self(design), self(target)) * sizes)

    def _uncancelled(self, matrix: Matrix) -> Array:
        def product(word: Word) -> Array:
            array = self._word(word, None)
            assert array is not None  # as the word is not empty
            return array

        return uncancelled(matrix, self.number, product)

    def _sum(self, matrix: Matrix, operand: Array | None) -> Array:
        terms = [self._term(term, matrix, operand) for term in matrix.terms]
        if not terms:
            width = self.size(matrix.columns) if operand is None else operand.shape[1]
            return np.zeros((self.size(matrix.rows), width))
        total: Array = sum(terms[1:], terms[0])
        if len(terms) == 1 or operand is None:
            return total
        return without_noise(total, CANCELLED * np.max(list(map(peaks, terms)), axis=0))

    def _term(self, term: Term, matrix: Matrix, operand: Array | None) -> Array:
        product = self._word(term.word, operand)
        if product is None:
            product = self._eye(matrix.rows)
        return product if term.coefficient == 1 else float(self.number(term.coefficient)) * product

    def _word(self, word: Word, operand: Array | None) -> Array | None:
        """None stands for the identity."""
        for atom in reversed(word):
            operand = self(atom) if operand is None else self._applied(atom, operand)
        return operand

    def _applied(self, atom: Atom, operand: Array) -> Array:
        match atom:
            case Matrix():
                return self._sum(atom, operand)
            case nodes.Named():
                return self._sum(atom.matrix, operand)
            case nodes.Diagonal():
                return self._entries(atom)[:, None] * operand
            case nodes.Inverse():
                return self._solved(atom.matrix, operand)
        return self(atom) @ operand

    def _solved(self, matrix: Matrix, operand: Array) -> Array:
        if self._is_a_sum_of_squares(matrix):
            return scipy.linalg.cho_solve((self._regular_triangle(matrix), False), operand)
        if not Reduction.of(self(matrix)).has_full_rank():
            raise SingularError(matrix)
        return np.linalg.solve(self(matrix), operand)

    # Sums of squares.

    def _is_a_sum_of_squares(self, matrix: Matrix) -> bool:
        """By its form, and by the signs of its scalars at these values."""
        for term in matrix.terms:
            _, middle = _halves(term.word)
            if self.number(term.coefficient) < 0 or len(middle) > 1:
                return False
            if middle and not self._has_root(*middle):
                return False
        return True

    def _has_root(self, atom: Atom) -> bool:
        if isinstance(atom, Matrix | nodes.Named | nodes.Inverse):
            return self._is_a_sum_of_squares(atom if isinstance(atom, Matrix) else atom.matrix)
        if isinstance(atom, nodes.Diagonal):
            return bool(np.all(self._entries(atom) >= 0))
        return isinstance(atom, nodes.Scatter) or self._cholesky(atom) is not None

    def _cholesky(self, atom: Atom) -> Array | None:
        def upper() -> Array | None:
            dense = self(atom)
            if not np.allclose(dense, dense.T, rtol=1e-9, atol=1e-12 * np.abs(dense).max()):
                return None
            return definite_triangle(dense)

        return self._once("cholesky", atom, upper)

    def root(self, matrix: Matrix, operand: Array | None = None) -> Array:
        """Some F with F'F = B'MB, for the operand B."""
        if not self._is_a_sum_of_squares(matrix):
            triangle = self.triangle(matrix)
            return triangle if operand is None else triangle @ operand
        blocks = []
        for term in matrix.terms:
            right, middle = _halves(term.word)
            rows = self._word(right, operand)
            if rows is None:
                rows = self._eye(matrix.rows)
            if middle:
                rows = self._root_of_atom(middle[0], rows)
            if term.coefficient != 1:
                rows = float(self.context.sqrt(self.number(term.coefficient))) * rows
            blocks.append(rows)
        return blocks[0] if len(blocks) == 1 else np.vstack(blocks)

    def _root_of_atom(self, atom: Atom, operand: Array) -> Array:
        match atom:
            case Matrix():
                return self.root(atom, operand)
            case nodes.Named():
                return self.root(atom.matrix, operand)
            case nodes.Inverse():
                return scipy.linalg.solve_triangular(
                    self._regular_triangle(atom.matrix), operand, "T"
                )
            case nodes.Diagonal():
                return np.sqrt(self._entries(atom))[:, None] * operand
            case nodes.Scatter():
                return self._centred(atom) @ operand
        return self._cholesky(atom) @ operand

    def _reduction(self, matrix: Matrix) -> Reduction:
        while isinstance(matrix.atom, nodes.Named):
            matrix = matrix.atom.matrix
        return self._once("reduction", matrix, lambda: Reduction.of(self.root(matrix)))

    def triangle(self, matrix: Matrix) -> Array:
        """An upper triangle R with R'R = M."""
        if self._is_a_sum_of_squares(matrix):
            return self._reduction(matrix).triangle
        triangle = self._cholesky(matrix)
        if triangle is None:
            raise SingularError(matrix)
        return triangle

    def _is_definite(self, matrix: Matrix) -> bool:
        if not self._is_a_sum_of_squares(matrix):
            return self._cholesky(matrix) is not None
        reduction = self._reduction(matrix)
        return self._once(
            "definite", matrix, lambda: reduction.has_full_rank(self._noise_in_root(matrix))
        )

    def _noise_in_root(self, matrix: Matrix) -> Array:
        """For each of its columns, the norm of the error that cancellation leaves."""
        noise = np.zeros(self.size(matrix.columns))
        for term in matrix.terms:
            weight = float(self.context.sqrt(self.number(term.coefficient)))
            noise += weight * self._noise_in_square(term.word)
        return noise

    def _noise_in_square(self, word: Word) -> Array | float:
        match _halves(word):
            case (), (nodes.Scatter() as scatter,):
                return np.sqrt(self.size(scatter.size)) * self._noise_in_sample(scatter)
            case (), (nodes.Named() as named,):
                return self._noise_in_root(named.matrix)
            case (), (Matrix() as inner,):
                return self._noise_in_root(inner)
            case (Matrix() | nodes.Named() as rows,), (() | (nodes.Diagonal(),)) as middle:
                weights = self._entries(middle[0]).sum() if middle else self.size(rows.rows)
                sizes = self._uncancelled(rows if isinstance(rows, Matrix) else rows.matrix)
                return np.sqrt(weights) * CANCELLED * sizes
        return 0.0

    def spreads(self, matrix: Matrix) -> Array:
        """The roots of its diagonal, which may fit in floats where the diagonal does not."""
        return np.array([scipy.linalg.norm(column) for column in self.root(matrix).T])

    def _regular_triangle(self, matrix: Matrix) -> Array:
        if not self._is_definite(matrix):
            raise SingularError(matrix)
        return self.triangle(matrix)

    def _fit(self, node: nodes.Minimiser) -> Fit:
        return self._once("fit", node, lambda: self._least_squares(node))

    def _least_squares(self, node: nodes.Minimiser) -> Fit:
        (design, weight, target), *others = node.fits
        if not others and design.atom is not None and weight.word == ():
            rows, targets = self(design), self(target)
            reduction = self._reduction(_gram(design))
        else:
            rows = np.vstack([self.root(w, self(a)) for a, w, _ in node.fits])
            targets = np.vstack([self.root(w, self(c)) for _, w, c in node.fits])
            reduction = Reduction.of(rows)
        if not reduction.has_full_rank():
            raise SingularError(_gram(design))
        return reduction.fit(rows, targets)

    # Scalars.

    def measure(self, node: Expr) -> Number:
        context = self.context
        if isinstance(node, ProductOver):
            return self._product(node)
        if isinstance(node, Over):
            return context.mpf(self._entries(node).sum())
        if isinstance(node, nodes.Det):
            return self._det(node.matrix)
        if isinstance(node, nodes.Entry):
            return context.mpf(self(node.matrix)[self.size(node.place) - 1, 0])
        if isinstance(node, nodes.Trace):
            return context.mpf(np.trace(self(node.matrix)))
        residual = self(node.matrix)
        if not self._is_a_sum_of_squares(node.weight):
            return context.mpf((residual.T @ self._sum(node.weight, residual)).item())
        return context.mpf(scipy.linalg.norm(self.root(node.weight, residual).ravel())) ** 2

    def _det(self, matrix: Matrix) -> Number:
        if self._is_a_sum_of_squares(matrix):
            with np.errstate(divide="ignore"):
                sign, log = 1, 2 * np.log(np.abs(np.diag(self.triangle(matrix)))).sum()
        else:
            sign, log = np.linalg.slogdet(self(matrix))
        return int(sign) * self.context.exp(log)

    def _product(self, node: ProductOver) -> Number:
        logs = self._entries(node, log=True)
        if np.isnan(logs).any():  # some factor is not positive
            return self.context.fprod(self._entries(node).tolist())
        return self.context.exp(logs.sum())

    def _entries(self, node: Over, log: bool = False) -> Array:
        return self._once(f"entries {log}", node, lambda: self._at_each_index(node, log))

    def _at_each_index(self, node: Over, log: bool) -> Array:
        count = self.size(node.size)
        numbers = {x: self.values[x] for x in free(node.body) if x != node.index}
        names: dict[Expr, Any] = {}
        for part in measures_in(node.body):
            names[part] = fresh("q", [*numbers, *names.values()])
            numbers[names[part]] = self._along(part, node, count)
        numbers[node.index] = np.arange(1, count + 1)
        return np.broadcast_to(self.elementwise(node.body.xreplace(names), numbers, log), count)

    def elementwise(self, formula: Expr, numbers: MatrixValues, log: bool) -> Array:
        function = Function(formula, Domain(), log=log)
        return function(*(np.asarray(numbers[x], dtype=float) for x in function.symbols))

    def _along(self, part: Expr, node: Over, count: int) -> Array | float:
        if not holds(part, node.index):
            return float(self.number(part))
        if isinstance(part, nodes.Entry) and not holds(part.matrix, node.index):
            return self(part.matrix)[:count, 0]
        return np.array([float(self.at({node.index: S(k + 1)}).number(part)) for k in range(count)])

    def passes(self, test: nodes.MatrixTest) -> bool:
        if isinstance(test, nodes.AllPositive):
            return bool(np.all(self(test.matrix) > 0))
        if isinstance(test, nodes.FullRank):
            return self._is_definite(_gram(test.matrix))
        return self._is_definite(test.matrix)


def _gram(matrix: Matrix) -> Matrix:
    atom = matrix.atom or matrix
    turned = atom.atom if isinstance(atom, nodes.Transposed) else nodes.Transposed(atom)
    return Matrix(matrix.columns, matrix.columns, Term(S.One, turned, atom))


def _halves(word: Word) -> tuple[Word, Word]:
    """The B and the M of a word B'MB."""
    depth = 0
    while 2 * depth + 2 <= len(word) and _are_transposes(word[depth], word[-1 - depth]):
        depth += 1
    return word[len(word) - depth :], word[depth : len(word) - depth]


def _are_transposes(first: Atom, second: Atom) -> bool:
    if first == nodes.Transposed(second) or second == nodes.Transposed(first):
        return True
    return first == second and isinstance(first, nodes.DefiniteLetter | nodes.Diagonal)
