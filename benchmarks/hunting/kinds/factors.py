"""Bayes factors: point and interval nulls, two likelihoods, and improper priors."""

import math
from random import Random

import numpy as np
from scipy import special, stats

from hunting.judge import Density, around, between, integral, mp
from hunting.question import Probe, Question, call


def _question(text: str, log_factor: float) -> Question:
    """Beside 1, so that a factor near 1 is held to its own digits."""
    probes = [Probe("float(d.number(9, 'log factor'))", float(log_factor), size=1)]
    if abs(log_factor) < 500:
        probes.append(Probe("float(d.number(9))", math.exp(log_factor)))
    return Question(text, probes)


def proportion(rng: Random) -> Question:
    n = rng.choice([1, 7, 40, 10**4, 10**6])
    y = rng.choice([0, n, n // 2, rng.randint(0, n)])
    a, b = rng.choice([0.5, 1, 3]), rng.choice([0.5, 1, 20])
    point = rng.choice(["0.5", "0.03", "0.999"])
    prior = rng.choice([f"p ~ Beta({a}, {b})", f"p ~ 7 p^({a - 1}) (1 - p)^({b - 1})"])
    null = rng.choice([f"p = {point}", f"p ~ Point({point})"])
    p = mp.mpf(point)
    factor = mp.beta(a + y, b + n - y) / mp.beta(a, b) / (p**y * (1 - p) ** (n - y))
    text = call("bayes_factor", f"y ~ Binomial({n}, p)", prior, null, data=[y])
    return _question(text, mp.log(factor))


def interval_null(rng: Random) -> Question:
    n, mean = rng.choice([1, 12, 400]), rng.randint(-8, 8) / 8
    edge, scale = rng.choice([0.05, 0.5]), rng.choice([0.5, 2])
    family, law = rng.choice([("Normal", stats.norm(0, scale)), ("Cauchy", stats.cauchy(0, scale))])

    def log_evidence(low: float, high: float) -> float:
        breaks = [*around(mean, n**-0.5), *between(-1, 1)]
        joint = Density(lambda mu: law.logpdf(mu) - n * (mu - mean) ** 2 / 2, breaks, low, high)
        return math.log(joint.scaled_mass / (law.cdf(high) - law.cdf(low))) + joint.log_peak

    above = f"mu ~ Truncated({family}(0, {scale}), lower={edge})"
    within = f"mu ~ Truncated({family}(0, {scale}), lower={-edge}, upper={edge})"
    text = call("bayes_factor", "y ~ Normal(mu, 1)", above, within, data={"n": n, "ybar": mean})
    return _question(text, log_evidence(edge, math.inf) - log_evidence(-edge, edge))


def two_likelihoods(rng: Random) -> Question:
    y = [rng.randint(0, rng.choice([2, 30])) for _ in range(rng.choice([1, 5, 60]))]
    n, total = len(y), sum(y)
    a, b = rng.choice([0.5, 2]), rng.choice([0.25, 1])
    poisson = a * math.log(b) - (a + total) * math.log(b + n) - special.gammaln(np.add(y, 1)).sum()
    poisson += special.gammaln(a + total) - special.gammaln(a)
    geometric = special.betaln(2 + n, 3 + total) - special.betaln(2, 3)
    other, prior, log_evidence = rng.choice(
        [
            ("y ~ Geometric(p)", "p ~ Beta(2, 3)", geometric),
            ("y ~ Poisson(2.5)", "none", stats.poisson.logpmf(y, 2.5).sum()),
            ("y ~ Binomial(30, p)", "p = 0.2", stats.binom.logpmf(y, 30, 0.2).sum()),
        ]
    )
    texts = ("y ~ Poisson(r)", f"r ~ Gamma({a}, {b})", prior)
    return _question(
        call("bayes_factor", *texts, data=y, likelihood0=other), poisson - log_evidence
    )


def t_test(rng: Random) -> Question:
    unit = rng.choice([1e-3, 1, 1e3])
    y = [round(rng.gauss(0.5, 1) * unit, 5) for _ in range(rng.randint(2, 25))]
    n, t = len(y), stats.ttest_1samp(y, 0).statistic
    scale, constant = rng.choice([0.5, 1]), rng.choice([1, 3])
    is_one_sided = rng.random() < 0.3
    prior = f"Cauchy(0, {scale})"
    if is_one_sided:
        prior = f"Truncated({prior}, lower=0)"

    def averaged(delta: np.ndarray) -> np.ndarray:
        """The likelihood ratio, once σ is integrated out, as a series in the effect size."""
        z = delta * t * math.sqrt(2 * n / (n - 1 + t**2))
        k = np.arange(3000)[:, None]
        logs = special.gammaln((n + k) / 2) - special.gammaln(n / 2) - special.gammaln(k + 1)
        terms = np.exp(logs + special.xlogy(k, np.abs(z)) - n * delta**2 / 2) * np.sign(z) ** k
        return terms.sum(axis=0) * stats.cauchy.pdf(delta, 0, scale)

    reach = (abs(t) + 9) / math.sqrt(n) * (3 if n < 6 else 1)
    half = integral(averaged, between(0, reach, 4))
    factor = 2 * half if is_one_sided else half + integral(averaged, between(-reach, 0, 4))
    one, zero = f"delta ~ {prior}; sigma ~ {constant}/sigma", "delta = 0; sigma ~ 1/sigma"
    text = call("bayes_factor", "y ~ Normal(sigma delta, sigma)", one, zero, data=y)
    return _question(text, math.log(factor))


def unshared_improper_prior(rng: Random) -> Question:
    one, zero = rng.choice(
        [
            ("(mu, sigma) ~ 1/sigma", "mu = 0; sigma ~ 1/sigma"),
            ("mu ~ Normal(0, sigma); sigma ~ 1/sigma^2", "mu = 0; sigma ~ 1/sigma"),
            ("mu ~ 1; mu > 0; sigma = 1", "mu ~ 1; sigma = 1"),
            ("jeffreys", "mu = 0; sigma = 1"),
        ]
    )
    data = [rng.randint(-20, 20) / 4 for _ in range(4)]
    text = call("bayes_factor", "y ~ Normal(mu, sigma)", one, zero, data=data)
    return Question(text, raises="ImproperError")


RECIPES = [proportion, interval_null, two_likelihoods, t_test, unshared_improper_prior]
