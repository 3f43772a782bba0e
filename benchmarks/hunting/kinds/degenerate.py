"""Symbolic results read where the general formula fails: double roots, ties and boundaries."""

import itertools
import math
from random import Random

from scipy import stats

from hunting.judge import mp
from hunting.laws import real_law
from hunting.question import Question, call, ratio, truth, value


def double_root(rng: Random) -> Question:
    c = rng.randint(0, 3)
    density, is_proper = rng.choice(
        [
            (f"1/(x^2 + (a - {c})^2); x in R", lambda a: a != c),
            (f"1/((x - 1)^2 + (a - {c})^2); x > 0", lambda a: a != c),
            (f"exp(-x^2)/(x^2 + (a - {c})^2); x in R", lambda a: a != c),
            (f"1/(x^4 + (a - {c})^2); x in R", lambda a: a != c),
            (f"1/(x + abs(a - {c})); 0 < x < 1", lambda a: a != c),
            (f"exp(-(a - {c})^2 x); x > 0", lambda a: a != c),
            (f"1/(1 + (a - {c})^2 x^2); x in R", lambda a: a != c),
            (f"1/(x - a)^2; x > {c}", lambda a: a < c),
        ]
    )
    probes = [truth(is_proper(a), a=a) for a in (c - 1, c - 1e-9, c, c + 0.5)]
    return Question(call("propriety", f"x ~ {density}; a in R"), probes)


def boundary_of_propriety(rng: Random) -> Question:
    density, is_proper = rng.choice(
        [
            ("1/(x^a log(x)^b); x > 3", lambda a, b: a > 1 or (a == 1 and b > 1)),
            ("x^-a exp(-b x); x > 1", lambda a, b: b > 0 or (b == 0 and a > 1)),
            ("x^-a exp(-b/x); 0 < x < 1", lambda a, b: b > 0 or (b == 0 and a < 1)),
            ("1/(x^a + x^b); x > 0", lambda a, b: min(a, b) < 1 < max(a, b)),
            ("exp(-a x^2 - b x); x > 0", lambda a, b: a > 0 or (a == 0 and b > 0)),
            ("x^-a (1 + x)^-b; x > 0", lambda a, b: a < 1 < a + b),
            ("(1 + b^2 x)/x^a; x > 1", lambda a, b: a > 2 or (b == 0 and a > 1)),
        ]
    )
    points = itertools.product([-1, 0, 0.5, 1, 2], repeat=2)
    probes = [truth(is_proper(a, b), a=a, b=b) for a, b in points]
    return Question(call("propriety", f"x ~ {density}; a in R; b in R"), probes)


def coinciding_masses(rng: Random) -> Question:
    place = rng.randint(0, 2)
    fixed, moving, rest = rng.choice([(0.3, 0.3, 0.4), (0.1, 0.4, 0.5), (0.5, 0.25, 0.25)])
    model = (
        f"x ~ Mixture({fixed}, Point({place}), {moving}, Point(a), {rest}, Normal(0, 1)); a in R"
    )
    event, includes, continuous = rng.choice(
        [
            (f"x = {place}", lambda x: x == place, 0),
            (f"x <= {place}", lambda x: x <= place, stats.norm.cdf(place)),
            (f"x > {place}", lambda x: x > place, stats.norm.sf(place)),
        ]
    )
    probes = []
    for a in (place - 1, place, place + 1):
        expected = fixed * includes(place) + moving * includes(a) + rest * continuous
        probes.append(value(expected, a=a))
    return Question(call("probability", event, model), probes)


def vanishing_coefficient(rng: Random) -> Question:
    law = real_law(rng)
    level = rng.choice([-1, 0, 1])
    relation = rng.choice([">", ">="])
    at_zero = level < 0 or (level == 0 and relation == ">=")
    probes = [
        value(law.twin.cdf(level / -2), a=-2),
        value(at_zero, a=0),
        value(law.twin.sf(level / 2), a=2),
    ]
    event = f"a x {relation} {level}; a in R"
    return Question(call("probability", event, f"x ~ {law.text}"), probes)


def removable_pole(rng: Random) -> Question:
    end = rng.randint(2, 5)
    formula, pole, body = rng.choice(
        [
            ("exp(t x)", 0, lambda x, t: mp.exp(t * x)),
            ("x^t", -1, lambda x, t: x**t),
            ("cos(t x)", 0, lambda x, t: mp.cos(t * x)),
            ("1/(1 + t^2 x^2)", 0, lambda x, t: 1 / (1 + (t * x) ** 2)),
        ]
    )
    probes = []
    for t in (pole - 0.5, pole, pole + 1e-12):
        with mp.workdps(20):
            total = mp.quad(lambda x, t=t: body(x, t), [1, end])
        probes.append(value(total / (end - 1), t=t))
    return Question(call("expect", f"{formula}; t in R", f"x ~ Uniform(1, {end})"), probes)


def equal_rates(rng: Random) -> Question:
    rate = rng.randint(1, 4)
    probes = [value(rate**2 * 2 * math.exp(-2 * rate), u=2, r=rate)]
    for r in (rate / 2, rate + 1e-10):
        other = mp.mpf(r)
        expected = rate * other * (mp.exp(-2 * other) - mp.exp(-2 * rate)) / (rate - other)
        probes.append(value(expected, u=2, r=r))
    model = f"x ~ Exponential({rate}); y ~ Exponential(r)"
    return Question(call("transform", model, "u = x + y"), probes)


def vanishing_information(rng: Random) -> Question:
    c = rng.randint(0, 2)
    model, information = rng.choice(
        [
            (f"y ~ Normal((t - {c})^3, 1)", lambda u: 9 * u**4),
            (f"y ~ Poisson(1 + (t - {c})^2)", lambda u: 4 * u**2 / (1 + u**2)),
            (f"y ~ Exponential(cosh(t - {c}))", lambda u: math.tanh(u) ** 2),
        ]
    )
    offsets = [-2, 0, 2**-30]
    if rng.random() < 0.5:
        probes = [value(information(u), t=c + u) for u in offsets]
        return Question(call("fisher", f"{model}; t in R"), probes)
    base = {"t": c + 1}
    probes = [
        ratio(math.sqrt(information(u) / information(1)), {"t": c + u}, base) for u in offsets
    ]
    return Question(call("jeffreys", f"{model}; t in R"), probes)


def moment_on_the_boundary(rng: Random) -> Question:
    order = rng.choice([2, 4])
    formula, family = rng.choice(
        [
            (f"x^{order}", f"StudentT({order}, 0, 1)"),
            (f"x^{order}", f"Pareto(scale=1, shape={order})"),
            (f"exp({order} x)", f"Exponential({order})"),
            (f"x^-{order}", f"Gamma({order}, 1)"),
        ]
    )
    return Question(call("expect", formula, f"x ~ {family}"), raises="ImproperError")


RECIPES = [
    double_root,
    double_root,
    boundary_of_propriety,
    coinciding_masses,
    vanishing_coefficient,
    removable_pole,
    equal_rates,
    vanishing_information,
    moment_on_the_boundary,
]
