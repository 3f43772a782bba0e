"""Writes the closed forms in an equation, and why it holds or fails."""

from dataclasses import replace

import sympy as sp
from flint import fmpq
from sympy import Expr, S

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Label, Partial, Statement, free
from symprior.core.ranges import Range
from symprior.core.steps import Work, phrase
from symprior.evaluation.balls.evaluator import UndefinedError
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.precise.point import Point
from symprior.results.claims.judge import Counterexample, decimal
from symprior.special.certified import NoValueError
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.common.steps.page import Narration
from symprior.verbs.expectation.divergence import Divergence
from symprior.verbs.expectation.judgement import Agreement, Judgement
from symprior.verbs.expectation.sides import Calculation, ClosedForm

_DIGITS = 6  # to which the check confirms the value of a side
_MOST_EXACT_BITS = 100  # unless it is a fraction of this size


def narrate_identity(judgement: Judgement) -> Narration:
    equation, outcome = judgement.equation, judgement.outcome
    domain = equation.domain
    work = Work(domain, equation.conventions)
    if symbols := domain.ordered(free(equation.everything)):
        work.remark("The ranges are ", [domain[x].shown(x) for x in symbols], ".")
    for closed_form in judgement.calculation.closed_forms:
        _write_closed_form(work, closed_form)
    if isinstance(outcome, Divergence):
        _write_divergence(work, outcome)
    elif isinstance(outcome, Counterexample):
        _write_counterexample(work, equation.formulas, outcome)
    else:
        _write_equality(work, judgement.calculation, outcome)
        _write_agreement(work, outcome)
    left, right = equation.formulas
    title = phrase("The identity ", Statement.of(left, "=", right))
    headline = Statement.of(Label.of("identity"), "⇔", Label.of(_verdict(judgement)))
    return Narration(title, work, headline)


def _verdict(judgement: Judgement) -> str:
    if not isinstance(judgement.outcome, Agreement):
        return "false"
    if judgement.outcome.is_proved:
        return "true (proved)"
    return "true (not proved: no counterexample found)"


def _write_closed_form(work: Work, closed_form: ClosedForm) -> None:
    work = work.under(closed_form.assumptions)
    reasons = []
    if method := in_words(closed_form.method):
        reasons.append(method)
    if work.conditions != S.true:
        reasons.append(phrase("if ", work.conditions))
    work.state(closed_form.total, closed_form.value, reasons)


def _write_equality(work: Work, calculation: Calculation, agreement: Agreement) -> None:
    """The value of each side, and then the equation, where no earlier line has said as much."""
    forms = calculation.closed_forms
    totals = [form.total for form in forms]
    stated = [(form.total, form.value) for form in forms if form.assumptions.conditions == S.true]
    for side in calculation.sides:
        is_new = side.typed != side.value and side.typed not in totals
        if is_new and not side.value.has(sp.Integral, sp.Sum, Partial):
            work.state(side.typed, side.value)
            stated.append((side.typed, side.value))
    if agreement.search.is_exhaustive:
        reason = "by exact arithmetic"
    elif agreement.is_proved:
        reason = "the difference simplifies to 0"
    else:
        reason = "the sides agree at every point tried"
    left, right = calculation.sides
    if (left.typed, right.typed) not in stated:
        work.state(left.typed, right.typed, reason)


def _write_agreement(work: Work, agreement: Agreement) -> None:
    search = agreement.search
    if search.shared_pole is not None:
        work.remark(f"Neither side is defined{describe(search.shared_pole)}, which is passed over.")
    if agreement.is_proved:
        work.remark("So the identity holds: it is proved.")
        return
    evidence = ""
    if search.agreed > 1:
        evidence += f" at {search.agreed} points"
    if search.digits is not None:
        evidence += f", with integrals and sums taken to {search.digits} digits"
    work.remark(f"The identity is not proved, but no counterexample was found{evidence}.")


def _write_divergence(work: Work, divergence: Divergence) -> None:
    total, argument = divergence.total, divergence.argument
    approaches = tuple(dict.fromkeys(row.approach for row in argument.rows))
    domain = _at(divergence.values, divergence.domain)
    work.audit(total, S.false, relation="⇔", domain=domain, approaches=approaches)
    kind = "sum" if isinstance(total, sp.Sum) else "integral"
    words = f"the {kind} over {divergence.x} diverges {argument.culprit()}"
    if divergence.values:
        words += f",{describe(divergence.values)}"
    work.remark(f"So the identity is false: {words}.")


def _write_counterexample(work: Work, formulas: tuple[Expr, ...], seen: Counterexample) -> None:
    """The check confirms each side's value, or that of the part which leaves it with none."""
    domain = _at(seen.values, work.domain)
    for formula, value in zip(formulas, (seen.left, seen.right), strict=True):
        if isinstance(value, UndefinedError):
            formula, value = value.culprit, value.value
        if not formula.has(Partial):
            formula = substitute(formula, seen.values)  # exactly, as it may lie on a jump
        try:
            Point(seen.values, _DIGITS + 2)(formula)
        except NoValueError:
            continue  # beyond mpmath's reach
        if isinstance(value, fmpq) and value.height_bits() < _MOST_EXACT_BITS:
            work.audit(formula, sp.Rational(int(value.p), int(value.q)), domain=domain)
        else:
            rounded = sp.Float(decimal(value, _DIGITS), _DIGITS)
            work.audit(formula, rounded, relation="≈", domain=domain)
    work.remark(f"So the identity is false: {seen.in_words('left side', 'right side')}")


def _at(values: Values, domain: Domain) -> Domain:
    """The domain with these symbols held to their values."""
    points = {x: Range.point(value, domain[x].integer) for x, value in values.items()}
    return replace(domain, ranges={**domain.ranges, **points}, facts=())
