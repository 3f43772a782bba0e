"""A `Conditioning` as the distribution and the derivation that users get."""

from functools import partial

from sympy import Symbol

from symprior.calculus.matrices.algebra import content
from symprior.core import limits
from symprior.core.matrices import holds
from symprior.core.model import Model
from symprior.core.steps import Part, phrase
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.results.matrices.links import Link, MatrixLink
from symprior.results.matrices.values import require_conditions
from symprior.verbs.common.running import run
from symprior.verbs.matrices.conditioning import (
    Conditioning,
    condition_on,
    judged_by_data,
    names_for,
)
from symprior.verbs.matrices.definitions import of_conditional
from symprior.verbs.matrices.steps.conditioning import write_conditioning
from symprior.verbs.matrices.steps.numbers import write_numbers
from symprior.verbs.matrices.steps.page import open_sheet

_SCALES = {"Gamma": -1, "InverseGamma": 1}  # the power of each that a covariance is a multiple of


def distribution_of(result: Conditioning, known: KnownMatrices) -> MatrixDistribution:
    links = tuple(step.link for step in result.eliminations if step.x in result.targets)
    domain = result.model.space.domain
    return MatrixDistribution(
        Model.of(result.targets, result.density, domain, normalised=result.is_closed),
        result.propriety,
        links=links,
        conditions=result.conditions,
        known=known,
        derive_marginal=partial(_marginal, result),
        joint_name=_joint_name(links),
    )


def _marginal(result: Conditioning, x: Symbol) -> MatrixDistribution:
    """It is derived and checked as any other conditional is."""
    model = result.model

    def derive() -> MatrixDerivation:
        own = condition_on(model, (x,), result.given, names_for(model))
        return derivation_of(own, KnownMatrices.of(model.space), "Density of", "")

    law = run(derive, limits.in_force(), check=True).law
    assert isinstance(law, MatrixDistribution)
    return law


def _joint_name(links: tuple[Link, ...]) -> str | None:
    """A normal whose covariance is a multiple of the other variable, or of its inverse."""
    if (
        len(links) != 2
        or not isinstance(inner := links[0], MatrixLink)
        or not inner.member.is_normal
    ):
        return None
    outer = links[1]
    mean, covariance = inner.member.arguments
    scalar, rest = content(covariance)
    if isinstance(outer, MatrixLink):
        name = outer.member.name
        is_conjugate = name.endswith("Wishart") and holds(rest, outer.x)
    else:
        name = outer.plain.name or ""
        is_conjugate = name in _SCALES and not holds(scalar / outer.x ** _SCALES[name], outer.x)
        is_conjugate &= not holds(rest, outer.x)
    return f"Normal{name}" if is_conjugate and not holds(mean, outer.x) else None


def derivation_of(
    result: Conditioning, known: KnownMatrices, kind: str, reason: Part
) -> MatrixDerivation:
    require_conditions(known, result.conditions, is_density=True)
    result = judged_by_data(result, known)
    model = result.model
    sheet = open_sheet(model)
    headline = write_conditioning(sheet, result, reason)
    write_numbers(sheet, known)
    title = phrase(f"{kind} ", list(result.targets))
    if kind == "Density of" and result.given:
        title = phrase(title, " given ", list(result.given))
    derivation = MatrixDerivation(
        title,
        sheet.under(model.space.premises & result.conditions),
        result.density,
        headline,
        result.targets,
        distribution_of(result, known),
        basis=Basis(model, known, result.conditions),
    )
    return derivation.claiming(of_conditional, result)
