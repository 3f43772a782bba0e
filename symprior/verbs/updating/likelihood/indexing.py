"""Turns a model of one observation y into the model of a sample y[i], i in 1..n."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import Index, Indexed, fresh, is_indexed


@record
class SampleModel:
    model: Model  # its domain also has the facts that hold of each observation
    names: dict[Symbol, Symbol]  # y → y[i], for the symbols that had no index
    assumptions: Assumptions


def as_sample(model: Model, varying: Sequence[Symbol], assumptions: Assumptions) -> SampleModel:
    """Give an index to the variables, and to the symbols that vary between observations."""
    if model.is_sample and not varying:
        return SampleModel(model, {}, assumptions)
    index = model.factors[0].indices[0] if model.is_sample else Index("i")
    names = {x: Indexed(x.name, index) for x in (*model.variables, *varying) if not is_indexed(x)}
    columns = {*model.variables, *varying, *filter(is_indexed, model.parameters)}
    for x in varying:
        _require_independent_range(x, columns, model)
    domain = assumptions.domain
    ranges = {names.get(x, x): domain[x].substitute(names) for x in domain.ordered(columns)}
    if not model.is_sample:
        size = fresh(["n", "N", "m"], domain.ranges)
        ranges[size] = Range(S.One, integer=True)
        ranges[index] = Range(S.One, size, integer=True)
        # The prior's own sample, if any, is summed up in its statistics.
        domain = replace(domain.without(domain.indices), definitions={})
    domain = domain.with_ranges(ranges)
    sample = replace(model.renamed(names), domain=domain)
    facts = [(substitute(f, names), signs) for f, signs in domain.facts if free(f) & {*varying}]
    if facts:
        sample = replace(sample, domain=replace(domain, facts=(*domain.facts, *facts)))
    return SampleModel(sample, names, assumptions.on(domain))


def _require_independent_range(x: Symbol, columns: set[Symbol], model: Model) -> None:
    """A range that ties x to a parameter would have to hold for every observation at once."""
    domain = model.domain
    tied = set(domain[x].symbols).union(*(free(f) for f, _ in domain.facts if x in free(f)))
    tied |= {other for other in model.parameters if x in domain[other].symbols}
    if others := tied - columns:
        raise UndecidedError(
            f"{x} has a value for each observation, but the ranges tie it to "
            f"{domain.ordered(others)[0]}, which has not. Give that a value too."
        )
