"""A likelihood's formulas at the rows of a new design.

Only what belongs to one row is renamed. A sum over the rows, and their number, stay the old ones.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from sympy import Basic, Expr, S, Symbol

from symprior.calculus.matrices.independence import is_diagonal
from symprior.core import matrices as nodes
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Atom, Letter, Matrix, Term, Word
from symprior.core.nodes import Over
from symprior.core.symbols import Index


@dataclass
class NewRows:
    old_count: Expr
    old_index: Index
    count: Expr
    index: Index
    renamed: Callable[[Symbol], Symbol]
    letters: dict[Symbol, Letter] = field(default_factory=dict)  # for those that were met

    def within(self, node: Basic) -> Basic:
        """A formula at the index, or a statement about whole vectors."""
        return node.xreplace(self._changes(node))

    def _changes(self, node: Basic) -> dict[Basic, Basic]:
        """A sum over the rows is kept whole, which hides its parts from `xreplace`."""
        if isinstance(node, nodes.Entry) and node.place == self.old_index:
            return {node: nodes.Entry(self.matrix(node.matrix), self.index)}
        if isinstance(node, Matrix) and node.rows == self.old_count:
            return {node: self.matrix(node)}
        if isinstance(node, nodes.Measure | Over | Atom):
            return {node: node}
        return {old: new for part in node.args for old, new in self._changes(part).items()}

    def matrix(self, matrix: Matrix) -> Matrix:
        """It has a row for each observation, and is diagonal if it has such a column too."""
        columns = self.count if is_diagonal(matrix) else matrix.columns
        terms = [Term(term.coefficient, *self._word(term.word)) for term in matrix.terms]
        return Matrix(self.count, columns, *terms)

    def _word(self, word: Word) -> Word:
        if not word:
            return word
        first, *rest = word
        if is_diagonal(first):
            return self._atom(first), *self._word(tuple(rest))
        if first.columns == self.old_count:
            raise UndecidedError(
                "Each observation here rests on the rows of the others, so it is not clear what a "
                "new one rests on."
            )
        return self._atom(first), *rest

    def _atom(self, atom: Atom) -> Atom:
        match atom:
            case Letter():
                new = type(atom)(self.renamed(atom.symbol), self.count, atom.columns)
                self.letters[atom.symbol] = new
                return new
            case nodes.Ones():
                return nodes.Ones(self.count)
            case Matrix():
                return self.matrix(atom)
            case nodes.Inverse():
                return nodes.Inverse(self.matrix(atom.matrix))
            case nodes.Column() | nodes.Diagonal():
                return type(atom)(self.within(atom.body), self.index, self.count, S.true)
        raise UndecidedError("A new observation needs a design that is given row by row.")
