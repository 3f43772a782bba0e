"""A confident prior and data far from it: the mass lies at one, at the other, or between."""

import math
from random import Random

import numpy as np
from scipy import special, stats

from hunting.judge import Density, around, between
from hunting.question import Question, call, posterior_probes, value


def location(rng: Random) -> Question:
    width = rng.choice([0.001, 0.01, 0.1, 1])
    freedom = rng.choice([3, 10, 30])
    far = rng.choice([-1, 1]) * rng.randint(8, 30)
    likelihood, noise, prior, belief = rng.choice(
        [
            ("Normal(mu, 1)", stats.norm, f"StudentT({freedom}, 0, {width})", stats.t(freedom)),
            ("Normal(mu, 1)", stats.norm, f"Cauchy(0, {width})", stats.cauchy),
            ("Normal(mu, 1)", stats.norm, f"Logistic(0, {width})", stats.logistic),
            (f"StudentT({freedom}, mu, 1)", stats.t(freedom), f"Normal(0, {width})", stats.norm),
        ]
    )

    def joint(y: float) -> Density:
        return Density(
            lambda mu: noise.logpdf(y - mu) + belief.logpdf(mu / width) - math.log(width),
            around(0, width) + around(y, 1) + between(0, y, 30),
        )

    texts = f"y ~ {likelihood}", f"mu ~ {prior}"
    if rng.random() < 0.3:
        probes = [value(joint(y).mass, y=y) for y in (0, far / 2, far)]
        return Question(call("predictive", *texts), probes)
    probes = posterior_probes(joint(far), "mu", [0, far])
    return Question(call("posterior", *texts, data=[far]), probes)


def deep_valley(rng: Random) -> Question:
    """One peak at the prior and one at the data, with next to nothing between them."""
    freedom = rng.choice([20, 30, 50])
    width = rng.choice([0.003, 0.01, 0.03])
    far = rng.randint(16, 28)
    joint = Density(
        lambda mu: stats.norm.logpdf(far - mu) + stats.t.logpdf(mu, freedom, 0, width),
        around(0, width) + between(0, far + 10, 40),
    )
    texts = "y ~ Normal(mu, 1)", f"mu ~ StudentT({freedom}, 0, {width})"
    return Question(call("posterior", *texts, data=[far]), posterior_probes(joint, "mu", [0, far]))


def large_count(rng: Random) -> Question:
    width = rng.choice([0.2, 0.5, 1])
    count = rng.choice([40, 150, 400])
    joint = Density(
        lambda r: stats.poisson.logpmf(count, r) + stats.lognorm.logpdf(r, width),
        between(0, 2 * count) + around(1, width),
        low=0,
    )
    texts = "y ~ Poisson(r)", f"r ~ LogNormal(0, {width})"
    centre = joint.expect(lambda r: r)
    if rng.random() < 0.3:
        probes = [
            value(joint.expect(lambda r, y=y: stats.poisson.pmf(y, r)), y=y)
            for y in (0, round(centre), count)
        ]
        return Question(call("predictive", *texts, data=[count]), probes)
    probes = posterior_probes(joint, "r", [1, round(centre, 2)])
    return Question(call("posterior", *texts, data=[count]), probes)


def rare_event_seen_often(rng: Random) -> Question:
    trials = rng.choice([20, 60, 100])
    count = trials - rng.choice([0, 1, 5])
    centre, width = -rng.randint(3, 8), rng.choice([0.25, 0.5, 1])

    def log_joint(t: np.ndarray) -> np.ndarray:
        ways = math.log(math.comb(trials, count))
        likelihood = count * special.log_expit(t) + (trials - count) * special.log_expit(-t)
        return ways + likelihood + stats.norm.logpdf(t, centre, width)

    joint = Density(log_joint, between(-12, 12))
    texts = f"y ~ Binomial({trials}, expit(t)); t in R", f"t ~ Normal({centre}, {width})"
    return Question(
        call("posterior", *texts, data=[count]), posterior_probes(joint, "t", [centre, 0])
    )


def truncated_away_from_data(rng: Random) -> Question:
    end = rng.choice([1, 2, 5])
    y = end + rng.randint(5, 30)
    joint = Density(lambda mu: stats.norm.logpdf(y, mu) - math.log(end), around(end, 1 / y), 0, end)
    return Question(
        call("posterior", "y ~ Normal(mu, 1)", f"mu ~ Uniform(0, {end})", data=[y]),
        posterior_probes(joint, "mu", [end / 2, end - 0.01]),
    )


RECIPES = [
    location,
    location,
    deep_valley,
    large_count,
    rare_event_seen_often,
    truncated_away_from_data,
]
