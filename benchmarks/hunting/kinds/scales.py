"""Ordinary problems in units from 1e-12 to 1e12. The judge works at scale 1, and rescales."""

import math
from random import Random

import numpy as np
from scipy import stats

from hunting.judge import Density, around
from hunting.laws import Law
from hunting.question import Question, call, evidence, mean, ratio, truth, value

# Each text has the scale S, and each twin has the scale 1.
FAMILIES = [
    Law("Normal(0, S)", stats.norm()),
    Law("Logistic(0, S)", stats.logistic()),
    Law("Cauchy(0, S)", stats.cauchy()),
    Law("Gamma(shape=3, scale=S)", stats.gamma(3)),
    Law("Weibull(shape=2, scale=S)", stats.weibull_min(2)),
    Law("InverseGamma(3, S)", stats.invgamma(3)),
]
INFORMATION_AT_SCALE_ONE = {
    "Normal(0, S)": 2,
    "Logistic(0, S)": (3 + math.pi**2) / 9,
    "Cauchy(0, S)": 0.5,
    "Weibull(shape=2, scale=S)": 4,
    "InverseGamma(3, S)": 3,
}
BODIES = [
    ("1/(1 + (x/S)^2)", lambda z: 1 / (1 + z * z)),
    ("exp(-abs(x)/S)", lambda z: np.exp(-np.abs(z))),
    ("tanh(x/S)^2", lambda z: np.tanh(z) ** 2),
]
UNITS = [1e-12, 1e-5, 1, 1e6, 1e12]


def draw_unit(rng: Random) -> float:
    return float(f"1e{rng.choice([-12, -9, -6, -3, 3, 6, 9, 12])}")


def with_scale(text: str, scale: object) -> str:
    return text.replace("S", f"({scale})")


def expectation(rng: Random) -> Question:
    family = rng.choice(FAMILIES)
    formula, body = rng.choice(BODIES)
    expected = family.density().expect(body, kinks=[0])
    if rng.random() < 0.5:
        scale, probes = draw_unit(rng), [value(expected)]
    else:
        scale, probes = "s", [value(expected, s=unit) for unit in UNITS]
    texts = with_scale(formula, scale), "x ~ " + with_scale(family.text, scale)
    return Question(call("expect", *texts), probes)


def tail(rng: Random) -> Question:
    family, unit = rng.choice(FAMILIES), draw_unit(rng)
    probes = [value(family.twin.sf(z), a=z * unit) for z in (-3, 0, 1e-6, 1, 20)]
    model = "x ~ " + with_scale(family.text, unit)
    return Question(call("probability", "x > a; a in R", model), probes)


def squared(rng: Random) -> Question:
    family, unit = rng.choice(FAMILIES), draw_unit(rng)
    probes = []
    for z in (0.01, 1, 15):
        expected = (family.twin.pdf(z) + family.twin.pdf(-z)) / (2 * z * unit**2)
        probes.append(value(expected, y=(z * unit) ** 2))
    return Question(call("transform", "x ~ " + with_scale(family.text, unit), "y = x^2"), probes)


def scale_information(rng: Random) -> Question:
    family = rng.choice(list(INFORMATION_AT_SCALE_ONE))
    constant = INFORMATION_AT_SCALE_ONE[family]
    unit = draw_unit(rng)
    model = "x ~ " + with_scale(family, f"s + {unit}") + "; s > 0"
    if rng.random() < 0.5:
        probes = [value(constant / (s + unit) ** 2, s=s) for s in UNITS]
        return Question(call("fisher", model), probes)
    probes = [ratio((1 + unit) / (s + unit), {"s": s}, {"s": 1}) for s in UNITS]
    return Question(call("jeffreys", model), probes)


def location_in_units(rng: Random) -> Question:
    unit = draw_unit(rng)
    prior = rng.choice(FAMILIES[:3])
    seen = rng.randint(1, 5)

    def joint(z: float) -> Density:
        return Density(lambda mu: stats.norm.logpdf(z - mu) + prior.twin.logpdf(mu), around(z, 1))

    texts = f"y ~ Normal(mu, {unit})", "mu ~ " + with_scale(prior.text, unit)
    if rng.random() < 0.4:
        probes = [value(joint(z).mass / unit, y=z * unit) for z in (0, seen)]
        return Question(call("predictive", *texts), probes)
    law = joint(seen)
    probes = [
        value(law.pdf(1) / unit, mu=unit),
        evidence(law.mass / unit),
        mean(law.expect(lambda mu: mu) * unit),
    ]
    return Question(call("posterior", *texts, data=[seen * unit]), probes)


def waiting_times(rng: Random) -> Question:
    unit = draw_unit(rng)
    data = [k * unit for k in rng.sample(range(1, 500), rng.choice([3, 60]))]
    count, total = len(data), math.fsum(data)
    texts = "y ~ Exponential(r)", "r ~ 1/r"
    if rng.random() < 0.5:
        probes = [value(stats.lomax.pdf(y, count, scale=total), y=y) for y in (0, unit, total)]
        return Question(call("predictive", *texts, data=data), probes)
    law = stats.gamma(count, scale=1 / total)
    probes = [mean(count / total), value(law.pdf(count / total), r=count / total)]
    return Question(call("posterior", *texts, data=data), probes)


def late_tail(rng: Random) -> Question:
    """The term that decides propriety takes over only at an extreme scale."""
    small = rng.choice([1e-12, 1e-9, 1e-6])
    density, is_proper = rng.choice(
        [
            (f"x^-a exp(-{small} x); x > 1", lambda a: True),
            (f"x^-a exp({small} x); x > 1", lambda a: False),
            (f"exp(-x) + {small} x^-a; x > 1", lambda a: a > 1),
            (f"x^-a/(x + {small}); 0 < x < 1", lambda a: a < 1),
            (f"x^(-a - {small}); x > 1", lambda a: a >= 1),
        ]
    )
    probes = [truth(is_proper(a), a=a) for a in (-1, 0, 0.5, 1, 2)]
    return Question(call("propriety", f"x ~ {density}; a in R"), probes)


RECIPES = [
    expectation,
    tail,
    squared,
    scale_information,
    location_in_units,
    waiting_times,
    late_tail,
]
