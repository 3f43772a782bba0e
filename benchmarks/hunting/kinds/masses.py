"""Point masses beside a density: spikes, inflated zeros and censoring."""

import math
from random import Random

from scipy import stats

from hunting.laws import any_law
from hunting.question import Question, call, evidence, mean, ratio, value


def threshold_on_a_mass(rng: Random) -> Question:
    law = any_law(rng)
    place = rng.choice([0, 0.5, 2])
    weight = rng.choice([0.25, 0.5, 0.875])
    relation, includes, tail = rng.choice(
        [
            ("<", lambda a: place < a, law.twin.cdf),
            ("<=", lambda a: place <= a, law.twin.cdf),
            (">", lambda a: place > a, law.twin.sf),
            (">=", lambda a: place >= a, law.twin.sf),
            ("=", lambda a: place == a, lambda a: 0),
        ]
    )
    probes = []
    for a in (-1, place - 1e-6, place, place + 1e-6, 3):
        probes.append(value(weight * includes(a) + (1 - weight) * tail(a), a=a))
    model = f"x ~ Mixture({weight}, Point({place}), {1 - weight}, {law.text})"
    return Question(call("probability", f"x {relation} a; a in R", model), probes)


def ties(rng: Random) -> Question:
    first, second = rng.choice([0.25, 0.5]), rng.choice([0.125, 0.75])
    below = first * (1 - second) + (1 - first) * (1 - second) / 3
    tied = first * second
    event, expected = rng.choice([("x < y", below), ("x <= y", below + tied), ("x = y", tied)])
    model = (
        f"x ~ Mixture({first}, Point(0), {1 - first}, Exponential(1)); "
        f"y ~ Mixture({second}, Point(0), {1 - second}, Exponential(2))"
    )
    return Question(call("probability", event, model), [value(expected)])


def spike_and_slab(rng: Random) -> Question:
    weight = rng.choice([0.125, 0.5, 0.875])
    slab = rng.choice([0.01, 1, 100])
    y = rng.choice([0, 1.5, 4, 12])
    spread = math.hypot(1, slab)
    at_spike = weight * stats.norm.pdf(y)
    in_slab = (1 - weight) * stats.norm.pdf(y, 0, spread)
    total = at_spike + in_slab
    centre, width = y * (slab / spread) ** 2, slab / spread
    texts = (
        "y ~ Normal(mu, 1)",
        f"mu ~ Mixture({weight}, Point(0), {1 - weight}, Normal(0, {slab}))",
    )
    if rng.random() < 0.4:
        probes = []
        for new in (0, y, -6):
            from_slab = in_slab * stats.norm.pdf(new, centre, math.hypot(1, width))
            probes.append(value((at_spike * stats.norm.pdf(new) + from_slab) / total, y=new))
        return Question(call("predictive", *texts, data=[y]), probes)
    probes = [
        value(at_spike / total, mu=0),
        value(in_slab / total * stats.norm.pdf(width, centre, width), mu=width),
        evidence(total),
        mean(in_slab / total * centre),
    ]
    return Question(call("posterior", *texts, data=[y]), probes)


def censored_sample(rng: Random) -> Question:
    limit = rng.choice([0.7, 1.1, 2.3, 3])
    seen = [rng.randint(1, 5) / 8 for _ in range(rng.randint(0, 3))]
    data = seen + [limit] * rng.randint(1, 3)
    law = stats.gamma(2 + len(seen), scale=1 / (1 + sum(data)))
    texts = f"y ~ Censored(Exponential(r), upper={limit})", "r ~ Gamma(2, 1)"
    # Single precision moves the limit by 1e-7 at most, which is within the tolerance.
    array = rng.choice(["np.float32", "np.float64"])
    return Question(
        f"posterior({texts[0]!r}, {texts[1]!r}, data={array}({data}))",
        [mean(law.mean()), value(law.pdf(0.5), r=0.5)],
    )


def censored_moment(rng: Random) -> Question:
    probes = []
    for c in (1e-9, 1, 1e6):
        probes.append(value(-math.expm1(-2 * c) / 2, r=2, c=c))
    formula = rng.choice(["x", "min(x, c)", "abs(x)"])
    return Question(call("expect", formula, "x ~ Censored(Exponential(r), upper=c); c > 0"), probes)


def information_with_a_mass(rng: Random) -> Question:
    weight = rng.choice([0.125, 0.5, 0.75])
    rest = 1 - weight

    def inflated_poisson(r: float) -> float:
        zero = math.exp(-r)
        return rest / r - rest * weight * zero / (weight + rest * zero)

    model, information = rng.choice(
        [
            (f"Mixture({weight}, Point(0), {rest}, Poisson(r))", inflated_poisson),
            (f"Mixture({weight}, Point(0), {rest}, Exponential(r))", lambda r: rest / r**2),
            (
                f"Censored(Exponential(r), upper={weight})",
                lambda r: -math.expm1(-r * weight) / r**2,
            ),
        ]
    )
    rates = [1e-9, 2, 1e6]
    if rng.random() < 0.5:
        return Question(call("fisher", f"y ~ {model}"), [value(information(r), r=r) for r in rates])
    probes = [ratio(math.sqrt(information(r) / information(1)), {"r": r}, {"r": 1}) for r in rates]
    return Question(call("jeffreys", f"y ~ {model}"), probes)


RECIPES = [
    threshold_on_a_mass,
    ties,
    spike_and_slab,
    censored_sample,
    censored_moment,
    information_with_a_mass,
]
