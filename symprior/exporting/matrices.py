"""Vectors and matrices in a program. A vector has one axis, and no inverse is formed if a system
can be solved in its place."""

import sympy as sp
from sympy import Expr

from symprior.core import matrices as nodes
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Atom, Matrix, Word
from symprior.core.nodes import indices_in
from symprior.core.symbols import Index
from symprior.exporting.factored import Factored
from symprior.exporting.lowering import Lowering
from symprior.exporting.program import Element, Kind, Shape, array_call, call, loop


class Matrices:
    def __init__(self, formulas: Lowering) -> None:
        self.to = formulas
        self.scope = formulas.scope
        self.factored = Factored(self)

    def measure(self, node: Expr) -> Expr:
        if isinstance(node, nodes.Entry):
            return Element(self._named("eta", node.matrix), self.to.value(node.place))
        if isinstance(node, nodes.Quadratic):
            residual = self._named("residual", node.matrix)
            if (square := self.factored.quadratic(residual, node.weight)) is not None:
                return square
            return call("dot", residual, self._applied([node.weight], residual, is_vector=True))
        return sp.Add(*(self._trace(term, node.matrix.rows) for term in node.matrix.terms))

    def _trace(self, term: nodes.Term, size: Expr) -> Expr:
        weight, word = self.to.value(term.coefficient), term.word
        if not word:
            return weight * self.to.value(size)
        if size == 1:
            first, *rest = word
            return weight * call("dot", self.array(first), self._word(tuple(rest)))
        return weight * call("trace", self._word(word))

    def log(self, node: Expr) -> Expr:
        if isinstance(node, nodes.Det):
            if (triangle := self.factored.triangle(node.matrix)) is not None:
                return 2 * call("log_diagonal", triangle)
            return call("log_det", self.array(node.matrix))
        k, a = map(self.to.value, node.args)
        with self.scope.looping(Index("j")) as j:
            gammas = loop("sum", call("log_gamma", a + (1 - j) / 2), j, k)
        return k * (k - 1) / 4 * self.to.log(sp.pi) + self.scope.named("log_gammas", gammas)

    def array(self, atom: Atom) -> Expr:
        """A row comes as the column that it is the transpose of."""
        if indices_in(atom) & set(self.scope.running):
            raise UndecidedError("A formula in each vector of a sample is not exported.")
        if isinstance(atom, Matrix):
            return sp.Add(*(self._term(term, atom) for term in atom.terms))
        if isinstance(atom, nodes.Letter):
            slot = self.scope.slots[atom.symbol]
            if slot.kind is Kind.REAL:
                return slot.symbol
            return array_call("as_vector" if atom.columns == 1 else "as_matrix", slot.symbol)
        if isinstance(atom, nodes.Named):
            return self._named(atom.name, atom.matrix)
        if isinstance(atom, nodes.Minimiser):
            fit = self.factored.least_squares(atom)
            return self.array(atom.matrix) if fit is None else fit
        if isinstance(atom, nodes.Transposed):
            inner = self.array(atom.atom)
            return inner if 1 in atom.shape else array_call("transposed", inner)
        if isinstance(atom, nodes.Inverse):
            return array_call("inverse", self.array(atom.matrix))
        if isinstance(atom, nodes.Ones):
            return array_call("ones", self.to.value(atom.rows))
        if isinstance(atom, nodes.Column):
            return self._entries(atom, "v")
        if isinstance(atom, nodes.Diagonal):
            return array_call("diagonal", self._entries(atom, "w"))
        if isinstance(atom, nodes.RowMean | nodes.Scatter):
            return self._of_rows(atom)
        raise UndecidedError("A matrix of blocks is not exported.")

    def _shape(self, atom: Atom) -> Shape:
        return tuple(self.to.value(size) for size in atom.shape if size != 1)

    def _named(self, name: str, atom: Atom) -> Expr:
        letter = atom.atom if isinstance(atom, Matrix) else atom
        if isinstance(letter, nodes.Letter) and name == "eta":
            return self.scope.slots[letter.symbol].symbol
        return self.scope.named(name, self.array(atom), self._shape(atom))

    def _entries(self, node: nodes.Column | nodes.Diagonal, name: str) -> Expr:
        size = self.to.value(node.size)
        with self.scope.looping(node.index) as i:
            body = self.to.value(node.body)
        return self.scope.named(name, loop("vector", body, i, size), (size,))

    def _of_rows(self, node: nodes.RowMean | nodes.Scatter) -> Expr:
        (row,) = [r for r in node.body.atoms(nodes.Row) if r.index == node.index][:1]
        rows = self.array(row.letter)
        means = self.scope.named("means", array_call("column_means", rows), self._shape(row))
        if isinstance(node, nodes.RowMean):
            return means
        centred = array_call("less_each_row", rows, means)
        centred = self.scope.named("centred", centred, self._shape(row.letter))
        return array_call("times", array_call("transposed", centred), centred)

    def _term(self, term: nodes.Term, matrix: Matrix) -> Expr:
        weight = self.to.value(term.coefficient)
        if not term.word:
            return weight * array_call("identity", self.to.value(matrix.rows))
        return weight * self._word(term.word)

    def _word(self, word: Word) -> Expr:
        """From the right, so that a vector stays a vector."""
        *earlier, last = word
        if not earlier:
            return self.array(last)
        if word[0].rows == 1 and last.columns != 1:
            return self._word(tuple(map(_transposed, reversed(word))))
        for k in range(1, len(word)):
            if word[k].rows == 1:
                return array_call("outer", self._word(word[:k]), self._word(word[k:]))
        return self._applied(earlier, self.array(last), is_vector=last.columns == 1)

    def _applied(self, word: list[Atom], operand: Expr, is_vector: bool) -> Expr:
        for atom in reversed(word):
            while isinstance(atom, nodes.Named) and _is_diagonal(atom.matrix):
                atom = atom.matrix
            if isinstance(atom, Matrix) and len(atom.terms) == 1:
                (term,) = atom.terms
                if all(1 not in factor.shape for factor in term.word):
                    applied = self._applied(list(term.word), operand, is_vector)
                    operand = self.to.value(term.coefficient) * applied
                    continue
            if isinstance(atom, nodes.Inverse):
                operand = self._solved(atom.matrix, operand)
            elif isinstance(atom, nodes.Diagonal):
                scaling = "scale_entries" if is_vector else "scale_rows"
                operand = array_call(scaling, self._entries(atom, "w"), operand)
            else:
                operand = array_call("apply" if is_vector else "times", self.array(atom), operand)
        return operand

    def _solved(self, matrix: Matrix, operand: Expr) -> Expr:
        triangle = self.factored.triangle(matrix)
        if triangle is None:
            return array_call("solve", self.array(matrix), operand)
        halfway = array_call("solve_lower", array_call("transposed", triangle), operand)
        return array_call("solve_upper", triangle, halfway)


def _is_diagonal(matrix: Matrix) -> bool:
    return isinstance(matrix.atom, nodes.Diagonal)


def _transposed(atom: Atom) -> Atom:
    return atom.atom if isinstance(atom, nodes.Transposed) else nodes.Transposed(atom)
