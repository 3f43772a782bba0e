"""A joint distribution whose marginals were found with it, so that they need no integral."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sympy import Expr, Symbol

from symprior.core.building import substitute
from symprior.core.errors import guarded_methods
from symprior.core.model import Model
from symprior.data.meaning.fixed_numbers import pinned_numbers
from symprior.families.members import Member
from symprior.results.distribution import Distribution


class KnownMarginal(NamedTuple):
    density: Expr
    member: Member | None


@guarded_methods
@dataclass(frozen=True, eq=False, repr=False)
class WithMarginals(Distribution):
    """The marginals keep their symbols. Values that are given later are pinned in the domain."""

    known: Mapping[Symbol, KnownMarginal] = field(default_factory=dict)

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
