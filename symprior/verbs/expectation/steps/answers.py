"""Writes the page of an expectation or a probability: each moment, each operator, and the whole."""

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import Factors, Label, Series, Shown, Statement, free
from symprior.core.parts import conjuncts, is_open, size
from symprior.core.steps import Link, Part, Phrase, Work, phrase
from symprior.verbs.common.sample_formulas import statistics_in
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import introduce_normalised
from symprior.verbs.common.steps.page import Narration, where
from symprior.verbs.expectation.answers import Answer
from symprior.verbs.expectation.operators import Kind, Operator
from symprior.verbs.expectation.steps.moments import MomentWriter
from symprior.verbs.transforms.steps.samples import of_size

_LONGEST_EXACT = 12  # the size of a number in a headline
_TITLES = {
    Kind.MEAN: "Expectation of ",
    Kind.PROBABILITY: "Probability that ",
    Kind.VARIANCE: "Variance of ",
    Kind.DEVIATION: "Standard deviation of ",
    Kind.COVARIANCE: "Covariance of ",
    Kind.CORRELATION: "Correlation of ",
}

Names = dict[Symbol, Expr]  # how each operator is shown


def narrate_answer(answer: Answer) -> Narration:
    question, normalisation = answer.question, answer.normalisation
    work = Work(normalisation.original.domain, question.conventions)
    introduce_normalised(work, normalisation)
    work = work.under(normalisation.assumptions)
    writer = MomentWriter(work, question.means)
    names: Names = {}
    decimal = None
    for name, operator in question.operators.items():
        names[name], decimal = _write_operator(writer, operator, answer, name, names)

    work = work.under(answer.assumptions)
    subject = _shown(question.formula, names)
    if question.formula not in names:
        decimal = state_number(work, subject, Link(answer.value))
    _write_where(work, answer, writer.doubts)
    headline = Statement.of(subject, "=", answer.value)
    if decimal is not None and (size(answer.value) > _LONGEST_EXACT or is_open(answer.value)):
        headline = Statement.of(subject, "≈", decimal)
    return Narration(_title(answer, names), work, headline)


def _shown(expr: Basic, names: Names) -> Basic:
    return expr.xreplace(names)


def _write_operator(
    writer: MomentWriter, operator: Operator, answer: Answer, name: Symbol, names: Names
) -> tuple[Shown, Expr | None]:
    """Return the operator as it is shown from here on, and its decimal if it has one."""
    applied = answer.applied[name]
    given = [_shown(item, names) for item in operator.given.items]
    arguments = [_shown(argument, names) for argument in operator.arguments]
    whole = Shown(Label.of(operator.kind.value, arguments, given), applied.value)
    if operator.kind in (Kind.MEAN, Kind.PROBABILITY):
        (moment,) = applied.moments.values()
        return whole, writer.write(moment, whole.appearance)

    means = {}
    for subject, moment in applied.moments.items():
        label = Label.of("E", [_shown(subject, names)], given)
        writer.write(moment, label, with_decimal=False)
        means[subject] = Shown(label, moment.value)
    work = writer.work.under(applied.assumptions)
    formula = _in_moments(operator, means)
    left = Shown(whole.appearance, formula)
    return whole, state_number(work, left, Link(formula), Link(applied.value))


def _in_moments(operator: Operator, means: dict[Basic, Shown]) -> Expr:
    def covariance(g: Expr, h: Expr) -> Expr:
        return Series(means[g * h], -means[g] * means[h])

    g, h = operator.arguments[0], operator.arguments[-1]
    if operator.kind is Kind.DEVIATION:
        return sp.Pow(covariance(g, g), S.Half, evaluate=False)
    if operator.kind is Kind.CORRELATION:
        spreads = Factors(covariance(g, g), covariance(h, h))
        return covariance(g, h) * sp.Pow(spreads, -S.Half, evaluate=False)
    return covariance(g, h)


def _write_where(work: Work, answer: Answer, is_in_doubt: bool) -> None:
    domain = work.domain
    supports = [domain[x].shown(x) for x in answer.known if not domain[x].is_line]
    made_whole = answer.question.made_whole
    supports += [domain[x].shown(x) for x in made_whole]
    ranges = Domain(domain.ranges)
    tests = conjuncts(work.conditions)
    said = [test for test in tests if free(test) <= set(made_whole) and ranges.truth(test)]
    needs = sp.And(*(test for test in tests if test not in said))
    sentence: list[Part] = []
    if supports:
        sentence += [" for ", supports]
    if needs != S.true:
        sentence += ["," if supports else "", " when ", needs]
        if is_in_doubt:
            sentence.append(", which is not known to be necessary")
    if sentence:
        work.remark("This holds", *sentence, ".")


def _title(answer: Answer, names: Names) -> Phrase:
    question, model = answer.question, answer.normalisation.model
    ending = phrase(where(model))
    typed = sp.Tuple(*(part for each in question.operators.values() for part in each.arguments))
    if ending and (question.means or statistics_in(typed, model)):
        ending = phrase(ending, of_size(model))
    if question.formula not in question.operators:
        return phrase("Value of ", _shown(question.formula, names), ending)
    operator = question.operators[question.formula]
    first, *others = (_shown(argument, names) for argument in operator.arguments)
    words = phrase(_TITLES[operator.kind], first, *(phrase(" and ", other) for other in others))
    if operator.given:
        words = phrase(words, " given ", [_shown(item, names) for item in operator.given.items])
    return phrase(words, ending)
