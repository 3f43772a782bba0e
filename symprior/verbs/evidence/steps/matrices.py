"""Writes the page of a Bayes factor between models with matrices."""

import sympy as sp
from sympy import S

from symprior.core.nodes import Shown, Statement
from symprior.core.steps import Work, listed, phrase
from symprior.verbs.common.steps.page import Narration
from symprior.verbs.evidence.matrix_quotient import MatrixMarginal, MatrixQuotient
from symprior.verbs.evidence.steps.factor import write_ratio
from symprior.verbs.evidence.steps.marginals import evidence_name, name_of
from symprior.verbs.matrices.steps.conditioning import write_conditioning
from symprior.verbs.matrices.steps.numbers import write_numbers
from symprior.verbs.matrices.steps.page import Sheet, in_words, write_model


def narrate_matrix_factor(quotient: MatrixQuotient) -> Narration:
    model = quotient.one.hypothesis.model
    space = model.space
    sheet = Sheet(Work(space.domain, model.conventions), model)
    above, below = (_write_marginal(sheet, each) for each in (quotient.one, quotient.zero))
    needs = space.premises & quotient.conditions
    work = sheet.under(needs)
    factor = write_ratio(work, above, below, list(quotient.improper.ranges))
    work.state(factor, above / below)
    work.then(quotient.formula)
    if needs != S.true:
        work.remark("This holds when ", in_words(needs), ".")
    write_numbers(sheet, quotient.known)
    if quotient.digits:
        decimal = sp.Float(quotient.value, 6)
        work.remark("So ", Statement.of(factor.appearance, "≈", decimal), ".")
    title = phrase("Bayes factor for ", name_of(1), " against ", name_of(0))
    work = sheet.under(quotient.known.unsettled(needs))
    return Narration(title, work, Statement.of(factor, "=", quotient.value))


def _write_marginal(sheet: Sheet, marginal: MatrixMarginal) -> Shown:
    """Return the evidence, under its name."""
    hypothesis, work = marginal.hypothesis, sheet.work
    zeros = [Statement.of(x, "=", S.Zero) for x in hypothesis.zeros]
    at_zeros = phrase(" with ", listed(zeros), ",") if zeros else ()
    work.remark("Under ", name_of(hypothesis.number), ",", at_zeros)
    sheet = Sheet(work, hypothesis.model, sheet.explained)
    write_model(sheet)
    reason = "the likelihood"
    if marginal.conditioning:
        write_conditioning(sheet, marginal.conditioning, "Bayes' theorem")
        reason = "the integrals, with their constants"
    formula = marginal.evidence.expr
    sheet.explain(formula)
    evidence = Shown(evidence_name(work, hypothesis.number), formula)
    work.state(evidence, formula, reason)
    return evidence
