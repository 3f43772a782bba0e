"""Writes the page of a maximum likelihood estimate."""

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.building import substitute
from symprior.core.nodes import Label, Shown, Statement
from symprior.core.steps import Part, Phrase, phrase, separated
from symprior.verbs.common.steps.page import Narration, letter, where
from symprior.verbs.estimation.estimate import Estimate, entry_or_matrix, readable, standard_errors
from symprior.verbs.estimation.maximum import Maximum
from symprior.verbs.estimation.profile import Kind
from symprior.verbs.estimation.search import Grounds
from symprior.verbs.estimation.solution import Solution
from symprior.verbs.estimation.steps.maximum import (
    Sheet,
    decimal,
    needs,
    solution_in_words,
    write_data,
    write_maximum,
    write_others,
    write_value,
)
from symprior.verbs.information.definitions import Scores, of_information
from symprior.verbs.information.steps.matrix import narrate_information


def narrate_estimate(estimate: Estimate) -> tuple[Narration, tuple[Statement, ...]]:
    """With a statement of each unknown's estimate, for the brief form."""
    maximum = estimate.maximum
    solution = maximum.solution
    assert solution is not None
    sheet = write_maximum(maximum)
    if maximum.formulas and estimate.variance is not None:
        _write_variance(sheet, estimate, maximum.formulas)
    work = sheet.work.under(solution.assumptions)
    if maximum.at_data:
        write_data(sheet, maximum)
    if estimate.variance_at_data is not None:
        errors = standard_errors(estimate.variance_at_data, solution)
        reason: Part = () if maximum.formulas else "from the observed information"
        for x, error in zip(solution.point, errors, strict=True):
            write_value(work, Label.of("se", [sheet.hat(x)]), error, reason)
            reason = ()
    write_others(work, maximum, sheet.rounding)
    if sentences := [words for words in (*_cautions(estimate), needs(work.conditions)) if words]:
        work.remark(separated(" ", sentences))
    statements = tuple(stated(sheet, x, value) for x, value in solution.point.items())
    headline = statements[0]
    if len(statements) > 1:
        names = Label.of("", [statement.left for statement in statements])
        column = sp.ImmutableMatrix([statement.right for statement in statements])
        headline = Statement.of(names, "≈" if column.has(sp.Float) else "=", column)
    return Narration(_title(maximum), work, headline), statements


def stated(sheet: Sheet, x: Symbol, value: Expr) -> Statement:
    name, value = sheet.hat(x), readable(value)
    return (
        Statement.of(name, "≈", decimal(value, sheet.rounding))
        if value.is_Float
        else Statement.of(name, "=", value)
    )


def _title(maximum: Maximum) -> Phrase:
    problem = maximum.objective.problem
    return phrase("Maximum likelihood estimate of ", problem.unknowns, where(problem.model))


def write_curvature(sheet: Sheet, formulas: Solution, reason: Part) -> Label:
    """Return its name."""
    work = sheet.work.under(formulas.assumptions)
    assert formulas.curvature is not None
    name = Label.of(letter("JH", work))
    curvature = entry_or_matrix(formulas.curvature)
    work.state(Shown(name, curvature), curvature, reason)
    return name


def _write_variance(sheet: Sheet, estimate: Estimate, formulas: Solution) -> None:
    assert estimate.variance is not None
    work = sheet.work.under(formulas.assumptions)
    if estimate.fisher is None:
        write_curvature(sheet, formulas, "the observed information")
        reason = "its inverse, the asymptotic variance"
    else:
        fisher = estimate.fisher
        work.rest_on(narrate_information(fisher).defined_by(of_information, Scores.of(fisher)))
        matrix = substitute(fisher.matrix, formulas.point)
        product = (matrix * estimate.variance).as_immutable()
        work.audit(product, sp.ImmutableMatrix(sp.eye(product.rows)), "the inverse information")
        reason = "the asymptotic variance, from the Fisher information"
    variance = entry_or_matrix(estimate.variance)
    work.state(Shown(Label.of(letter("VW", work)), variance), variance, reason)


def _cautions(estimate: Estimate) -> list[Phrase]:
    maximum = estimate.maximum
    kinds = {move.kind: move.x for move in maximum.moves}
    cautions = []
    if estimate.middle:
        low, high = estimate.middle
        x = kinds[Kind.MEDIAN]
        cautions.append(
            phrase("It is not unique: any ", x, " from ", low, " to ", high, " is as likely.")
        )
    elif Kind.MEDIAN in kinds and not maximum.at_data:
        cautions.append(
            phrase("In a sample of even size, any value between the two middle ones is as likely.")
        )
    elif not estimate.is_unique:
        cautions.append(phrase("The maximum is not unique."))
    if maximum.objective.has_moving_support:
        cause = "The support moves with the parameters"
    elif maximum.on_edges:
        cause = "The maximum is on an edge"
    else:
        return cautions
    return [*cautions, phrase(f"{cause}, so the usual asymptotic variance does not apply.")]


def narrate_equations(
    maximum: Maximum, equations: list[sp.Eq], grounds: Grounds
) -> tuple[Narration, tuple[Statement, ...]]:
    sheet = write_maximum(maximum)
    left = maximum.general.left
    work = sheet.work.under(left.assumptions)
    words = [
        solution_in_words(len(left.unknowns), grounds, sheet.label(False)),
        needs(work.conditions),
    ]
    work.remark(separated(" ", filter(None, words)))
    statements = tuple(Statement.of(each.lhs, "=", each.rhs) for each in equations)
    return Narration(_title(maximum), work, statements[-1]), statements
