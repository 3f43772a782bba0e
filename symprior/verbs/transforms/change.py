"""The law of Y = g(X), from that of X.

A map moves mass and neither makes nor loses any. So the new density is proper exactly when the old
one is, and needs no normalising of its own. The old one is normalised if its mass is finite for
all values of its parameters, and otherwise carries its constant over.
"""

from dataclasses import replace

from sympy import S
from sympy.logic.boolalg import Boolean

from symprior.calculus.integrals.iterated import iterated
from symprior.core.assumptions import Assumptions
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.families import kin_of
from symprior.families.members import Member
from symprior.families.recognition import recognise
from symprior.results.distribution import Distribution
from symprior.verbs.common.naming import identify
from symprior.verbs.common.normalising import Normalisation, normalise
from symprior.verbs.transforms.maps import Maps
from symprior.verbs.transforms.one_variable import SingleChange, change_one
from symprior.verbs.transforms.several_variables import JointChange, change_several
from symprior.verbs.transforms.whole_numbers import MovedMasses, move_masses

Change = SingleChange | MovedMasses | JointChange


@record
class Transformation:
    original: Model
    maps: Maps
    propriety: Boolean | None  # the condition for a finite mass, if that is known
    normalisation: Normalisation | None  # if that condition always holds
    change: Change
    law: Distribution
    marginals: tuple[Member, ...]  # if the new variables are independent, and each has a family

    @property
    def assumptions(self) -> Assumptions:
        if isinstance(self.change, SingleChange):
            return Assumptions(self.change.model.domain, self.change.conditions)
        return Assumptions(self.change.model.domain)

    @property
    def case_domains(self) -> list[Domain]:
        """The parts of the parameters' range that were worked out separately, if any were."""
        if isinstance(self.change, SingleChange) and len(self.change.cases) > 1:
            return [case.assumptions.domain for case in self.change.cases.values()]
        return []


def change_variables(original: Model, maps: Maps) -> Transformation:
    propriety = _propriety(original)
    old = original
    normalisation = None
    if propriety == S.true:
        normalisation = normalise(original, Assumptions(original.domain))
        old = normalisation.model
    change = _change(old, maps)
    new = replace(change.model, normalised=old.normalised)
    if new.normalised and not new.image_of:
        law = identify(new, S.true, old.conventions, kin_of(old.family))
    else:
        law = Distribution(new, propriety)
    marginals = () if law.member else _marginals(new, old.conventions)
    return Transformation(original, maps, propriety, normalisation, change, law, marginals)


def _propriety(model: Model) -> Boolean | None:
    if model.normalised:
        return S.true
    mass = iterated(model.density, list(model.variables), model.domain, lazy=True)
    if mass.doubt and mass.condition != S.true:
        return None
    return mass.condition


def _change(model: Model, maps: Maps) -> Change:
    if len(model.variables) > 1:
        return change_several(model, maps)
    (x,) = model.variables
    ((y, g),) = maps.items()
    if model.domain[x].integer:
        return move_masses(model, y, g)
    return change_one(model, y, g)


def _marginals(model: Model, conventions: Conventions) -> tuple[Member, ...]:
    """The family of each variable, if the joint density is the product of theirs."""
    variables = set(model.variables)
    is_a_box = all(variables.isdisjoint(model.domain[y].symbols) for y in variables)
    if len(variables) < 2 or not model.normalised or not is_a_box:
        return ()
    members = []
    for y in model.variables:
        member = recognise(model.density, y, model.domain, (), conventions)
        if member is None or any(free(value) & variables for value in member.params.values()):
            return ()
        members.append(member)
    return tuple(members)
