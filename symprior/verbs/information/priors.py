"""The priors that follow from the information matrix I of the parameters θ₁, ..., θₘ.

Jeffreys' rule is g ∝ √det I. The independence rule is g ∝ Π gⱼ, where gⱼ is the factor of √Iⱼⱼ
that holds θⱼ.

For Berger and Bernardo's reference prior, let Dⱼ be the determinant of the block of θⱼ, ..., θₘ,
with Dₘ₊₁ = 1. Then Dⱼ/Dⱼ₊₁ is the information on θⱼ when the earlier parameters are known and the
later ones are not. If its root is gⱼ(θⱼ) times a factor that is free of θⱼ, and the ranges are
independent, then g ∝ Π gⱼ. Otherwise the prior would depend on how the ranges are approached.

Each rule gives a kernel, which is normalised if its mass is finite and has a closed form.
"""

from __future__ import annotations

from enum import Enum, auto
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.equations.regions import freed
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import conjuncts, is_open, size, split
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.families import common_families
from symprior.results.distribution import Distribution
from symprior.verbs.common.naming import identify
from symprior.verbs.information.determinants import Determinant, determinant, is_unwieldy
from symprior.verbs.information.matrix import Information

if TYPE_CHECKING:
    from symprior.verbs.common.proofs import Proof


class Principle(Enum):
    JEFFREYS = auto()
    INDEPENDENCE = auto()
    REFERENCE = auto()


@record
class PriorKernel:
    principle: Principle
    determinants: list[Determinant]  # those that it is made from
    factors: list[Expr]  # gⱼ for each parameter, or none if it is √det I
    formula: Expr
    assumptions: Assumptions


@record
class Prior:
    fisher: Information
    kernel: PriorKernel
    singular_counts: dict[Symbol, Expr]  # a count, and its least value, which it must exceed
    mass: Iterated | None  # None if the kernel is too unwieldy to integrate
    law: Distribution
    assumptions: Assumptions
    proof: Proof | None = None  # if the integral decided nothing

    @property
    def propriety(self) -> Boolean | None:
        """Where the mass is finite, under the assumptions. None if that is not known."""
        if self.law.model.normalised:
            return S.true
        return self.law.propriety


def by_jeffreys_rule(fisher: Information) -> Prior:
    return _normalised(fisher, _root_of_determinant(fisher, Principle.JEFFREYS))


def by_independence(fisher: Information) -> Prior:
    assumptions = _with_free_parameters(fisher)
    domain = assumptions.domain
    determinant(fisher, 0, assumptions)  # only to refuse a singular matrix
    factors = []
    for j, p in enumerate(fisher.parameters):
        factor = _own_factor(fisher.matrix[j, j], p, domain)
        if domain[p].symbols:  # on a fixed range, this rule lets a factor hold other parameters
            _require_apart(factor, p, fisher.parameters, domain)
        factors.append(factor)
    kernel = PriorKernel(Principle.INDEPENDENCE, [], factors, sp.Mul(*factors), assumptions)
    return _normalised(fisher, kernel)


def by_berger_bernardo(fisher: Information) -> Prior:
    """Raises UndecidedError if the information does not factorise."""
    parameters = fisher.parameters
    if len(parameters) == 1:
        return _normalised(fisher, _root_of_determinant(fisher, Principle.REFERENCE))
    assumptions = _with_free_parameters(fisher)
    blocks = [determinant(fisher, j, assumptions) for j in range(len(parameters))]
    values = [*(block.value for block in blocks), S.One]
    factors = []
    for p, (whole, rest) in zip(parameters, pairwise(values), strict=True):
        factor = _own_factor(whole / rest, p, assumptions.domain)
        _require_apart(factor, p, parameters, assumptions.domain)
        factors.append(factor)
    kernel = PriorKernel(Principle.REFERENCE, blocks, factors, sp.Mul(*factors), assumptions)
    return _normalised(fisher, kernel)


def _with_free_parameters(fisher: Information) -> Assumptions:
    """The parameters become variables, so each constraint on them must go into their ranges."""
    model = fisher.model
    held = [s for s in model.domain.ranges if s not in (*fisher.parameters, *model.variables)]
    return fisher.assumptions.on(freed(fisher.parameters, held, fisher.assumptions.domain))


def _root_of_determinant(fisher: Information, principle: Principle) -> PriorKernel:
    assumptions = _with_free_parameters(fisher)
    whole = determinant(fisher, 0, assumptions)
    if is_unwieldy(whole.value):
        root = sp.sqrt(whole.value)
    else:
        root = _root(whole.value, fisher.parameters, assumptions.domain)
    return PriorKernel(principle, [whole], [], root, assumptions)


def _own_factor(square: Expr, p: Symbol, domain: Domain) -> Expr:
    """The factor of √square that involves p."""
    return _root(tidy(square, domain), [p], domain)


def _require_apart(factor: Expr, p: Symbol, parameters: list[Symbol], domain: Domain) -> None:
    involved = free(factor) | domain[p].symbols
    tangled = [q for q in parameters if q != p and q in involved]
    if tangled:
        raise UndecidedError(
            f"The information does not factorise: the part for {p}, {typed(factor)}, or its "
            f"range, also involves {tangled[0]}. "
            "The prior would depend on how the ranges are approached. Try another order or "
            "parametrisation."
        )


def _root(square: Expr, variables: list[Symbol], domain: Domain) -> Expr:
    """√square, which is positive, without its constant factors."""
    product = simplified(square, domain)
    constant, varying = separate(product, variables)
    unsigned = _of_unknown_sign(varying, domain)
    halves = [
        (base if domain.nonnegative(base) else build(sp.Abs, base), exponent / 2)
        for base, exponent in varying.exponents.items()
        if base not in unsigned
    ]
    root = spelt(Powers.of(S.One, halves), domain)
    if not unsigned:
        return root
    # What has no known sign is positive as a whole, together with the sign of the constant.
    signs = sp.Mul(*(b**e for b, e in _of_unknown_sign(constant, domain).items()))
    rest = sp.sign(product.number) * Powers(S.One, unsigned).expr * signs
    apart, near = split(root, *free(rest))
    outside_the_root = near * sp.sqrt(tidy(rest, domain))
    under_the_root = sp.sqrt(tidy(rest * near**2, domain))
    return apart * min(outside_the_root, under_the_root, key=size)


def _of_unknown_sign(product: Powers, domain: Domain) -> dict[Expr, Expr]:
    """The powers in a product that may be negative."""
    return {b: e for b, e in product.exponents.items() if not (domain.nonnegative(b) or e.is_even)}


def _normalised(fisher: Information, kernel: PriorKernel) -> Prior:
    parameters = fisher.parameters
    singular_counts, domain = _without_singular_counts(kernel.formula, kernel.assumptions.domain)
    assumptions = kernel.assumptions.on(domain)
    model = Model.of(parameters, kernel.formula, domain)
    if is_unwieldy(kernel.formula):
        return Prior(fisher, kernel, singular_counts, None, Distribution(model, None), assumptions)
    inside = domain.inside(*parameters)
    mass = iterated(kernel.formula, parameters, inside, lazy=True)
    propriety = None if mass.doubt else mass.condition
    if propriety is None and (proof := _proof_of(model)):
        law = Distribution(model, proof.condition)
        return Prior(fisher, kernel, singular_counts, mass, law, assumptions, proof)
    if propriety == S.true and not is_open(mass.value):
        density = tidy(kernel.formula / mass.value, inside)
        model = Model.of(parameters, density, domain, normalised=True)
        # A condition on the parameters themselves has gone into their ranges.
        needs = [t for t in conjuncts(assumptions.conditions) if free(t).isdisjoint(parameters)]
        law = identify(model, sp.And(*needs), fisher.model.conventions, common_families())
    else:
        law = Distribution(model, propriety)
    return Prior(fisher, kernel, singular_counts, mass, law, assumptions)


def _proof_of(model: Model) -> Proof | None:
    from symprior.verbs.common.proofs import proof_of_mass  # slow to import, and seldom needed

    return proof_of_mass(model)


def _without_singular_counts(kernel: Expr, domain: Domain) -> tuple[dict[Symbol, Expr], Domain]:
    """The counts at whose least value the kernel vanishes, and the domain without those values.

    One trial cannot tell a zero-inflated binomial's two parameters apart.
    """
    singular: dict[Symbol, Expr] = {}
    if is_open(kernel):
        return singular, domain
    for n in domain.ordered(free(kernel)):
        least = domain[n].lower
        is_count = domain[n].integer and least.is_Integer
        if is_count and is_zero(substitute(kernel, {n: least}) ** 2, domain):
            singular[n] = least
            domain = domain.assuming(n > least)
    return singular, domain
