"""The closed forms of a maximum with matrices. As in `profile`, the unknowns go one at a time.

a real vector     exp(-(R + (x - m)'P(x - m))/2) is highest at m
a covariance      det(x)^(-c/2) exp(-tr(Sx⁻¹)/2) is highest at S/c, and a precision at its inverse
chances           Π xⱼ^cⱼ is highest at c/Σc
a scalar          goes to `profile`, with a plain symbol for each measure
"""

from dataclasses import replace
from enum import Enum, auto

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.matrices.algebra import lifted, minus, ones, scaled, times, turned
from symprior.calculus.matrices.kernels import Kernel, terms_of
from symprior.calculus.matrices.knowledge import Plain
from symprior.calculus.matrices.measures import diagonal, entry, inverted, trace
from symprior.calculus.matrices.rewriting import put
from symprior.calculus.matrices.squares import completed, in_x, squares_in
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.matrices import DefiniteLetter, Matrix, holds
from symprior.core.records import record
from symprior.families.matrices.masters import recognise_matrix, with_totals
from symprior.families.matrices.table import sum_of
from symprior.verbs.estimation.matrix_objective import MatrixObjective
from symprior.verbs.estimation.maximum import refuse_obstacle
from symprior.verbs.estimation.profile import Kind, Stage, profiled
from symprior.verbs.estimation.solution import curvature_of
from symprior.verbs.matrices.elimination import Setting, is_within_a_measure


class Form(Enum):
    SQUARE = auto()
    WISHART = auto()
    CHANCES = auto()
    SCALAR = auto()


@record
class MatrixMove:
    x: Symbol
    form: Form
    value: Expr  # in the unknowns that are left
    variance: Matrix | None  # with those held. There is none for the entries of a matrix
    condition: Boolean
    before: Kernel
    rewritten: Kernel | None  # with its square completed
    after: Kernel
    plain: Plain | None = None  # the logarithm that a scalar was found from


def closed_moves(objective: MatrixObjective) -> list[MatrixMove] | None:
    """None unless they take every unknown."""
    space = objective.model.space

    def is_located(x: Symbol) -> bool:
        return space.domain[x].is_line and not isinstance(space.letters.get(x), DefiniteLetter)

    order = sorted(objective.unknowns, key=lambda x: (not is_located(x), x in space.letters))
    kernel, setting = objective.kernel, objective.setting
    moves = []
    for k, x in enumerate(order):
        later = frozenset(filter(is_located, order[k + 1 :]))
        setting = replace(setting, knowledge=replace(setting.knowledge, moving=later))
        move = _of_a_square(kernel, x, setting) if is_located(x) else None
        if move is None and x not in space.letters:
            move = _of_a_scalar(kernel, x, setting, objective)
        elif move is None and x == order[-1]:
            move = _of_a_family(kernel, x, setting)
        if move is None or holds(move.condition, *objective.unknowns):
            return None
        moves.append(move)
        kernel, setting = move.after, setting.requiring(move.condition)
    return moves


def _of_a_square(kernel: Kernel, x: Symbol, setting: Setting) -> MatrixMove | None:
    knowledge = setting.knowledge
    variable = knowledge.space.letters.get(x, x)
    constant, own = kernel.split(x)
    terms = terms_of(-2 * sp.Add(*own.terms), x)
    squares = squares_in([term for term in terms if holds(term, x)], variable, knowledge)
    if own.powers or not squares:
        return None
    completion = completed(squares, variable, knowledge, setting.names)
    least = sp.Add(*(term for term in terms if not holds(term, x)), completion.remainder)

    def with_exponent(total: Expr) -> Kernel:
        return constant * Kernel({}, tuple(terms_of(-total / 2)))

    rewritten = with_exponent(least + in_x(completion, variable)) if completion.is_new else None
    value = completion.mean if x in knowledge.space.letters else trace(completion.mean)
    variance = inverted(completion.precision)
    return MatrixMove(
        x,
        Form.SQUARE,
        value,
        variance,
        completion.condition,
        kernel,
        rewritten,
        with_exponent(least),
    )


def _of_a_family(kernel: Kernel, x: Symbol, setting: Setting) -> MatrixMove | None:
    """The master integrals read the kernel's exponents, whether or not its mass is finite."""
    knowledge = setting.knowledge
    letter = knowledge.space.letters[x]
    found = recognise_matrix(kernel.split(x)[1], letter, knowledge, setting.names)
    if found is None or found.member is None:
        return None
    name, arguments, k = found.member.name, found.member.arguments, letter.rows
    variance = None
    if name == "Dirichlet":
        j = found.member.index
        counts = minus(arguments[0], ones(k))
        total = with_totals(sum_of(counts, j), knowledge)
        form, value = Form.CHANCES, scaled(1 / total, counts)
        condition = knowledge.needs_positive(counts)
        spread = minus(diagonal(entry(value, j), j, k), times(value, turned(value)))
        variance = scaled(1 / total, spread)
    elif name in ("Wishart", "InverseWishart"):
        nu, scale = arguments
        is_precision = name == "Wishart"
        weight = sp.expand(nu - k - 1 if is_precision else nu + k + 1)
        form, value = Form.WISHART, scaled(weight if is_precision else 1 / weight, scale)
        squares = inverted(scale) if is_precision else scale
        condition = knowledge.needs_definite(squares) & knowledge.positivity(weight)
    else:
        return None
    return MatrixMove(x, form, value, variance, condition, kernel, None, kernel)


def _of_a_scalar(
    kernel: Kernel, x: Symbol, setting: Setting, objective: MatrixObjective
) -> MatrixMove | None:
    _, own = kernel.split(x)
    if is_within_a_measure(own, x):
        return None
    plain = setting.knowledge.plain(own.logarithm)
    stage = Stage(plain.formulas[0], (x,), Assumptions(plain.domain))
    profile = profiled(stage, plain.domain)
    if not holds(own.expr, *(set(objective.unknowns) - {x})):
        refuse_obstacle(profile, objective.has_prior)
    if not profile.moves or profile.moves[0].kind is not Kind.STATIONARY:
        return None
    (move,) = profile.moves
    curvature = substitute(curvature_of(stage)[0], {x: move.value})
    variance = lifted(plain.restored(tidy(1 / curvature, move.after.domain)))
    value, condition = plain.restored(move.value), plain.restored(move.condition)
    after = setting.requiring(condition).kernel(put(kernel.expr, {x: value}))
    return MatrixMove(x, Form.SCALAR, value, variance, condition, kernel, None, after, plain)


def back_substituted(moves: list[MatrixMove]) -> dict[Symbol, Expr]:
    values: dict[Symbol, Expr] = {}
    for move in reversed(moves):
        values[move.x] = put(move.value, values) if values else move.value
    return values


def variance_blocks(
    moves: list[MatrixMove], values: dict[Symbol, Expr]
) -> dict[Symbol, Matrix] | None:
    """If no value rests on a later unknown, then the Hessian is block diagonal."""
    if any(move.variance is None or holds(move.value, *values) for move in moves):
        return None
    return {move.x: put(move.variance, values) for move in moves}
