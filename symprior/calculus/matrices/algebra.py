"""Sums, products, transposes and inverses, in normal form.

Like terms are added, scalars move to the front, and a matrix cancels against its inverse. A sum
within a product stays in its brackets, so that (y - Xβ)'(y - Xβ) is still seen to be a square.
Callers see to it that the shapes agree.
"""

from collections.abc import Iterable, Sequence

import sympy as sp
from sympy import Expr, S

from symprior.calculus.matrices.coefficients import common_factor, factored
from symprior.core.matrices import (
    Atom,
    Block,
    DefiniteLetter,
    Diagonal,
    Duplicated,
    Inverse,
    Matrix,
    OfMatrix,
    Ones,
    Scatter,
    Shape,
    Term,
    Transposed,
    Word,
)


def zero(rows: Expr, columns: Expr = S.One) -> Matrix:
    return Matrix(rows, columns)


def identity(size: Expr) -> Matrix:
    return Matrix(size, size, Term(S.One))


def ones(size: Expr) -> Matrix:
    return identity(S.One) if size == 1 else of(Ones(size))


def lifted(scalar: Expr) -> Matrix:
    """As a matrix with one entry."""
    return scaled(scalar, identity(S.One))


def of(atom: Atom) -> Matrix:
    if isinstance(atom, Matrix):
        return atom
    return Matrix(*atom.shape, Term(S.One, atom))


def of_word(word: Word, size: Expr) -> Matrix:
    """`size` is that of the identity, in case the word is empty."""
    return times(*map(of, word)) if word else identity(size)


def of_term(term: Term, matrix: Matrix) -> Matrix:
    return Matrix(*matrix.shape, term)


def _from_terms(shape: Shape, terms: Iterable[Term]) -> Matrix:
    weights: dict[Word, Expr] = {}
    for term in terms:
        if term.word in weights:
            weights[term.word] = factored(weights[term.word] + term.coefficient)
        else:
            weights[term.word] = term.coefficient
    return Matrix(*shape, *(Term(weight, *word) for word, weight in weights.items() if weight != 0))


def plus(*matrices: Matrix) -> Matrix:
    return _from_terms(matrices[0].shape, (term for each in matrices for term in each.terms))


def minus(first: Matrix, second: Matrix) -> Matrix:
    return plus(first, scaled(S.NegativeOne, second))


def scaled(scalar: Expr, matrix: Matrix) -> Matrix:
    if scalar == 1:
        return matrix
    terms = (Term(factored(scalar * term.coefficient), *term.word) for term in matrix.terms)
    return _from_terms(matrix.shape, terms)


def content(matrix: Matrix) -> tuple[Expr, Matrix]:
    """A scalar that all its terms share, and what that multiplies."""
    if not matrix.terms:
        return S.One, matrix
    common = common_factor([term.coefficient for term in matrix.terms])
    return common, scaled(1 / common, matrix)


def times(*matrices: Matrix) -> Matrix:
    shape = matrices[0].rows, matrices[-1].columns
    coefficient = S.One
    word: list[Atom] = []
    for matrix in matrices:
        if not matrix.terms:
            return zero(*shape)
        scalar, rest = content(matrix)
        coefficient *= scalar
        word += [rest] if rest.word is None else rest.word
    count, shorter = cancelled(tuple(word))
    if len(shorter) == 1 and isinstance(shorter[0], Matrix):
        return scaled(coefficient * count, shorter[0])
    return Matrix(*shape, Term(factored(coefficient * count), *shorter))


def cancelled(word: Word) -> tuple[Expr, Word]:
    """Without each M M⁻¹, and with 1'1 as the number that it is."""
    for k, atom in enumerate(word):
        if isinstance(atom, Ones) and word[k - 1 : k] == (Transposed(atom),):
            count, rest = cancelled(word[: k - 1] + word[k + 1 :])
            return count * atom.rows, rest
        if isinstance(atom, Diagonal) and word[k + 1 : k + 2] == _inverse_atom(atom).word:
            return cancelled(word[:k] + word[k + 2 :])
        if not isinstance(atom, Inverse):
            continue
        own = atom.matrix.word or (atom.matrix,)
        if word[k + 1 : k + 1 + len(own)] == own:
            return cancelled(word[:k] + word[k + 1 + len(own) :])
        if k >= len(own) and word[k - len(own) : k] == own:
            return cancelled(word[: k - len(own)] + word[k + 1 :])
    return S.One, word


def transposed(matrix: Matrix) -> Matrix:
    terms = (Term(term.coefficient, *reversed_word(term.word)) for term in matrix.terms)
    return Matrix(matrix.columns, matrix.rows, *terms)


def turned(matrix: Matrix) -> Matrix:
    """The transpose as a factor of a product, in which a sum stays whole: (y - Xβ)'."""
    scalar, rest = content(matrix)
    if len(rest.terms) < 2 or is_symmetric(rest):
        return transposed(matrix)
    return scaled(scalar, of(Transposed(rest)))


def reversed_word(word: Word) -> Word:
    """That of the transpose."""
    return tuple(map(_transposed_atom, reversed(word)))


def _transposed_atom(atom: Atom) -> Atom:
    if isinstance(atom, Transposed):
        return atom.atom
    return atom if is_symmetric(atom) else Transposed(atom)


def is_symmetric(atom: Atom) -> bool:
    """True only if that is plain from its form."""
    if atom.rows != atom.columns:
        return False
    if isinstance(atom, Matrix):
        return set(transposed(atom).terms) == set(atom.terms)
    if isinstance(atom, Block):
        return atom.cells == [list(map(transposed, c)) for c in zip(*atom.cells, strict=True)]
    if isinstance(atom, OfMatrix):
        return is_symmetric(atom.matrix)
    return isinstance(atom, DefiniteLetter | Diagonal | Scatter | Duplicated)


def sandwich(outer: Matrix, middle: Matrix) -> Matrix:
    """A'WA."""
    return times(turned(outer), middle, outer)


def inverse(matrix: Matrix) -> Matrix:
    scalar, rest = content(matrix)
    word = rest.word
    if word is None or any(atom.rows != atom.columns for atom in word):
        return scaled(1 / scalar, of(Inverse(rest)))
    return scaled(1 / scalar, times(identity(matrix.rows), *map(_inverse_atom, reversed(word))))


def _inverse_atom(atom: Atom) -> Matrix:
    if isinstance(atom, Inverse):
        return atom.matrix
    if isinstance(atom, Transposed):
        return transposed(_inverse_atom(atom.atom))
    if isinstance(atom, Diagonal):
        return of(Diagonal(1 / atom.body, *atom.args[1:]))
    return of(Inverse(of(atom)))


def block(cells: Sequence[Sequence[Matrix]]) -> Matrix:
    if len(cells) == len(cells[0]) == 1:
        return cells[0][0]
    whole = Block(*(sp.Tuple(*row) for row in cells))
    return of(whole) if any(cell.terms for row in cells for cell in row) else zero(*whole.shape)
