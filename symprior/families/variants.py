"""Densities that are a family's but for a cut, a shift or a square root.

truncated   the kernel is a family's on a wider range: a normal's, for z > 0
shifted     x - a has a family, where a is the lower end: the unseen part of a Poisson count
root        x² has a family: a standard deviation, whose variance is inverse-gamma
"""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.equations.regions import without_facts_on
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Label
from symprior.core.ranges import COUNTS, POSITIVE_REALS, UNIT_INTERVAL, Range
from symprior.core.records import record
from symprior.families import common_families, family_named
from symprior.families.members import Member, with_keyword
from symprior.families.recognition import recognise
from symprior.families.truncation import Cut


class Change(Enum):
    TRUNCATED = auto()
    SHIFTED = auto()
    ROOT = auto()


@record
class Variant:
    change: Change
    base: Member  # its density is in x
    limits: dict[str, Expr]  # "lower" and "upper", or "shift"

    def member(self, density: Expr) -> Member | None:
        """The name of the variant itself. A root has none."""
        if self.change is Change.ROOT:
            return None
        word = self.change.name.capitalize()
        shown = [with_keyword(end, value) for end, value in self.limits.items()]
        label = Label.of(word, [self.base.label, *shown])
        return Member(word + self.base.name, self.base.params | self.limits, label, density)

    def mapped(self, change: Callable[[Basic], Basic]) -> "Variant":
        limits = {end: change(value) for end, value in self.limits.items()}
        return replace(self, base=mapped(self.base, change), limits=limits)


def mapped(member: Member, change: Callable[[Basic], Basic]) -> Member:
    """With the same change made to each of its formulas."""
    params = {name: change(value) for name, value in member.params.items()}
    density = None if member.density is None else change(member.density)
    return Member(member.name, params, change(member.label), density)


def variant_of(kernel: Expr, x: Symbol, domain: Domain) -> Variant | None:
    """For a kernel of finite mass that has no family."""
    where = domain[x]
    if where.atoms:
        return None
    if where.integer and not where.lower.is_infinite and where.lower != 0:
        counts = replace(where, lower=S.Zero, upper=where.upper - where.lower)
        if base := _member(substitute(kernel, {x: x + where.lower}), x, counts, domain):
            return Variant(Change.SHIFTED, base, {"shift": where.lower})
    for whole in [COUNTS] if where.integer else [Range(), POSITIVE_REALS, UNIT_INTERVAL]:
        cut = Cut.of(whole, {"lower": where.lower, "upper": where.upper})
        is_within = cut.limits and _is_within(where, whole, domain)
        if is_within and (base := _member(kernel, x, whole, domain)):
            return Variant(Change.TRUNCATED, base, cut.limits)
    is_scale = where.interior == POSITIVE_REALS
    if is_scale and (
        base := _member(kernel.xreplace({x: sp.sqrt(x)}) / sp.sqrt(x), x, where, domain)
    ):
        return Variant(Change.ROOT, base, {})
    return None


def _is_within(where: Range, whole: Range, domain: Domain) -> bool:
    gaps = ((where.lower, whole.lower, 1), (where.upper, whole.upper, -1))
    return all(
        wide.is_infinite or (not own.is_infinite and domain.nonnegative(way * (own - wide)))
        for own, wide, way in gaps
    )


def _member(kernel: Expr, x: Symbol, where: Range, domain: Domain) -> Member | None:
    """The mass on a wider range is not known to be finite, so the parameters must show it."""
    moved = without_facts_on([x], domain).with_ranges({x: where})
    member = recognise(kernel, x, moved, common_families())
    if member is None:
        return None
    family = family_named(member.name)
    assert family is not None
    values = dict(zip(family.symbols, member.params.values(), strict=True))
    ranges = family.parameter_ranges.items()
    tests = [test for p, own in ranges for test in own.substitute(values).conditions(values[p])]
    return member if domain.truth(sp.And(*tests)) else None
