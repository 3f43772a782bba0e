"""Derivatives by differentials, which keep the order of factors and need no indices.

    d(AB) = dA B + A dB         d tr M = tr dM
    d(M⁻¹) = -M⁻¹ dM M⁻¹        d det M = det M · tr(M⁻¹ dM)

A differential in the direction u is linear in u. Written as g'u, it shows the gradient g. See
Magnus and Neudecker, Matrix Differential Calculus, chapters 8 and 9.
"""

from typing import TypeAlias

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.matrices.algebra import (
    block,
    identity,
    lifted,
    of,
    of_word,
    plus,
    scaled,
    times,
    transposed,
    zero,
)
from symprior.calculus.matrices.coefficients import masked, summands
from symprior.calculus.matrices.measures import (
    diagonal,
    entry,
    inverted,
    stacked,
    total,
    trace,
    word_of,
)
from symprior.calculus.matrices.rewriting import minimiser, put, with_open_traces
from symprior.core import matrices as nodes
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Atom, Letter, Matrix, holds
from symprior.core.nodes import Abbreviation, Over, SumOver
from symprior.core.parts import split
from symprior.core.records import record

Variable: TypeAlias = Letter | Symbol


def symbol_of(x: Variable) -> Symbol:
    return x.symbol if isinstance(x, Letter) else x


def as_matrix(x: Expr) -> Matrix:
    return of(x) if isinstance(x, Atom) else lifted(x)


def direction_for(x: Variable) -> Variable:
    """A new variable of the same kind."""
    name = sp.Dummy(f"d{symbol_of(x).name}", real=True)
    return type(x)(name, *x.shape) if isinstance(x, Letter) else name


@record
class Differential:
    """The change of any formula, as x moves in a direction."""

    x: Symbol
    direction: Expr  # a matrix, or a scalar

    def __call__(self, expr: Expr) -> Expr:
        return sp.Add(*(slope * self._of_part(part) for part, slope in self._partials(expr)))

    def _partials(self, expr: Expr) -> list[tuple[Expr, Expr]]:
        """The derivative in x itself, and in each measure that holds it."""
        plain, meanings = masked(expr)
        parts = [(mask, node) for mask, node in meanings.items() if holds(node, self.x)]
        if holds(plain, self.x):
            parts.append((self.x, self.x))
        return [(node, derivative(plain, mask).xreplace(meanings)) for mask, node in parts]

    def _of_part(self, node: Expr) -> Expr:
        match node:
            case Symbol():
                return self.direction
            case Abbreviation():
                return self(node.body)
            case nodes.Trace() | nodes.Quadratic():
                return trace(self.of_matrix(word_of(node)))
            case nodes.Det():
                return node * trace(times(inverted(node.matrix), self.of_matrix(node.matrix)))
            case nodes.Entry():
                return entry(self.of_matrix(node.matrix), node.place)
            case SumOver():
                return self._of_sum(node)
        raise self._no_rule()

    def _of_sum(self, node: SumOver) -> Expr:
        terms = []
        for part, slope in self._partials(node.body):
            if _runs_with(part, node):
                slopes = transposed(stacked(slope, node.index, node.size))
                terms.append(trace(times(slopes, self.of_matrix(part.matrix))))
            else:
                terms.append(total(slope * self._of_part(part), node.index, node.size))
        return sp.Add(*terms)

    def of_matrix(self, matrix: Matrix) -> Matrix:
        terms = [zero(*matrix.shape)]
        for term in matrix.terms:
            word = term.word
            terms.append(scaled(self(term.coefficient), of_word(word, matrix.rows)))
            for k, atom in enumerate(word):
                if holds(atom, self.x):
                    factors = [*map(of, word[:k]), self._of_atom(atom), *map(of, word[k + 1 :])]
                    terms.append(scaled(term.coefficient, times(*factors)))
        return plus(*terms)

    def _of_atom(self, atom: Atom) -> Matrix:
        match atom:
            case Letter():
                return of(self.direction)
            case Matrix():
                return self.of_matrix(atom)
            case nodes.Transposed():
                return transposed(self._of_atom(atom.atom))
            case nodes.Inverse():
                return scaled(-S.One, times(of(atom), self.of_matrix(atom.matrix), of(atom)))
            case nodes.Named() | nodes.Minimiser():
                return self.of_matrix(atom.matrix)
            case nodes.Block():
                return block([list(map(self.of_matrix, row)) for row in atom.cells])
            case nodes.Column():
                return self._of_column(atom)
            case nodes.Diagonal():
                return diagonal(self(atom.body), atom.index, atom.size)
        raise self._no_rule()

    def _of_column(self, column: nodes.Column) -> Matrix:
        terms = [zero(column.size)]
        for part, slope in self._partials(column.body):
            if _runs_with(part, column):
                slopes = diagonal(slope, column.index, column.size)
                terms.append(times(slopes, self.of_matrix(part.matrix)))
            else:
                terms.append(stacked(slope * self._of_part(part), column.index, column.size))
        return plus(*terms)

    def _no_rule(self) -> UndecidedError:
        return UndecidedError(f"No rule gives the derivative in {self.x} of this formula.")


def _runs_with(part: Expr, node: Over) -> bool:
    return isinstance(part, nodes.Entry) and part.place == node.index


def coefficients_of(expr: Expr, u: Variable) -> Matrix:
    """The g of a scalar g'u."""
    own = symbol_of(u)
    size = as_matrix(u).rows
    vectors = [zero(size)]
    opened = with_open_traces(expr, lambda node: holds(node, own))
    for term in summands(opened, lambda part: holds(part, own)):
        scalar, form = split(term, own)
        word = form.matrix.word if isinstance(form, nodes.Trace) else None
        if form == u or scalar == 0:
            vector = identity(S.One) if form == u else zero(size)
        elif word and word[-1] == u:
            vector = transposed(of_word(word[:-1], size))
        elif word and word[0] == nodes.Transposed(u):
            vector = of_word(word[1:], size)
        else:
            raise UndecidedError("A derivative could not be written with matrices.")
        vectors.append(scaled(scalar, vector))
    return plus(*vectors)


def gradient(expr: Expr, x: Variable) -> Matrix:
    u = direction_for(x)
    return coefficients_of(Differential(symbol_of(x), u)(expr), u)


def jacobian(vector: Matrix, x: Variable) -> Matrix:
    if line := affine(vector, x):
        return line.slope
    u = direction_for(x)
    return _linear_in(Differential(symbol_of(x), u).of_matrix(vector), u)


def between(expr: Expr, u: Variable, v: Variable) -> Matrix:
    """The M of a scalar u'Mv."""
    return _linear_in(coefficients_of(expr, u), v)


def _linear_in(vector: Matrix, u: Variable) -> Matrix:
    line = affine(vector, u)
    if line is None:
        raise UndecidedError("A derivative could not be written with matrices.")
    return line.slope


@record
class Line:
    """The vector intercept + slope x."""

    intercept: Matrix
    slope: Matrix


def affine(vector: Matrix, x: Variable) -> Line | None:
    own = symbol_of(x)
    size = as_matrix(x).rows
    intercepts = [zero(vector.rows)]
    slopes = [zero(vector.rows, size)]
    for term in vector.terms:
        *before, last = term.word or (identity(S.One),)
        if any(holds(atom, own) for atom in before):
            return None
        line = _line_of(term.coefficient, last, x)
        if line is None:
            return None
        front = of_word(tuple(before), last.rows)
        intercepts.append(times(front, line.intercept))
        slopes.append(times(front, line.slope))
    return Line(plus(*intercepts), plus(*slopes))


def _line_of(scalar: Expr, atom: Atom, x: Variable) -> Line | None:
    own = symbol_of(x)
    size = as_matrix(x).rows
    if not holds(atom, own):
        slopes = gradient(scalar, x) if holds(scalar, own) else zero(size)
        if holds(slopes, own):
            return None
        origin = put(scalar, {own: zero(size) if isinstance(x, Letter) else S.Zero})
        return Line(scaled(origin, of(atom)), times(of(atom), transposed(slopes)))
    line = None if holds(scalar, own) else _line_of_atom(atom, x)
    if line is None:
        return None
    return Line(scaled(scalar, line.intercept), scaled(scalar, line.slope))


def _line_of_atom(atom: Atom, x: Variable) -> Line | None:
    if atom == x:
        return Line(zero(atom.rows), identity(atom.rows))
    if isinstance(atom, Matrix | nodes.Named):
        return affine(atom if isinstance(atom, Matrix) else atom.matrix, x)
    if isinstance(atom, nodes.Block):
        lines = [line for (cell,) in atom.cells if (line := affine(cell, x))]
        if len(lines) == len(atom.cells):
            return Line(block([[k.intercept] for k in lines]), block([[k.slope] for k in lines]))
    if isinstance(atom, nodes.Minimiser):
        fits = [
            (design, weight, line)
            for design, weight, target in atom.fits
            if not holds(sp.Tuple(design, weight), symbol_of(x)) and (line := affine(target, x))
        ]
        if len(fits) == len(atom.fits):
            intercept = minimiser([(design, weight, k.intercept) for design, weight, k in fits])
            return Line(intercept, minimiser([(a, weight, k.slope) for a, weight, k in fits]))
    return None
