"""Brings a model to mass 1.

A density that is typed as a formula k has the mass Z = ∫ k.

- `normalise` divides by Z, and requires the condition under which Z is finite.
- `as_likelihood` may not divide: Z can depend on the parameters, and k/Z would then be another
  model than the one that the user meant. It proves Z = 1, or refutes it. If it can do neither,
  Z = 1 stands as the user's premise, as points can refute a claim but never establish it.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sympy import S

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.checking.definitions import POINTS, check_definitions
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.parts import is_open, size
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.verbs.common.definitions import has_mass_one

_LONGEST_QUOTED = 60  # the size of a mass in an error message


@record
class Normalisation:
    original: Model
    model: Model  # of mass 1
    mass: Iterated | None  # None if it was 1 already
    assumptions: Assumptions


@record
class UnitMass:
    """A likelihood whose mass is 1, by proof or by the user's premise."""

    model: Model
    is_proved: bool


def normalise(model: Model, assumptions: Assumptions) -> Normalisation:
    """Divide a density by its mass."""
    if model.normalised:
        return Normalisation(model, model, None, assumptions)
    mass = _mass(model)
    if mass.condition == S.false:
        raise ImproperError(
            f"The density is improper: its integral diverges {mass.culprit()}. Give a proper one."
        )
    if mass.condition in (S.true, None) and _is_one(mass, model.domain):
        return Normalisation(model, replace(model, normalised=True), None, assumptions)
    if mass.condition is None:
        raise UndecidedError(f"It could not be decided whether the density is proper. {mass.doubt}")
    proper = assumptions.requiring(mass.condition)
    density = tidy(model.density / mass.value, proper.domain)
    divided = replace(model.with_density(density), domain=proper.domain, normalised=True)
    return Normalisation(model, divided, mass, proper)


def as_likelihood(model: Model) -> UnitMass:
    """Accept a model as a likelihood, unless its mass is seen to be other than 1."""
    if model.normalised:
        return UnitMass(model, is_proved=True)
    mass = _mass(model)
    is_proved = mass.condition == S.true and _is_one(mass, model.domain)
    if not is_proved:
        _refute_by_calculus(mass, model.domain)
        _refute_by_quadrature(model)
    return UnitMass(replace(model, normalised=True), is_proved)


def _mass(model: Model) -> Iterated:
    return iterated(model.density, list(model.variables), model.domain)


def _is_one(mass: Iterated, domain: Domain) -> bool:
    if is_open(mass.value):
        return False
    return mass.value == 1 or is_zero(mass.value - 1, domain)


def _refute_by_calculus(mass: Iterated, domain: Domain) -> None:
    if mass.condition is None:
        return
    if mass.condition == S.false:
        raise _not_a_likelihood(f"infinite: it diverges {mass.culprit()}")
    is_closed = not is_open(mass.value)
    if mass.condition != S.true and not mass.doubt:
        value = typed(mass.value) if is_closed else "that is finite"
        raise _not_a_likelihood(f"{value} if {typed(mass.condition)}, and is otherwise infinite")
    if is_closed and _differs_from_one(mass, domain):
        if size(mass.value) < _LONGEST_QUOTED:
            raise _not_a_likelihood(typed(mass.value))
        raise _not_a_likelihood("that is not 1")


def _differs_from_one(mass: Iterated, domain: Domain) -> bool:
    """Whether a closed form is seen to be other than 1, however slightly."""
    excess = mass.value - 1
    for values in islice(probes(domain, excess, mass.condition), POINTS):
        with suppress(NoValueError):
            if Point(values, 15)(excess) != 0:
                return True
    return False


def _refute_by_quadrature(model: Model) -> None:
    for finding in check_definitions([has_mass_one(model, model.domain)]):
        if finding.failed:
            raise _not_a_likelihood(f"that is not 1. {finding.detail.rstrip('.')}")
        if not finding.is_conclusive:
            raise UndecidedError(
                "The mass of the likelihood could not be found, so it is not known to be 1."
            )


def _not_a_likelihood(mass: str) -> NotationError:
    return NotationError(
        f"A likelihood must have mass 1, but this one has mass {mass}. Divide by that, or correct "
        "the ranges."
    )
