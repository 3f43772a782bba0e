"""Writes the whole page of a Bayes factor."""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.nodes import Label, Shown, Statement, free
from symprior.core.parts import is_open, size
from symprior.core.steps import Link, Part, Phrase, Work, phrase
from symprior.verbs.common.steps.decimals import state_number, then_decimal
from symprior.verbs.common.steps.page import Narration, letter, where
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.marginals import Impossible, Marginal
from symprior.verbs.evidence.quotient import Quotient
from symprior.verbs.evidence.steps.likelihoods import Constant, write_data, write_likelihood
from symprior.verbs.evidence.steps.marginals import (
    beliefs_of,
    is_long_number,
    name_of,
    write_impossible,
    write_marginal,
)

_LONGEST_IN_A_TITLE = 24  # the size of the statements of both priors


def narrate_factor(quotient: Quotient) -> Narration:
    one, zero = quotient.one, quotient.zero
    work = Work(quotient.assumptions.domain, quotient.conventions)
    first, second = _write_likelihoods(work, quotient)
    if isinstance(one, Impossible):
        above = write_impossible(work, one)
    else:
        above = write_marginal(work, one, first)
    below = write_marginal(work, zero, second)
    final = work.under(quotient.assumptions)
    factor = write_ratio(final, above, below, list(zero.prior.improper.ranges))
    headline = _write_value(final, factor, quotient.value)
    if final.conditions != S.true:
        final.remark("This holds when ", final.conditions, ".")
    return Narration(_title(quotient), final, headline)


def _write_likelihoods(work: Work, quotient: Quotient) -> tuple[Constant, Constant]:
    """One that both models share is written once."""
    one, zero = quotient.one, quotient.zero
    values = [each.observed.constant for each in (one, zero) if isinstance(each, Marginal)]
    if None in values:  # only their quotient counts
        values = [quotient.constants, S.One]
    name = letter("cCK", work)
    explained: set[Expr] = set()
    if _have_one_likelihood(quotient):
        first = second = Constant.of(name, (), values[-1], zero.reduced)
        write_likelihood(work, one, first, explained)
    else:
        first = Constant.of(name, (S.One,), values[0], one.reduced)
        second = Constant.of(name, (S.Zero,), values[-1], zero.reduced)
        write_likelihood(work, one, first, explained)
        write_likelihood(work, zero, second, explained)
    write_data(work, [each for each in (one, zero) if isinstance(each, Marginal)])
    if symbolic := quotient.symbolic_constants:
        ratio = one.reduced.likelihood.constant / zero.reduced.likelihood.constant
        work.under(symbolic.assumptions).audit(ratio, symbolic.formula, "the two constants")
    return first, second


def _have_one_likelihood(quotient: Quotient) -> bool:
    one, zero = quotient.one.reduced, quotient.zero.reduced
    parts = [
        (each.problem.model.density, each.likelihood.constant, each.likelihood.kernel)
        for each in (one, zero)
    ]
    return parts[0] == parts[1] and set(one.parameters) == set(zero.parameters)


def write_ratio(work: Work, above: Shown, below: Shown, improper: list[Symbol]) -> Shown:
    """Introduce the quotient of the evidences. Return it, under its name."""
    if improper:
        work.remark(
            phrase("Both models have the same improper prior for ", improper, ", so its "),
            "arbitrary constant cancels in the ratio of the evidences.",
        )
    else:
        work.remark("The Bayes factor is the ratio of the evidences.")
    return Shown(Label.of("B", below=[sp.Integer(10)]), above / below)


def _write_value(work: Work, factor: Shown, value: Expr) -> Statement:
    """A long number, or a quadrature, is given as a decimal. Return the headline."""
    if is_long_number(value, work) or (is_open(value) and not free(value)):
        work.state(factor, factor.body)
        if (decimal := then_decimal(work, value)) is not None:
            return Statement.of(factor, "≈", decimal)
    else:
        state_number(work, factor, Link(factor.body), Link(value))
    return Statement.of(factor, "=", value)


def _title(quotient: Quotient) -> Phrase:
    one, zero = quotient.one.hypothesis, quotient.zero.hypothesis
    models = [each.problem.preparation.model for each in (one, zero)]
    first: list[Part]
    second: list[Part]
    if models[0].statements != models[1].statements:
        first, second = [*models[0].statements], [*models[1].statements]
        ending: Phrase = ()
    else:
        first, second = _unshared(one, zero), _unshared(zero, one)
        ending = where(models[0])
    statements = [part for part in (*first, *second) if isinstance(part, Statement)]
    if not (first and second) or sum(size(s.right) for s in statements) > _LONGEST_IN_A_TITLE:
        first, second = [name_of(1)], [name_of(0)]
    return phrase("Bayes factor for ", first, " against ", second, ending)


def _unshared(own: Hypothesis, other: Hypothesis) -> list[Part]:
    return [belief for belief in beliefs_of(own) if belief not in beliefs_of(other)]
