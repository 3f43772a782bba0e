"""Writes the page of a Laplace approximation."""

from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr

from symprior.core.nodes import Label, Shown, Statement, free
from symprior.core.parts import is_open
from symprior.core.steps import Part, Phrase, Work, phrase, separated
from symprior.families.members import member_of
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.page import Narration, letter, marginal_label, where
from symprior.verbs.common.steps.rounding import USUAL, Rounding
from symprior.verbs.estimation.approximation import Approximation
from symprior.verbs.estimation.estimate import ink
from symprior.verbs.estimation.steps.estimate import stated, write_curvature
from symprior.verbs.estimation.steps.maximum import (
    Sheet,
    decimal,
    needs,
    write_data,
    write_maximum,
    write_others,
    write_value,
)
from symprior.verbs.updating.steps.problem import observed

_LONGEST_NUMBER = 12  # the size of one that a law shows exactly
_LONGEST_MATRIX = 5  # rows


def narrate_approximation(approximation: Approximation) -> tuple[Narration, tuple[Statement, ...]]:
    """With the statements of its brief form."""
    maximum, solution = approximation.maximum, approximation.solution
    problem = maximum.objective.problem
    sheet = write_maximum(maximum)
    work = sheet.work.under(solution.assumptions)
    reason = "the curvature at the mode"
    if maximum.formulas:
        write_curvature(sheet, maximum.formulas, reason)
    if maximum.at_data:
        write_data(sheet, maximum)
        assert solution.curvature is not None
        if solution.curvature.rows <= _LONGEST_MATRIX:
            name = Label.of(letter("JH", work))
            write_numbers(work, name, solution.curvature, () if maximum.formulas else reason)
    summary = _write_law(work, sheet, approximation)
    _write_evidence(work, approximation)
    write_others(work, maximum, sheet.rounding)
    if sentences := [
        words for words in (_cautions(approximation), needs(work.conditions)) if words
    ]:
        work.remark(separated(" ", sentences))
    title = phrase(
        "Laplace approximation for ", problem.unknowns, where(problem.model, problem.prior)
    )
    return Narration(title, work, summary[-1]), summary


def _short(value: Expr, rounding: Rounding = USUAL) -> Expr:
    is_long = ink(value) > _LONGEST_NUMBER or value.is_Float
    return decimal(value, rounding) if is_long and not free(value) else value


def write_numbers(work: Work, name: Basic, matrix: sp.ImmutableMatrix, reason: Part) -> None:
    if len(matrix) == 1:
        write_value(work, name, matrix[0], reason)
        return
    shown = matrix.applyfunc(_short)
    if shown == matrix and not matrix.has(sp.Float):
        work.state(Shown(name, matrix), matrix, reason)
    else:
        work.state(Shown(name, shown), shown, reason, relation="≈")


def _write_law(work: Work, sheet: Sheet, approximation: Approximation) -> tuple[Statement, ...]:
    solution, member = approximation.solution, approximation.law.member
    assert member is not None and solution.variance is not None
    variables, given = list(solution.point), observed(sheet.objective.problem)
    if len(variables) == 1:
        shown = [_short(value, sheet.rounding) for value in member.params.values()]
        label = member_of("Normal", shown, variables[0], work.conventions.keyword).label
        law = distributed_as(replace(member, label=label), variables, given)
        work.state(law.left, law.right, "approximately", relation="~")
        return (law,)
    name = Label.of(letter("VW", work))
    write_numbers(work, name, solution.variance, "its inverse")
    mode = Label.of("", [sheet.hat(x) for x in variables])
    law = distributed_as(
        replace(member, label=Label.of(member.name, [mode, name])), variables, given
    )
    work.state(law.left, law.right, "approximately", relation="~")
    variance = solution.variance.applyfunc(_short)
    estimates = [stated(sheet, x, value) for x, value in solution.point.items()]
    return (*estimates, Statement.of(name, "≈" if variance.has(sp.Float) else "=", variance), law)


def _write_evidence(work: Work, approximation: Approximation) -> None:
    exact = marginal_label(work, observed(approximation.maximum.objective.problem))
    if approximation.evidence is not None:
        name = Label.of(exact.name, exact.arguments, below=["L"])
        write_value(work, name, approximation.evidence, "Laplace's marginal likelihood")
    value = approximation.exact_evidence
    if value is not None:
        write_value(work, exact, value, "by quadrature" if is_open(value) else "its exact value")


def _cautions(approximation: Approximation) -> Phrase:
    if approximation.maximum.others:
        return phrase("The approximation describes one mode, and leaves out the mass of the rest.")
    return ()
