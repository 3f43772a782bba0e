"""Conditional means and probabilities, and the statistics of a sample."""

import math
from itertools import product
from random import Random

import numpy as np
from scipy import stats

from hunting.laws import any_law
from hunting.question import Question, call, value


def given_a_window(rng: Random) -> Question:
    law = any_law(rng)
    low, cut = rng.randint(-8, 8) / 2, rng.randint(-8, 8) / 2
    high = low + rng.choice([0.5, 2, 6])
    text = call("probability", f"x > {cut} | {low} < x < {high}", f"x ~ {law.text}")
    whole = law.chance(low, high)
    if whole == 0:
        return Question(text, raises="NotationError")
    return Question(text, [value(law.chance(max(low, cut), high) / whole)])


def given_a_tail(rng: Random) -> Question:
    law = any_law(rng)
    cuts = [round(float(law.twin.ppf(p)), 2) for p in (0.1, 0.5, 0.9)]
    probes = [value(law.twin.expect(lb=a, conditional=True), a=a) for a in cuts]
    return Question(call("expect", "x | x > a", f"x ~ {law.text}"), probes)


def given_a_count(rng: Random) -> Question:
    a, b, trials = rng.choice([0.5, 1, 3]), rng.choice([0.5, 2, 4]), rng.randint(1, 9)
    model, law = rng.choice(
        [
            (f"x ~ Gamma({a}, {b}); y ~ Poisson(x)", lambda y: stats.gamma(a + y, 0, 1 / (b + 1))),
            (
                f"x ~ Beta({a}, {b}); y ~ Binomial({trials}, x)",
                lambda y: stats.beta(a + y, b + trials - y),
            ),
            (f"x ~ Poisson({b}); y ~ Binomial(x, 1/4)", lambda y: stats.poisson(0.75 * b, loc=y)),
        ]
    )
    formula, method = rng.choice([("x | y", "mean"), ("Var(x | y)", "var"), ("SD(x | y)", "std")])
    probes = [value(getattr(law(y), method)(), y=y) for y in (0, 1, trials)]
    return Question(call("expect", formula, model), probes)


def polynomial_in_sums(rng: Random) -> Question:
    """Against all the outcomes of a small sample."""
    trials, p = rng.randint(1, 3), rng.choice([0.25, 0.5, 0.9])
    formula, statistic = rng.choice(
        [
            ("xbar^2", lambda x: x.mean(axis=1) ** 2),
            ("sum((x[i] - xbar)^2)/(n - 1)", lambda x: x.var(axis=1, ddof=1)),
            ("sum(x[i]^2) - x[i] xbar", lambda x: (x**2).sum(axis=1) - x[:, 0] * x.mean(axis=1)),
        ]
    )
    probes = []
    for n in (2, 3, 6):
        outcomes = np.array(list(product(range(trials + 1), repeat=n)), dtype=float)
        weights = stats.binom(trials, p).pmf(outcomes).prod(axis=1)
        values = statistic(outcomes)
        probes.append(value(weights @ (values - weights @ values) ** 2, n=n))
    model = f"x[i] ~ Binomial({trials}, {p}); i in 1..n"
    return Question(call("expect", f"Var({formula})", model), probes)


def extreme(rng: Random) -> Question:
    law = any_law(rng)
    word, chance = rng.choice([("max", law.twin.cdf), ("min", law.twin.sf)])
    places = [round(float(law.twin.ppf(p)), 2) for p in (0.2, 0.7)]
    probes = [
        value(n * chance(m) ** (n - 1) * law.twin.pdf(m), m=m, n=n)
        for m, n in product(places, (1, 4, 30))
    ]
    return Question(call("transform", f"x[i] ~ {law.text}; i in 1..n", f"m = {word}(x[i])"), probes)


def total(rng: Random) -> Question:
    a, p = rng.choice([0.5, 2, 3]), rng.choice([0.25, 0.6])
    text, density = rng.choice(
        [
            (f"Gamma({a}, 2)", lambda n: stats.gamma(n * a, scale=0.5).pdf),
            (f"Normal(1, {a})", lambda n: stats.norm(n, a * math.sqrt(n)).pdf),
            (f"Poisson({a})", lambda n: stats.poisson(n * a).pmf),
            (f"Binomial(3, {p})", lambda n: stats.binom(3 * n, p).pmf),
            (f"Geometric({p})", lambda n: stats.nbinom(n, p).pmf),
        ]
    )
    probes = [value(density(n)(s), s=s, n=n) for s, n in ((1, 1), (3, 2), (9, 7))]
    return Question(call("transform", f"x[i] ~ {text}; i in 1..n", "s = sum(x[i])"), probes)


RECIPES = [given_a_window, given_a_tail, given_a_count, polynomial_in_sums, extreme, total]
