"""Which moments of a joint density exist, where that was proved with its propriety."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from typing import NamedTuple

from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.errors import ImproperError
from symprior.core.records import record


class Statistic(NamedTuple):
    """A power of the mean, or of the variance."""

    moment: str
    order: int
    power: Expr = S.One


MEAN = Statistic("mean", order=1)
VARIANCE = Statistic("variance", order=2)
SD = Statistic("variance", order=2, power=S.Half)


@record
class FiniteMoments:
    order: Symbol | None = None
    conditions: Mapping[Symbol, Boolean] = field(default_factory=dict)  # for E|x|^order < ∞

    def changed(self, change: Callable[[Basic], Basic]) -> "FiniteMoments":
        return replace(self, conditions={x: change(c) for x, c in self.conditions.items()})

    def require(self, variables: Sequence[Symbol], statistic: Statistic) -> None:
        x, *others = variables
        condition = S.true if others else self.conditions.get(x, S.true)
        if substitute(condition, {self.order: statistic.order}) == S.false:
            raise ImproperError(
                f"The {statistic.moment} of {x} does not exist: its tail falls too slowly."
            )
