"""Beliefs for a fitted prior: with two solutions, far from 0, or leaving a parameter free."""

import math
from random import Random
from typing import Any

from scipy import stats

from hunting.question import Probe, Question, call


def parameters(**values: float) -> list[Probe]:
    return [Probe(f"d.quantities[{name!r}]", value) for name, value in values.items()]


def any_member(rng: Random) -> tuple[str, dict[str, float], Any]:
    shape, scale = round(10 ** rng.uniform(-0.3, 2), 3), float(f"{10 ** rng.uniform(-6, 6):.3g}")
    other = round(10 ** rng.uniform(-0.3, 3), 3)
    return rng.choice(
        [
            ("Beta(a, b)", {"a": shape, "b": other}, stats.beta(shape, other)),
            ("Gamma(a, b)", {"a": shape, "b": scale}, stats.gamma(shape, scale=1 / scale)),
            ("InverseGamma(a, b)", {"a": shape, "b": scale}, stats.invgamma(shape, scale=scale)),
            (
                "Logistic(a, b)",
                {"a": other * scale, "b": scale},
                stats.logistic(other * scale, scale),
            ),
        ]
    )


def interval(rng: Random) -> Question:
    family, values, law = any_member(rng)
    level = rng.choice([50, 80, 95, 99])
    low, high = map(float, law.interval(level / 100))
    beliefs = f"{level}% interval = ({low!r}, {high!r})"
    return Question(call("elicit", f"x ~ {family}", beliefs), parameters(**values))


def two_solutions(rng: Random) -> Question:
    """log x is normal, so a mean and a quantile give a quadratic in sigma."""
    mean, level = float(f"{10 ** rng.uniform(-6, 6):.3g}"), rng.choice([0.8, 0.9, 0.95, 0.99])
    z = stats.norm.ppf(level)
    sigma = z * rng.uniform(0.01, 0.99)
    end = float(mean * math.exp(z * sigma - sigma**2 / 2))
    probes = parameters(s=float(sigma))
    probes.append(Probe("d.quantities['other solutions'][0]['s']", float(2 * z - sigma)))
    beliefs = f"mean = {mean}; P(x < {end!r}) = {level}"
    return Question(call("elicit", "x ~ LogNormal(m, s)", beliefs), probes)


def far_from_zero(rng: Random) -> Question:
    origin, digits = rng.randint(10**6, 10**12), rng.randint(0, 6)
    first = rng.choice([f"mean = {origin}", f"median = {origin}", f"mode = {origin}"])
    beliefs = f"{first}; P(x < {origin}.{'0' * digits}1) = 0.9"
    sd = float(10.0 ** -(digits + 1) / stats.norm.ppf(0.9))
    return Question(call("elicit", "x ~ Normal(m, s)", beliefs), parameters(m=origin, s=sd))


def left_free(rng: Random) -> Question:
    centre = rng.choice([0, 1, -3, 0.001, 1700000000])
    family = rng.choice(["Normal(m, s)", "Logistic(m, s)", "Laplace(m, s)", "Uniform(a, b)"])
    beliefs = f"mean = {centre}; median = {centre}"
    return Question(call("elicit", f"x ~ {family}", beliefs), raises="NotationError")


RECIPES = [interval, two_solutions, far_from_zero, left_free]
