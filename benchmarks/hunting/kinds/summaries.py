"""The methods of a distribution: tails, quantiles, moments, modes and regions."""

import math
from random import Random

import numpy as np
from scipy import special, stats

from hunting.judge import Density, around, between, integral, root
from hunting.laws import any_law
from hunting.question import Probe, Question, call


def method(code: str, expected: float, size: float = 0.0, law: str = "d.distribution") -> Probe:
    return Probe(f"{law}.{code}", float(expected), size)


def of_density(density: Density, span: tuple[float, float], law: str = "d.distribution") -> list:
    """Each quantile is judged at a point whose probability is known."""
    centre = density.expect(lambda x: x)
    spread = math.sqrt(density.expect(lambda x: (x - centre) ** 2))
    probes = [method("mean()", centre, spread, law), method("sd()", spread, law=law)]
    for distance in (-5, -1, 0.5, 6):
        x = centre + distance * spread
        if span[0] < x < span[1]:
            below, above = density.chance(density.low, x), density.chance(x, density.high)
            probes += [method(f"cdf({x})", below, law=law), method(f"sf({x})", above, law=law)]
            if below < 0.999 and density.pdf(x) * spread > 1e-3 * below > 0:
                probes.append(method(f"quantile({below})", x, spread, law))
    return probes


def family(rng: Random) -> Question:
    law = any_law(rng)
    probes = [method(f"quantile({q})", law.twin.ppf(q), 1e-3) for q in (1e-30, 0.3, 0.9)]
    far = float(law.twin.isf(rng.choice([1e-3, 1e-6])))
    probes.append(method(f"sf({far})", law.twin.sf(far)))
    return Question(call("transform", f"x ~ {law.text}", "z = x"), probes)


def two_peaks(rng: Random) -> Question:
    """They are so far apart that each part of the region has a closed form."""
    scale = 10.0 ** rng.randint(-9, 9)
    far, ratio = rng.choice([60, 1000]) * scale, rng.choice([0.01, 0.5, 2])
    widths = np.array([scale, ratio * scale])

    def half_widths(level: float) -> np.ndarray:
        return np.sqrt(np.maximum(-2 * (level + np.log(widths / scale)), 0))

    level = root(lambda c: special.erf(half_widths(c) / math.sqrt(2)).mean() - 0.9, -50, 50)
    first, second = half_widths(level) * widths
    probes = [
        method("region(0.9)[0][1]", first),
        method("region(0.9)[1][0]", far - second),
        method("mode()", far if ratio < 1 else 0, scale),
        method(f"cdf({far / 2})", 0.5),
    ]
    model = f"x ~ 0.5 N(0, sd={widths[0]}) + 0.5 N({far}, sd={widths[1]})"
    return Question(call("transform", model, "z = x"), probes)


def counts(rng: Random) -> Question:
    rate, weight = rng.choice([3, 40, 2500]), rng.choice([0.25, 0.5])
    masses = (1 - weight) * stats.poisson.pmf(np.arange(4000), rate)
    masses[0] += weight
    k = round(rate + 4 * math.sqrt(rate))
    probes = [
        method("quantile(0.8)", np.searchsorted(np.cumsum(masses), 0.8)),
        method(f"sf({k})", masses[k + 1 :].sum()),
        method("to_scipy().std()", math.sqrt((1 - weight) * rate * (1 + weight * rate))),
    ]
    model = f"x ~ {weight} Point(0) + {1 - weight} Poisson({rate})"
    return Question(call("transform", model, "z = x"), probes)


def many_observations(rng: Random) -> Question:
    text, noise = rng.choice([("Cauchy(m, 1)", stats.cauchy), ("Logistic(m, 1)", stats.logistic)])
    size, gap = rng.choice([20, 150]), rng.choice([0, 0, 12])
    data = noise.rvs(size=size, random_state=rng.randrange(1000)).round(3)
    data[::2] += gap
    joint = Density(
        lambda m: noise.logpdf(np.subtract.outer(m, data)).sum(axis=-1) - m**2 / 200,
        between(-8, 20, 56) + around(0, 30),
    )
    texts = f"y ~ {text}", "m ~ Normal(0, 10)"
    return Question(call("posterior", *texts, data=data.tolist()), of_density(joint, (-8, 20)))


def two_groups(rng: Random) -> Question:
    trials = rng.choice([20, 300, 20_000])
    first, second = (rng.randint(0, trials // 4) for _ in range(2))
    a, b = (stats.beta(k + 1, trials - k + 1) for k in (first, second))
    mapping, upper, middle = rng.choice(
        [
            ("p2 - p1", lambda p, t: p + t, b.mean() - a.mean()),
            ("p2/p1", lambda p, t: p * t, b.mean() / a.mean()),
        ]
    )
    kinks = [-middle, 1 - middle] if "-" in mapping else [1 / middle]
    breaks = [0, 1, *(p for p in (*around(a.mean(), a.std()), *kinks) if 0 < p < 1)]
    below = integral(lambda p: a.pdf(p) * b.cdf(upper(p, middle)), breaks)
    model = f"p1 ~ Beta{a.args}; p2 ~ Beta{b.args}"
    probes = [method(f"cdf({middle})", below), method(f"quantile({below})", middle, a.std())]
    return Question(call("transform", model, f"t = {mapping}"), probes)


def two_parameters(rng: Random) -> Question:
    """With a gamma prior for the rate, the shape's marginal is known up to a constant."""
    data = stats.weibull_min(rng.choice([0.7, 2])).rvs(30, random_state=rng.randrange(1000))
    data = data.round(4) + 0.01
    shape = Density(
        lambda k: (
            30 * np.log(k)
            + (k - 1) * np.log(data).sum()
            - k
            - 32 * np.log1p(np.power.outer(data, k).sum(axis=0))
        ),
        between(0, 10, 40),
        0,
        30,
    )
    model = "y ~ r k y^(k - 1) exp(-r y^k); y > 0; r > 0; k > 0"
    return Question(
        call("posterior", model, "r ~ Gamma(2, 1); k ~ Exponential(1)", data=data.tolist()),
        of_density(shape, (0, 30), "d.distribution.marginal('k')"),
    )


RECIPES = [family, two_peaks, counts, many_observations, two_groups, two_parameters]
