"""Typed densities on a window, whose mass is nearly 1 for ordinary parameters, but is not 1."""

import math
from random import Random

import numpy as np
from scipy import stats

from hunting.judge import Density, around, between, mp
from hunting.question import Question, call, ratio, value


def ask_of_window(rng: Random, model: str, laws: dict[float, Density], cut: float) -> Question:
    """`laws` holds the density for some values of the model's parameter s."""
    verb = rng.choice(["expect", "probability", "transform"])
    if verb == "expect":
        probes = [value(law.expect(np.square), s=s) for s, law in laws.items()]
        return Question(call(verb, "x^2", model), probes)
    if verb == "probability":
        probes = [value(law.chance(cut, math.inf), s=s) for s, law in laws.items()]
        return Question(call(verb, f"x > {cut}", model), probes)
    probes = [value(law.pdf(cut) / 3, y=3 * cut, s=s) for s, law in laws.items()]
    return Question(call(verb, model, "y = 3x"), probes)


def scale_window(rng: Random) -> Question:
    end = rng.choice([30, 100, 365, 1000, 100000])
    kernel, twin = rng.choice(
        [
            ("exp(-x/s)/s", stats.expon),
            ("x exp(-x/s)/s^2", stats.gamma(2)),
            ("x/s^2 * exp(-x^2/(2 s^2))", stats.rayleigh),
            ("4 s^4/(s + x)^5", stats.lomax(4)),
        ]
    )
    laws = {}
    for s in (1, end / 5, end, 100 * end):
        laws[s] = Density(lambda x, s=s: twin.logpdf(x / s), around(0, s), 0, end)
    return ask_of_window(rng, f"x ~ {kernel}; 0 < x < {end}; s > 0", laws, rng.randint(2, 9))


def location_window(rng: Random) -> Question:
    end = rng.choice([10, 20, 50, 200])
    kernel, twin = rng.choice(
        [
            ("exp(-(x - s)^2/2)/sqrt(2 pi)", stats.norm),
            ("exp(s - x)/(1 + exp(s - x))^2", stats.logistic),
        ]
    )
    laws = {}
    for s in (end - 8, end, end + 3):
        laws[s] = Density(lambda x, s=s: twin.logpdf(x - s), around(s, 1), -end, end)
    return ask_of_window(rng, f"x ~ {kernel}; {-end} < x < {end}; s in R", laws, end - 1)


def joint_window(rng: Random) -> Question:
    cut = rng.randint(1, 4)
    if rng.random() < 0.5:
        factor = rng.choice([1.0005, 0.9999, 1.00002])
        model = f"(u, v) ~ {factor} exp(-u - v); u > 0; v > 0"
        return Question(call("probability", f"v > {cut}", model), [value(math.exp(-cut))])
    end = rng.randint(7, 13)
    margin = Density(lambda v: np.log(-np.expm1(-v)) - v, between(0, end, 4), 0, end)
    model = f"(u, v) ~ 2 exp(-u - v); 0 < u < v; 0 < v < {end}"
    return Question(call("probability", f"v > {cut}", model), [value(margin.chance(cut, end))])


def likelihood_short_of_one(rng: Random) -> Question:
    end = rng.choice([50, 200, 1000, 1000000])
    model = rng.choice(
        [
            f"x ~ r exp(-r x); 0 < x < {end}; r > 0",
            f"x ~ exp(-x^2/(2 r^2))/(r sqrt(2 pi)); {-end} < x < {end}; r > 0",
            f"x ~ r^x exp(-r)/x!; x in 0..{end}; r > 0",
        ]
    )
    calls = [
        call("fisher", model),
        call("jeffreys", model),
        call("posterior", model, "r ~ Gamma(2, 1)", data=[1, 3]),
    ]
    return Question(rng.choice(calls), raises="NotationError")


def truncated_likelihood(rng: Random) -> Question:
    end = rng.choice([10, 100, 1000])
    model = rng.choice(
        [
            f"x ~ Truncated(Exponential(r), upper={end})",
            f"x ~ r exp(-r x)/(1 - exp(-{end} r)); 0 < x < {end}; r > 0",
        ]
    )

    def information(r: float) -> float:
        rate = mp.mpf(r)
        return float(1 / rate**2 - (end / (2 * mp.sinh(rate * end / 2))) ** 2)

    rates = [1e-9, 1 / end, 50]
    if rng.random() < 0.5:
        return Question(call("fisher", model), [value(information(r), r=r) for r in rates])
    probes = [ratio(math.sqrt(information(r) / information(1)), {"r": r}, {"r": 1}) for r in rates]
    return Question(call("jeffreys", model), probes)


def prior_window(rng: Random) -> Question:
    end = rng.choice([8, 12, 30, 60])
    count = rng.choice([end, 2 * end, 3 * end])
    joint = Density(lambda r: stats.poisson.logpmf(count, r) - r, between(0, end, 20), 0, end)
    probes = [value(joint.pdf(r), r=r) for r in (end / 2, end - 0.5)]
    probes.append(value(0, r=end + 1))
    return Question(
        call("posterior", "y ~ Poisson(r)", f"r ~ exp(-r); 0 < r < {end}", data=[count]), probes
    )


RECIPES = [
    scale_window,
    scale_window,
    location_window,
    joint_window,
    likelihood_short_of_one,
    truncated_likelihood,
    prior_window,
]
