"""Newton's method, up to a local maximum.

It works in coordinates t that have no ends, and measures each step in standard deviations, so the
scale of the data does not matter. Where the surface is not concave, it takes each eigenvalue of
the Hessian by its size. A point counts as a summit only if the height is seen to fall around it as
the curvature says, which tells it from a ridge, and from a slope that has levelled off.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from sympy import Expr, Symbol

from symprior.core.records import record
from symprior.special import in_scipy
from symprior.special.rounding import Array

Height = Callable[[Array], float]

_MOST_STEPS = 120
_LONGEST_STEP = 4.0  # in a logarithmic coordinate
_FARTHEST = 330.0  # in a logarithmic coordinate, so that a square stays within the floats
_NEAR = 1e-4  # standard deviations, within which Newton's step needs no test
_SETTLED = 1e-11
_FLAT = 1e-13  # an eigenvalue of the Hessian, when its diagonal is 1
_HALVINGS = 50
_DOUBLINGS = 8
_PROBES = (1e-3, 3e-2, 0.5)  # standard deviations: rounding hides the least, and skewness the most


class Surface(Protocol):
    def height(self, x: Array) -> float:
        """-∞ where it has no value."""

    def slopes(self, x: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian, with NaN where they have no value."""


@record
class Chart:
    """x = t, or lower + eᵗ, or upper - e⁻ᵗ, or lower + width · expit t, by the ends that x has."""

    lower: Array
    upper: Array

    @property
    def has_an_end(self) -> Array:
        return np.isfinite(self.lower) | np.isfinite(self.upper)

    def _by_ends(self, line: Array, above: Array, below: Array, between: Array) -> Array:
        has_lower, has_upper = np.isfinite(self.lower), np.isfinite(self.upper)
        return np.where(
            has_lower, np.where(has_upper, between, above), np.where(has_upper, below, line)
        )

    @np.errstate(all="ignore")
    def place(self, t: Array) -> Array:
        width = self.upper - self.lower
        between = np.where(
            t < 0,
            self.lower + width * in_scipy.expit(t),
            self.upper - width * in_scipy.expit(-t),
        )
        return self._by_ends(t, self.lower + np.exp(t), self.upper - np.exp(-t), between)

    @np.errstate(all="ignore")
    def coordinates(self, x: Array) -> Array:
        between = in_scipy.logit((x - self.lower) / (self.upper - self.lower))
        return self._by_ends(x, np.log(x - self.lower), -np.log(self.upper - x), between)

    @np.errstate(all="ignore")
    def stretch(self, t: Array) -> tuple[Array, Array]:
        """dx/dt and d²x/dt²."""
        between = (self.upper - self.lower) * in_scipy.expit(t) * in_scipy.expit(-t)
        one = np.ones_like(t)
        first = self._by_ends(one, np.exp(t), np.exp(-t), between)
        return first, first * self._by_ends(0 * one, one, -one, -np.tanh(t / 2))


@record
class Climb:
    """Where one climb has ended."""

    start: Array  # in t
    t: Array
    place: Array
    height: float
    is_summit: bool
    error: float = np.inf  # of the place, in standard deviations
    spreads: Array | None = None  # the standard deviations in t, at a summit
    edges: tuple[tuple[Symbol, Expr], ...] = ()  # unknowns held at closed ends, which t leaves out

    def is_at(self, other: "Climb") -> bool:
        assert self.spreads is not None
        if self.edges or other.edges:
            is_on_one_face = len(self.edges) == len(other.edges)
            return is_on_one_face and np.allclose(self.place, other.place, rtol=1e-6)
        return bool(np.all(np.abs(self.t - other.t) < 1e-2 * self.spreads))


@record
class _Newton:
    step: Array
    length: float  # in standard deviations
    is_concave: bool
    axes: Array  # its columns are each one standard deviation long


@np.errstate(all="ignore")
def climb(surface: Surface, chart: Chart, start: Array) -> Climb:
    def height(t: Array) -> float:
        x = chart.place(t)
        is_inside = np.all((chart.lower < x) & (x < chart.upper))
        return surface.height(x) if is_inside else -np.inf

    t, level = start, height(start)
    previous = np.inf
    for _ in range(_MOST_STEPS):
        newton = _newton(surface, chart, t)
        if newton is None or np.any(chart.has_an_end & (np.abs(t) > _FARTHEST)):
            break
        if newton.is_concave and newton.length < _NEAR:
            if newton.length < _SETTLED or newton.length > previous / 2:
                return _ended(start, t, chart, newton, height)
            previous = newton.length
            t = t + _capped(newton.step, chart)
            level = height(t)
            continue
        higher = _along(t, _capped(newton.step, chart), level, height)
        if higher is None:  # rounding may hide what the last steps gain
            if newton.is_concave and _NEAR < newton.length < min(previous / 2, 0.1):
                previous = newton.length
                t = t + _capped(newton.step, chart)
                level = height(t)
                continue
            break
        t, level = higher
    return Climb(start, t, chart.place(t), level, is_summit=False)


def _newton(surface: Surface, chart: Chart, t: Array) -> _Newton | None:
    gradient, hessian = surface.slopes(chart.place(t))
    first, second = chart.stretch(t)
    curvature = -(first[:, None] * hessian * first + np.diag(gradient * second))
    gradient = gradient * first
    if not (np.isfinite(curvature).all() and np.isfinite(gradient).all()):
        return None
    scales = np.sqrt(np.abs(np.diag(curvature)))
    scales = np.where(scales > 0, scales, np.where(gradient != 0, np.abs(gradient), 1))
    scaled = curvature / scales[:, None] / scales
    if not np.isfinite(scaled).all():
        return None
    values, vectors = np.linalg.eigh(scaled)
    axes = vectors / np.sqrt(np.maximum(np.abs(values), _FLAT)) / scales[:, None]
    along = axes.T @ gradient
    return _Newton(axes @ along, float(np.linalg.norm(along)), bool(values[0] > _FLAT), axes)


def _capped(step: Array, chart: Chart) -> Array:
    longest = np.max(np.abs(step) * chart.has_an_end)
    return step * (_LONGEST_STEP / longest) if longest > _LONGEST_STEP else step


def _along(t: Array, step: Array, level: float, height: Height) -> tuple[Array, float] | None:
    """A higher point on this line. Far from a summit Newton's step may be too long or too short."""
    reached = height(t + step)
    if reached > level:
        for _ in range(_DOUBLINGS):
            further = height(t + 2 * step)
            if not further > reached:
                break
            step, reached = 2 * step, further
        return t + step, reached
    for _ in range(_HALVINGS):
        step = step / 4
        if np.all(t + step == t):
            break
        if (reached := height(t + step)) > level:
            return t + step, reached
    return None


def _ended(start: Array, t: Array, chart: Chart, newton: _Newton, height: Height) -> Climb:
    level = height(t)

    def falls(axis: Array, distance: float) -> bool:
        drops = [level - height(t + way * distance * axis) for way in (-1, 1)]
        return all(distance**2 / 4 < drop < distance**2 for drop in drops)

    is_summit = all(any(falls(axis, d) for d in _PROBES) for axis in newton.axes.T)
    spreads = np.linalg.norm(newton.axes, axis=1)
    return Climb(start, t, chart.place(t), level, is_summit, newton.length, spreads)
