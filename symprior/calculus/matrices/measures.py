"""Scalars from matrices, and vectors from scalars, in normal form.

trace       linear and cyclic. A word falls apart wherever it narrows to one row: tr(a b'C) = b'Ca
quadratic   r'Wr, with r left whole
det         multiplicative over square factors, with det(cM) = cᵏ det M
entry       linear. `stacked`, `diagonal` and `total` lead back from entries to the whole
"""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S

from symprior.calculus.matrices.algebra import (
    cancelled,
    content,
    identity,
    inverse,
    lifted,
    of,
    of_word,
    ones,
    plus,
    reversed_word,
    sandwich,
    scaled,
    zero,
)
from symprior.calculus.matrices.coefficients import factored, summands
from symprior.calculus.matrices.written_out import written_out
from symprior.core.building import power
from symprior.core.matrices import (
    Atom,
    Block,
    Column,
    Det,
    Diagonal,
    Duplicated,
    Entry,
    Inverse,
    Letter,
    Matrix,
    Named,
    Ones,
    Quadratic,
    Trace,
    Transposed,
    Word,
    holds,
)
from symprior.core.nodes import ProductOver, SumOver
from symprior.core.parts import split
from symprior.core.symbols import Index


def trace(matrix: Matrix) -> Expr:
    return sp.Add(*(t.coefficient * _of_word(t.word, matrix.rows) for t in matrix.terms))


def _of_word(word: Word, size: Expr) -> Expr:
    if not word:
        return size
    starts = [k for k, atom in enumerate(word) if atom.rows == 1]
    if len(starts) > 1:
        turned = word[starts[0] :] + word[: starts[0]]
        cut = starts[1] - starts[0]
        return _of_word(turned[:cut], S.One) * _of_word(turned[cut:], S.One)
    rotations = [word[k:] + word[:k] for k in starts or range(len(word))]
    for rotation in rotations:
        count, shorter = cancelled(rotation)
        if len(shorter) < len(word):
            return count * _of_word(shorter, rotation[0].rows)
    word = min([*rotations, *map(reversed_word, rotations)], key=_awkwardness)
    return _of_shortest(word)


def _awkwardness(word: Word) -> tuple[int, bool, list[str]]:
    """So that a trace has one spelling: x'β, and not β'x."""
    last = word[-1]
    stem = last.symbol.name.partition("_")[0] if isinstance(last, Letter) else ""
    is_estimate = isinstance(last, Named) or len(stem.rstrip("0123456789")) > 1
    return (
        sum(isinstance(atom, Transposed) for atom in word),
        not is_estimate,
        list(map(_spelling, word)),
    )


@lru_cache(maxsize=5000)
def _spelling(node: sp.Basic) -> str:
    if isinstance(node, Named):
        return node.name
    if not node.args:
        return sp.srepr(node)
    return f"{type(node).__name__}({', '.join(map(_spelling, node.args))})"


def _of_shortest(word: Word) -> Expr:
    first, last = word[0], word[-1]
    if (entries := written_out(of_word(word, first.rows))) is not None:
        return factored(entries.trace())
    if len(word) == 1 and isinstance(first, Matrix):
        return trace(first)
    if len(word) == 1 and isinstance(first, Inverse) and first.rows == 1:
        return 1 / trace(first.matrix)
    if len(word) == 1 and isinstance(first, Diagonal):
        return total(first.body, first.index, first.size)
    if len(word) > 1 and first.rows == 1 and reversed_word((last,)) == (first,):
        scalar, weight = content(of_word(word[1:-1], last.rows))
        return scalar * Quadratic(of(last), weight)
    return Trace(of_word(word, first.rows))


def quadratic(residual: Matrix, weight: Matrix) -> Expr:
    if residual.rows == 1:
        return trace(residual) ** 2 * trace(weight)
    return trace(sandwich(residual, weight))


def inverted(matrix: Matrix) -> Matrix:
    """The inverse, which is a reciprocal if the matrix has one entry."""
    return lifted(1 / factored(trace(matrix))) if matrix.rows == 1 else inverse(matrix)


def det(matrix: Matrix) -> Expr:
    if matrix.rows == 1 or not matrix.terms:
        return factored(trace(matrix))
    scalar, rest = content(matrix)
    word = rest.word
    if word is None or any(atom.rows != atom.columns for atom in word):
        return power(scalar, matrix.rows) * Det(rest)
    return power(scalar, matrix.rows) * sp.Mul(*map(_det_of_atom, word))


def _det_of_atom(atom: Atom) -> Expr:
    if isinstance(atom, Inverse):
        return 1 / det(atom.matrix)
    if isinstance(atom, Transposed):
        return _det_of_atom(atom.atom)
    if isinstance(atom, Diagonal):
        return ProductOver(*atom.args)
    if isinstance(atom, Duplicated):
        k = atom.matrix.rows
        return power(S(2), k * (k - 1) / 2) * power(det(atom.matrix), k + 1)
    if isinstance(atom, Block) and (blocks := on_the_diagonal(atom.cells)):
        return sp.Mul(*map(det, blocks))
    return Det(of(atom))


def on_the_diagonal(cells: list[list[Matrix]]) -> list[Matrix] | None:
    """The blocks, if all the others are zero."""
    for j, row in enumerate(cells):
        if len(row) != len(cells) or any(cell.terms for cell in row[:j] + row[j + 1 :]):
            return None
    return [row[j] for j, row in enumerate(cells)]


def entry(vector: Matrix, place: Expr) -> Expr:
    values = []
    for term in vector.terms:
        first, *rest = term.word or (Ones(S.One),)
        if isinstance(first, Ones):
            value = trace(of_word(tuple(rest), S.One))
        elif isinstance(first, Column) and not rest:
            value = first.body.xreplace({first.index: place})
        else:
            value = Entry(of_word(term.word, S.One), place)
        values.append(term.coefficient * value)
    return sp.Add(*values)


def stacked(body: Expr, index: Index, size: Expr) -> Matrix:
    """The vector of these entries."""
    vectors = [zero(size)]
    for term in summands(body, lambda part: holds(part, index)):
        scalar, varying = split(term, index)
        if varying == 1:
            vector = ones(size)
        elif isinstance(varying, Entry) and varying.matrix.rows == size:
            vector = varying.matrix
        else:
            vector = of(Column(varying, index, size, S.true))
        vectors.append(scaled(scalar, vector))
    return plus(*vectors)


def diagonal(body: Expr, index: Index, size: Expr) -> Matrix:
    scalar, varying = split(body, index)
    if varying == 1:
        return scaled(scalar, identity(size))
    return scaled(scalar, of(Diagonal(varying, index, size, S.true)))


def total(body: Expr, index: Index, size: Expr) -> Expr:
    terms = []
    for term in summands(body, lambda part: holds(part, index)):
        scalar, varying = split(term, index)
        terms.append(scalar * (size if varying == 1 else SumOver(varying, index, size, S.true)))
    return sp.Add(*terms)


def word_of(measure: Trace | Quadratic) -> Matrix:
    """The matrix of which it is the trace."""
    if isinstance(measure, Quadratic):
        return sandwich(measure.matrix, measure.weight)
    return measure.matrix
