"""Brings each prior to mass 1.

An improper prior is c · k(θ) for an arbitrary c, and the evidence is then a multiple of c. So the
factor has a value only if both models have the same k on the same parameters, where c cancels. Both
are then given c = 1, whatever constants were typed.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import constant_and_kernel
from symprior.calculus.algebra.tidy import spelt
from symprior.core.assumptions import Assumptions
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError
from symprior.core.model import Factor, Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.verbs.common.normalising import Normalisation, normalise
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.points import domain_at, model_at


@record
class Improper:
    """The part of a prior that has infinite mass, without its constant."""

    kernel: Expr
    ranges: Mapping[Symbol, Range]


@record
class Prior:
    """Of the parameters that are not fixed."""

    model: Model
    normalisations: tuple[Normalisation, ...]  # of its typed factors that have finite mass
    improper: Improper
    assumptions: Assumptions


def priors_of(one: Hypothesis, zero: Hypothesis) -> tuple[Prior, Prior]:
    first, second = _prior_of(one), _prior_of(zero)
    domain = first.assumptions.domain.inside(*first.model.variables)
    require_shared(first.improper, second.improper, domain)
    return first, second


def _prior_of(hypothesis: Hypothesis) -> Prior:
    problem, points, unknowns = hypothesis.problem, hypothesis.points, hypothesis.unknowns
    assumptions = problem.assumptions.on(domain_at(problem.assumptions.domain, points))
    as_read = model_at(problem.prior, points)
    factors, normalisations, improper = [], [], []
    waiting = list(as_read.factors)
    while waiting:
        factor = waiting.pop(0)
        if set(factor.variables) <= set(points):
            continue
        if factor.is_named or as_read.normalised:
            factors.append(factor)
            continue
        domain = assumptions.domain.inside(*set(unknowns).difference(factor.variables))
        try:
            normalisation = normalise(Model((factor,), domain), assumptions)
        except ImproperError:
            if len(parts := _independent_parts(factor, unknowns, assumptions.domain)) > 1:
                waiting[:0] = parts
                continue
            improper.append(without_its_constant(factor, unknowns, assumptions.domain))
            factors.append(improper[-1])
            continue
        _require_constant_mass(normalisation, unknowns)
        assumptions = normalisation.assumptions
        normalisations.append(normalisation)
        factors.append(replace(factor, density=normalisation.model.density))
    domain = assumptions.domain
    model = Model(tuple(factors) or (Factor((), S.One),), domain, as_read.conventions, not improper)
    return Prior(model, tuple(normalisations), improper_part(improper, domain), assumptions)


def _independent_parts(factor: Factor, unknowns: list[Symbol], domain: Domain) -> list[Factor]:
    """A joint kernel as a product over groups of variables, of which some may have finite mass."""
    variables = set(factor.variables)
    inside = domain.inside(*unknowns)
    _, kernel = constant_and_kernel(powers(factor.density, inside), unknowns)
    pieces = [
        power(base, term)
        for base, exponent in kernel.exponents.items()
        for term in sp.Add.make_args(exponent)
    ]
    if any(free(piece).intersection(unknowns) - variables for piece in pieces):
        return [factor]
    ties = [*map(free, pieces), *(free(fact) for fact, _ in domain.facts)]
    ties += [domain.ancestors(x) | {x} for x in variables]
    groups = [{x} for x in factor.variables]
    for tie in ties:
        if tied := [group for group in groups if group & tie]:
            groups = [group for group in groups if group not in tied] + [set().union(*tied)]
    return [
        Factor(tuple(domain.ordered(group)), sp.Mul(*(p for p in pieces if free(p) & group)))
        for group in sorted(groups, key=lambda group: min(map(factor.variables.index, group)))
    ]


def without_its_constant(factor: Factor, unknowns: list[Symbol], domain: Domain) -> Factor:
    inside = domain.inside(*unknowns)
    _, kernel = constant_and_kernel(powers(factor.density, inside), unknowns)
    return replace(factor, density=spelt(kernel, inside))


def improper_part(factors: Sequence[Factor], domain: Domain) -> Improper:
    ranges = {x: domain[x].interior for factor in factors for x in factor.variables}
    return Improper(sp.Mul(*(factor.density for factor in factors)), ranges)


def _require_constant_mass(normalisation: Normalisation, unknowns: Collection[Symbol]) -> None:
    """Such a kernel may be meant as part of a joint density, or as a conditional one."""
    mass = normalisation.mass
    if mass is None:
        return
    held = free(sp.Tuple(mass.value, mass.condition))
    for x in normalisation.model.domain.ordered(held.intersection(unknowns)):
        raise NotationError(
            f"The mass of the prior for {normalisation.model.variables[0]} depends on {x}. Write "
            "that density with its constant, or by its family."
        )


def require_shared(one: Improper, zero: Improper, domain: Domain) -> None:
    first, second = (", ".join(map(str, each.ranges)) for each in (one, zero))
    if one.ranges.keys() - zero.ranges.keys() and zero.ranges.keys() - one.ranges.keys():
        raise ImproperError(
            f"One model has an improper prior for {first}, and the other for {second}. Their "
            "arbitrary constants cancel only on the same parameters, so write both models in one "
            "parametrisation, or use proper priors."
        )
    for own, other in ((one, zero), (zero, one)):
        if alone := [x for x in own.ranges if x not in other.ranges]:
            if any(
                free(part) & set(alone) and free(part) & set(other.ranges)
                for part in sp.Mul.make_args(own.kernel)
            ):
                raise ImproperError(
                    f"The joint prior for {', '.join(map(str, own.ranges))} is improper, and the "
                    f"other model's is not on {alone[0]}, so their arbitrary constants do not "
                    f"cancel. Give {alone[0]} a proper prior of its own, given the others."
                )
            names = ", ".join(map(str, alone))
            raise ImproperError(
                f"The prior for {names} is improper in one model alone, so the Bayes factor is "
                "undefined: it would be a multiple of that prior's arbitrary constant. Use a "
                "proper prior. An improper one cancels only on a parameter that both models share."
            )
    if one.ranges != zero.ranges or powers(one.kernel / zero.kernel, domain).expr != 1:
        raise ImproperError(
            f"The two improper priors for {first} differ, so their arbitrary constants do not "
            "cancel, and the Bayes factor is undefined. Use the same prior on the same range in "
            "both models, or proper ones."
        )
