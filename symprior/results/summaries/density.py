"""One variable's density, with numbers for its symbols, resolved as deeply as each query needs."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from symprior.core.errors import UndecidedError
from symprior.core.expressions import is_open, split, substitute
from symprior.core.model import Model
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.precise.point import Point
from symprior.results.summaries import levels
from symprior.results.summaries.curves import resolved
from symprior.results.summaries.growth import tail_order
from symprior.results.summaries.table import Table

# A table serves for probabilities down to exp(_MARGIN - depth).
_DEPTHS = (48.0, 140.0, 736.0)
_MARGIN = 26.0
_BLOCK = 50_000  # queries at a time, to keep the arrays small


class HeavyTailError(UndecidedError):
    """A moment is seen to diverge, which is no proof that it does."""


class Density:
    def __init__(self, model: Model, is_marginal: bool = False) -> None:
        (x,), point = model.variables, Point({}, 20)
        self.x, self.where, self.is_marginal = x, model.domain[x], is_marginal
        self.ends = float(point(self.where.lower)), float(point(self.where.upper))
        atoms = {float(point(atom)): atom for atom in self.where.atoms}
        # The constant may be a slow integral, and the table is normalised anyway.
        self.kernel = model.density if atoms else split(model.density, x)[1]
        masses = [point.log(substitute(self.kernel, {x: atom})) for atom in atoms.values()]
        self._atoms = np.array(list(atoms), float), np.array(masses, float)
        self.limit = (x, self.where.lower, self.where.upper, self.where.integer)
        self._tables: dict[float, Table] = {}

    def table(self, least: float = 1.0) -> Table:
        """One that is accurate for probabilities as small as this."""
        needed = _MARGIN - np.log(max(least, 1e-308))
        depth = next((d for d in _DEPTHS if d >= needed), _DEPTHS[-1])
        if depth not in self._tables:
            with np.errstate(all="ignore"):
                curves = resolved(self.kernel, self.limit, depth, self.is_marginal)
                self._tables[depth] = Table.of(curves, self.where.integer, *self._atoms)
        return self._tables[depth]

    def _deepened(
        self,
        query: Callable[[Table, Array], Array],
        x: Array,
        size: Callable[[Array, Array], Array],
    ) -> Array:
        """The query at each x, from the first table for which `size` is not too small."""
        found, waiting = np.empty(x.size), np.arange(x.size)
        for depth in _DEPTHS:
            table = self.table(np.exp(_MARGIN + 1 - depth))
            for start in range(0, len(waiting), _BLOCK):
                block = waiting[start : start + _BLOCK]
                found[block] = query(table, x.flat[block])
            waiting = waiting[size(found[waiting], x.flat[waiting]) < np.exp(_MARGIN - depth)]
            if not len(waiting):
                break
        return found.reshape(x.shape)

    @np.errstate(all="ignore")
    def tail(self, x: Array, above: bool) -> Array:
        """P(X ≤ x), or P(X > x)."""
        lower, upper = self.ends
        has_mass_at_start = self.where.integer or lower in self._atoms[0]
        is_inside = (x < upper) & ((x >= lower) if has_mass_at_start else (x > lower))
        is_inside &= np.isfinite(x)
        found = np.where(np.isnan(x), np.nan, (x >= upper) != above)
        inner = self._deepened(lambda table, x: table.tail(x, above), x[is_inside], lambda p, _: p)
        found[is_inside] = np.minimum(inner, 1)
        return found[()]

    @np.errstate(all="ignore")
    def pdf(self, x: Array) -> Array:
        """For a density that is slow to evaluate. NaN where the table does not reach."""
        width = np.ptp(self.table().quantile(np.array([0.25, 0.75]))) or 1
        logs = self.table().log_density(x)
        return np.where(logs + np.log(width) > _MARGIN - _DEPTHS[0], np.exp(logs), np.nan)

    @np.errstate(all="ignore")
    def quantile(self, q: Array) -> Array:
        is_inner = (q > 0) & (q < 1)
        found = np.where(q == 0, *self.ends)
        inner = self._deepened(Table.quantile, q[is_inner], lambda _, q: np.minimum(q, 1 - q))
        found[is_inner] = np.clip(inner, *self.ends)
        return found[()]

    @np.errstate(all="ignore")
    def central(self, mass: float) -> tuple[float, float]:
        """Each end is found from its own tail, as (1 + mass)/2 would lose digits."""
        table, tail = self.table((1 - mass) / 2), np.array([(1 - mass) / 2])
        ends = [table.with_tail(tail, above)[0] for above in (False, True)]
        low, high = np.clip(ends, *self.ends).tolist()
        return low, high

    def draws(self, count: int, generator: np.random.Generator) -> Array:
        return self.quantile(generator.uniform(2.0**-54, 1, count))

    @np.errstate(all="ignore")
    def average(self, body: Callable[[Array], Array], origin: float = 0.0) -> float:
        """E[body(X - origin)], which must be seen to have died away in the tails."""
        for depth in _DEPTHS:
            value, faint = self.table(np.exp(_MARGIN + 1 - depth)).average(body, origin)
            if faint < (3e-8 if self.is_marginal else 1e-10) and np.isfinite(value):
                return value
        raise UndecidedError(
            "The tails are too heavy for this expectation to be found numerically."
        )

    @cached_property
    def _tail_order(self) -> float:
        if np.isfinite(self.ends).all():
            return np.inf
        reach = np.abs(self.quantile(np.array([1e-4, 1 - 1e-4]))).max()
        return tail_order(self.kernel, self.limit, float(np.clip(reach, 1e-300, 1e300)))

    def require_moment(self, order: int) -> None:
        if not order < self._tail_order:
            raise HeavyTailError(
                f"The tail falls too slowly for a moment of order {order}, which may well "
                "not exist. Use quantiles."
            )

    def mean(self) -> float:
        self.require_moment(1)
        median = float(self.quantile(np.array(0.5)))
        return median + self.average(lambda x: x, median)

    def sd(self) -> float:
        unit, second = self.central_moment(2)
        return unit * second**0.5

    def central_moment(self, order: int) -> tuple[float, float]:
        """A unit, and the moment in that unit, as its power may be beyond a float."""
        self.require_moment(order)
        low, median, high = self.quantile(np.array([0.01, 0.5, 0.99])).tolist()
        unit = high - low or 1.0
        shift = self.average(lambda x: x / unit, median)
        return unit, self.average(lambda x: (x / unit - shift) ** order, median)

    @np.errstate(all="ignore")
    def mode(self) -> float:
        """Next to an end, the top may lie where there is no mass to speak of."""
        found = levels.mode(self.table())
        is_in_doubt = found in self.ends and not is_open(self.kernel)
        return levels.mode(self.table(0)) if is_in_doubt else found

    @np.errstate(all="ignore")
    def with_mass_above(self, mass: Array) -> Array:
        found = self._deepened(lambda table, q: table.with_tail(q, True), mass, lambda _, q: q)
        return np.clip(found, *self.ends)

    @np.errstate(all="ignore")
    def region(self, mass: float) -> levels.Region:
        return levels.region(self.table(1 - mass), mass)
