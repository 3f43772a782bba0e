"""What is definite, of full rank or positive, as far as the form of a formula shows it.

A'WA is positive semidefinite if W is, and definite if W is definite and A has full column rank. A
sum of such terms is definite if one of them is. A semidefinite matrix that has an inverse is
definite. For the scalar calculus, each measure is a plain symbol with the signs that follow.
"""

from dataclasses import replace
from enum import IntEnum

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.matrices.algebra import content, of, of_word, reversed_word, transposed
from symprior.calculus.matrices.conditions import plainest
from symprior.calculus.matrices.measures import entry
from symprior.core import matrices as nodes
from symprior.core.domain import Domain
from symprior.core.matrices import Atom, Matrix, Word, holds, measures_in
from symprior.core.matrix_model import Space
from symprior.core.nodes import Abbreviation, Over
from symprior.core.parts import conjuncts, linear, split
from symprior.core.ranges import Range, range_with
from symprior.core.records import record
from symprior.core.signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE
from symprior.core.symbols import fresh


class Definiteness(IntEnum):
    UNKNOWN = 0
    SEMI = 1
    DEFINITE = 2


UNKNOWN, SEMI, DEFINITE = Definiteness
_SIGNS = {UNKNOWN: ANY, SEMI: NONNEGATIVE, DEFINITE: POSITIVE}


@record
class Plain:
    """Formulas with a symbol in place of each measure."""

    formulas: tuple[Basic, ...]
    domain: Domain
    meanings: dict[Symbol, Expr]

    def restored(self, expr: Basic) -> Basic:
        return expr.xreplace(self.meanings)


@record
class Knowledge:
    space: Space
    conditions: Boolean = S.true  # beyond the premises
    # Unknowns with a density. A square that moves with one is positive but on a null set.
    moving: frozenset[Symbol] = frozenset()

    @property
    def _tests(self) -> tuple[Boolean, ...]:
        return conjuncts(self.space.premises & self.conditions)

    def requiring(self, condition: Boolean) -> "Knowledge":
        return replace(self, conditions=self.conditions & condition)

    def plain(self, *formulas: Basic) -> Plain:
        held = measures_in(sp.Tuple(*formulas))
        names: dict[Expr, Symbol] = {}
        for node in held:
            names[node] = fresh("q", [*self.space.domain.ranges, *names.values()])
        domain = self.space.domain.with_ranges({q: self._range(node) for node, q in names.items()})
        for test in self._tests:
            if isinstance(test, nodes.FullRank):
                test = sp.Ge(*test.matrix.shape)
            if test.is_Relational and set(measures_in(test)) <= set(held):
                domain = domain.assuming(test.xreplace(names))
        meanings = {q: node for node, q in names.items()}
        return Plain(tuple(formula.xreplace(names) for formula in formulas), domain, meanings)

    def signs(self, expr: Expr) -> int:
        plain = self.plain(expr)
        return plain.domain.signs(plain.formulas[0])

    def positive(self, expr: Expr) -> bool:
        return self.signs(expr) == POSITIVE

    def is_nonnegative(self, expr: Expr) -> bool:
        return not self.signs(expr) & NEGATIVE

    def positivity(self, expr: Expr) -> Boolean:
        """The condition that it is positive."""
        plain = self.plain(expr)
        test = sp.Gt(plain.formulas[0], 0)
        truth = plain.domain.truth(test)
        if truth is not None:
            return S(truth)
        return plainest(plain.restored(simplest(test, plain.domain)), self.space.domain)

    def _range(self, node: Expr) -> Range:
        if isinstance(node, nodes.Entry) and isinstance(node.matrix.atom, nodes.Letter):
            where = self.space.domain[node.matrix.atom.symbol]
            if where.symbols.isdisjoint(self.space.letters):
                return where
            return Range(where.lower) if where.lower.is_number else Range()
        return range_with(self._signs_of(node))

    def _signs_of(self, node: Expr) -> int:
        match node:
            case Abbreviation():
                signs = self.signs(node.body)
                has_square = any(map(self._is_moving_square, sp.Add.make_args(node.body)))
                return POSITIVE if signs == NONNEGATIVE and has_square else signs
            case nodes.Det():
                return _SIGNS[self.definiteness(node.matrix)]
            case nodes.Quadratic():
                level = self.definiteness(node.weight)
                is_apart = holds(node.matrix, *self.moving) or self.has_full_rank(node.matrix)
                return _SIGNS[level if is_apart else min(level, SEMI)]
            case nodes.Trace():
                return _SIGNS[self._of_trace(node.matrix)]
            case nodes.Entry():
                return POSITIVE if nodes.AllPositive(node.matrix) in self._tests else ANY
            case Over():
                signs = self.signs(node.body)
                return signs if signs in (POSITIVE, NONNEGATIVE) else ANY
        return POSITIVE  # a multivariate Γ, within its range

    def _is_moving_square(self, term: Expr) -> bool:
        """Whether it is a positive multiple of (x - m)², for a moving scalar x."""
        scalar, square = split(term, *self.moving)
        if not (square.is_Pow and square.exp == 2 and self.positive(scalar)):
            return False
        lines = (linear(square.base, x) for x in self.moving if x not in self.space.letters)
        return any(line and line[1].is_number for line in lines)

    def _of_trace(self, matrix: Matrix) -> Definiteness:
        word = matrix.word or ()
        if len(word) == 2 and all(atom.rows == atom.columns for atom in word):
            return min(map(self._of_atom, word))
        return self.definiteness(matrix)

    def definiteness(self, matrix: Matrix) -> Definiteness:
        scalar, rest = content(matrix)
        if nodes.Definite(rest) in self._tests and self.positive(scalar):
            return DEFINITE
        levels = []
        for term in matrix.terms:
            signs = self.signs(term.coefficient)
            of_scalar = {POSITIVE: DEFINITE, NONNEGATIVE: SEMI}.get(signs, UNKNOWN)
            levels.append(min(of_scalar, self._of_word(term.word)))
        return UNKNOWN if UNKNOWN in levels else max(levels, default=SEMI)

    def is_definite(self, matrix: Matrix) -> bool:
        return self.definiteness(matrix) is DEFINITE

    def _of_word(self, word: Word) -> Definiteness:
        if len(word) < 2:
            return self._of_atom(word[0]) if word else DEFINITE
        if nodes.Definite(of_word(word, S.One)) in self._tests:
            return DEFINITE
        if reversed_word(word[-1:]) != word[:1]:
            return UNKNOWN
        level = self._of_word(word[1:-1])
        return level if self.has_full_rank(of(word[-1])) else min(level, SEMI)

    def _of_atom(self, atom: Atom) -> Definiteness:
        if isinstance(atom, nodes.DefiniteLetter) or nodes.Definite(of(atom)) in self._tests:
            return DEFINITE
        match atom:
            case Matrix():
                return self.definiteness(atom)
            case nodes.Inverse():
                return DEFINITE if self.definiteness(atom.matrix) else UNKNOWN
            case nodes.Named() | nodes.Duplicated():
                return self.definiteness(atom.matrix)
            case nodes.Diagonal():
                return {POSITIVE: DEFINITE, NONNEGATIVE: SEMI}.get(self.signs(atom.body), UNKNOWN)
            case nodes.Scatter():
                return SEMI
        return UNKNOWN

    def has_full_rank(self, matrix: Matrix) -> bool:
        scalar, rest = content(matrix)
        if not matrix.terms or self.signs(scalar**2) != POSITIVE:
            return False
        if nodes.FullRank(rest) in self._tests:
            return True
        return rest.word is not None and all(map(self._is_injective, rest.word))

    def _is_injective(self, atom: Atom) -> bool:
        if isinstance(atom, nodes.Ones | nodes.Inverse) or nodes.FullRank(of(atom)) in self._tests:
            return True
        if isinstance(atom, nodes.Block) and atom.columns == 1:
            return any(self.has_full_rank(cell) for (cell,) in atom.cells)
        if atom.rows != atom.columns:
            return False
        is_invertible = nodes.FullRank(transposed(of(atom))) in self._tests
        return is_invertible or self._of_atom(atom) is DEFINITE

    def needs_definite(self, matrix: Matrix) -> Boolean:
        """The condition that it is definite, as a condition on a rank where that says the same."""
        scalar, rest = content(matrix)
        if not matrix.terms:
            return S.false
        if self.is_definite(rest):
            return self.positivity(scalar)
        word = rest.word or ()
        for half in range(1, len(word) // 2 + 1):
            is_mirrored = reversed_word(word[-half:]) == word[:half]
            if is_mirrored and self._of_word(word[half:-half]) is DEFINITE:
                return self.positivity(scalar) & nodes.FullRank(of_word(word[-half:], S.One))
        return self.positivity(scalar) & nodes.Definite(rest)

    def needs_positive(self, vector: Matrix) -> Boolean:
        """The condition that each entry is positive."""
        each = entry(vector, self.space.index_over(vector.rows))
        if self.positive(each) or not measures_in(each):
            return self.positivity(each)
        return nodes.AllPositive(vector)
