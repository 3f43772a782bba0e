"""Inequalities through a function of limited range, with thresholds in, on and beyond it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from scipy import special

from hunting.laws import Law, positive_law, real_law
from hunting.question import Question, call, value


@dataclass(frozen=True)
class Rising:
    """An increasing function of x, whose values lie between `low` and `high`."""

    text: str
    inverse: Callable[[float], float]
    slope_of_inverse: Callable[[float], float]
    low: float
    high: float
    draw_law: Callable[[Random], Law] = real_law

    def edge(self, level: float) -> float:
        if level <= self.low:
            return -math.inf
        if level >= self.high:
            return math.inf
        return self.inverse(level)


def probit_slope(y: float) -> float:
    return math.sqrt(2 * math.pi) * math.exp(special.ndtri(y) ** 2 / 2)


FUNCTIONS = [
    Rising("sqrt(x)", lambda y: y * y, lambda y: 2 * y, 0, math.inf, positive_law),
    Rising("x^(1/4)", lambda y: y**4, lambda y: 4 * y**3, 0, math.inf, positive_law),
    Rising("x/(1 + x)", lambda y: y / (1 - y), lambda y: (1 - y) ** -2, 0, 1, positive_law),
    Rising("atan(x)", math.tan, lambda y: math.cos(y) ** -2, -math.pi / 2, math.pi / 2),
    Rising("tanh(x)", math.atanh, lambda y: 1 / (1 - y * y), -1, 1),
    Rising("Phi(x)", special.ndtri, probit_slope, 0, 1),
    Rising("expit(x)", special.logit, lambda y: 1 / (y * (1 - y)), 0, 1),
    Rising("exp(x)", math.log, lambda y: 1 / y, 0, math.inf),
]
LEVELS = [-4, -2, -1, -0.5, 0, 0.25, 0.875, 1, 1.5, 2, 4]


def threshold(rng: Random) -> Question:
    function = rng.choice(FUNCTIONS)
    law = function.draw_law(rng)
    relation = rng.choice(["<", "<=", ">", ">="])
    form, symbol_at = rng.choice(
        [
            ("{f} {relation} a", lambda level: level),
            ("{f} + a {relation} 3", lambda level: 3 - level),
            # Here every modest value of a is in range, so a check at such values sees nothing.
            ("32 {f} {relation} a + 16", lambda level: 32 * level - 16),
            ("{f} + a/64 {relation} 1/2", lambda level: 32 - 64 * level),
        ]
    )
    probes = []
    for level in LEVELS:
        edge = function.edge(level)
        expected = law.twin.cdf(edge) if "<" in relation else law.twin.sf(edge)
        probes.append(value(expected, a=symbol_at(level)))
    event = form.format(f=function.text, relation=relation)
    return Question(call("probability", f"{event}; a in R", f"x ~ {law.text}"), probes)


def band(rng: Random) -> Question:
    function = rng.choice(FUNCTIONS)
    law = function.draw_law(rng)
    probes = [value(law.chance(function.edge(a), function.edge(a + 1)), a=a) for a in LEVELS]
    event = f"a < {function.text} < a + 1; a in R"
    return Question(call("probability", event, f"x ~ {law.text}"), probes)


def image(rng: Random) -> Question:
    function = rng.choice(FUNCTIONS)
    law = function.draw_law(rng)
    probes = []
    for y in (-4, -1.2, -0.3, 0.01, 0.3, 0.9, 1.2, 4.1):
        expected = 0.0
        if function.low < y < function.high:
            expected = law.twin.pdf(function.inverse(y)) * function.slope_of_inverse(y)
        probes.append(value(expected, y=y))
    return Question(call("transform", f"x ~ {law.text}", f"y = {function.text}"), probes)


RECIPES = [threshold, threshold, threshold, band, image]
