"""The value of an integral or a sum, with the scale of its error."""

from collections.abc import Sequence

from symprior.core.records import record
from symprior.special.certified import Number


@record
class Estimate:
    value: Number
    mass: Number  # the integral of the absolute value, which sets the scale of the error
    tolerance: float = 0.0  # the error, as a share of the mass

    @property
    def error(self) -> Number:
        return self.mass * self.tolerance

    def plus(self, terms: Sequence[Number]) -> "Estimate":
        ctx = self.value.context
        mass = ctx.fsum([self.mass, *terms], absolute=True)
        return Estimate(ctx.fsum([self.value, *terms]), mass, self.tolerance)
