"""Maxima with rivals, edges and extreme scales. Each is found from its score by bracketing."""

from collections.abc import Callable
from random import Random

import numpy as np
from scipy import optimize, special

from hunting.question import Probe, Question, call


def _estimate(name: str, expected: float, size: float = 0.0) -> Probe:
    return Probe(f"float(d.quantities[{name!r}])", float(expected), size)


def _root(score: Callable[[float], float], low: float, high: float) -> float:
    return float(optimize.brentq(score, low, high, xtol=1e-300, rtol=1e-14))


def _highest(
    height: Callable[[float], float], score: Callable[[float], float], grid: np.ndarray
) -> float:
    slopes = np.array([score(x) for x in grid])
    turns = np.flatnonzero((slopes[:-1] > 0) & (slopes[1:] <= 0))
    return max((_root(score, grid[k], grid[k + 1]) for k in turns), key=height)


def _positive_sample(rng: Random) -> np.ndarray:
    scale, shape = 10.0 ** rng.randint(-12, 12), 10 ** rng.uniform(-0.5, 1.3)
    count = rng.choice([3, 5, 30, 200])
    return np.array([float(f"{rng.weibullvariate(scale, shape):.6g}") for _ in range(count)])


def cauchy_location(rng: Random) -> Question:
    y = np.array([round(rng.uniform(-20, 20), 3) for _ in range(rng.randint(3, 12))])
    s = rng.choice([0.1, 0.5, 2])
    best = _highest(
        lambda m: -np.log(s**2 + (y - m) ** 2).sum(),
        lambda m: ((y - m) / (s**2 + (y - m) ** 2)).sum(),
        np.linspace(-21, 21, 8001),
    )
    probes = [_estimate("m", best, size=s), _estimate("is global", 1)]
    return Question(call("mle", f"y ~ Cauchy(m, {s})", data=y.tolist()), probes)


def weibull(rng: Random) -> Question:
    y = _positive_sample(rng)
    failed = np.array([1, 1] + [int(rng.random() < 0.7) for _ in y[2:]])
    logs = np.log(y / y.max())
    k = _root(
        lambda k: 1 / k + logs[failed == 1].mean() - special.softmax(k * logs) @ logs, 1e-3, 1e7
    )
    s = y.max() * (np.exp(k * logs).sum() / failed.sum()) ** (1 / k)
    model = "y ~ Censored(Weibull(shape=k, scale=s), event=f)"
    data = {"y": y.tolist(), "f": failed.tolist()}
    return Question(call("mle", model, data=data), [_estimate("k", k), _estimate("s", s)])


def gamma(rng: Random) -> Question:
    y = _positive_sample(rng)
    gap = -np.log(y / y.mean()).mean()
    a = _root(lambda a: np.log(a) - special.digamma(a) - gap, 1e-3, 1e9)
    probes = [_estimate("a", a), _estimate("b", a / y.mean())]
    return Question(call("mle", "y ~ Gamma(a, b)", data=y.tolist()), probes)


def thresholds(rng: Random) -> Question:
    y = _positive_sample(rng)
    probes = [_estimate("m", y.min()), _estimate("a", 1 / np.log(y / y.min()).mean())]
    return Question(call("mle", "y ~ Pareto(scale=m, shape=a)", data=y.tolist()), probes)


def logistic(rng: Random) -> Question:
    x = np.array([rng.choice([-2, -1, 1, 3]) / 2 for _ in range(rng.randint(2, 7))])
    y = np.array([int(rng.gauss(dose, 1) > 0) for dose in x])
    model = "y[i] ~ Bernoulli(expit(b x[i])); i in 1..n"
    text = call("mle", model, data={"x": x.tolist(), "y": y.tolist()})
    if len(set(np.sign(x * (2 * y - 1)))) == 1:
        return Question(text, raises="ImproperError")
    b = _root(lambda b: x @ (y - special.expit(b * x)), -50.1, 50)
    return Question(text, [_estimate("b", b if abs(b) > 1e-12 else 0, size=1)])


def prior_in_conflict(rng: Random) -> Question:
    y, s = round(rng.uniform(1, 7), 2), rng.choice([0.01, 0.1, 1])
    mode = _highest(
        lambda m: -((y - m) ** 2) / 2 - np.log(s**2 + m**2),
        lambda m: y - m - 2 * m / (s**2 + m**2),
        np.linspace(-1, 8, 9001),
    )
    curvature = 1 + 2 * (s**2 - mode**2) / (s**2 + mode**2) ** 2
    probes = [Probe("d.distribution.mean()", mode), Probe("d.distribution.var()", 1 / curvature)]
    return Question(call("laplace", "y ~ Normal(m, 1)", f"m ~ Cauchy(0, {s})", data=[y]), probes)


RECIPES = [cauchy_location, weibull, gamma, thresholds, logistic, prior_in_conflict]
