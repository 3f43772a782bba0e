"""Writes what was done to a density: normalised, marginalised, named, or read as a mixture."""

from collections.abc import Sequence

import sympy as sp
from sympy import Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.core.nodes import Label, Shown, named
from symprior.core.parts import size
from symprior.core.steps import Link, Work
from symprior.results.distribution import Distribution
from symprior.verbs.common.latent import Marginal
from symprior.verbs.common.mixtures import Mixture
from symprior.verbs.common.naming import named_weight
from symprior.verbs.common.normalising import Normalisation, UnitMass
from symprior.verbs.common.steps.decimals import state_number, then_decimal
from symprior.verbs.common.steps.integrals import integrand_name, write_integral
from symprior.verbs.common.steps.page import introduce, letter

_LONG_WEIGHT = 40  # from this size on, a weight is shown only as a ratio of masses


def introduce_normalised(
    work: Work,
    normalisation: Normalisation,
    letters: str = "f",
    given: Sequence[Symbol] | None = None,
    role: str = "",
) -> Shown:
    """`introduce` a density as it was read, and go on to normalise it."""
    original = normalisation.original
    kernel = integrand_name(work, normalisation.mass, original.density)
    density = introduce(work, original, letters, given, role, also_called=kernel)
    write_normalisation(work, normalisation, density.appearance.name, kernel)
    return density


def write_normalisation(
    work: Work, normalisation: Normalisation, name: str = "f", kernel: Shown | None = None
) -> None:
    """The mass and the quotient, unless the mass was 1. `kernel` is the integrand's name."""
    if normalisation.mass is None:
        return
    write_integral(work, normalisation.mass, kernel)
    model = normalisation.model
    if model.density != normalisation.original.density:
        work = work.under(normalisation.assumptions)
        work.state(named(name, model.density, model.variables), model.density, "normalised")


def write_premise(work: Work, likelihood: UnitMass) -> None:
    if not likelihood.is_proved:
        work.remark("Its mass is taken to be 1, as typed: that was checked, but not proved.")


def write_marginal(work: Work, marginal: Marginal) -> None:
    """The integral over the latent variables, if there are any."""
    joint = marginal.integrand
    if joint is None:
        return
    work = work.under(work.assumptions.on(joint.domain))
    whole = joint.total(joint.density)
    density = named(
        letter("f", work), whole, marginal.model.variables, marginal.original.parameters
    )
    work.state(density, whole, list(joint.variables), " integrated out")
    work.then(marginal.model.density)


def audit_family(work: Work, law: Distribution) -> None:
    """Have the check hold a density that was identified to its family's own formula."""
    if law.member:
        reason = ("the density of ", law.member.label)
        work.audit(law.member.density, law.model.density, reason, domain=law.model.domain)


def write_mixture(work: Work, mixture: Mixture) -> None:
    """The mass of each component's kernel, and then the weights."""
    work = work.under(mixture.assumptions)
    (x,) = mixture.original.variables
    masses = []
    for k, component in enumerate(mixture.components, 1):
        mass = Shown(Label.of("m", below=[sp.Integer(k)]), component.mass)
        integral = work.domain[x].total(tidy(component.kernel, work.domain), x)
        work.state(mass, integral, "the mass of a ", component.member.label, " kernel")
        work.then(component.mass)
        masses.append(mass)
    for k, (component, mass) in enumerate(zip(mixture.components, masses, strict=True), 1):
        weight = named_weight(k, component.weight)
        ratio = Link(mass / sp.Add(*masses), "the new weight")
        if size(component.weight) < _LONG_WEIGHT:
            state_number(work, weight, ratio, Link(component.weight))
        else:
            work.chain(weight, ratio)
            then_decimal(work, component.weight)
    work.audit(mixture.law.model.density, mixture.original.density, "the mixture")
