"""What a conditional means, held against the whole joint density at several small sizes.

Let x be the targets, and z the latent variables. Each integral over some z leaves a conditional
density q, its integrand over its value. If every q has mass 1, and

    joint(x, z) / (p(x) Π q(z | x))

is the same for all x and z, then p(x) is proportional to ∫ joint dz. So only integrals in one
variable are needed, however many were taken.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.definitions import Definition
from symprior.checking.instances import Instance
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Expectation, Factors, ProductOver, Raised, bound, free
from symprior.core.parts import subexpressions
from symprior.core.records import record
from symprior.core.spans import nested_over, spans_of
from symprior.core.symbols import is_indexed
from symprior.evaluation.points.draws import draws
from symprior.verbs.common.definitions import (
    copies,
    has_finite_mass,
    has_mass_one,
    on_support,
    renamed,
    with_copies,
    zero_unless,
)
from symprior.verbs.hierarchy.collapsing import Collapse
from symprior.verbs.hierarchy.conditioning import Conditioning
from symprior.verbs.hierarchy.elimination import Elimination
from symprior.verbs.hierarchy.laws import Law
from symprior.verbs.hierarchy.models import Hierarchy
from symprior.verbs.hierarchy.pieces import Piece
from symprior.verbs.hierarchy.propriety import Basis, Propriety

_POINTS = 6  # at each size
_POINTS_FOR_MASS = 3
_SIZES = 3  # that are tried
_LARGEST = 9  # size at which the conditions are still sought to hold


@record
class Sizes:
    """The instances of a model."""

    hierarchy: Hierarchy
    stated: Domain
    unknown: frozenset[str]  # the stems of the variables that are not given

    def instance(self, least: int, seed: int) -> Instance:
        held = {x for factor in self.hierarchy.model.factors for x in free(factor.density)}
        selectors = {z.stem for x in held if is_indexed(x) for z in x.selectors}
        return Instance(self.stated, self.hierarchy.box, least, seed, selectors - self.unknown)

    def where(self, conditions: Boolean) -> list[Instance]:
        """The smallest at which the conditions can hold. The last is not all of size 1."""
        if not self.stated.indices:
            return [self.instance(1, 0)]
        shapes = [(1, 0), (2, 0), (2, 1), *((n, n) for n in range(3, _LARGEST))]
        if len({self.stated[index].upper for index in self.stated.indices}) == 1:
            shapes.remove((2, 1))
        every = (self.instance(*shape) for shape in shapes)
        return list(islice((each for each in every if _may_hold(conditions, each)), _SIZES))


def _may_hold(conditions: Boolean, instance: Instance) -> bool:
    test = instance(conditions)
    if test in (S.true, S.false):
        return bool(test)
    return next(draws(instance.domain(instance.model), test, test), None) is not None


def joint_density(hierarchy: Hierarchy) -> Expr:
    """As it was read, and 0 outside each support."""
    domain = hierarchy.model.domain
    products = [
        nested_over(
            ProductOver,
            on_support(Model((factor,), domain)),
            spans_of(factor.indices, domain),
        )
        for factor in hierarchy.model.factors
    ]
    return Factors(*products)


def of_conditioning(result: Conditioning, density: Expr, sizes: Sizes) -> list[Definition]:
    """`density` is what the result states, with 0 outside the ranges that it states."""
    steps = result.collapse.eliminations
    instances = sizes.where(result.conditions)
    definitions = []
    for instance in instances:
        own = [_ratio(result.hierarchy, density, result.targets, steps, result.barren, instance)]
        if instance is instances[-1]:
            own += _masses_of_latent(steps, instance)
            own += _mass(result, density, instance)
        definitions += [replace(each, conditions=instance(result.conditions)) for each in own]
    further = [step for step in result.propriety.eliminations if step.condition == S.true]
    definitions += _masses_of_latent(further, instances[-1])
    return [*definitions, *of_propriety(result.propriety, result.collapse, sizes)]


def _ratio(
    hierarchy: Hierarchy,
    density: Expr,
    targets: Sequence[Symbol],
    steps: Sequence[Elimination],
    barren: Sequence[Piece],
    instance: Instance,
) -> Definition:
    domain = instance.domain(instance.model)
    moving = [instance(x) for x in targets]
    moving += [z for step in steps for z in instance.elements(step.x, step.spans)]
    moving += [z for p in barren for x in p.variables for z in instance.elements(x, p.spans)]
    factors = [_without_constant(density, targets), *(piece.on_support for piece in barren)]
    factors += [Piece(_conditional(step), step.spans, guard=step.guard).product() for step in steps]
    joint = instance(joint_density(hierarchy))
    stated = instance(Factors(*factors))
    names = copies(set(moving), domain)
    return Definition(
        "its ratio to the joint density is constant",
        Factors(joint, renamed(stated, names)),
        Factors(renamed(joint, names), stated),
        with_copies(domain, instance.domain(hierarchy.box), names),
        variables=(*names, *names.values()),
        points=_POINTS,
    )


def _without_constant(density: Expr, targets: Sequence[Symbol]) -> Expr:
    """An integral in it would take long, and cancel."""
    normalisers = [
        node
        for node in subexpressions(density, sp.Integral, sp.Sum)
        if set(bound(node)) >= set(targets)
    ]
    return density.xreplace(dict.fromkeys(normalisers, S.One))


def _conditional(step: Elimination) -> Expr:
    """Where the other variables leave no room, both the integrand and its integral are 0."""
    integrand = Factors(*(piece.on_support for piece in step.pieces))
    quotient = Factors(integrand, Raised(step.value, S.NegativeOne))
    return zero_unless(step.integration.region.room, quotient)


def _masses_of_latent(steps: Sequence[Elimination], instance: Instance) -> Iterator[Definition]:
    for step in steps:
        if not step.is_closed or step.condition == S.false:
            continue
        integrand = instance(Factors(*(piece.on_support for piece in step.pieces)))
        limit = instance.range_of(step.domain[step.x]).limit(instance(step.x))
        yield Definition(
            f"the integral over {step.x}",
            Expectation(S.One, integrand, limit),
            instance(step.value),
            instance.domain(instance.model),
            points=_POINTS_FOR_MASS,
        )


def _mass(result: Conditioning, density: Expr, instance: Instance) -> Iterator[Definition]:
    if result.propriety.condition is None or all(map(_divides_by_its_integral, result.laws)):
        return
    ranges = result.laws[0].ranges if len(result.laws) == 1 else result.hierarchy.box
    limits = {instance(x): instance.range_of(ranges[x]) for x in result.targets}
    domain = instance.domain(instance.model)
    model = Model.of(list(limits), instance(density), domain.with_ranges(limits))
    yield replace(has_mass_one(model, domain), points=_POINTS_FOR_MASS)


def _divides_by_its_integral(law: Law) -> bool:
    region = law.integration.region
    return bool(law.density == region.kernel / region.total(region.kernel))


def of_propriety(propriety: Propriety, collapse: Collapse, sizes: Sizes) -> list[Definition]:
    """The last integral's condition, at each size up to those where it can hold."""
    last = propriety.last
    if last is None or last.condition is None or last.region.is_finite:
        return []
    if last.is_closed and last.condition == S.true:  # its mass has been found
        return []
    earlier = [step.condition for step in (*collapse.eliminations, *propriety.eliminations)]
    assumed = sp.And(*(condition for condition in earlier if condition is not None))
    definitions = []
    for instance in sizes.where(assumed):
        limits = {instance(x): instance.range_of(where) for x, where in last.region.ranges.items()}
        domain = instance.domain(instance.model)
        model = Model.of(list(limits), instance(last.region.kernel), domain.with_ranges(limits))
        finite = has_finite_mass(model, instance(last.verdict.enough), domain, instance(assumed))
        is_only_sufficient = last.verdict.condition is None
        if is_only_sufficient:
            finite = replace(finite, result=S.true, conditions=finite.conditions & finite.result)
        definitions.append(replace(finite, points=4, refutes_only=True))
    return definitions


def of_joint(
    propriety: Propriety, collapse: Collapse, barren: Sequence[Piece], sizes: Sizes
) -> list[Definition]:
    """The argument for a joint posterior's propriety: its integrals, and what they leave."""
    steps = [step for step in propriety.eliminations if step.condition != S.false]
    assumed = sp.And(*(step.condition for step in steps))
    instances = sizes.where(assumed)[-1:] if steps else []
    definitions = []
    for instance in instances:
        own = list(_masses_of_latent(steps, instance))
        if (
            propriety.last is not None
            and propriety.basis is Basis.INTEGRAL
            and propriety.condition != S.false
        ):
            region = propriety.last.region
            kernel = on_support(Model.of(region.variables, region.kernel, Domain(region.ranges)))
            own.append(_ratio(sizes.hierarchy, kernel, region.variables, steps, barren, instance))
        definitions += [replace(each, conditions=instance(assumed)) for each in own]
    return [*definitions, *of_propriety(propriety, collapse, sizes)]
