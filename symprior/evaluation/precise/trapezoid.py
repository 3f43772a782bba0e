"""Integrals over an interval on which the integrand is smooth and has one peak.

The interval is mapped onto the line: t is the logit, the logarithm of the distance from the one
finite end, or x itself. Then t = centre + width · u is centred and scaled at the peak, and

    u = s + eˢ/4 - e⁻ˢ/4

stretches it, with a term only for a side whose tail is slow. A tail that is a power of t gets a
sinh on top. So the integrand falls doubly exponentially in s, and there the trapezoid rule
converges very fast: each halving of the step about doubles the digits, which also shows when it has
converged.

A node is given as an offset from one end, so that 1 - p keeps its digits next to 1.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from symprior.evaluation.precise.base import Context
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.peak import peak
from symprior.special.certified import NoValueError, Number

Place = TypeVar("Place")

_LOWER, _UPPER, _ORIGIN = 0, 1, 2  # what an offset is taken from
_STARTS = (-7, -2.5, -1, 0, 1, 2.5, 7)  # in t, of the search for the peak
_HALVINGS = 8
_REACH = 400  # steps to one side at the first level
_FARTHEST = 1e6  # that is put into an exponential
_NOTABLE = 25  # a height within so much of the top has weight
_FALLEN = 45  # a tail is slow if it has not dropped by so much
_SLOW_WIDTHS = 12  # at this distance from the peak
_HEAVY_WIDTHS = 400  # and heavy if not at this one


class _Node(NamedTuple, Generic[Place]):
    place: Place
    weight: Number  # dx/ds
    t: Number


class Grid(Generic[Place]):
    """Nodes and weights for an integrand with one peak."""

    def __init__(
        self,
        ctx: Context,
        finite: tuple[bool, bool],
        length: Number,
        place: Callable[[int, Number], Place],
        log_guide: Callable[[Place], Number],
        hints: Sequence[tuple[Number, Number]] = (),
    ) -> None:
        """`place` takes an offset from the lower end (0), the upper end (1) or the origin (2).

        `hints` are places near the peak, each as its distances from the two ends. The distance from
        an infinite end is taken from 0 instead.
        """
        self.ctx = ctx
        self.finite = finite
        self.length = length
        self.place = place
        self.log_guide = log_guide
        self.nodes: dict[float, _Node[Place]] = {}
        self.seen: dict[Number, Number] = {}

        starts = [ctx.mpf(t) + 0.0625 for t in _STARTS]
        starts += [self._fold(*distances) for distances in hints]
        self.centre, self.width = peak(self._height, starts)
        if any(finite):
            self.width = min(self.width, 1)
        top = self._height(self.centre)

        # The march outwards must pass every place where weight was seen, as beyond a deep valley.
        notable = [t for t, height in self.seen.items() if height > top - _NOTABLE] or [self.centre]
        self.first, self.last = min(notable), max(notable)

        def is_high(widths: int) -> bool:
            return bool(top - self._height(self.centre + widths * self.width) < _FALLEN)

        self.slow_below, self.slow_above = is_high(-_SLOW_WIDTHS), is_high(_SLOW_WIDTHS)
        may_be_heavy = not any(finite) and (self.slow_below or self.slow_above)
        self.is_heavy = may_be_heavy and (is_high(-_HEAVY_WIDTHS) or is_high(_HEAVY_WIDTHS))

    def _height(self, t: Number) -> Number:
        """log|f dx/dt|."""
        end, offset, slope = self._unfold(t)
        try:
            self.seen[t] = self.log_guide(self.place(end, offset)) + self.ctx.ln(slope)
        except NoValueError:
            self.seen[t] = self.ctx.ninf
        return self.seen[t]

    def _fold(self, above: Number, below: Number) -> Number:
        """t, for the place at these distances from the ends."""
        has_lower, has_upper = self.finite
        if has_lower and has_upper:
            return self.ctx.ln(above / below)
        if has_lower:
            return self.ctx.ln(above)
        if has_upper:
            return self.ctx.ln(below)
        return above

    def _unfold(self, t: Number) -> tuple[int, Number, Number]:
        """The end, the offset from it and dx/dt, for t on the line."""
        has_lower, has_upper = self.finite
        if not has_lower and not has_upper:
            return _ORIGIN, t, self.ctx.one
        _require_near(t)
        if has_lower and has_upper:
            odds = self.ctx.exp(-abs(t))
            distance = self.length * odds / (1 + odds)
            slope = distance / (1 + odds)
            is_from_lower = t < 0
        else:
            distance = slope = self.ctx.exp(t)
            is_from_lower = has_lower
        if is_from_lower:
            return _LOWER, distance, slope
        return _UPPER, -distance, slope

    def _stretched(self, s: float) -> tuple[Number, Number]:
        """u and du/ds."""
        ctx = self.ctx
        u = ctx.mpf(s)
        speed = ctx.one
        if self.slow_below or self.slow_above:
            rise = ctx.exp(s)
            up = rise / 4 if self.slow_above else 0
            down = 1 / (4 * rise) if self.slow_below else 0
            u = u + up - down
            speed = speed + up + down
        if self.is_heavy:
            _require_near(u)
            return 2 * ctx.sinh(u / 2), speed * ctx.cosh(u / 2)
        return u, speed

    def _node(self, s: float) -> _Node[Place]:
        if s not in self.nodes:
            u, speed = self._stretched(s)
            t = self.centre + self.width * u
            end, offset, slope = self._unfold(t)
            self.nodes[s] = _Node(self.place(end, offset), slope * speed * self.width, t)
        return self.nodes[s]

    def integrate(self, integrand: Callable[[Place], Number], digits: int) -> Estimate:
        ctx = self.ctx

        def term(s: float) -> Number:
            place, weight, _ = self._node(s)
            return integrand(place) * weight

        terms = [term(0.0)]
        below = self._march(term, -1, terms, digits)
        above = self._march(term, 1, terms, digits)
        previous = ctx.fsum(terms)
        step = 1.0
        agreeing_share = 0.9  # of the digits
        for _ in range(_HALVINGS):
            step /= 2
            terms += map(term, _between(-below, above, step))
            value, mass = ctx.fsum(terms) * step, ctx.fsum(terms, absolute=True) * step
            if abs(value - previous) <= mass * ctx.mpf(10) ** -(digits * agreeing_share):
                return Estimate(value, mass)
            previous = value
            # Each halving nearly doubles the digits, so the last change overstates the error.
            agreeing_share = 0.7
        raise NoValueError("the integral does not settle")

    def _march(
        self, term: Callable[[float], Number], way: int, terms: list[Number], digits: int
    ) -> int:
        """Add the terms at whole steps to one side until they are negligible, and count those."""
        negligible = self.ctx.mpf(10) ** -(digits + 2)
        largest = max(map(abs, terms))
        for k in range(1, _REACH):
            s = float(way * k)
            terms.append(term(s))
            largest = max(largest, abs(terms[-1]))
            if k == 1 or self.first < self._node(s).t < self.last:
                continue
            # A small term may be a zero crossing: a second, off the grid, must be small too.
            small = negligible * largest
            if abs(terms[-1]) <= small and abs(term(s + way / 4)) <= small:
                return k
        raise NoValueError("the integrand does not fall away")


def _require_near(exponent: Number) -> None:
    if abs(exponent) > _FARTHEST:
        raise NoValueError("the integrand does not fall away")


def _between(lower: int, upper: int, step: float) -> Iterator[float]:
    """The odd multiples of `step` between two whole numbers."""
    return (k * step for k in range(round(lower / step) + 1, round(upper / step), 2))
