"""Opens the page with the arguments as they were read, and writes their means."""

from sympy import Basic

from symprior.core.nodes import Statement
from symprior.core.steps import Link, Work
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import write_normalisation
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.power.inputs import Inputs, Mean


def open_page(inputs: Inputs) -> Work:
    work = Work(inputs.stated, inputs.conventions)
    said: list[Basic] = [s for model in inputs.as_read.values() for s in model.statements]
    for x, where in inputs.ranges.items():
        if where.is_point:
            said.append(Statement.of(x, "=", where.lower))
        else:
            said.append(where.shown(x))
    if len(inputs.laws) > 1:
        work.remark("Here ", said, ", independently.")
    else:
        work.remark("Here ", said, ".")
    for normalisation in inputs.normalisations.values():
        write_normalisation(work, normalisation)
        work = work.under(normalisation.assumptions)
    return work


def write_mean(work: Work, mean: Mean, inputs: Inputs) -> None:
    """Nothing, for an argument without a law."""
    if mean.method is not None:
        expectation = inputs.laws[mean.symbol].expectation(mean.symbol)
        state_number(work, expectation, Link(mean.value, in_words(mean.method)))
