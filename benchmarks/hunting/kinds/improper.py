"""Small samples with ties under improper priors, where the integral has no closed form.

Each verdict is a condition that was worked out on paper.
"""

from collections import Counter
from random import Random
from typing import Any

from hunting.question import Probe, Question, call


def _question(model: str, prior: str, data: Any, is_proper: bool) -> Question:
    text = call("posterior", f"{model}; i in 1..n", prior, data=data)
    if is_proper:
        return Question(text, [Probe("float(d.distribution.proper is True)", 1.0)])
    return Question(text, raises="ImproperError")


def _with_ties(rng: Random, most: int) -> list[float]:
    values = [round(rng.uniform(0.2, 6), 2) for _ in range(rng.randint(1, 4))]
    return rng.choices(values, k=rng.randint(1, most))


def lifetimes(rng: Random) -> Question:
    family = rng.choice(["ExponentiatedExponential(a, b)", "LogLogistic(shape=a, scale=b)"])
    data = _with_ties(rng, 6)
    return _question(f"x[i] ~ {family}", "(a, b) ~ 1/(a b)", data, len(set(data)) > 1)


def heavy_tails(rng: Random) -> Question:
    """With k ties, the mass in s is of the order s^(ν(n - k) - k + 1 - c) at 0."""
    nu, c = rng.choice([1, 2, 3]), rng.choice([1, 2])
    data = _with_ties(rng, 7)
    n, k = len(data), max(Counter(data).values())
    is_proper = nu * (n - k) - k + 2 > c and n + c > 2
    return _question(f"x[i] ~ StudentT({nu}, m, s)", f"(m, s) ~ 1/s^{c}", data, is_proper)


def separation(rng: Random) -> Question:
    x = [rng.randint(-2, 2) / 2 for _ in range(rng.randint(2, 8))]
    y = [int(rng.gauss(2 * dose, 1) > 0) for dose in x]
    low, high = ([dose for dose, seen in zip(x, y, strict=True) if seen == k] for k in (0, 1))
    is_proper = bool(low and high and max(low) > min(high) and max(high) > min(low))
    model = f"y[i] ~ Bernoulli({rng.choice(['expit', 'Phi'])}(a + b x[i])); a in R; b in R"
    return _question(model, "(a, b) ~ 1", {"x": x, "y": y}, is_proper)


def censored_lifetimes(rng: Random) -> Question:
    """It needs two failures, of which one comes before the last time."""
    times = _with_ties(rng, 6)
    status = [rng.randint(0, 1) for _ in times]
    failures = [time for time, failed in zip(times, status, strict=True) if failed]
    is_proper = len(failures) > 1 and min(failures) < max(times)
    model = "t[i] ~ Censored(Weibull(shape=k, scale=s), event=d[i])"
    return _question(model, "(k, s) ~ 1/(k s)", {"t": times, "d": status}, is_proper)


RECIPES = [lifetimes, heavy_tails, separation, censored_lifetimes]
