"""Reads a kernel that is a sum as a mixture.

If k = Σ kⱼ, and kⱼ is the kernel of a named density gⱼ with the mass mⱼ = ∫ kⱼ, then

    k / ∫ k = Σ Wⱼ gⱼ,  where Wⱼ = mⱼ / Σ m.
"""

from collections.abc import Sequence

from sympy import Expr

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import iterated
from symprior.core.assumptions import Assumptions
from symprior.core.conventions import Conventions
from symprior.core.model import Model
from symprior.core.records import record
from symprior.families import common_families
from symprior.families.members import Member
from symprior.families.recognition import recognise
from symprior.results.distribution import Distribution
from symprior.verbs.common.naming import mixture_law


@record
class Component:
    kernel: Expr
    mass: Expr
    weight: Expr
    member: Member


@record
class Mixture:
    original: Model
    components: tuple[Component, ...]
    law: Distribution
    assumptions: Assumptions


def mixture_from(
    model: Model,
    terms: Sequence[Expr],
    total: Expr,
    assumptions: Assumptions,
    conventions: Conventions,
) -> Mixture | None:
    """A model of the density Σ terms / total as a mixture, if each term has a family."""
    if len(model.variables) > 1:
        return None
    (x,) = model.variables
    domain = assumptions.domain
    components = []
    for term in terms:
        member = recognise(term, x, domain, common_families(), conventions)
        if member is None:
            return None
        mass = iterated(term, [x], domain, exists=True)
        if not mass.closed:
            return None
        components.append(Component(term, mass.value, tidy(mass.value / total, domain), member))
    weighted = [(component.weight, component.member) for component in components]
    law = mixture_law(x, weighted, assumptions, names_weights=True)
    return Mixture(model, tuple(components), law, assumptions)
