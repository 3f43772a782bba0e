"""Averages a model f(y | θ) over a belief g(θ) of mass 1:

    m(y) = ∫ f(y | θ) g(θ) dθ

By Tonelli's theorem m has mass 1, so the integral is finite for almost all y, with no argument.
If g is a mixture, then so is m: of its components' averages, with the same weights.
"""

from dataclasses import replace

from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.algebra.tidy import in_terms, spelt, tidy
from symprior.calculus.equations.regions import innermost
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.assumptions import Assumptions
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.parts import is_open, size, split
from symprior.core.records import record
from symprior.families import common_families, common_predictives
from symprior.families.recognition import recognise
from symprior.results.distribution import Distribution
from symprior.verbs.common.naming import identify, mixture_law
from symprior.verbs.common.piecewise import joined

_SLACK = 8  # by so much may a family's own formula be longer, and still be the spelling


@record
class Integration:
    """f g = constant · kernel, with a constant that is free of θ."""

    constant: Expr
    kernel: Expr
    integral: Iterated  # of the kernel
    identified: Distribution  # the value, before it may take its family's spelling

    @property
    def value(self) -> Expr:
        return self.constant * self.integral.value


@record
class Average:
    model: Model
    belief: Model  # on the domain of the integral, where θ is innermost and no end is reached
    law: Distribution
    integration: Integration | None  # None for a mixture, whose components are taken singly
    assumptions: Assumptions


def average_over(
    model: Model, belief: Model, assumptions: Assumptions, conventions: Conventions
) -> Average:
    """The model's density, averaged over the belief."""
    unknowns = list(belief.variables)
    domain, _ = innermost(unknowns, list(model.variables), assumptions.domain)
    assumptions = assumptions.on(domain)
    belief = replace(belief, domain=domain.inside(*unknowns, *model.variables))
    if law := _by_components(model, belief, assumptions, conventions):
        return Average(model, belief, law, None, assumptions)

    constant, kernel = _separated(model.density * belief.density, unknowns, belief.domain)
    integral, needs = _integral(kernel, belief, model.variables)
    assumptions = assumptions.requiring(needs)
    belief = replace(belief, domain=belief.domain.assuming(needs))
    density = _tidied(constant * integral.value, model.variables, belief.domain)
    averaged = Model.of(model.variables, density, assumptions.domain, normalised=True)
    identified = identify(averaged, assumptions.conditions, conventions, common_predictives())
    integration = Integration(constant, kernel, integral, identified)
    return Average(model, belief, _in_family_spelling(identified), integration, assumptions)


def _by_components(
    model: Model, belief: Model, assumptions: Assumptions, conventions: Conventions
) -> Distribution | None:
    """The average as a mixture, if the belief is a sum whose terms each lead to a family."""
    if not belief.density.is_Add or len(model.variables) > 1:
        return None
    (y,) = model.variables
    unknowns = list(belief.variables)
    domain = assumptions.domain
    components = []
    for term in belief.density.args:
        part = iterated(term * model.density, unknowns, domain, exists=True)
        if not part.closed:
            return None
        member = recognise(part.value, y, domain, common_families(), conventions)
        if member is None:
            return None
        weight = iterated(term, unknowns, domain, exists=True).value
        components.append((weight, member))
    return mixture_law(y, components, assumptions)


def _separated(product: Expr, unknowns: list[Symbol], domain: Domain) -> tuple[Expr, Expr]:
    """The constant and the kernel. The constant stays as it was typed, if that gives the kernel."""
    constant, kernel = (spelt(part, domain) for part in separate(powers(product, domain), unknowns))
    typed_constant, rest = split(product, *unknowns)
    if powers(rest / kernel, domain) == Powers():
        return typed_constant, kernel
    return constant, kernel


def _integral(
    kernel: Expr, belief: Model, variables: tuple[Symbol, ...]
) -> tuple[Iterated, Boolean]:
    """∫ kernel dθ, and what its value needs in order to hold at almost every y."""
    integral = iterated(kernel, list(belief.variables), belief.domain, exists=True)
    try:
        needs = integral.throughout(variables, belief.domain)
    except UndecidedError:
        needs = S.false
    if needs == S.false:  # the closed form may fail somewhere, but a proper average exists
        return Iterated((), belief.total(kernel), S.true), S.true
    return integral, needs


def _tidied(density: Expr, variables: tuple[Symbol, ...], domain: Domain) -> Expr:
    """A density on an interval is put in cases, where it holds a max or a min."""
    if is_open(density):
        return density
    y, *others = variables
    if others or domain[y].integer or domain[y].atoms:
        return min(tidy(density, domain), in_terms(density, domain), key=size)
    _, in_cases = joined([(domain[y], density)], y, domain)
    return in_cases


def _in_family_spelling(law: Distribution) -> Distribution:
    if law.member is None or size(law.member.density) > size(law.model.density) + _SLACK:
        return law
    return replace(law, model=law.model.with_density(law.member.density))
