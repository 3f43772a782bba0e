"""Named families that many kinds of model draw from, each with its SciPy twin."""

from dataclasses import dataclass
from random import Random
from typing import Any

from scipy import stats

from hunting.judge import Density, around


@dataclass(frozen=True)
class Law:
    text: str
    twin: Any

    def chance(self, low: float, high: float) -> float:
        if high <= low:
            return 0.0
        # Subtract in the nearer tail, where no digits cancel.
        if low > self.twin.median():
            return float(self.twin.sf(low) - self.twin.sf(high))
        return float(self.twin.cdf(high) - self.twin.cdf(low))

    def density(self) -> Density:
        spread = self.twin.ppf(0.75) - self.twin.ppf(0.25)
        return Density(self.twin.logpdf, around(self.twin.median(), spread), *self.twin.support())


def positive_law(rng: Random) -> Law:
    size = rng.choice([0.5, 1, 2, 4])
    shape = rng.choice([2, 3, 2.5])
    laws = [
        Law(f"Exponential({1 / size})", stats.expon(scale=size)),
        Law(f"Gamma({shape}, {1 / size})", stats.gamma(shape, scale=size)),
        Law(f"Uniform(0, {4 * size})", stats.uniform(0, 4 * size)),
        Law(f"Lomax(shape={shape}, scale={size})", stats.lomax(shape, scale=size)),
        Law(f"HalfNormal({size})", stats.halfnorm(scale=size)),
    ]
    return rng.choice(laws)


def real_law(rng: Random) -> Law:
    centre = rng.choice([0, 0, 1, -0.5])
    size = rng.choice([0.5, 1, 2, 4])
    laws = [
        Law(f"Normal({centre}, {size})", stats.norm(centre, size)),
        Law(f"Logistic({centre}, {size})", stats.logistic(centre, size)),
        Law(f"Laplace({centre}, {size})", stats.laplace(centre, size)),
        Law(
            f"Uniform({centre - 3 * size}, {centre + size})",
            stats.uniform(centre - 3 * size, 4 * size),
        ),
    ]
    return rng.choice(laws)


def any_law(rng: Random) -> Law:
    return rng.choice([positive_law, real_law])(rng)
