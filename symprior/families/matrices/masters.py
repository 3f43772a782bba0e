"""From a kernel in a vector or a matrix x with k rows, to its family and its integral.

    ∫ exp(-(x - m)'P(x - m)/2) dx = (2π)^(k/2) det(P)^(-1/2)                   P definite
    ∫ (R + (x - m)'P(x - m))^(-(ν + k)/2) dx
          = π^(k/2) Γ(ν/2)/Γ((ν + k)/2) R^(-ν/2) det(P)^(-1/2)                 and R > 0, ν > 0
    ∫ det(x)^((ν - k - 1)/2) exp(-tr(Tx)/2) dx
          = 2^(νk/2) Γₖ(ν/2) det(T)^(-ν/2)                                     T definite, ν > k - 1
    ∫ Π xⱼ^(aⱼ - 1) dx = Π Γ(aⱼ)/Γ(Σa)                                         each aⱼ > 0

The second is the first under a gamma integral. The third serves x⁻¹ too, and the fourth gives the
sums over counts. Each condition is exact: without it the integral diverges.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import (
    of,
    of_term,
    of_word,
    plus,
    scaled,
    times,
    turned,
)
from symprior.calculus.matrices.kernels import Kernel, gathered, terms_of
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import det, entry, inverted, quadratic, stacked, trace
from symprior.calculus.matrices.names import Names
from symprior.calculus.matrices.squares import Completion, completed, in_x, squares_in
from symprior.core import matrices as nodes
from symprior.core.building import build, power
from symprior.core.matrices import Letter, Matrix, holds, measures_in
from symprior.core.parts import multiply_out, split
from symprior.core.records import record
from symprior.families.matrices.table import (
    MatrixMember,
    dirichlet_mass,
    gamma,
    sum_of,
    wishart_mass,
)


class Master(Enum):
    GAUSSIAN = auto()
    STUDENT = auto()
    WISHART = auto()
    DIRICHLET = auto()
    COUNTS = auto()


@record
class Recognised:
    """With no member, the integral always diverges."""

    master: Master
    member: MatrixMember | None = None
    mass: Expr = S.Infinity
    condition: Boolean = S.false
    rewritten: Expr | None = None  # the kernel, with its square completed or its terms gathered


def recognise_matrix(
    kernel: Kernel, x: Letter, knowledge: Knowledge, names: Names
) -> Recognised | None:
    """Each factor of the kernel holds x."""
    space = knowledge.space
    where = space.domain[x.symbol]
    rules: list[Callable[[Kernel, Letter, Knowledge, Names], Recognised | None]] = []
    if isinstance(x, nodes.DefiniteLetter):
        rules = [_wishart]
    elif x.symbol in space.totals:
        rules = [_counts if where.integer else _dirichlet]
    elif x.columns == 1 and where.is_line and not where.integer:
        rules = [_gaussian, _student]
    return next(filter(None, (rule(kernel, x, knowledge, names) for rule in rules)), None)


def _member(name: str, x: Letter, knowledge: Knowledge, *arguments: Expr) -> MatrixMember:
    return MatrixMember(name, arguments, knowledge.space.index_over(x.rows))


def gaussian_mass(precision: Matrix) -> Expr:
    return power(2 * sp.pi, precision.rows / 2) * power(det(precision), -S.Half)


def _gaussian(kernel: Kernel, x: Letter, knowledge: Knowledge, names: Names) -> Recognised | None:
    if kernel.powers:
        return None
    if not kernel.terms:
        return Recognised(Master.GAUSSIAN)
    completion = _completion(-2 * sp.Add(*kernel.terms), x, knowledge, names)
    if completion is None:
        return None
    covariance = inverted(completion.precision)
    member = _member("MultivariateNormal", x, knowledge, completion.mean, covariance)
    mass = gaussian_mass(completion.precision) * sp.exp(-completion.remainder / 2)
    exponent = gathered(terms_of(-(completion.remainder + in_x(completion, x)) / 2))
    rewritten = sp.exp(exponent) if completion.is_new else None
    return Recognised(Master.GAUSSIAN, member, mass, completion.condition, rewritten)


def _completion(total: Expr, x: Letter, knowledge: Knowledge, names: Names) -> Completion | None:
    """Terms without x join the remainder."""
    terms = terms_of(total, x.symbol)
    constant = sp.Add(*(term for term in terms if not holds(term, x.symbol)))
    squares = squares_in([term for term in terms if holds(term, x.symbol)], x, knowledge)
    if not squares:
        return None
    own = completed(squares, x, knowledge, names)
    return replace(own, remainder=own.remainder + constant)


def _student(kernel: Kernel, x: Letter, knowledge: Knowledge, names: Names) -> Recognised | None:
    if kernel.terms or len(kernel.powers) != 1:
        return None
    (((span, base), exponent),) = kernel.powers.items()
    completion = (
        None if span or holds(exponent, x.symbol) else _completion(base, x, knowledge, names)
    )
    if completion is None or not knowledge.requiring(completion.condition).is_nonnegative(
        completion.remainder
    ):
        return None
    k = x.rows
    nu = multiply_out(-2 * exponent - k)
    remainder = completion.remainder
    if remainder == 0 or nu == 0:
        return Recognised(Master.STUDENT)
    if len(measures_in(remainder)) > 1:
        remainder = names.scalar(["R_n"], remainder)
    scale = scaled(remainder / nu, inverted(completion.precision))
    member = _member("MultivariateStudentT", x, knowledge, nu, completion.mean, scale)
    mass = gaussian_mass(completion.precision) * power(S(2), -k / 2) * power(remainder, -nu / 2)
    mass *= gamma(nu / 2) / gamma(-exponent)
    condition = completion.condition & knowledge.positivity(nu) & knowledge.positivity(remainder)
    rewritten = power(remainder + in_x(completion, x), exponent) if completion.is_new else None
    return Recognised(Master.STUDENT, member, mass, condition, rewritten)


def _wishart(kernel: Kernel, x: Letter, knowledge: Knowledge, names: Names) -> Recognised | None:
    determinant = (None, nodes.Det(of(x)))
    exponent = kernel.powers.get(determinant, S.Zero)
    if set(kernel.powers) - {determinant} or holds(exponent, x.symbol):
        return None
    terms = terms_of(-2 * sp.Add(*kernel.terms), x.symbol)
    if not terms:
        return Recognised(Master.WISHART)
    k = x.rows
    for own, nu in ((of(x), 2 * exponent + k + 1), (inverted(of(x)), -2 * exponent - k - 1)):
        parts = [part for term in terms if (part := _multiplier_of(own, term, x))]
        if len(parts) == len(terms) and knowledge.definiteness(plus(*parts)):
            found = _with_rate(plus(*parts), multiply_out(nu), own, x, knowledge, names)
            if found.rewritten is None:
                return found
            return replace(found, rewritten=power(det(of(x)), exponent) * found.rewritten)
    return None


def _multiplier_of(own: Matrix, term: Expr, x: Letter) -> Matrix | None:
    """The T of a term tr(T own)."""
    scalar, form = split(term, x.symbol)
    if isinstance(form, nodes.Quadratic) and form.weight == own:
        matrix = times(form.matrix, turned(form.matrix))
    elif isinstance(form, nodes.Trace) and own.atom in (word := form.matrix.word or ()):
        k = word.index(own.atom)
        matrix = of_word(word[k + 1 :] + word[:k], x.rows)
    else:
        return None
    return None if holds(matrix, x.symbol) else scaled(scalar, matrix)


def _with_rate(
    rate: Matrix, nu: Expr, own: Matrix, x: Letter, knowledge: Knowledge, names: Names
) -> Recognised:
    """One square in a later unknown leaves the determinant: det(T + rr') = det(T)(1 + r'T⁻¹r)."""
    moving = [t for t in rate.terms if holds(t, *knowledge.moving) and t.word[:1]]
    is_one_square = len(moving) == 1 < len(rate.terms) and moving[0].word[0].columns == 1
    still = [t for t in rate.terms if not (is_one_square and t in moving)]
    whole = fixed = names.matrix(["S_n", "T_n"], plus(*(of_term(t, rate) for t in still)))
    mass = wishart_mass(nu, fixed)
    if is_one_square:
        (square,) = moving
        whole = plus(fixed, of_term(square, rate))
        distance = quadratic(of(square.word[0]), inverted(fixed))
        mass *= power(1 + square.coefficient * distance, -nu / 2)
    if own == of(x):
        member = _member("Wishart", x, knowledge, nu, inverted(whole))
    else:
        member = _member("InverseWishart", x, knowledge, nu, whole)
    condition = knowledge.needs_definite(fixed) & knowledge.positivity(nu - x.rows + 1)
    traces = None if whole == rate else sp.exp(-trace(times(own, whole)) / 2)
    return Recognised(Master.WISHART, member, mass, condition, traces)


def _dirichlet(kernel: Kernel, x: Letter, knowledge: Knowledge, _: Names) -> Recognised | None:
    j = knowledge.space.index_over(x.rows)
    part = ((j, x.rows), entry(of(x), j))
    exponent = kernel.powers.get(part, S.Zero)
    if kernel.terms or set(kernel.powers) - {part} or holds(exponent, x.symbol):
        return None
    shapes = stacked(exponent + 1, j, x.rows)
    if not shapes.terms:
        return Recognised(Master.DIRICHLET)
    member = MatrixMember("Dirichlet", (shapes,), j)
    mass = dirichlet_mass(shapes, j)
    return Recognised(Master.DIRICHLET, member, mass, knowledge.needs_positive(shapes))


def _counts(kernel: Kernel, x: Letter, knowledge: Knowledge, _: Names) -> Recognised | None:
    """Σ Π wⱼ^xⱼ/xⱼ! is (Σw)ⁿ/n!, and its mean over a Dirichlet has Γ(xⱼ + aⱼ) for the powers."""
    j = knowledge.space.index_over(x.rows)
    span = (j, x.rows)
    count = entry(of(x), j)
    n = knowledge.space.totals[x.symbol]
    powers = dict(kernel.powers)
    if powers.pop((span, build(sp.factorial, count)), 0) != -1 or kernel.terms:
        return None
    if len(powers) != 1 or next(iter(powers))[0] != span:
        return None
    (((_, base), exponent),) = powers.items()
    if exponent == count and not holds(base, x.symbol):
        weights = stacked(base, j, x.rows)
        whole = with_totals(sum_of(weights, j), knowledge)
        member = MatrixMember("Multinomial", (n, scaled(1 / whole, weights)), j)
        return Recognised(Master.COUNTS, member, power(whole, n) / build(sp.factorial, n), S.true)
    if exponent != 1 or base.func is not sp.gamma or holds(base.args[0] - count, x.symbol):
        return None
    shapes = stacked(base.args[0] - count, j, x.rows)
    mass = dirichlet_mass(shapes, j) * gamma(n + sum_of(shapes, j)) / build(sp.factorial, n)
    member = MatrixMember("DirichletMultinomial", (n, shapes), j)
    return Recognised(Master.COUNTS, member, mass, knowledge.needs_positive(shapes))


def with_totals(expr: Expr, knowledge: Knowledge) -> Expr:
    """With 1 for the sum of a simplex, and n for that of its counts."""
    space = knowledge.space
    letters = {space.letters[x]: whole for x, whole in space.totals.items()}
    sums = {sum_of(of(x), space.index_over(x.rows)): whole for x, whole in letters.items()}
    return expr.xreplace(sums)
