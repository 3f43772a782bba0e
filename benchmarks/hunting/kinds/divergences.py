"""Divergences across families and supports, entropies, and priors on a divergence."""

import math
from random import Random

import numpy as np
from scipy import stats

from hunting.judge import Density, mp
from hunting.laws import Law, any_law
from hunting.question import Probe, Question, call, value


def _is_infinite(p: Law, q: Law) -> bool:
    (low, high), (their_low, their_high) = p.twin.support(), q.twin.support()
    has_square = q.text.startswith(("Normal", "HalfNormal"))
    return low < their_low or high > their_high or (has_square and math.isinf(p.twin.var()))


def _log_density(law: Law, x: np.ndarray) -> np.ndarray:
    """SciPy's own, for a Laplace distribution, underflows in the tails."""
    if not law.text.startswith("Laplace"):
        return law.twin.logpdf(x)
    scale = law.twin.std() / math.sqrt(2)
    return -np.abs(x - law.twin.median()) / scale - math.log(2 * scale)


def between_families(rng: Random) -> Question:
    p, q = any_law(rng), any_law(rng)
    asked = call("kl", f"x ~ {p.text}", f"x ~ {q.text}")
    if _is_infinite(p, q):
        return Question(asked, raises="ImproperError")
    mean = p.density().expect(lambda x: _log_density(p, x) - _log_density(q, x), [q.twin.median()])
    return Question(asked, [Probe(value(0).code, mean, size=1e-3)])


def entropy_of_a_law(rng: Random) -> Question:
    law = any_law(rng)
    expected = float(law.twin.entropy())
    return Question(call("entropy", f"x ~ {law.text}"), [Probe(value(0).code, expected, size=1)])


def nearly_equal(rng: Random) -> Question:
    """The terms cancel to the square of the gap."""
    rate = rng.choice([1e-6, 1, 1e9])
    other = rate * (1 + rng.choice([1e-3, 1e-7, -1e-10]))
    r, s = mp.mpf(rate), mp.mpf(other)
    family, expected = rng.choice(
        [("Poisson", r * mp.log(r / s) + s - r), ("Exponential", mp.log(r / s) + s / r - 1)]
    )
    asked = call("kl", f"x ~ {family}(r)", f"x ~ {family}(s)")
    return Question(asked, [Probe(f"d.evaluate(r={rate!r}, s={other!r})", float(expected))])


MODELS = {
    "x ~ Poisson(t)": lambda t, base: t * math.log(t / base) + base - t,
    "x ~ Exponential(t)": lambda t, base: math.log(t / base) + base / t - 1,
    "x ~ Normal(3, t)": lambda t, base: ((t / base) ** 2 - 1) / 2 - math.log(t / base),
}


def inner_base(rng: Random) -> Question:
    model, base, rate = rng.choice(list(MODELS)), rng.choice([0.01, 1, 250]), rng.choice([0.5, 3])
    probes = []
    for t in (base / 3, base * 1.05, base * 2):
        near = -math.expm1(-rate * math.sqrt(2 * MODELS[model](t, base)))
        if t < base and "Poisson" in model:
            near /= -math.expm1(-rate * math.sqrt(2 * base))
        below = (1 + math.copysign(near, t - base)) / 2
        probes.append(Probe(f"d.distribution.cdf({t!r})", below, size=1e-3))
    return Question(call("pc_prior", model, f"t = {base}", rate=rate), probes)


def degenerate_base(rng: Random) -> Question:
    bound, chance = rng.choice([1e-4, 0.3, 5000]), rng.choice([0.001, 0.05, 0.9])
    belief = f"P(1/sqrt(tau) > {bound}) = {chance}"
    spread = stats.expon(scale=-bound / math.log(chance))
    law = Density(lambda s: spread.logpdf(s), np.linspace(0, 50 * spread.mean(), 20), low=0)
    probes = [
        Probe(f"d.distribution.cdf({tau!r})", law.chance(tau**-0.5, math.inf))
        for tau in (bound**-2, 4 * bound**-2)
    ]
    asked = call("pc_prior", "x ~ Normal(0, precision=tau)", "tau = oo", belief=belief)
    return Question(asked, probes)


RECIPES = [
    between_families,
    between_families,
    entropy_of_a_law,
    nearly_equal,
    inner_base,
    degenerate_base,
]
