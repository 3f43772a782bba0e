"""A joint distribution in which each variable but a scale is normal, given those after it.

Its marginals, its conditionals and its mode were found with it. So they need no integral and no
search, which would lose the narrow ridge of a regression whose covariate is far from 0.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from sympy import Expr, Symbol

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import guarded_methods
from symprior.core.model import Model
from symprior.data.meaning.fixed_numbers import pinned_numbers
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.precise.point import Point
from symprior.families.members import Member
from symprior.results.distribution import Distribution
from symprior.results.requirements import require_numerical
from symprior.special.rounding import Array


class KnownMarginal(NamedTuple):
    density: Expr
    member: Member | None


class NormalLink(NamedTuple):
    variable: Symbol
    mean: Expr
    sd: Expr


@guarded_methods
@dataclass(frozen=True, eq=False, repr=False)
class NormalChain(Distribution):
    """Its parts keep their symbols. Values that are given later are pinned in the domain."""

    known: Mapping[Symbol, KnownMarginal] = field(default_factory=dict)
    links: tuple[NormalLink, ...] = ()  # each holds only the scale and earlier links
    summit: Mapping[Symbol, Expr] = field(default_factory=dict)  # empty if there may be none

    def _marginal(self, x: Symbol) -> Distribution:
        if x not in self._marginals:
            self._marginals[x] = self._limited(lambda: self._at_pinned_values(x))
        return self._marginals[x]

    def _at_pinned_values(self, x: Symbol) -> Distribution:
        joint = self._normalised
        numbers = pinned_numbers(joint.domain)
        density, member = self.known[x]
        density = substitute(density, numbers)
        if member:
            params = {name: substitute(value, numbers) for name, value in member.params.items()}
            member = Member(member.name, params, member.label.xreplace(numbers), density)
        model = Model.of([x], density, joint.domain, normalised=True)
        model = replace(model, conventions=joint.conventions)
        return Distribution(model, self.propriety, member, self.timeout)

    def _draws(self, count: int, generator: np.random.Generator) -> Array:
        joint = self._numerical()
        numbers = pinned_numbers(joint.domain)
        linked = [link.variable for link in self.links]
        scales = [x for x in joint.variables if x not in linked]
        drawn = {x: self._marginal(x)._density.draws(count, generator) for x in scales}

        def at_draws(formula: Expr) -> Array:
            function = Function(substitute(formula, numbers), Domain())
            return function(*(drawn[x] for x in function.symbols))

        for x, mean, sd in self.links:
            drawn[x] = generator.normal(at_draws(mean), at_draws(sd), count)
        return np.column_stack([drawn[x] for x in joint.variables])

    def _mode(self) -> float | tuple[float, ...]:
        if not self.summit:
            return super()._mode()
        joint = self._numerical()
        point = Point(pinned_numbers(joint.domain))
        return tuple(float(point(self.summit[x])) for x in joint.variables)

    def _numerical(self) -> Model:
        for x in self.model.variables:
            require_numerical(self._marginal(x).model)
        return self._normalised
