"""Equalities of continuous variables that hold on a whole interval."""

import math
from random import Random

from hunting.laws import any_law
from hunting.question import Question, call, value


def flat_stretch(rng: Random) -> Question:
    law = any_law(rng)
    k = rng.randint(0, 2)
    event, low, high = rng.choice(
        [
            (f"floor(x) = {k}", k, k + 1),
            (f"ceiling(x) = {k}", k - 1, k),
            (f"floor(2x) = {k}", k / 2, (k + 1) / 2),
            (f"floor(x) <= {k}", -math.inf, k + 1),
            (f"max(x, {k}) = {k}", -math.inf, k),
            (f"max(x, {k}) <= {k}", -math.inf, k),
            (f"min(x, {k}) = x", -math.inf, k),
            (f"min(x, {k}) >= {k}", k, math.inf),
            (f"abs(x - {k}) = x - {k}", k, math.inf),
            (f"sign(x - {k}) = 1", k, math.inf),
            (f"abs(x) + abs(x - {k + 1}) = {k + 1}", 0, k + 1),
        ]
    )
    return Question(call("probability", event, f"x ~ {law.text}"), [value(law.chance(low, high))])


def moving_stretch(rng: Random) -> Question:
    law = any_law(rng)
    event, stretch = rng.choice(
        [
            ("max(x, a) = a", lambda a: (-math.inf, a)),
            ("min(x, a) = a", lambda a: (a, math.inf)),
            ("floor(x - a) = 0", lambda a: (a, a + 1)),
            ("max(x, 0) = a", lambda a: (-math.inf, 0) if a == 0 else (0, 0)),
            ("a x = 0", lambda a: (-math.inf, math.inf) if a == 0 else (0, 0)),
        ]
    )
    probes = [value(law.chance(*stretch(a)), a=a) for a in (-2, 0, 0.5, 1, 20)]
    return Question(call("probability", f"{event}; a in R", f"x ~ {law.text}"), probes)


def race(rng: Random) -> Question:
    first, second = rng.randint(1, 5), rng.randint(1, 5)
    event, expected = rng.choice(
        [
            ("min(x, y) = x", first / (first + second)),
            ("max(x, y) = x", second / (first + second)),
            ("abs(x - y) = y - x", first / (first + second)),
            ("max(x - y, 0) = 0", first / (first + second)),
            ("x = y", 0),
        ]
    )
    model = f"x ~ Exponential({first}); y ~ Exponential({second})"
    return Question(call("probability", event, model), [value(expected)])


RECIPES = [flat_stretch, flat_stretch, moving_stretch, race]
