"""More than 40 distinct observations, close together and far from 0, judged in fractions.

The data are multiples of 1/4, so that a float and its printed digits are the same number.
"""

import math
from fractions import Fraction
from random import Random

from scipy import stats

from hunting.judge import mp
from hunting.question import Question, call, mean, value


def draw_sample(rng: Random) -> tuple[int, list[float]]:
    """An offset, and the observations near it."""
    offset = rng.choice([10**4, 10**6, 17 * 10**8, -(10**10), 10**12])
    count = rng.choice([41, 60, 150, 400])
    return offset, [offset + quarters / 4 for quarters in rng.sample(range(-400, 400), count)]


def squares_about(centre: Fraction | int, data: list[float]) -> float:
    return float(sum((Fraction(y) - centre) ** 2 for y in data))


def average(data: list[float]) -> Fraction:
    return sum(map(Fraction, data)) / len(data)


def ask_of_variance(likelihood: str, data: object, count: int, squares: float) -> Question:
    law = stats.invgamma(count / 2, scale=squares / 2)
    point = squares / count
    return Question(
        call("posterior", likelihood, "v ~ 1/v", data=data),
        [mean(law.mean()), value(law.pdf(point), v=point)],
    )


def variance_about_known_mean(rng: Random) -> Question:
    offset, data = draw_sample(rng)
    likelihood = f"y ~ Normal({offset}, var=v)"
    return ask_of_variance(likelihood, data, len(data), squares_about(offset, data))


def variance_about_timestamps(rng: Random) -> Question:
    offset, near = draw_sample(rng)
    data = {
        "x": [offset + 60.0 * index for index in range(len(near))],
        "y": [y + 60 * index for index, y in enumerate(near)],
    }
    likelihood = "y[i] ~ Normal(x[i], var=v); i in 1..n; x[i] in R"
    return ask_of_variance(likelihood, data, len(near), squares_about(offset, near))


def unknown_mean(rng: Random) -> Question:
    offset, data = draw_sample(rng)
    precision = Fraction(len(data), 50**2) + Fraction(1, 100**2)
    centre = float((average(data) - offset) * len(data) / 50**2 / precision)
    texts = "y ~ Normal(mu, 50)", f"mu ~ Normal({offset}, 100)"
    shifts = [0, round(centre), 10]
    if rng.random() < 0.5:
        law = stats.norm(centre, math.sqrt(1 / precision + 50**2))
        probes = [value(law.pdf(shift), y=offset + shift) for shift in shifts]
        return Question(call("predictive", *texts, data=data), probes)
    law = stats.norm(centre, math.sqrt(1 / precision))
    probes = [value(law.pdf(shift), mu=offset + shift) for shift in shifts]
    return Question(call("posterior", *texts, data=data), probes)


def unknown_mean_and_variance(rng: Random) -> Question:
    offset, data = draw_sample(rng)
    count = len(data)
    centre = float(average(data) - offset)
    squares = squares_about(average(data), data)
    texts = "y ~ Normal(mu, var=v)", "(mu, v) ~ 1/v"
    if rng.random() < 0.5:
        law = stats.t(count - 1, centre, math.sqrt(squares / (count - 1) * (1 + 1 / count)))
        probes = [value(law.pdf(shift), y=offset + shift) for shift in (0, 150)]
        return Question(call("predictive", *texts, data=data), probes)
    v = round(squares / count)
    margin = stats.invgamma.pdf(v, (count - 1) / 2, scale=squares / 2)
    probes = []
    for shift in (0, 10):
        expected = margin * stats.norm.pdf(shift, centre, math.sqrt(v / count))
        probes.append(value(expected, mu=offset + shift, v=v))
    return Question(call("posterior", *texts, data=data), probes)


def excess_over_a_threshold(rng: Random) -> Question:
    offset, signed = draw_sample(rng)
    data = [abs(y) for y in signed]
    start = abs(offset) - 101
    likelihood, excess = rng.choice(
        [
            (f"y ~ r exp(-r (y - {start})); y > {start}; r > 0", lambda y: y - start),
            (f"y ~ Pareto(scale={start}, shape=r)", lambda y: mp.log(y / start)),
        ]
    )
    total = float(mp.fsum(excess(mp.mpf(y)) for y in data))
    centre = len(data) / total
    probes = [mean(centre), value(stats.gamma.pdf(centre, len(data), scale=1 / total), r=centre)]
    return Question(call("posterior", likelihood, "r ~ 1/r", data=data), probes)


RECIPES = [
    variance_about_known_mean,
    variance_about_timestamps,
    unknown_mean,
    unknown_mean_and_variance,
    excess_over_a_threshold,
]
