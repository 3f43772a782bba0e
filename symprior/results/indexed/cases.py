"""A density with indexed symbols, where one test holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Basic, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.stand_ins import StandIns
from symprior.families.members import Member, ScipyCall, scipy_call
from symprior.families.variants import Variant
from symprior.results.finite_moments import Statistic
from symprior.results.moment_methods import Moments, Value
from symprior.results.summaries.density import Density


@dataclass(frozen=True, eq=False)
class Case:
    test: Boolean
    model: Model
    kernel: Model  # without the normalising constant, or what that assumes
    member: Member | None = None
    variant: Variant | None = None

    @cached_property
    def symbols(self) -> list[Symbol]:
        """All that it depends on."""
        model = self.model
        ends = (end for x in model.variables for end in model.domain[x].symbols)
        held = free(sp.Tuple(self.test, model.density, *ends))
        return model.domain.ordered(held.difference(model.variables))

    @cached_property
    def peer(self) -> ScipyCall | None:
        """The family in SciPy: of the density, or of the one that it is a variant of."""
        member = self.variant.base if self.variant else self.member
        return None if member is None else scipy_call(member)

    @cached_property
    def _moments(self) -> dict[Statistic, Value | None]:
        return {}

    def moment(self, statistic: Statistic) -> Value | None:
        """A formula for every element, if the density has a family."""
        if self.member is None:
            return None
        if statistic not in self._moments:
            model, plain = with_stand_ins(self.model)
            value, condition = Moments(model, lambda: Density(model)).formula(statistic)
            formula = Value(plain.restored(value), plain.restored(condition))
            self._moments[statistic] = None if is_open(value) else formula
        return self._moments[statistic]


def changed(model: Model, change: Callable[[Basic], Basic]) -> Model:
    """With the same change made to its density and to the ends of its variables' ranges."""
    ranges = {}
    for x in model.variables:
        where = model.domain[x]
        lower, upper, *atoms = map(change, (where.lower, where.upper, *where.atoms))
        ranges[x] = replace(where, lower=lower, upper=upper, atoms=tuple(atoms))
    return replace(
        model.with_density(change(model.density)), domain=model.domain.with_ranges(ranges)
    )


def with_stand_ins(model: Model, *others: Basic) -> tuple[Model, StandIns]:
    """The domain also has the stand-ins of the `others`."""
    plain = StandIns(model.domain, model.variables)
    density, *_ = map(plain, (model.density, *others))
    bare = Model.of(plain.variables, density, plain.domain, normalised=model.normalised)
    return replace(bare, conventions=model.conventions), plain
