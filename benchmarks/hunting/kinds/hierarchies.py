"""Conditionals of hierarchical models, against the joint density as SciPy's families give it."""

from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np
from scipy import integrate, stats

from hunting.question import Probe, Question, call, keywords, source

State = dict[str, Any]


class Hierarchy(NamedTuple):
    text: str
    state: State
    log_joint: Callable[..., float]
    indices: dict[str, str]  # of the arrays among the unknowns
    supports: dict[str, Any]  # "real", "positive", "unit", or the whole numbers


def _numbers(rng: Random, count: int, low: float, high: float) -> list[float]:
    return [round(rng.uniform(low, high), 2) for _ in range(count)]


def grouped(rng: Random) -> Hierarchy:
    groups, count = rng.randint(1, 4), rng.randint(1, 7)
    noise, twin = rng.choice(
        [
            ("Normal(@, sigma)", stats.norm),
            ("Laplace(@, sigma)", stats.laplace),
            ("Logistic(@, sigma)", stats.logistic),
        ]
    )
    prior, belief = rng.choice(
        [
            ("HalfCauchy(2)", stats.halfcauchy(0, 2)),
            ("Uniform(0, 6)", stats.uniform(0, 6)),
            ("Gamma(3, 1)", stats.gamma(3)),
        ]
    )
    text = (
        f"y[i] ~ {noise.replace('@', 'a[g[i]] + b x[i]')}; a[j] ~ Normal(mu, tau); i in 1..n; "
        f"j in 1..J; mu ~ Normal(1, 3); b ~ Normal(0, 2); sigma ~ {prior}; tau ~ {prior}"
    )
    g = [rng.randint(1, groups) for _ in range(count)]
    state = {"y": _numbers(rng, count, -3, 3), "x": _numbers(rng, count, -2, 2), "g": g}
    state |= {"a": _numbers(rng, groups, -2, 2), "mu": 0.123, "b": -0.7, "sigma": 1.3, "tau": 0.8}

    def log_joint(y, x, g, a, mu, b, sigma, tau):
        means = np.array(a)[np.array(g) - 1] + b * np.array(x)
        levels = twin.logpdf(y, means, sigma).sum() + stats.norm.logpdf(a, mu, tau).sum()
        return (
            levels
            + stats.norm.logpdf([mu, b], [1, 0], [3, 2]).sum()
            + belief.logpdf([sigma, tau]).sum()
        )

    supports = {"a": "real", "mu": "real", "b": "real", "sigma": "positive", "tau": "positive"}
    return Hierarchy(text, state, log_joint, {"a": "j"}, supports)


def mixed(rng: Random) -> Hierarchy:
    count = rng.randint(1, 6)
    text = (
        "z[i] ~ Categorical(w, (1 - w)/2, (1 - w)/2); y[i] ~ Poisson(r[z[i]] t[i]); t[i] > 0; "
        "i in 1..n; k in 1..3; r[k] ~ Gamma(2, c); c ~ Exponential(1); w ~ Beta(2, 3)"
    )
    state = {"y": [rng.randint(0, 9) for _ in range(count)], "t": _numbers(rng, count, 0.5, 3)}
    state |= {"z": [rng.randint(1, 3) for _ in range(count)], "r": _numbers(rng, 3, 0.3, 4)}

    def log_joint(y, t, z, r, c, w):
        places = np.array(z, int) - 1
        labels = np.log([w, (1 - w) / 2, (1 - w) / 2])[places].sum()
        counts = stats.poisson.logpmf(y, np.array(r)[places] * t).sum()
        return (
            labels
            + counts
            + stats.gamma.logpdf(r, 2, scale=1 / c).sum()
            - c
            + stats.beta.logpdf(w, 2, 3)
        )

    supports = {"z": [1, 2, 3], "r": "positive", "c": "positive", "w": "unit"}
    return Hierarchy(text, state | {"c": 0.7, "w": 0.4}, log_joint, {"z": "i", "r": "k"}, supports)


def changing(rng: Random) -> Hierarchy:
    count = rng.randint(2, 9)
    sign, is_early = rng.choice([("<=", np.less_equal), ("<", np.less), (">", np.greater)])
    text = (
        f"y[i] ~ Binomial(N, Piecewise((p, i {sign} k), (q, True))); i in 1..n; "
        "k ~ DiscreteUniform(1, n); p ~ Beta(2, 2); q ~ Beta(1, 3); N ~ Poisson(6)"
    )
    state = {"y": [rng.randint(0, 5) for _ in range(count)], "k": rng.randint(1, count)}

    def log_joint(y, k, p, q, N):
        chances = np.where(is_early(np.arange(1, count + 1), k), p, q)
        priors = stats.beta.logpdf([p, q], [2, 1], [2, 3]).sum() + stats.poisson.logpmf(N, 6)
        return stats.binom.logpmf(y, N, chances).sum() + priors

    supports = {"k": range(1, count + 1), "p": "unit", "q": "unit", "N": range(60)}
    return Hierarchy(text, state | {"p": 0.6, "q": 0.3, "N": 7}, log_joint, {}, supports)


def _mass(density: Callable[[float], float], support: Any, kinks: list[float]) -> float:
    if not isinstance(support, str):
        return sum(map(density, support))
    ends = {"real": [-60, -8, 0, 8, 60], "positive": [0, 0.1, 1, 6, 100, np.inf], "unit": [0, 1]}
    cuts = sorted({*ends[support], *kinks})
    pieces = pairwise(cuts)
    return sum(
        integrate.quad(density, a, b, epsabs=0, epsrel=1e-10, limit=400)[0] for a, b in pieces
    )


def full_conditional(rng: Random) -> Question:
    model = rng.choice([grouped, grouped, mixed, changing])(rng)
    name = rng.choice(list(model.supports))
    index = model.indices.get(name)
    place = rng.randrange(len(model.state[name])) if index else 0
    current = model.state[name][place] if index else model.state[name]

    def density(x: float) -> float:
        value = [*model.state[name][:place], x, *model.state[name][place + 1 :]] if index else x
        return np.exp(
            model.log_joint(**(model.state | {name: value})) - model.log_joint(**model.state)
        )

    chance = 1 / _mass(density, model.supports[name], _kinks(name, model.state))
    values = model.state | ({index: place + 1} if index else {})
    words = [repr(current), *keywords(values)]
    if rng.random() < 0.3:
        probe = Probe(source(f"d.quantities[{name!r}].pdf", words), chance)
        return Question(call("gibbs", model.text, observed="y"), [probe])
    target = f"{name}[{index}]" if index else name
    probe = Probe(source("d.distribution.pdf", words), chance)
    return Question(call("conditional", target, model.text), [probe])


def _kinks(name: str, state: State) -> list[float]:
    """Where a Laplace residual is 0."""
    if "x" not in state or name not in ("a", "b"):
        return []
    y, x, a = np.array(state["y"]), np.array(state["x"]), np.array(state["a"])
    if name == "a":
        return list(y - state["b"] * x)
    slopes = (y - a[np.array(state["g"]) - 1])[x != 0] / x[x != 0]
    return [slope for slope in slopes if abs(slope) < 60]


def collapsed_scale(rng: Random) -> Question:
    """Against the multivariate normal that the data have, given the scale."""
    groups, count = rng.randint(1, 4), rng.randint(1, 7)
    g = [rng.randint(1, groups) for _ in range(count)]
    offset = rng.choice([0, 0, 1000])
    y = [offset + value for value in _numbers(rng, count, -4, 4)]
    s = _numbers(rng, count, 0.3, 3)
    text = (
        "y[i] ~ Normal(a[g[i]], s[i]); a[j] ~ Normal(mu, tau); i in 1..n; j in 1..J; "
        f"mu ~ Normal({offset}, 5); tau ~ Exponential(1/2)"
    )

    def density(tau: float) -> float:
        covariance = np.diag(np.square(s)) + tau**2 * np.equal.outer(g, g) + 25
        return stats.multivariate_normal.pdf(y, np.full(count, offset), covariance) * np.exp(
            -tau / 2
        )

    mass = integrate.quad(density, 0, 80, epsabs=0, epsrel=1e-10, points=[1, 5])[0]
    probes = [Probe(f"d.distribution.pdf({tau})", density(tau) / mass) for tau in (0.2, 3)]
    data = {"y": y, "s": s, "g": g, "J": groups}
    return Question(call("conditional", "tau | y", text, data=data), probes)


def marginal_count(rng: Random) -> Question:
    shape, rate, trials = rng.choice([0.5, 2, 7]), rng.choice([0.1, 1, 3]), rng.randint(1, 12)
    text, twin = rng.choice(
        [
            (
                f"y[j] ~ Poisson(r[j] {trials}); r[j] ~ Gamma({shape}, {rate})",
                stats.nbinom(shape, rate / (rate + trials)),
            ),
            (
                f"y[j] ~ Binomial({trials}, p[j]); p[j] ~ Beta({shape}, {rate})",
                stats.betabinom(trials, shape, rate),
            ),
            (
                f"y[j] ~ Binomial(m[j], 1/4); m[j] ~ Poisson(r); r ~ Gamma({shape}, {rate})",
                stats.nbinom(shape, rate / (rate + 1 / 4)),
            ),
        ]
    )
    probes = [Probe(f"d.distribution.pdf({y})", twin.pmf(y)) for y in (0, 1, trials)]
    return Question(call("marginal", "y[j]", f"{text}; j in 1..J"), probes)


def proper_scale(rng: Random) -> Question:
    """The likelihood of τ is finite at 0, and falls as τ^-(J - 1), or as τ^-J with μ known."""
    mean, lost = rng.choice([("mu", 1), ("0", 0)])
    prior = "(mu, tau)" if lost else "tau"
    levels = f"y[j] ~ Normal(t[j], s[j]); t[j] ~ Normal({mean}, tau); j in 1..J"
    text = f"{levels}; {prior} ~ tau^-a; a in R"
    points = [(rng.randint(-6, 4) / 2, rng.randint(1, 5)) for _ in range(8)]
    probes = [
        Probe(f"bool(d.conditions.subs(dict(a={a}, J={size})))", a < 1 and a + size - lost > 1)
        for a, size in points
    ]
    return Question(call("gibbs", text, observed="y"), probes)


RECIPES = [*[full_conditional] * 4, collapsed_scale, marginal_count, proper_scale]
