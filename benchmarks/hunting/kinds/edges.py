"""Events whose edges are close together or far away, and mostly have no closed form."""

import math
from random import Random

from scipy import stats

from hunting.judge import mp, root
from hunting.laws import Law, any_law, positive_law, real_law
from hunting.question import Question, call, value


def just_under_a_summit(rng: Random) -> Question:
    law = positive_law(rng)
    summit = rng.randint(3, 19) / 10
    level = round(summit / math.e * (1 - rng.choice([1e-1, 3e-3, 1e-4, 1e-6])), 10)
    argument = -mp.mpf(repr(level)) / mp.mpf(repr(summit))
    low, high = (float(-summit * mp.lambertw(argument, branch).real) for branch in (0, -1))
    event = f"x exp(-x/{summit}) > {level}"
    return Question(call("probability", event, f"x ~ {law.text}"), [value(law.chance(low, high))])


def narrow_valley(rng: Random) -> Question:
    law = real_law(rng)
    place = rng.randint(-9, -1) / 10
    depths = [1e-8, 1e-3, 2]
    probes = []
    for depth in depths:

        def excess(offset: float, depth: float = depth) -> float:
            return math.expm1(offset) - offset - depth

        low, high = place + root(excess, -9, 0), place + root(excess, 0, 9)
        probes.append(value(law.chance(low, high), a=depth))
    event = f"exp(x + {-place}) - (x + {-place}) - 1 < a; a > 0"
    return Question(call("probability", event, f"x ~ {law.text}"), probes)


def moving_edge(rng: Random) -> Question:
    formula, curve = rng.choice(
        [
            ("x + log(x)", lambda x: x + math.log(x)),
            ("x + atan(x)", lambda x: x + math.atan(x)),
            ("x log(1 + x)", lambda x: x * math.log1p(x)),
            ("x - exp(-x)", lambda x: x - math.exp(-x)),
        ]
    )
    family, twin = rng.choice(
        [("Exponential(1/a)", stats.expon), ("Gamma(2, 1/a)", stats.gamma(2))]
    )
    probes = []
    for a in (0.5, 30, 1e4, 1e9):
        edge = root(lambda x, a=a: curve(x) - a, 1e-9, 2 * a + 9)
        probes.append(value(twin.sf(edge / a), a=a))
    return Question(call("probability", f"{formula} > a; a > 0", f"x ~ {family}"), probes)


def distant_island(rng: Random) -> Question:
    place = rng.choice([30, 700, 20000])
    law = rng.choice(
        [Law("Cauchy(0, 1)", stats.cauchy()), Law("Normal(0, 9000)", stats.norm(0, 9000))]
    )
    level = rng.choice([0.1, 0.5, 0.99])
    reach = root(lambda u: math.exp(-u * u) / (1 + u * u) - level, 0, 9)
    event = f"exp(-(x - {place})^2)/(1 + (x - {place})^2) > {level}"
    expected = law.density().chance(place - reach, place + reach)
    return Question(call("probability", event, f"x ~ {law.text}"), [value(expected)])


def sliver(rng: Random) -> Question:
    law = any_law(rng)
    place = round(float(law.twin.ppf(rng.choice([0.3, 0.8, 0.999]))), 3)
    # Over such widths the midpoint rule is exact to the judge's digits.
    probes = [value(2 * w * law.twin.pdf(place), w=w) for w in (1e-12, 1e-6)]
    probes.append(value(law.chance(place - 5, place + 5), w=5))
    event = rng.choice([f"abs(x - ({place})) < w; w > 0", f"(x - ({place}))^2 < w^2; w > 0"])
    return Question(call("probability", event, f"x ~ {law.text}"), probes)


def crests(rng: Random) -> Question:
    level = rng.choice([0.5, 0.99, 0.9999])
    end = rng.choice([5, 20, 60])
    law = Law(f"Uniform(0, {end})", stats.uniform(0, end))
    start = math.asin(level)
    expected = 0.0
    for turn in range(end):
        shift = 2 * math.pi * turn
        expected += law.chance(shift + start, shift + math.pi - start)
    return Question(call("probability", f"sin(x) > {level}", f"x ~ {law.text}"), [value(expected)])


RECIPES = [just_under_a_summit, narrow_valley, moving_edge, distant_island, sliver, crests]
