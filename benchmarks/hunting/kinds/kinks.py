"""Kinks in a formula, a density or a map, read on the kink and beyond the support."""

import math
from random import Random

import numpy as np
from scipy import stats

from hunting.judge import Density, around
from hunting.laws import any_law
from hunting.question import Question, call, posterior_probes, truth, value

PAYOFFS = {
    "max(x - k, 0)": lambda x, k: np.maximum(x - k, 0),
    "max(k - x, 0)": lambda x, k: np.maximum(k - x, 0),
    "abs(x - k)": lambda x, k: np.abs(x - k),
    "min(abs(x - k), 1)": lambda x, k: np.minimum(np.abs(x - k), 1),
    "Piecewise((1, x < k), (3, True))": lambda x, k: np.where(x < k, 1, 3),
}


def moving_kink(rng: Random) -> Question:
    law = any_law(rng)
    formula = rng.choice(list(PAYOFFS))
    density = law.density()
    places = [-3, 0, 0.75, 12]
    if math.isfinite(density.high):
        places.append(float(density.high))
    probes = []
    for k in places:
        expected = density.expect(lambda x, k=k: PAYOFFS[formula](x, k), kinks=[k - 1, k, k + 1])
        probes.append(value(expected, k=k))
    return Question(call("expect", f"{formula}; k in R", f"x ~ {law.text}"), probes)


def distant_kink(rng: Random) -> Question:
    place = rng.choice([20, 500, 100000])
    model = f"x ~ exp(-min(x, {place})/s - max(x - {place}, 0)); x > 0; s > 0"
    probes = []
    for s in (1, place, 1000 * place):
        law = Density(
            lambda x, s=s: -np.minimum(x, place) / s - np.maximum(x - place, 0),
            around(0, s) + around(place, 1),
            low=0,
        )
        probes.append(value(law.expect(lambda x: x), s=s))
    return Question(call("expect", "x", model), probes)


def laplace_posterior(rng: Random) -> Question:
    data = [rng.randint(-20, 40) / 4 for _ in range(rng.randint(1, 3))]
    prior, belief = rng.choice(
        [("Laplace(0, 1)", stats.laplace), ("Normal(0, 3)", stats.norm(0, 3))]
    )
    joint = Density(
        lambda mu: belief.logpdf(mu) - sum(np.abs(y - mu) + math.log(2) for y in data),
        [*data, *around(0, 1)],
    )
    return Question(
        call("posterior", "y ~ Laplace(mu, 1)", f"mu ~ {prior}", data=data),
        posterior_probes(joint, "mu", [0, *data]),
    )


def folded(rng: Random) -> Question:
    law = any_law(rng)
    fold = rng.choice([0.25, 1, 3, 10])
    probes = [value(0, y=-1)]
    for y in (1e-9, 0.3, fold - 0.01, fold + 0.01, 2 * fold + 0.1):
        probes.append(value(law.twin.pdf(fold - y) + law.twin.pdf(fold + y), y=y))
    return Question(call("transform", f"x ~ {law.text}", f"y = abs(x - {fold})"), probes)


def two_piece_information(rng: Random) -> Question:
    left, right = rng.sample([1, 2, 5, 1000], 2)
    height = f"{left * right}/{left + right}"
    model = f"x ~ ({height}) exp(-max({left} (m - x), {right} (x - m))); x in R; m in R"
    return Question(call("fisher", model), [value(left * right, m=m) for m in (-1e6, 0, 2)])


def kinked_tail(rng: Random) -> Question:
    place = rng.choice([10, 1000, 1000000])
    model = f"x ~ Piecewise((exp(-x), x < {place}), (x^-a, True)); x > 0; a in R"
    probes = [truth(a > 1, a=a) for a in (-1, 0, 1, 1.001, 3)]
    return Question(call("propriety", model), probes)


RECIPES = [
    moving_kink,
    moving_kink,
    distant_kink,
    laplace_posterior,
    folded,
    two_piece_information,
    kinked_tail,
]
