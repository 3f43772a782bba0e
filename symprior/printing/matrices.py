"""Matrices and their measures as a book sets them: σ²(X'X)⁻¹, (y - Xβ)'(y - Xβ), xᵢ'β."""

import re
from collections.abc import Callable

import sympy as sp
from sympy import Expr, S

from symprior.core import matrices as nodes
from symprior.core.matrices import Atom, Matrix, Word
from symprior.printing.arithmetic import Arithmetic
from symprior.printing.joining import (
    ATOM,
    POWER,
    PRODUCT,
    SUM,
    Typeset,
    bracketed_below,
    later_term,
)
from symprior.printing.names import Name
from symprior.printing.ordering import has_minus
from symprior.printing.quotients import as_quotient


class Matrices(Arithmetic):
    def _Matrix(self, matrix: Matrix) -> Typeset:
        if matrix.shape == (1, 1) and all(not term.word for term in matrix.terms):
            return self.typeset(sp.Add(*(term.coefficient for term in matrix.terms)))
        if len(matrix.terms) < 2:
            return self.typeset(matrix.terms[0] if matrix.terms else S.Zero)
        shared = _shared_by(matrix)
        if shared != 1:
            rest = (nodes.Term(term.coefficient / shared, *term.word) for term in matrix.terms)
            return self._Term(nodes.Term(shared, Matrix(*matrix.shape, *rest)))
        first, *others = map(self, in_order(matrix))
        return Typeset(" ".join([first, *map(later_term, others)]), SUM)

    def _Term(self, term: nodes.Term) -> Typeset:
        is_constant = [type(atom) for atom in term.word] == [nodes.Ones]
        if is_constant and term.coefficient.is_number and abs(term.coefficient) != 1:
            return self.typeset(term.coefficient)
        word = self._word(term.word)
        if term.coefficient == 1:
            return word
        is_negative, top, bottom = as_quotient(term.coefficient, self.order, self.conventions)
        text = bracketed_below(PRODUCT, word, self.style)
        if bottom and self.style.stacked and not self.small:
            text = f"{self(abs_of(term.coefficient))}{self.style.space}{text}"
        else:
            parts = [self._tight(factor, POWER) for factor in top if factor != 1]
            whole = Typeset(self._side_by_side([*parts, text]), PRODUCT)
            text = self._over([whole], self._each(bottom)).text
        return Typeset("-" + text, SUM) if is_negative else Typeset(text, PRODUCT)

    def _word(self, word: Word) -> Typeset:
        if len(word) < 2:
            return self.typeset(word[0]) if word else Typeset("I", ATOM)
        return Typeset(self._side_by_side(list(map(self._in_a_word, word))), PRODUCT)

    def _in_a_word(self, atom: Atom) -> str:
        is_word = isinstance(atom, nodes.Minimiser) and atom.matrix.terms[0].coefficient == 1
        return self._tight(atom, PRODUCT if is_word else POWER)

    def _side_by_side(self, parts: list[str]) -> str:
        """In text, a gap stands only where two names or numbers would read as one."""
        text = ""
        for part in parts:
            last, first = text[-1:], part[0]
            are_latin = (last + first).isascii() and (last + first).isalnum()
            has_word = bool(re.search(r"[a-z]{2}$", text) or re.match(r"[A-Za-z][a-z]", part))
            are_small = (last + first).islower() and last.isalpha()
            runs_together = are_latin and (has_word or are_small)
            ends_below = "_" in text[-6:] and text[-1].isalnum()
            is_apart = runs_together or ends_below or (first.isascii() and first.isdigit())
            if text and (self.style.stacked or is_apart):
                text += " "
            text += part
        return text

    def _marked(self, base: str) -> str:
        return self.style.superscript(base, r"\top") if self.style.stacked else base + "'"

    def _Transposed(self, node: nodes.Transposed) -> Typeset:
        if isinstance(node.atom, nodes.Block) and len(node.atom.cells[0]) == 1:
            return Typeset(self._as_a_row(node.atom), ATOM)
        return Typeset(self._marked(self._tight(node.atom, ATOM)), POWER)

    def _Inverse(self, node: nodes.Inverse) -> Typeset:
        return Typeset(self.style.superscript(self.inline._tight(node.matrix, ATOM), "-1"), POWER)

    def _Letter(self, letter: nodes.Letter) -> Typeset:
        return self.typeset(letter.symbol)

    def _RowsLetter(self, letter: nodes.Letter) -> Typeset:
        return Typeset(self.style.symbol(self._recased(letter, str.upper)), ATOM)

    def _recased(self, letter: nodes.Letter, change: Callable[[str], str]) -> str:
        """The rows of X are xᵢ, unless another symbol has that name."""
        name = letter.symbol.name
        other = change(name[0]) + name[1:]
        is_taken = any(x.name == other for x in self.domain.ranges)
        return name if is_taken or len(Name.of(name).stem) > 1 else other

    def _Named(self, node: nodes.Named) -> Typeset:
        return Typeset(self.style.symbol(node.name), ATOM)

    def _Minimiser(self, node: nodes.Minimiser) -> Typeset:
        return self.typeset(node.matrix)

    def _Ones(self, _: nodes.Ones) -> Typeset:
        return Typeset(self.style.sign("1") if self.style.stacked else "𝟏", ATOM)

    def _Row(self, row: nodes.Row) -> Typeset:
        return Typeset(self.style.element(row.letter.symbol.name, [self(row.index)]), ATOM)

    def _Column(self, column: nodes.Column) -> Typeset:
        return Typeset(self.style.brackets(self(column.body), "[]"), ATOM)

    def _Diagonal(self, node: nodes.Diagonal) -> Typeset:
        return Typeset(self.style.word("diag") + self.style.brackets(self(node.body)), ATOM)

    def _RowMean(self, node: nodes.RowMean) -> Typeset:
        return self._over([self._summed(node, self(node.body))], [self.typeset(node.size)])

    def _Scatter(self, node: nodes.Scatter) -> Typeset:
        return self._summed(node, self._word((node.body, nodes.Transposed(node.body))).text)

    def _summed(self, node: nodes.RowMean | nodes.Scatter, body: str) -> Typeset:
        return Typeset(f"{self._over_all('Σ', node.index, node.size)} {body}", PRODUCT)

    def _over_all(self, sign: str, index: Expr, count: Expr) -> str:
        """Σ or Π, which has its limits in a display, and elsewhere its index alone."""
        if self.style.stacked and not self.small:
            return self.style.operator(sign, f"{self(index)}=1", self.inline(count))
        return self.style.over(sign, self(index))

    def _Duplicated(self, node: nodes.Duplicated) -> Typeset:
        factor = self._tight(node.matrix, POWER)
        product = self.style.brackets(f"{factor} {self.style.sign('⊗')} {factor}")
        return Typeset(self._side_by_side([self._marked("D"), product, "D"]), PRODUCT)

    def _Block(self, node: nodes.Block) -> Typeset:
        cells = [list(map(self, row)) for row in node.cells]
        if len(cells[0]) == 1:
            return Typeset(self._marked(self._as_a_row(node)), POWER)
        return Typeset(self.style.matrix(cells), ATOM)

    def _as_a_row(self, column: nodes.Block) -> str:
        return self.style.brackets(", ".join(self(cell) for (cell,) in column.cells))

    # Measures.

    def _Trace(self, node: nodes.Trace) -> Typeset:
        if node.matrix.rows == 1:
            return self.typeset(node.matrix)
        return Typeset(self.style.word("tr") + self.style.brackets(self(node.matrix)), ATOM)

    def _Det(self, node: nodes.Det) -> Typeset:
        return Typeset(self.style.word("det") + self.style.brackets(self(node.matrix)), ATOM)

    def _Quadratic(self, node: nodes.Quadratic) -> Typeset:
        return self._word(word_of(node))

    def _Entry(self, node: nodes.Entry) -> Typeset:
        first, *rest = node.matrix.word or (node.matrix,)
        place = self.inline(node.place)
        if not isinstance(first, nodes.Letter):
            return Typeset(
                self.style.subscript(self.style.brackets(self(node.matrix)), place), ATOM
            )
        if not rest:
            return Typeset(self.style.element(first.symbol.name, [place]), ATOM)
        row = self._marked(self.style.element(self._recased(first, str.lower), [place]))
        return Typeset(self._side_by_side([row, *(self._tight(a, POWER) for a in rest)]), PRODUCT)

    def _MultiGamma(self, node: nodes.MultiGamma) -> Typeset:
        size, argument = map(self.inline, node.args)
        head = self.style.subscript(self.style.word("Gamma"), size)
        return Typeset(head + self.style.brackets(argument), ATOM)

    # Conditions.

    def _RealSpace(self, space: nodes.RealSpace) -> Typeset:
        sizes = [self.inline._tight(size, PRODUCT) for size in space.args]
        above = f"{self.style.after_command}{self.style.sign('×')}{self.style.after_command}".join(
            sizes
        )
        return Typeset(self.style.superscript(self.style.sign("R"), above, len(above) == 1), POWER)

    def _FullRank(self, test: nodes.FullRank) -> Typeset:
        atom: Atom = test.matrix.atom or test.matrix
        words = " has full column rank"
        if isinstance(atom, nodes.Transposed):
            atom, words = atom.atom, " has full row rank"
        if atom.rows == atom.columns:
            words = " is invertible"
        elif test.matrix.columns == 1:
            words = " is not zero"
        return Typeset(self(atom) + self.style.words(words), SUM)

    def _Definite(self, test: nodes.Definite) -> Typeset:
        return Typeset(self(test.matrix) + self.style.words(" is positive definite"), SUM)

    def _AllPositive(self, test: nodes.AllPositive) -> Typeset:
        words = self.style.words
        return Typeset(words("each entry of ") + self(test.matrix) + words(" is positive"), SUM)


def in_order(matrix: Matrix) -> list[nodes.Term]:
    """As they were written, but never a minus sign first."""
    terms = list(matrix.terms)
    first = next((term for term in terms if not has_minus(term.coefficient)), terms[0])
    return [first, *(term for term in terms if term is not first)]


def word_of(form: nodes.Quadratic) -> Word:
    middle = (form.weight,) if form.weight.word is None else form.weight.word
    residual = form.matrix
    if all(has_minus(term.coefficient) for term in residual.terms):
        opposite = (nodes.Term(-term.coefficient, *term.word) for term in residual.terms)
        residual = Matrix(*residual.shape, *opposite)
    return nodes.Transposed(residual), *middle, residual


def abs_of(coefficient: Expr) -> Expr:
    return -coefficient if has_minus(coefficient) else coefficient


def _shared_by(matrix: Matrix) -> Expr:
    """The factors of every coefficient, other than numbers."""
    each = [set(sp.Mul.make_args(term.coefficient)) for term in matrix.terms]
    return sp.Mul(*(factor for factor in set.intersection(*each) if not factor.is_number))
