"""The judge's arithmetic. It searches for nothing: a model's maker says where the features are."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import mpmath
import numpy as np
from scipy.optimize import brentq

Curve = Callable[[Any], Any]

# For closed forms. A clone, because the product changes mpmath's global precision.
mp = mpmath.mp.clone()
mp.dps = 80

AGREEMENT = 1e-10
STEPS = (1 / 16, 1 / 32, 1 / 64, 1 / 128)


class JudgeError(Exception):
    """The judge cannot vouch for its own number."""


def rule(breaks: Iterable[float], step: float) -> tuple[np.ndarray, np.ndarray]:
    """Double-exponential nodes and weights on each panel between the breaks."""
    grid = np.arange(-4, 4 + step / 2, step)
    odds = np.exp(math.pi * np.sinh(grid))
    slope = math.pi * np.cosh(grid) * step
    ends = sorted(set(breaks))
    nodes, weights = [], []
    for index in range(len(ends) - 1):
        low, high = ends[index], ends[index + 1]
        if math.isinf(low):
            width = ends[index + 2] - high
            points, shares = high - width * odds, width * odds * slope
        elif math.isinf(high):
            width = low - ends[index - 1]
            points, shares = low + width * odds, width * odds * slope
        else:
            width = high - low
            points = np.where(grid < 0, low + width * odds / (1 + odds), high - width / (1 + odds))
            shares = width * odds / (1 + odds) ** 2 * slope
        # A node that rounds to an end may lie on a pole.
        nodes.append(np.clip(points, np.nextafter(low, high), np.nextafter(high, low)))
        weights.append(shares)
    return np.concatenate(nodes), np.concatenate(weights)


def integral(integrand: Curve, breaks: Iterable[float]) -> float:
    """From the least break to the greatest. An infinite end needs two finite breaks."""
    breaks = list(breaks)
    previous = math.nan
    for step in STEPS:
        nodes, weights = rule(breaks, step)
        terms = integrand(nodes) * weights
        total = float(np.sum(terms))
        if abs(total - previous) <= AGREEMENT * np.sum(np.abs(terms)):
            return total
        previous = total
    raise JudgeError(f"The quadrature did not settle near {previous}.")


def around(centre: float, width: float) -> list[float]:
    """Breaks for a peak, out to where even a heavy tail is smooth."""
    distances = [width * 2**power for power in range(16)]
    return [centre + sign * distance for distance in [0, *distances] for sign in (-1, 1)]


def between(low: float, high: float, count: int = 100) -> list[float]:
    """Breaks for a stretch that may hold a peak anywhere."""
    return np.linspace(low, high, count + 1).tolist()


def root(function: Curve, low: float, high: float) -> float:
    return brentq(function, low, high, xtol=1e-300, rtol=1e-15, maxiter=500)


class Density:
    """A kernel on an interval, given by its logarithm and by breaks at its peaks and kinks."""

    def __init__(
        self,
        log_kernel: Curve,
        breaks: Iterable[float],
        low: float = -math.inf,
        high: float = math.inf,
    ) -> None:
        self.log_kernel = log_kernel
        self.low, self.high = low, high
        self.breaks = [low, high, *(point for point in breaks if low < point < high)]
        nodes, _ = rule(self.breaks, STEPS[0])
        self.log_peak = float(np.max(log_kernel(nodes)))
        self.scaled_mass = integral(self.scaled, self.breaks)
        self.mass = self.scaled_mass * math.exp(self.log_peak)

    def scaled(self, x: Any) -> Any:
        return np.exp(self.log_kernel(x) - self.log_peak)

    def pdf(self, x: float) -> float:
        return float(self.scaled(np.float64(x))) / self.scaled_mass

    def expect(self, body: Curve, kinks: Iterable[float] = ()) -> float:
        def integrand(x: np.ndarray) -> np.ndarray:
            weight = self.scaled(x)
            return np.where(weight > 0, body(x) * weight, 0)

        inner = [kink for kink in kinks if self.low < kink < self.high]
        return integral(integrand, [*self.breaks, *inner]) / self.scaled_mass

    def chance(self, low: float, high: float) -> float:
        return self.expect(lambda x: (low < x) & (x < high), kinks=[low, high])
