"""Quantiles and shortest intervals, found from a distribution's two tails."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from symprior.core.errors import UndecidedError

Tail = Callable[[float], float]


def unfolded(t: Any, ends: tuple[Any, Any]) -> Any:
    """The line onto an interval, so that equal steps in t suit every scale."""
    lower, upper = ends
    with np.errstate(over="ignore"):
        if np.all(np.isfinite(lower)) and np.all(np.isfinite(upper)):
            return np.where(
                t < 0,
                lower + (upper - lower) / (1 + np.exp(-t)),
                upper - (upper - lower) / (1 + np.exp(t)),
            )
        return (
            lower + np.exp(t)
            if np.all(np.isfinite(lower))
            else upper - np.exp(-t)
            if np.all(np.isfinite(upper))
            else np.sinh(t)
        )


def continuous_quantile(q: float, cdf: Tail, sf: Tail, ends: tuple[float, float]) -> float:
    from scipy.optimize import brentq  # slow to import

    if q in (0, 1):
        return ends[int(q)]

    def excess(x: float) -> float:
        """Rising through zero at the quantile, and nearly straight in a tail."""
        ratio = cdf(x) / q if q < 0.5 else sf(x) / (1 - q)
        return math.copysign(
            math.sqrt(abs(math.log(max(ratio, 1e-300)))) if ratio < 0.3 else abs(ratio - 1) * 1.57,
            (ratio - 1) * (1 if q < 0.5 else -1),
        )

    way = 1 if excess(float(unfolded(0.0, ends))) < 0 else -1
    for step in 2.0 ** np.arange(11):
        after = float(unfolded(way * step, ends))
        if math.isinf(after) or way * excess(after) >= 0:
            break
    else:
        return after
    if math.isinf(after):
        return after
    low, high = sorted((way * step, way * (step // 2)))
    t = brentq(
        lambda t: excess(float(unfolded(t, ends))), low, high, xtol=1e-15, rtol=9e-16, maxiter=300
    )
    return float(unfolded(t, ends))


def discrete_quantile(q: float, cdf: Tail, sf: Tail, ends: tuple[float, float]) -> float:
    if q in (0, 1):
        return ends[int(q)]

    def reached(k: float) -> bool:
        return bool(cdf(k) >= q * (1 - 1e-14) if q < 0.5 else sf(k) <= (1 - q) * (1 + 1e-14))

    low = high = next((end for end in ends if math.isfinite(end)), 0.0)
    for step in 2.0 ** np.arange(60):
        if not reached(high):
            low, high = high, min(high + step, ends[1])
        elif low >= ends[0] and reached(low):
            low, high = low - step, low
        else:
            break
    else:
        raise UndecidedError("This quantile is too far out to find.")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reached(middle) else (middle, high)
    return float(high)


def shortest_interval(
    mass: float, quantile: Tail, cdf: Tail, density: Tail, integer: bool
) -> tuple[float, float]:
    from scipy.optimize import brentq

    if integer:
        first, last = quantile((1 - mass) * 1e-6), quantile(1 - mass)
        starts = np.unique(np.linspace(first, last, 200).round())
        options = [(k, quantile(q)) for k in starts if (q := cdf(k - 1) + mass) <= 1]
        low, high = min(
            options, key=lambda pair: (pair[1] - pair[0], cdf(pair[0] - 1) - cdf(pair[1]))
        )
        return float(low), float(high)

    def ends(below: float) -> tuple[float, float]:
        return float(quantile(below)), float(quantile(min(1.0, below + mass)))

    def imbalance(below: float) -> float:
        left, right = map(density, ends(below))
        return (
            0.0
            if left == right
            else float(np.tanh(np.log(max(left, 1e-300)) - np.log(max(right, 1e-300))))
        )

    # The width has a minimum at an end, or where the density is the same at both ends.
    grid = np.linspace(0, 1 - mass, 5)
    signs = list(map(imbalance, grid))
    inner = [
        brentq(imbalance, grid[k], grid[k + 1], xtol=1e-13)
        for k in range(4)
        if signs[k] < 0 <= signs[k + 1]
    ]
    low, high = min(map(ends, (*inner, grid[0], grid[-1])), key=lambda pair: pair[1] - pair[0])
    within = np.asarray(density(np.linspace(low, high, 201)))  # type: ignore[arg-type]
    if within[1:-1].min() < min(within[0], within[-1]) * (1 - 1e-6):
        raise UndecidedError(
            "The density has several peaks, so its region of highest density is not one interval."
        )
    return low, high
