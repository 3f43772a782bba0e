"""Benign models: a typed kernel, carried through a map and a reparametrisation."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from scipy import stats

from hunting.judge import Curve, Density, around, between
from hunting.kernels import KERNELS, MAPS, SHAPES, Kernel, Map, Shape
from hunting.question import Question, call, evidence, ratio, truth, value

CONTINUOUS = ["positive"] * 5 + ["unit"] * 2 + ["line"] * 3
SUPPORTS = [*CONTINUOUS, "counts"]
PARAMETERS = [1.1, 1.5, 1.9]
BODIES = [
    ("1/(1 + x^2)", lambda x: 1 / (1 + x * x)),
    ("exp(-abs(x))", lambda x: np.exp(-abs(x))),
    ("min(abs(x), 1)", lambda x: np.minimum(abs(x), 1)),
    ("abs(x)/(1 + abs(x))", lambda x: abs(x) / (1 + abs(x))),
]
# The text, the twin, and a range outside which the posterior has no mass that counts.
PRIORS = [
    ("Gamma(3, 2)", stats.gamma(3, scale=0.5), 1e-5, 25),
    ("LogNormal(0, 1/2)", stats.lognorm(0.5), 1e-3, 45),
    ("Uniform(1, 2)", stats.uniform(1, 1), 1, 2),
]


@dataclass(frozen=True)
class Outer:
    """A map for `transform`, as a function of X."""

    text: str
    of: Curve
    preimages: Curve
    slope: Curve


def under_the_arch(y: float) -> list[float]:
    upper = 0.5 + np.sqrt(0.25 - y)
    return [upper, y / upper]


SAME = Outer("X", lambda x: x, lambda y: [y], lambda x: 1)
OUTERS = [
    Outer("(X)^2", np.square, lambda y: [np.sqrt(y), -np.sqrt(y)], lambda x: 2 * x),
    Outer(
        "abs(X - 1)", lambda x: abs(x - 1), lambda y: [1 - y, 1 + y] if y > 0 else [], lambda x: 1
    ),
    Outer("2 - 3 (X)", lambda x: 2 - 3 * x, lambda y: [(2 - y) / 3], lambda x: 3),
    Outer("exp(-(X))", lambda x: np.exp(-x), lambda y: [-np.log(y)], lambda x: np.exp(-x)),
    Outer("1/(X)", lambda x: 1 / x, lambda y: [1 / y], lambda x: x**-2.0),
    Outer("(X) (1 - (X))", lambda x: x * (1 - x), under_the_arch, lambda x: 1 - 2 * x),
]


@dataclass(frozen=True)
class Model:
    kernel: Kernel
    map: Map
    shape: Shape
    counts: bool

    @property
    def text(self) -> str:
        density = self.kernel.text.replace("Z", f"({self.map.text})")
        density = density.replace("A", f"({self.shape.text})")
        return f"x ~ ({self.map.slope_text}) * ({density}); {self.map.range_text}; t > 0"

    def law(self, t: Any) -> Any:
        """Of Z."""
        return self.kernel.twin(self.shape.of(t))

    def density(self, x: float, t: Any) -> Any:
        z = self.map.to_z(np.float64(x))
        if self.counts:
            return self.law(t).pmf(z)
        return self.law(t).pdf(z) * self.map.slope(np.float64(x))

    def quantile(self, share: float) -> float:
        return round(float(self.map.to_x(self.law(1.5).ppf(share))), 3)

    def information(self, t: float) -> float:
        return self.kernel.information(self.shape.of(t)) * self.shape.slope(t) ** 2

    def expect(self, body: Curve, t: float) -> float:
        law = self.law(t)
        if self.counts:
            z = np.arange(600)
            return float(np.sum(body(self.map.to_x(z)) * law.pmf(z)))
        density = Density(law.logpdf, around(law.median(), 0.25), *law.support())
        kinks = self.map.to_z(np.array([-1.0, 0.0, 1.0]))
        return density.expect(lambda z: body(self.map.to_x(z)), kinks)


def draw_model(rng: Random, supports: list[str] = SUPPORTS) -> Model:
    support = rng.choice(supports)
    kernel, carrier = rng.choice(KERNELS[support]), rng.choice(MAPS[support])
    return Model(kernel, carrier, rng.choice(SHAPES), support == "counts")


def fisher(rng: Random) -> Question:
    model = draw_model(rng)
    probes = [value(model.information(t), t=t) for t in (0.05, *PARAMETERS, 6.0)]
    return Question(call("fisher", model.text), probes)


def jeffreys(rng: Random) -> Question:
    model = draw_model(rng)
    probes = []
    for t in (0.05, *PARAMETERS, 6.0):
        expected = math.sqrt(model.information(t) / model.information(1.0))
        probes.append(ratio(expected, {"t": t}, {"t": 1}))
    return Question(call("jeffreys", model.text), probes)


def expect(rng: Random) -> Question:
    model = draw_model(rng)
    formula, body = rng.choice(BODIES)
    probes = [value(model.expect(body, t), t=t) for t in PARAMETERS]
    return Question(call("expect", formula, model.text), probes)


def probability(rng: Random) -> Question:
    model = draw_model(rng)
    cut = model.quantile(rng.choice([0.2, 0.55, 0.9]))
    if model.counts:
        cut += 0.5
    rising = model.map.to_x(0.6) > model.map.to_x(0.4)
    probes = []
    for t in PARAMETERS:
        tail = model.law(t).cdf if rising else model.law(t).sf
        probes.append(value(tail(model.map.to_z(cut)), t=t))
    return Question(call("probability", f"x < {cut}", model.text), probes)


def propriety(rng: Random) -> Question:
    probes = [truth(True, t=t) for t in (1e-6, 1, 2, 50)]
    return Question(call("propriety", draw_model(rng).text), probes)


def transform(rng: Random) -> Question:
    model = draw_model(rng, CONTINUOUS)
    inner = rng.choice(OUTERS)
    outer = rng.choice(OUTERS) if rng.random() < 0.5 else SAME

    def density(y: float) -> float:
        total = 0.0
        for middle in outer.preimages(np.float64(y)):
            for x in inner.preimages(middle):
                height = model.density(x, 1.5)
                if height > 0:  # neither outside the support nor the NaN of a missing root
                    total += height / abs(inner.slope(x) * outer.slope(middle))
        return total

    probes = []
    for share in (0.13, 0.31, 0.44, 0.62, 0.87):
        x = model.map.to_x(model.law(1.5).ppf(share))
        y = float(outer.of(inner.of(x)))
        if not 1e-100 < abs(y) < 1e100:
            continue
        # Beside a fold or a jump, the rounding of y would decide the verdict.
        if math.isclose(density(y * (1 - 1e-12)), density(y * (1 + 1e-12)), rel_tol=1e-8):
            probes.append(value(density(y), y=y, t=1.5))
    mapping = outer.text.replace("X", inner.text.replace("X", "x"))
    return Question(call("transform", model.text, f"y = {mapping}"), probes)


def updated(rng: Random, verb: str) -> Question:
    model = draw_model(rng)
    prior, belief, low, high = rng.choice(PRIORS)
    data = [model.quantile(share) for share in (0.3, 0.55, 0.8)]

    def log_joint(t: np.ndarray) -> np.ndarray:
        # At a huge shape SciPy gives inf/inf where the density has vanished.
        likelihood = np.nan_to_num(math.prod(model.density(x, t) for x in data))
        return belief.logpdf(t) + np.log(likelihood)

    kinks = model.shape.inverse(model.map.to_z(np.array(data)))  # of the Laplace kernel
    joint = Density(log_joint, [*between(0, 5, 20), 10, *kinks], low, high)
    if verb == "posterior":
        probes = [value(joint.pdf(t), t=t) for t in PARAMETERS]
        probes.append(evidence(joint.mass))
    else:
        probes = [value(joint.expect(lambda t, x=x: model.density(x, t)), x=x) for x in data[:2]]
    return Question(call(verb, model.text, f"t ~ {prior}", data=data), probes)


def posterior(rng: Random) -> Question:
    return updated(rng, "posterior")


def predictive(rng: Random) -> Question:
    return updated(rng, "predictive")


RECIPES = [fisher, jeffreys, expect, probability, propriety, transform, posterior, predictive]
