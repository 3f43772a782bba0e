"""Completing the square in a vector or a scalar x.

    Σⱼ (cⱼ - Aⱼx)'Wⱼ(cⱼ - Aⱼx) = R + (x - m)'P(x - m),   P = Σ Aⱼ'WⱼAⱼ,   m = P⁻¹ Σ Aⱼ'Wⱼcⱼ

The remainder R is the left side at m. It stays a sum of squares, so that its sign is plain and no
digits cancel. Two cases have forms of their own: one square gives least squares and its RSS, and
two with A = I and proportional weights give a weighted mean.
"""

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import (
    content,
    identity,
    lifted,
    minus,
    plus,
    sandwich,
    scaled,
    times,
)
from symprior.calculus.matrices.coefficients import common_factor, factored
from symprior.calculus.matrices.differentials import Variable, affine, as_matrix, symbol_of
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import quadratic, trace
from symprior.calculus.matrices.names import Names
from symprior.calculus.matrices.rewriting import minimiser
from symprior.core.matrices import Letter, Matrix, Quadratic, holds
from symprior.core.parts import split
from symprior.core.records import record
from symprior.core.signs import ANY, POSITIVE


@record
class Square:
    """(target - design x)' weight (target - design x)."""

    design: Matrix
    weight: Matrix
    target: Matrix

    @property
    def is_direct(self) -> bool:
        return self.design == identity(self.design.rows)

    def at(self, x: Matrix) -> Expr:
        residual = minus(self.target, times(self.design, x))
        return quadratic(minus(x, self.target) if self.is_direct else residual, self.weight)


@record
class Completion:
    mean: Matrix
    precision: Matrix
    remainder: Expr
    condition: Boolean  # for the precision to be definite
    is_new: bool = True  # unless the square was complete already

    @property
    def square(self) -> Square:
        return Square(identity(self.mean.rows), self.precision, self.mean)


def squares_in(terms: list[Expr], x: Variable, knowledge: Knowledge) -> list[Square] | None:
    """Each of these terms as a square in x, with a definite weight."""
    own = symbol_of(x)
    squares = []
    for term in terms:
        scalar, form = split(term, own)
        if isinstance(form, Quadratic):
            residual, weight = form.matrix, scaled(scalar, form.weight)
        elif form.is_Pow and form.exp == 2:
            residual, weight = lifted(form.base), lifted(scalar)
        else:
            return None
        line = None if holds(weight, own) else affine(residual, x)
        if line is None or not knowledge.is_definite(weight):
            return None
        squares.append(_with_plain_design(line.slope, weight, scaled(-S.One, line.intercept)))
    return squares


def _with_plain_design(design: Matrix, weight: Matrix, target: Matrix) -> Square:
    if design.rows == design.columns == 1:
        design = lifted(trace(design))
    leading = design.terms[0].coefficient if design.terms else S.One
    if design.word == () and leading.is_number:
        return Square(
            identity(design.rows), scaled(leading**2, weight), scaled(1 / leading, target)
        )
    if leading.could_extract_minus_sign():
        return Square(scaled(-S.One, design), weight, scaled(-S.One, target))
    return Square(design, weight, target)


def completed(squares: list[Square], x: Variable, knowledge: Knowledge, names: Names) -> Completion:
    squares = [_with_short_design(square, names) for square in squares]
    if len(squares) == 1:
        return _least_squares(squares[0], x, knowledge, names)
    first, second, *others = squares
    if not others and _are_proportional(first, second, knowledge):
        one, other = (_least_squares(square, x, knowledge, names) for square in squares)
        return _weighted_mean(one, other, x, knowledge, names)
    common = common_factor([content(square.weight)[0] for square in squares])
    relative = [Square(s.design, scaled(1 / common, s.weight), s.target) for s in squares]
    gram = plus(*(sandwich(square.design, square.weight) for square in relative))
    estimate = minimiser([(s.design, s.weight, s.target) for s in relative])
    precision = _named(["P_n", "P"], gram, names)
    mean = _named([_with_subscript(x), "m_n"], _in_terms_of(estimate, gram, precision), names)
    remainder = names.scalar(["Q_n", "Q"], sp.Add(*(square.at(mean) for square in relative)))
    condition = knowledge.needs_definite(gram)
    return Completion(mean, scaled(common, precision), common * remainder, condition)


def _with_short_design(square: Square, names: Names) -> Square:
    """X̃ and ỹ are what an earlier unknown has left, as when an intercept centres X and y."""
    if len(square.design.terms) < 2 or square.design.rows == 1:
        return square

    def named(matrix: Matrix) -> Matrix:
        first = matrix.terms[0].word[:1] if matrix.terms else ()
        stem = first[0].symbol.name if first and isinstance(first[0], Letter) else "z"
        stem = stem.upper() if matrix.columns != 1 and len(stem) == 1 else stem
        return names.matrix([f"{stem.partition('_')[0]}tilde"], matrix, whole=True)

    return Square(named(square.design), square.weight, named(square.target))


def _in_terms_of(estimate: Matrix, gram: Matrix, precision: Matrix) -> Matrix:
    """Its formula, with the precision by its name."""
    if gram.rows == 1 or gram.word is not None:
        return estimate
    return estimate.xreplace({content(gram)[1]: content(precision)[1]})


def _named(wanted: list[str], matrix: Matrix, names: Names) -> Matrix:
    if matrix.rows == 1:
        return lifted(names.scalar(wanted, trace(matrix), ANY))
    return names.matrix(wanted, matrix)


def _with_subscript(x: Variable) -> str:
    return f"{symbol_of(x).name.partition('_')[0]}_n"


def _least_squares(square: Square, x: Variable, knowledge: Knowledge, names: Names) -> Completion:
    if square.is_direct:
        return Completion(square.target, square.weight, S.Zero, S.true, is_new=False)
    scalar, weight = content(square.weight)
    gram = sandwich(square.design, weight)
    stem, _, below = symbol_of(x).name.partition("_")
    is_final = not holds(square.target, *knowledge.moving)
    wanted = "_".join(filter(None, [f"{stem}hat", below])) if is_final else f"m_{stem}"
    mean = _named([wanted], minimiser([(square.design, weight, square.target)]), names)
    residual = Square(square.design, weight, square.target).at(mean)
    if square.design.rows == square.design.columns:
        residual = S.Zero
    remainder = scalar * names.scalar(["RSS" if is_final else "Q"], residual)
    return Completion(mean, scaled(scalar, gram), remainder, knowledge.needs_definite(gram))


def _are_proportional(first: Square, second: Square, knowledge: Knowledge) -> bool:
    grams = [content(sandwich(square.design, square.weight))[1] for square in (first, second)]
    return grams[0] == grams[1] and knowledge.is_definite(grams[0])


def _weighted_mean(
    first: Completion, second: Completion, x: Variable, knowledge: Knowledge, names: Names
) -> Completion:
    (a, shared), (b, _) = content(first.precision), content(second.precision)
    total = factored(a + b)
    if total.is_Add and not holds(total, *knowledge.moving):
        total = names.scalar(["kappa_n", "c_n"], total, POSITIVE)
    mean = plus(scaled(a / total, first.mean), scaled(b / total, second.mean))
    if len(mean.terms) > 1:
        mean = names.matrix([_with_subscript(x), "m_n"], mean, whole=True)
    apart = factored(a * b / total) * quadratic(minus(first.mean, second.mean), shared)
    return Completion(
        mean, scaled(total, shared), first.remainder + second.remainder + apart, S.true
    )


def in_x(completion: Completion, x: Variable) -> Expr:
    """(x - m)'P(x - m)."""
    return completion.square.at(as_matrix(x))
