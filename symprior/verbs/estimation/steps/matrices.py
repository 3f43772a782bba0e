"""Writes the pages of an estimate and of an approximation with matrices."""

from collections.abc import Collection

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.matrices.measures import trace
from symprior.calculus.matrices.rewriting import put
from symprior.core.digits import rounded
from symprior.core.matrices import Matrix, Named, definitions_in, holds
from symprior.core.nodes import Abbreviation, Label, Partial, Shown, Statement
from symprior.core.steps import Part, listed, phrase, separated
from symprior.special.rounding import Array
from symprior.verbs.common.steps.page import letter, marginal_label
from symprior.verbs.common.steps.rounding import DIGITS
from symprior.verbs.estimation.matrix_approximation import MatrixApproximation
from symprior.verbs.estimation.matrix_maximum import Formulas, MatrixMaximum, in_floats
from symprior.verbs.estimation.matrix_objective import MatrixObjective
from symprior.verbs.estimation.matrix_profile import Form, MatrixMove
from symprior.verbs.estimation.search import Grounds
from symprior.verbs.estimation.steps.maximum import (
    hat,
    others_in_words,
    search_in_words,
    solution_in_words,
)
from symprior.verbs.matrices.steps.page import Sheet, in_words, open_sheet

_MOST_ENTRIES = 12  # of a vector that is printed
_MOST_ROWS = 4  # of a matrix that is printed
_REASONS = {
    Form.SQUARE: "where the square is 0",
    Form.WISHART: "the mode of a Wishart kernel",
    Form.CHANCES: "by Gibbs' inequality",
    Form.SCALAR: "its score falls through 0 only here",
}


def _seen(objective: MatrixObjective) -> list[Symbol]:
    return [y for y in objective.model.variables if y not in objective.unknowns]


def _label(sheet: Sheet, objective: MatrixObjective, taken: Collection[Symbol] = ()) -> Label:
    arguments = [_hat(x, sheet) if x in taken else x for x in objective.unknowns]
    if objective.has_prior:
        return sheet.density(arguments, _seen(objective))
    return Label.of(letter("LQK", sheet.work), arguments)


def _hat(x: Symbol, sheet: Sheet) -> Expr:
    return hat(x, sheet.work.conventions)


def _opened(objective: MatrixObjective) -> Sheet:
    sheet = open_sheet(objective.model)
    kernel = objective.kernel.split(*objective.unknowns)[1].expr
    sheet.explain(kernel)
    reason = "Bayes' theorem" if objective.has_prior else "the likelihood"
    left = Shown(_label(sheet, objective), objective.joint)
    sheet.work.state(left, kernel, reason, relation="∝", variables=objective.unknowns)
    return sheet


def _logarithm(sheet: Sheet, objective: MatrixObjective) -> Label:
    return Label.of(f"log {_label(sheet, objective).name}")


def write_maximum(maximum: MatrixMaximum) -> Sheet:
    objective = maximum.objective
    sheet = _opened(objective)
    if maximum.formulas:
        _write_moves(sheet, maximum.formulas, objective)
    return sheet


def _write_moves(sheet: Sheet, formulas: Formulas, objective: MatrixObjective) -> None:
    work = sheet.work
    taken: list[Symbol] = []
    for move in formulas.moves:
        left = tuple(x for x in objective.unknowns if x not in taken)
        if move.rewritten is not None:
            kernel = move.rewritten.split(*left)[1].expr
            sheet.explain(kernel)
            before = Shown(_label(sheet, objective, taken), move.before.expr)
            work.state(before, kernel, "completing the square", relation="∝", variables=left)
        _write_estimate(sheet, move, move.value, _REASONS[move.form])
        taken.append(move.x)
        if later := tuple(x for x in left if x != move.x):
            kernel = move.after.split(*later)[1].expr
            profile = Shown(
                _label(sheet, objective, taken), put(move.before.expr, {move.x: move.value})
            )
            sheet.explain(kernel)
            work.state(profile, kernel, "the profile", relation="∝", variables=later)
    for move in reversed(formulas.moves):
        if holds(move.value, *objective.unknowns):
            _write_estimate(sheet, move, formulas.point[move.x], "at the later estimates")


def _write_estimate(sheet: Sheet, move: MatrixMove, value: Expr, reason: Part) -> None:
    """One that the page has named already needs no line."""
    sheet.explain(value)
    name = _hat(move.x, sheet)
    if _name_of(value) == str(name):
        sheet.work.remark("This is highest at ", Statement.of(move.x, "=", value), ".")
    else:
        sheet.work.state(Shown(name, value), value, reason)


def _name_of(value: Expr) -> str | None:
    node = value.atom if isinstance(value, Matrix) else value
    return str(node.name) if isinstance(node, Named | Abbreviation) else None


def statements_of(sheet: Sheet, maximum: MatrixMaximum) -> tuple[Statement, ...]:
    """The estimates, for the brief form: their numbers if they have any, and can be printed."""
    if maximum.numbers and (numerical := _estimates_in_numbers(sheet, maximum)):
        return tuple(numerical)
    if maximum.formulas is None:
        names = [_hat(x, sheet) for x in maximum.objective.unknowns]
        place = Label.of("argmax", [_label(sheet, maximum.objective)])
        return (Statement.of(Label.of("", names) if len(names) > 1 else names[0], "=", place),)
    statements = []
    for x, value in maximum.formulas.point.items():
        name = _hat(x, sheet)
        if _name_of(value) == str(name):
            value = definitions_in(value)[-1].right
        statements.append(Statement.of(name, "=", value))
    return tuple(statements)


def _decimals(array: Array) -> Expr | None:
    if array.size == 1:
        return rounded(float(array.item()), DIGITS)
    table = array[:, None] if array.ndim == 1 else array
    if len(table) > (_MOST_ENTRIES if table.shape[1] == 1 else _MOST_ROWS):
        return None
    rows = [[rounded(v, DIGITS) if v else S.Zero for v in row] for row in table.tolist()]
    return (
        Label.of("", [row[0] for row in rows]) if table.shape[1] == 1 else sp.ImmutableMatrix(rows)
    )


def _estimates_in_numbers(sheet: Sheet, maximum: MatrixMaximum) -> list[Statement]:
    values = {x: _decimals(np.asarray(value)) for x, value in in_floats(maximum).items()}
    if None in values.values():
        return []
    return [Statement.of(_hat(x, sheet), "≈", value) for x, value in values.items()]


def write_numbers(sheet: Sheet, maximum: MatrixMaximum, spread: str) -> None:
    """`spread` is the name for the roots of the variance's diagonal."""
    numbers, search, objective = maximum.numbers, maximum.search, maximum.objective
    if numbers is None:
        return
    sizes = [Statement.of(x, "=", value) for x, value in objective.known.sizes.items()]
    words = [phrase("The data have ", listed(sizes), ".")]
    if search:
        words.append(search_in_words(search, _logarithm(sheet, objective)))
    statements = _estimates_in_numbers(sheet, maximum)
    if not statements:
        words.append(phrase("The estimates are too many to print."))
    elif numbers.variance is not None:
        roots = np.sqrt(np.diag(numbers.variance))
        statements += [
            Statement.of(
                Label.of(spread, [x if objective.has_prior else _hat(x, sheet)]),
                "≈",
                _decimals(roots[place]),
            )
            for x, place in numbers.layout.slices.items()
        ]
    sheet.work.remark(separated(" ", words))
    for each in statements:
        sheet.work.state(Shown(each.left, each.right), each.right, relation="≈")
    if search and len(search.summits) > 1 and statements:
        places = [[rounded(v, DIGITS) for v in s.place.tolist()] for s in search.summits[1:]]
        sheet.work.remark(others_in_words(search, places))


def write_variance(sheet: Sheet, formulas: Formulas, reason: Part) -> None:
    for x in formulas.point if formulas.blocks else ():
        assert formulas.blocks is not None
        variance = formulas.blocks[x]
        value = variance if x in sheet.model.space.letters else trace(variance)
        sheet.explain(value)
        name = Label.of(letter("VC", sheet.work), below=[x] if len(formulas.point) > 1 else [])
        sheet.work.state(Shown(name, value), value, reason)
        reason = ()


def write_conditions(sheet: Sheet, conditions: Basic, objective: MatrixObjective) -> None:
    left = objective.known.unsettled(conditions)
    if left != S.true:
        sheet.work.remark("This holds if ", in_words(left), ".")


def write_estimate(maximum: MatrixMaximum) -> Sheet:
    sheet = write_maximum(maximum)
    if maximum.formulas:
        write_variance(sheet, maximum.formulas, "the asymptotic variance")
    write_numbers(sheet, maximum, "se")
    write_conditions(sheet, maximum.conditions, maximum.objective)
    return sheet


def write_equations(objective: MatrixObjective, scores: list[Matrix], grounds: Grounds) -> Sheet:
    sheet = _opened(objective)
    logarithm = _logarithm(sheet, objective)
    for x, score in zip(objective.unknowns, scores, strict=True):
        value = score if x in sheet.model.space.letters else trace(score)
        sheet.work.state(Shown(Partial(Shown(logarithm, S.Zero), x), value), value)
    sheet.work.remark(solution_in_words(len(scores), grounds, logarithm))
    return sheet


def write_approximation(
    approximation: MatrixApproximation, exact: Expr | None
) -> tuple[Sheet, Statement]:
    maximum, link = approximation.maximum, approximation.link
    objective = maximum.objective
    sheet = write_maximum(maximum)
    if maximum.formulas:
        write_variance(sheet, maximum.formulas, "the inverse of the curvature")
    write_numbers(sheet, maximum, "sd")
    unknowns = objective.unknowns
    subject = unknowns[0] if len(unknowns) == 1 else Label.of("", unknowns)
    hats = [_hat(x, sheet) for x in unknowns]
    name = Label.of(letter("VC", sheet.work))
    arguments = [hats[0] if len(hats) == 1 else Label.of("", hats), name]
    law = Statement.of(
        Statement.of(subject, "|", sp.Tuple(*_seen(objective))),
        "~",
        Label.of(link.member.name, arguments),
    )
    is_stated = maximum.formulas and maximum.formulas.blocks and len(unknowns) == 1
    meaning = () if is_stated else phrase(", with ", name, " the inverse of the curvature")
    sheet.work.state(law.left, law.right, "approximately", meaning, relation="~")
    marginal = marginal_label(sheet.work, _seen(objective))
    by_laplace = Label.of(marginal.name, marginal.arguments, below=["L"])
    for label, value, reason in (
        (by_laplace, approximation.evidence, "Laplace's marginal likelihood"),
        (marginal, exact, "its exact value"),
    ):
        if value is not None:
            sheet.explain(value)
            shown = sp.Float(value, DIGITS) if value.is_Float else value
            sheet.work.state(
                Shown(label, shown), shown, reason, relation="≈" if value.is_Float else "="
            )
    write_conditions(sheet, approximation.conditions, objective)
    return sheet, law
