"""One variable's density, with numbers for its symbols, resolved as deeply as each query needs.

A table of depth d leaves out a share exp(-d) of the mass. Its relative error in a probability p is
then about exp(-d)/p, so it serves for p ≥ exp(26 - d). Most queries need only the shallowest
table, and the deepest reaches the end of the floats. An expectation goes deeper for as long as a
part of it that counts lies where the table gives out.

A quantile is given only if the error in the probabilities moves it little. Where it moves far,
`valleys` has to place it. Draws and moments need no such care.

Moments are taken about the median, as E[X²] - E[X]² loses its digits far from 0.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symprior.core.building import substitute
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.parts import is_open, split
from symprior.evaluation.precise.point import Point
from symprior.results.summaries import levels
from symprior.results.summaries.fitting import relative_error, resolved
from symprior.results.summaries.profile import Region
from symprior.results.summaries.table import Table
from symprior.results.summaries.tail_order import tail_order
from symprior.results.summaries.valleys import ValleyError, Valleys
from symprior.special.rounding import Array

_DEPTHS = (48.0, 140.0, 736.0)
_SHALLOWEST, _DEEPEST = _DEPTHS[0], _DEPTHS[-1]
_MARGIN = 26.0  # a table serves for probabilities down to exp(_MARGIN - depth)
_BLOCK = 50_000  # queries at a time, to keep the arrays small
_MOST_FAINT = 1e-10  # the share of an expectation that may lie where a table gives out
_MOST_FAINT_IN_MARGINAL = 3e-8
_BULK = np.array([1e-4, 1 - 1e-4])  # the tails are followed from beyond these quantiles
_QUANTILE_ERROR = 1e-8  # relative to the quantile, or to the spread
_LEAST_MAGNIFICATION = 30  # of the error in a probability, which any quantile is allowed
_SHOULDERS = np.array([0.107, 0.893])  # measure the spread; unlike round ones, seldom in a valley
_LEAST_UNIFORM = 2.0**-54  # as the quantile of 0 may be infinite


class HeavyTailError(UndecidedError):
    """A moment is seen to diverge, which is no proof that it does."""


class ScaledMoment(NamedTuple):
    """A moment in some unit of x, as the moment itself may be beyond a float."""

    unit: float
    value: float


class Density:
    def __init__(self, model: Model, is_marginal: bool = False) -> None:
        (self.x,) = model.variables
        self.where = model.domain[self.x]
        self.is_marginal = is_marginal
        self.kernel = model.density
        if not self.where.atoms:
            # The constant may be a slow integral, and the table is normalised anyway.
            _, self.kernel = split(model.density, self.x)

        point = Point({}, 20)
        self.ends = float(point(self.where.lower)), float(point(self.where.upper))
        atoms = {float(point(atom)): atom for atom in self.where.atoms}
        logs = [point.log(substitute(self.kernel, {self.x: atom})) for atom in atoms.values()]
        self._atoms = np.array(list(atoms), float)
        self._atom_logs = np.array(logs, float)
        self._error = relative_error(self.kernel, is_marginal)
        self._valleys = Valleys(model, self.kernel)
        self._tables: dict[float, Table] = {}

    @np.errstate(all="ignore")
    def _table(self, depth: float) -> Table:
        if depth not in self._tables:
            curves = resolved(self.kernel, self.x, self.where, depth, self.is_marginal)
            self._tables[depth] = Table.of(curves, self.where.integer, self._atoms, self._atom_logs)
        return self._tables[depth]

    def _table_for(self, probability: float) -> Table:
        """The shallowest that is accurate for a probability as small as this."""
        enough = (depth for depth in _DEPTHS if probability >= np.exp(_MARGIN - depth))
        return self._table(next(enough, _DEEPEST))

    def _deepened(
        self, query: Callable[[Table, Array], Array], points: Array, tails: Array | None = None
    ) -> Array:
        """The query at each point, from the first table that is deep enough for it.

        `tails` has the probability that each point involves. Without it, the answer is that.
        """
        answers = np.empty(points.size)
        probabilities = answers if tails is None else tails.ravel()
        waiting = np.arange(points.size)
        for depth in _DEPTHS:
            table = self._table(depth)
            for start in range(0, len(waiting), _BLOCK):
                block = waiting[start : start + _BLOCK]
                answers[block] = query(table, points.flat[block])
            waiting = waiting[probabilities[waiting] < np.exp(_MARGIN - depth)]
            if not len(waiting):
                break
        return answers.reshape(points.shape)

    @np.errstate(all="ignore")
    def pdf(self, x: Array) -> Array:
        """For a density that is slow to evaluate. NaN where the table does not reach."""
        table = self._table(_SHALLOWEST)
        width = table.interquartile_range() or 1
        logs = table.log_density(x)
        return np.where(logs + np.log(width) > _MARGIN - _SHALLOWEST, np.exp(logs), np.nan)

    @np.errstate(all="ignore")
    def tail(self, x: Array, above: bool) -> Array:
        """P(X ≤ x), or P(X > x)."""
        lower, upper = self.ends
        has_mass_at_lower = self.where.integer or lower in self._atoms
        has_begun = (x >= lower) if has_mass_at_lower else (x > lower)
        has_ended = x >= upper
        is_inside = has_begun & ~has_ended & np.isfinite(x)

        outside = ~has_ended if above else has_ended
        probabilities = np.where(np.isnan(x), np.nan, outside)
        inside = self._deepened(lambda table, x: table.tail(x, above), x[is_inside])
        probabilities[is_inside] = np.minimum(inside, 1)
        return probabilities[()]

    @np.errstate(all="ignore")
    def quantile(self, q: Array) -> Array:
        """The least x with P(X ≤ x) ≥ q, or ValleyError."""
        rough = self._rough_quantile(q)
        x = np.array(rough)
        for above, chosen in ((False, (q > 0) & (q <= 0.5)), (True, (q > 0.5) & (q < 1))):
            mass = 1 - q[chosen] if above else q[chosen]
            try:
                x[chosen] = self._determined(x[chosen], mass, above)
            except ValleyError as error:
                error.rough = rough
                raise
        return x[()]

    @np.errstate(all="ignore")
    def _rough_quantile(self, q: Array) -> Array:
        """An x whose probability is q, to within the error of the table."""
        x = np.where(q == 0, *self.ends)
        is_inside = (q > 0) & (q < 1)
        inner = q[is_inside]
        inside = self._deepened(Table.quantile, inner, tails=np.minimum(inner, 1 - inner))
        x[is_inside] = np.clip(inside, *self.ends)
        return x[()]

    @np.errstate(all="ignore")
    def with_mass_above(self, mass: Array) -> Array:
        """The least x with P(X > x) ≤ mass."""
        x = self._deepened(lambda table, q: table.with_tail(q, above=True), mass, tails=mass)
        x = np.clip(x, *self.ends)
        return self._determined(x.ravel(), mass.ravel(), above=True).reshape(mass.shape)

    def _determined(self, x: Array, mass: Array, above: bool) -> Array:
        """The quantiles with these tails, from their rough values x."""
        if not len(x):
            return x

        def with_tail(table: Table, mass: Array) -> Array:
            return table.with_tail(mass, above, tie=0)

        moved = np.outer([1 - self._error, 1 + self._error], mass)
        ends = self._deepened(with_tail, moved, tails=np.broadcast_to(mass, moved.shape))
        low, high = np.sort(np.clip(ends, *self.ends), axis=0)
        if self.where.integer:  # a tie at a step goes to the lower number
            low = np.minimum(x, low)
            width = high - low - 1
        else:
            x = np.clip(x, low, high)
            width = high - low
        share = max(_QUANTILE_ERROR, _LEAST_MAGNIFICATION * self._error)
        allowed = share * np.maximum(np.abs(x), np.ptp(self._shoulders))
        for k in np.flatnonzero(width / 2 > allowed):
            q = 1 - mass[k] if above else mass[k]
            x[k] = self._in_valley(q, low[k], high[k])
        return x

    def _in_valley(self, q: float, low: float, high: float) -> float:
        """The quantile, of which the table knows only that it lies between low and high."""
        lower, _ = self.ends
        if low == lower and (self.where.integer or lower in self._atoms):
            return low  # a tie with the first point mass
        place = self._valleys.start_of_gap(low, high)
        if place is None and q == 0.5:
            middle, spread = self._shoulders.mean(), np.ptp(self._shoulders)
            place = self._valleys.centre(middle, 1e-9 * spread + 4 * np.spacing(abs(middle)))
        if place is None:
            raise ValleyError(
                f"The quantile of {q:.12g} is not determined: there is so little mass between "
                f"{low:.9g} and {high:.9g} that the cdf is the same there, to within its error."
            )
        return place

    @cached_property
    def _shoulders(self) -> Array:
        return self._rough_quantile(_SHOULDERS)

    def draws(self, count: int, generator: np.random.Generator) -> Array:
        return self._rough_quantile(generator.uniform(_LEAST_UNIFORM, 1, count))

    @np.errstate(all="ignore")
    def equal_tailed(self, mass: float) -> tuple[float, float]:
        """Each end is found from its own tail, as (1 + mass)/2 would lose digits."""
        tail = (1 - mass) / 2
        tails = np.array([tail])
        return float(self.quantile(tails)[0]), float(self.with_mass_above(tails)[0])

    def shortest(self, mass: float) -> tuple[float, float]:
        """The region of highest density, which must be one interval."""
        region = self.region(mass)
        if len(region) > 1:
            raise UndecidedError(
                f"The region of highest density has {len(region)} parts, so it is not one "
                "interval. Use .region() for them all."
            )
        return region[0]

    @np.errstate(all="ignore")
    def region(self, mass: float) -> Region:
        return levels.region(self._table_for(1 - mass), mass)

    @np.errstate(all="ignore")
    def mode(self) -> float:
        top = levels.mode(self._table(_SHALLOWEST))
        if top in self.ends and not is_open(self.kernel):
            # Next to an end, the top may lie where there is no mass to speak of.
            return levels.mode(self._table(_DEEPEST))
        return top

    @np.errstate(all="ignore")
    def average(self, body: Callable[[Array], Array], origin: float = 0.0) -> float:
        """E[body(X - origin)], which must be seen to have died away in the tails."""
        most_faint = _MOST_FAINT_IN_MARGINAL if self.is_marginal else _MOST_FAINT
        for depth in _DEPTHS:
            value, faint = self._table(depth).average(body, origin)
            if faint < most_faint and np.isfinite(value):
                return value
        raise UndecidedError(
            "The tails are too heavy for this expectation to be found numerically."
        )

    def mean(self) -> float:
        self._require_moment(1)
        median = float(self._rough_quantile(np.array(0.5)))
        return median + self.average(lambda x: x, median)

    def sd(self) -> float:
        unit, second = self.central_moment(2)
        return unit * second**0.5

    def raw_moment(self, order: int) -> float:
        self._require_moment(order)
        return self.average(lambda x: x**order)

    def central_moment(self, order: int) -> ScaledMoment:
        self._require_moment(order)
        low, median, high = self._rough_quantile(np.array([0.01, 0.5, 0.99])).tolist()
        unit = high - low or 1.0
        shift = self.average(lambda x: x / unit, median)
        return ScaledMoment(unit, self.average(lambda x: (x / unit - shift) ** order, median))

    def standardised_moment(self, order: int) -> float:
        return self.central_moment(order).value / self.central_moment(2).value ** (order / 2)

    def _require_moment(self, order: int) -> None:
        if not order < self._tail_order:
            raise HeavyTailError(
                f"The tail falls too slowly for a moment of order {order}, which may well "
                "not exist. Use quantiles."
            )

    @cached_property
    def _tail_order(self) -> float:
        if np.isfinite(self.ends).all():
            return np.inf
        reach = np.abs(self._rough_quantile(_BULK)).max()
        return tail_order(self.kernel, self.x, self.where, float(np.clip(reach, 1e-300, 1e300)))
