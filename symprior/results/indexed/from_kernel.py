"""The density at values where its closed form fails, as for a group with no observations."""

from dataclasses import replace

import sympy as sp
from sympy import Basic, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import iterated
from symprior.core import limits
from symprior.core.building import rewrite, substitute
from symprior.core.model import Model
from symprior.core.nodes import DataSum
from symprior.core.parts import is_open, subexpressions
from symprior.families import common_families
from symprior.families.members import Member
from symprior.families.recognition import recognise_model
from symprior.families.variants import mapped
from symprior.results.indexed.cases import with_stand_ins
from symprior.results.requirements import normalised


def from_kernel(kernel: Model) -> tuple[Model, Member | None]:
    """A proper kernel with mass 1, and its family."""
    model, plain = with_stand_ins(kernel)
    if plain.keeps_sums or is_open(model.density) or model.density.has(DataSum):
        return normalised(kernel), None
    mass = iterated(model.density, list(model.variables), model.domain)
    if mass.condition != S.true or is_open(mass.value):
        return normalised(kernel), None
    density = tidy(model.density / mass.value, model.domain.inside(*model.variables))
    whole = replace(kernel.with_density(plain.restored(density)), normalised=True)
    member = recognise_model(model, common_families())
    return whole, None if member is None else mapped(member, plain.restored)


def propriety_by_numbers(model: Model) -> Boolean | None:
    """Propriety that was not decided for all data may be for these."""
    x, *others = model.variables
    if others or model.parameters or is_open(model.density):
        return None
    sums = subexpressions(model.density, DataSum)
    if any(len(node.terms.counts) > limits.DISTINCT_VALUES for node in sums):
        return None

    def written_out(node: Basic) -> Basic:
        if not isinstance(node, DataSum):
            return node
        return sp.Add(*(n * substitute(node.body, row) for row, n in node.terms.rows()))

    return iterated(rewrite(model.density, written_out), [x], model.domain, value=False).condition
