"""Integrals over an interval on which the integrand is smooth.

The interval is mapped onto the line (log or logit scale), centred and scaled at the peak of the
integrand, and stretched on each side until the tail falls doubly exponentially. There the
trapezoid rule converges very fast, and halving its step shows whether it has converged.

A node is given as an offset from one end, so that 1 - p keeps its digits next to 1.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from symprior.special.certified import NoValueError, Number

Place = TypeVar("Place")

LOWER, UPPER, ORIGIN = 0, 1, 2
_HALVINGS = 8
_REACH = 400  # steps to one side at the first level


@dataclass(frozen=True)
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


def peak(
    height: Callable[[Number], Number], starts: list[Number], least: Number = 0
) -> tuple[Number, Number]:
    """The place and width of the top of a log-density, climbing from the best of `starts`."""
    known = {t: height(t) for t in starts}
    for _ in range(200):
        places = sorted(known)
        best = max(places, key=lambda t: (known[t], -abs(t)))
        k = places.index(best)
        if known[best] == -float("inf"):
            return best, best * 0 + 1
        if k in (0, len(places) - 1):
            if abs(best) > 1e30:
                break
            further = 3 * best - 2 * places[1 if k == 0 else -2]
            known[further] = height(further)
            continue
        sides = [(known[best] - known[t], t) for t in (places[k - 1], places[k + 1])]
        drop, far = max(sides)
        if drop < 1.5 or abs(far - best) <= least:
            curvature = sum(d / abs(t - best) for d, t in sides) * 2 / (sides[1][1] - sides[0][1])
            return best, min(curvature**-0.5 if curvature > 0 else 1, 4 * abs(far - best))
        middle = (best + far) / 2
        if middle in known:
            break
        known[middle] = height(middle)
    raise NoValueError("the integrand has no peak")


class Grid(Generic[Place]):
    """Nodes and weights for an integrand with one peak."""

    def __init__(
        self,
        ctx: Any,
        finite: tuple[bool, bool],
        length: Number,
        place: Callable[[int, Number], Place],
        log_guide: Callable[[Place], Number],
        hints: Sequence[tuple[Number, Number]] = (),
    ) -> None:
        """`hints` are places near the peak, each as its distances from the two ends.

        The distance from an infinite end is taken from 0 instead.
        """
        self.ctx, self.finite, self.length, self.place = ctx, finite, length, place
        self.nodes: dict[float, tuple[Place, Number, Number]] = {}
        seen = {}

        def height(t: Number) -> Number:
            end, offset, slope = self._unfold(t)
            try:
                seen[t] = log_guide(place(end, offset)) + ctx.ln(slope)
            except NoValueError:
                seen[t] = ctx.ninf
            return seen[t]

        starts = [ctx.mpf(t) + 0.0625 for t in (-7, -2.5, -1, 0, 1, 2.5, 7)]
        starts += [self._fold(*distances) for distances in hints]
        self.centre, self.width = peak(height, starts)
        if any(finite):
            self.width = min(self.width, 1)
        top = height(self.centre)

        # The march outwards must pass every place where weight was seen, as beyond a deep valley.
        notable = [t for t, value in seen.items() if value > top - 25] or [self.centre]
        self.span = min(notable), max(notable)

        def slow(widths: int) -> bool:
            return bool(top - height(self.centre + widths * self.width) < 45)

        self.stretch = (slow(-12), slow(12))
        self.heavy = not any(finite) and any(self.stretch) and (slow(-400) or slow(400))

    def _fold(self, above: Number, below: Number) -> Number:
        if not any(self.finite):
            return above
        if all(self.finite):
            return self.ctx.ln(above / below)
        return self.ctx.ln(above if self.finite[0] else below)

    def _unfold(self, t: Number) -> tuple[int, Number, Number]:
        """The end, the offset from it and dx/dt, for t on the line."""
        if not any(self.finite):
            return ORIGIN, t, self.ctx.one
        if abs(t) > 1e6:
            raise NoValueError("the integrand does not fall away")
        if not all(self.finite):
            offset = self.ctx.exp(t)
            return (LOWER, offset, offset) if self.finite[0] else (UPPER, -offset, offset)
        odds = self.ctx.exp(-abs(t))
        offset = self.length * odds / (1 + odds)
        return (
            (LOWER, offset, offset / (1 + odds)) if t < 0 else (UPPER, -offset, offset / (1 + odds))
        )

    def _node(self, s: float) -> tuple[Place, Number, Number]:
        """The place, its weight, and where it lies on the line."""
        if s not in self.nodes:
            ctx = self.ctx
            t, speed = ctx.mpf(s), ctx.one
            if any(self.stretch):
                rise = ctx.exp(s)
                down, up = self.stretch[0] / (4 * rise), self.stretch[1] * rise / 4
                t, speed = t + up - down, 1 + up + down
            if self.heavy:
                if abs(t) > 1e6:
                    raise NoValueError("the integrand does not fall away")
                t, speed = 2 * ctx.sinh(t / 2), speed * ctx.cosh(t / 2)
            end, offset, slope = self._unfold(self.centre + self.width * t)
            self.nodes[s] = (
                self.place(end, offset),
                slope * speed * self.width,
                self.centre + self.width * t,
            )
        return self.nodes[s]

    def integrate(self, integrand: Callable[[Place], Number], digits: int) -> Estimate:
        ctx = self.ctx
        negligible = ctx.mpf(10) ** -(digits + 2)

        def term(s: float) -> Number:
            place, weight, _ = self._node(s)
            return integrand(place) * weight

        terms = [term(0.0)]
        largest, reach = abs(terms[0]), []
        for way in (-1, 1):
            for k in range(1, _REACH):
                terms.append(term(float(way * k)))
                largest = max(largest, abs(terms[-1]))
                # A small term may be a zero crossing: a second, off the grid, must be small too.
                small = negligible * largest
                beyond = not self.span[0] < self._node(float(way * k))[2] < self.span[1]
                if (
                    k > 1
                    and beyond
                    and abs(terms[-1]) <= small
                    and abs(term(way * (k + 0.25))) <= small
                ):
                    break
            else:
                raise NoValueError("the integrand does not fall away")
            reach.append(k)
        previous, step = ctx.fsum(terms), 1.0
        for level in range(_HALVINGS):
            step /= 2
            terms += map(term, _between(-reach[0], reach[1], step))
            value, mass = ctx.fsum(terms) * step, ctx.fsum(terms, absolute=True) * step
            # Each halving nearly doubles the digits, so the last change overstates the error.
            settled = mass * ctx.mpf(10) ** -(digits * (0.7 if level else 0.9))
            if abs(value - previous) <= settled:
                return Estimate(value, mass)
            previous = value
        raise NoValueError("the integral does not settle")


def _between(lower: int, upper: int, step: float) -> Iterator[float]:
    """The odd multiples of `step` between two whole numbers."""
    return (k * step for k in range(round(lower / step) + 1, round(upper / step), 2))
