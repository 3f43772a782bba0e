"""Writes a divergence or an entropy: the densities, their logarithms, the moments, and the mean."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symprior.core.domain import sample_size
from symprior.core.nodes import Label, Series, Shown, Statement, Total
from symprior.core.parts import is_open, size
from symprior.core.steps import Link, Work, phrase
from symprior.results.derivation import Derivation
from symprior.verbs.common.normalising import Normalisation
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import introduce_normalised
from symprior.verbs.common.steps.expectations import links_from, write_groundwork
from symprior.verbs.common.steps.page import letter, where
from symprior.verbs.divergences.log_means import LogMean, flattened
from symprior.verbs.divergences.supports import in_a_gap

_LONGEST_EXACT = 12  # the size of a number in a headline


def narrate_log_mean(result: LogMean, letters: tuple[str, ...] | None = None) -> Derivation:
    first = result.densities[0].original
    work = Work(first.domain, first.conventions)
    letters = letters or letters_for(work, len(result.densities))
    names = [_introduce(work, *pair) for pair in zip(result.densities, letters, strict=True)]
    if result.nesting != S.true:
        words = f"The support of {letters[0]} lies in that of {letters[1]} when "
        work.remark(words, result.nesting, ".")
    work = work.under(result.before)
    body = _write_logarithms(work, result, letters)
    here = work
    for mean in result.means:
        write_groundwork(here, mean)
        here = work.under(mean.assumptions)
    label = label_of(names, work)
    decimal = _write_mean(work, result, label, body)

    work = work.under(result.assumptions)
    if work.conditions not in (S.true, result.nesting):
        work.remark("This holds when ", work.conditions, ".")
    elif work.conditions != S.true:
        work.remark("Otherwise the divergence is infinite.")
    value = result.value
    headline = Statement.of(Shown(label, value), "=", value)
    if decimal is not None and (size(value) > _LONGEST_EXACT or is_open(value)):
        headline = Statement.of(Shown(label, value), "≈", decimal)
    return Derivation(_title(result), work, value, headline)


def letters_for(work: Work, count: int) -> tuple[str, ...]:
    """p and q, unless a symbol has one of those."""
    if count == 1:
        return (letter("f", work),)
    taken = {x.name for x in work.domain.ranges}
    pairs = [("p", "q"), ("f", "g"), ("P", "Q"), ("F", "G")]
    return next((pair for pair in pairs if taken.isdisjoint(pair)), pairs[0])


def label_of(names: list[Expr], work: Work) -> Label:
    if len(names) == 1:
        return Label.of(letter("Hh", work), names)
    return Label.of("KL", [Statement.of(names[0], "‖", names[1])])


def _introduce(work: Work, density: Normalisation, name: str) -> Label:
    own = work.under(replace(work.assumptions, domain=density.original.domain))
    introduce_normalised(own, density, name, given=())
    return Label.of(name)


def _write_logarithms(work: Work, result: LogMean, letters: tuple[str, ...]) -> Expr:
    """Return what is averaged, in the logarithms' names."""
    model = result.model
    inside = work.domain.inside(*model.variables)
    logs = []
    for name, each, terms in zip(letters, result.densities, result.logarithms, strict=True):
        label = Label.of(f"log {name}", model.variables)
        logs.append(Shown(Label.of(f"log {name}"), flattened(terms)))
        if in_a_gap(each.model.density) == S.false and not terms.has(sp.Piecewise):
            left = Shown(label, sp.log(each.model.density, evaluate=False))
            work.state(left, terms, domain=inside)
    return -logs[0] if len(logs) == 1 else Series(logs[0], -logs[1])


def _write_mean(work: Work, result: LogMean, label: Label, body: Expr) -> Expr | None:
    """Return its decimal, if it has one."""
    model = result.model
    (expected,) = result.means[-1].each
    whole = model.expectation(body)
    is_entropy = len(result.densities) == 1
    links = [Link(whole, "in nats" if is_entropy else "the mean is under the first density")]
    *steps, last = links_from(whole, expected, result.means[-1])
    if steps and flattened(steps[-1].expression) == result.single:
        links += steps
    else:
        links += [*steps, last._replace(expression=result.single)]
    here = work.under(expected.assumptions)
    if not model.is_sample:
        return state_number(here, Shown(label, whole), *links)
    single = Shown(Label.of(label.name, below=model.factors[0].indices), result.single)
    here.chain(single, links[0]._replace(reason="for one observation"), *links[1:])
    total = Total(single, sample_size(work.domain))
    links = [Link(total, "the observations are independent"), Link(result.value)]
    return state_number(work.under(result.assumptions), Shown(label, total), *links)


def _title(result: LogMean) -> tuple[object, ...]:
    first, *others = (where(each.original)[1:] for each in result.densities)
    if not others:
        return phrase("Entropy of ", first or list(result.model.variables))
    if first and others[0]:
        return phrase("Kullback-Leibler divergence of ", first, " from ", others[0])
    return phrase("Kullback-Leibler divergence")
