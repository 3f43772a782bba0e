"""Densities and posteriors with several peaks, far apart for their widths."""

import math
from random import Random

import numpy as np
from scipy import stats

from hunting.judge import Density, around, between
from hunting.question import Probe, Question, call, posterior_probes, value


def mirrored_binomial(rng: Random) -> Question:
    trials = rng.choice([100, 1000, 3000, 20000])
    peak = rng.randint(5, 35) / 100
    count = round(trials * 2 * peak * (1 - peak))
    a, b = rng.choice([(1, 1), (2, 2), (2, 1), (2, 5)])

    def log_joint(p: np.ndarray) -> np.ndarray:
        return stats.binom.logpmf(count, trials, 2 * p * (1 - p)) + stats.beta.logpdf(p, a, b)

    joint = Density(log_joint, between(0, 1), 0, 1)
    return Question(
        call("posterior", f"y ~ Binomial({trials}, 2p(1-p))", f"p ~ Beta({a}, {b})", data=[count]),
        posterior_probes(joint, "p", [peak, 1 - peak]),
    )


def squared_mean(rng: Random) -> Question:
    noise = rng.choice([0.25, 1, 2])
    centre = rng.choice([0, 0, 1, -3])
    peak = rng.randint(3, 12)
    texts = f"y ~ Normal(mu^2, {noise})", f"mu ~ Normal({centre}, 10)"

    def joint(y: float) -> Density:
        mode = math.sqrt(max(y, 0))
        width = noise / (2 * mode + 1)
        return Density(
            lambda mu: stats.norm.logpdf(y, mu**2, noise) + stats.norm.logpdf(mu, centre, 10),
            around(mode, width) + around(-mode, width),
        )

    if rng.random() < 0.5:
        probes = [value(joint(y).mass, y=y) for y in (-1, 0, peak**2)]
        return Question(call("predictive", *texts), probes)
    probes = posterior_probes(joint(peak**2), "mu", [peak, -peak])
    return Question(call("posterior", *texts, data=[peak**2]), probes)


def outlying_observations(rng: Random) -> Question:
    scale = rng.choice([0.001, 0.05, 1])
    data = [-rng.randint(5, 90), rng.randint(5, 90)]

    def log_joint(mu: np.ndarray) -> np.ndarray:
        return sum(stats.cauchy.logpdf(y, mu, scale) for y in data) + stats.norm.logpdf(mu, 0, 50)

    joint = Density(log_joint, around(data[0], scale) + around(data[1], scale) + around(0, 50))
    return Question(
        call("posterior", f"y ~ Cauchy(mu, {scale})", "mu ~ Normal(0, 50)", data=data),
        posterior_probes(joint, "mu", data),
    )


def periodic_mean(rng: Random) -> Question:
    noise = rng.choice([0.01, 0.03, 0.2])
    end = rng.choice([3, 7, 10, 20])
    y = rng.randint(2, 8) / 10
    joint = Density(
        lambda t: stats.norm.logpdf(y, np.sin(t), noise) - math.log(end),
        between(0, end, 400),
        0,
        end,
    )
    return Question(
        call("posterior", f"y ~ Normal(sin(t), {noise})", f"t ~ Uniform(0, {end})", data=[y]),
        posterior_probes(joint, "t", [math.asin(y), math.pi - math.asin(y)]),
    )


def ask_of_two_peaks(rng: Random, model: str, law: Density, left: float, right: float) -> Question:
    verb = rng.choice(["probability", "expect", "transform"])
    if verb == "probability":
        cut = (left + right) / 2
        return Question(call(verb, f"x > {cut}", model), [value(law.chance(cut, math.inf))])
    if verb == "expect":
        probe = Probe("at(d)", law.expect(lambda x: x), size=law.expect(abs, kinks=[0]))
        return Question(call(verb, "x", model), [probe])
    probes = [value(law.pdf(x) / 2, y=2 * x + 1) for x in (left, right)]
    return Question(call(verb, model, "y = 2x + 1"), probes)


def double_well(rng: Random) -> Question:
    left, right = -rng.randint(1, 12), rng.randint(2, 12)
    width = 1 / (right - left)
    law = Density(
        lambda x: -(((x - left) * (x - right)) ** 2), around(left, width) + around(right, width)
    )
    model = f"x ~ exp(-((x + {-left}) (x - {right}))^2); x in R"
    return ask_of_two_peaks(rng, model, law, left, right)


def distant_bump(rng: Random) -> Question:
    place = rng.choice([7, 40, 300, 5000])
    steepness = rng.choice([1, 10, 100])
    law = Density(
        lambda x: np.logaddexp(-np.cosh(x), math.log(steepness) - np.cosh(steepness * (x - place))),
        around(0, 1) + around(place, 1 / steepness),
    )
    model = f"x ~ exp(-cosh(x)) + {steepness} exp(-cosh({steepness} (x - {place}))); x in R"
    return ask_of_two_peaks(rng, model, law, 0, place)


RECIPES = [
    mirrored_binomial,
    squared_mean,
    outlying_observations,
    periodic_mean,
    double_well,
    distant_bump,
]
