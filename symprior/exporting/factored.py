"""Matrices such as X'WX + V⁻¹, which are never formed, as that would lose half the digits.

Each is Σ A'WA, and so B'B for the B whose rows are those of each W^½ A. With B = QR, its
determinant, its systems and the least-squares fit all come from the triangle R.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple, Protocol

import sympy as sp
from sympy import Expr, S

from symprior.core import matrices as nodes
from symprior.core.matrices import Atom, Matrix, Word
from symprior.exporting.lowering import Lowering
from symprior.exporting.program import array_call, call, loop
from symprior.exporting.sizes import is_wide

_Root = Callable[[Expr, bool], Expr]  # (an array, whether it is a vector) → W^½ times it


class Arrays(Protocol):
    to: Lowering

    def array(self, atom: Atom) -> Expr: ...


class _Block(NamedTuple):
    root: _Root
    design: Expr  # A
    rows: Expr
    is_tall: bool  # if A is more than the identity


class Factored:
    """Each method gives None for a matrix of another form."""

    def __init__(self, arrays: Arrays) -> None:
        self.array, self.to = arrays.array, arrays.to

    def triangle(self, matrix: Matrix) -> Expr | None:
        blocks = self._blocks(matrix)
        return self._triangle(blocks, matrix.rows) if blocks else None

    def quadratic(self, vector: Expr, matrix: Matrix) -> Expr | None:
        """v'(B'B)v is the square of the length of Rv, and v'(B'B)⁻¹v that of R'⁻¹v."""
        inner = _opened(matrix)
        if len(inner.terms) != 1:
            weight, atom = S.One, None
        else:
            weight, word = inner.terms[0].coefficient, inner.terms[0].word
            atom = word[0] if len(word) == 1 else None
        if isinstance(atom, nodes.Inverse) and (r := self.triangle(atom.matrix)) is not None:
            image = array_call("solve_lower", array_call("transposed", r), vector)
        elif (r := self.triangle(inner)) is not None:
            weight, image = S.One, array_call("apply", r, vector)
        else:
            return None
        image = self.to.scope.named("image", image, (self.to.value(matrix.rows),))
        return self.to.value(weight) * call("dot", image, image)

    def least_squares(self, node: nodes.Minimiser) -> Expr | None:
        blocks, targets = [], []
        for design, weight, target in node.fits:
            inner = _opened(weight)
            if len(inner.terms) != 1 or 1 in design.shape or target.columns != 1:
                return None
            root = self._root(inner.terms[0].coefficient, inner.terms[0].word)
            if root is None:
                return None
            rows = self.to.value(design.rows)
            blocks.append(_Block(root, self.array(design), rows, True))
            known = self.array(target) if target.terms else None
            zeros = array_call("zeros", rows)
            targets.append(zeros if known is None else root(known, True))
        q = array_call("qr_q", self._stacked(blocks, node.rows))
        stacked = reduce(lambda a, b: array_call("stack_entries", a, b), targets)
        along = array_call("apply", array_call("transposed", q), stacked)
        return array_call("solve_upper", self._triangle(blocks, node.rows), along)

    def _triangle(self, blocks: list[_Block], size: Expr) -> Expr:
        triangle = array_call("qr_r", self._stacked(blocks, size))
        return self.to.scope.named("R", triangle, (self.to.value(size),) * 2)

    def _stacked(self, blocks: list[_Block], size: Expr) -> Expr:
        parts = [block.root(block.design, False) for block in blocks]
        whole = reduce(lambda a, b: array_call("stack_rows", a, b), parts)
        shape = (sp.Add(*(block.rows for block in blocks)), self.to.value(size))
        return self.to.scope.named("weighted", whole, shape)

    def _blocks(self, matrix: Matrix) -> list[_Block]:
        blocks = []
        for term in _opened(matrix).terms:
            word, design = term.word, None
            if len(word) > 1 and word[0] == nodes.Transposed(word[-1]) and 1 not in word[0].shape:
                word, design = word[1:-1], word[-1]
            root = self._root(term.coefficient, word)
            if root is None or matrix.rows == 1:
                return []
            if design is None:
                rows = self.to.value(matrix.rows)
                blocks.append(_Block(root, array_call("identity", rows), rows, False))
            else:
                blocks.append(_Block(root, self.array(design), self.to.value(design.rows), True))
        blocks.sort(key=lambda block: not block.is_tall)
        return blocks if any(block.is_tall for block in blocks) else []

    def _root(self, coefficient: Expr, word: Word) -> _Root | None:
        to = self.to
        if len(word) > 1 or not to.domain.positive(coefficient):
            return None
        atom = word[0] if word else None
        if isinstance(atom, nodes.Named):
            terms = _opened(atom.matrix).terms
            if len(terms) != 1:
                return None
            return self._root(coefficient * terms[0].coefficient, terms[0].word)
        scale = to.value(sp.sqrt(coefficient))
        if atom is None:
            return lambda array, _: scale * array
        if isinstance(atom, nodes.Diagonal) and to.domain.nonnegative(atom.body):
            roots = self._roots_of_entries(atom)
            return lambda array, is_vector: (
                scale * array_call("scale_entries" if is_vector else "scale_rows", roots, array)
            )
        if isinstance(atom, nodes.DefiniteLetter):
            upper = array_call("transposed", array_call("cholesky", self.array(atom)))
            return lambda array, is_vector: (
                scale * array_call("apply" if is_vector else "times", upper, array)
            )
        if isinstance(atom, nodes.Inverse) and isinstance(atom.matrix.atom, nodes.DefiniteLetter):
            lower = array_call("cholesky", self.array(atom.matrix))
            return lambda array, _: scale * array_call("solve_lower", lower, array)
        return None

    def _roots_of_entries(self, node: nodes.Diagonal) -> Expr:
        to, size = self.to, self.to.value(node.size)
        with to.scope.looping(node.index) as i:
            if is_wide(node.body):
                root = call("exp", to.log(node.body) / 2)
            else:
                root = call("sqrt", to.value(node.body))
        return to.scope.named("root_w", loop("vector", root, i, size), (size,))


def _opened(matrix: Matrix) -> Matrix:
    while isinstance(matrix.atom, nodes.Named):
        matrix = matrix.atom.matrix
    return matrix
