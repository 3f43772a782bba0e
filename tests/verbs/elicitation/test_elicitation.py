"""Every solution of stated beliefs is found, and beliefs may be stated in words."""

import json
import math

import numpy as np
import pytest
from scipy import integrate, stats

from symprior import NotationError, elicit

BETA, NORMAL, UNIFORM = "p ~ Beta(a, b)", "x ~ Normal(a, b)", "x ~ Uniform(a, b)"
PEERS = {
    "Beta(a, b)": stats.beta,
    "Gamma(a, b)": lambda a, b: stats.gamma(a, scale=1 / b),
    "InverseGamma(a, b)": lambda a, b: stats.invgamma(a, scale=b),
    "Normal(a, b)": stats.norm,
    "LogNormal(a, b)": lambda a, b: stats.lognorm(b, scale=math.exp(a)),
    "Weibull(shape=a, scale=b)": lambda a, b: stats.weibull_min(a, scale=b),
    "Gumbel(a, b)": stats.gumbel_r,
    "BetaPrime(a, b)": stats.betaprime,
}


def solutions(derivation):
    found = derivation.quantities
    return [(float(s["a"]), float(s["b"])) for s in (found, *found["other solutions"])]


def random_member(family, rng):
    a, b = 10 ** rng.uniform(-0.3, 2.5, 2)
    if family.startswith("LogNormal"):
        return rng.uniform(-10, 10), 10 ** rng.uniform(-2, 0.3)
    if family.startswith("InverseGamma"):
        return a + 2, b
    if family.startswith("BetaPrime"):
        return a, b + 2
    return (a, b) if family.startswith("Beta") else (a, b * 10 ** rng.uniform(-4, 2))


def random_belief(kind, law, rng):
    """Its left side, and the function of a SciPy distribution that it states."""
    low, high = map(float, law.ppf(np.sort(rng.uniform(0.01, 0.99, 2))))
    return {
        "mean": ("mean", lambda d: d.mean()),
        "sd": ("sd", lambda d: d.std()),
        "below": (f"P(x < {low!r})", lambda d: d.cdf(low)),
        "above": (f"P(x > {high!r})", lambda d: d.sf(high)),
        "between": (f"P({low!r} < x < {high!r})", lambda d: d.cdf(high) - d.cdf(low)),
    }[kind]


@pytest.mark.parametrize("seed", range(48))
def test_beliefs_of_a_known_member_lead_back_to_it(seed):
    rng = np.random.default_rng(seed)
    family = list(PEERS)[seed % len(PEERS)]
    member = random_member(family, rng)
    law = PEERS[family](*member)
    kinds = rng.choice(["mean", "sd", "below", "above", "between"], 2, replace=False)
    beliefs = [random_belief(kind, law, rng) for kind in kinds]
    text = "; ".join(f"{left} = {float(fact(law))!r}" for left, fact in beliefs)
    found = solutions(elicit(f"x ~ {family}", text, check=False))
    assert any(s == pytest.approx(member, rel=1e-5, abs=0) for s in found), (text, member)
    laws = [PEERS[family](*solution) for solution in found]
    for _, fact in beliefs:
        assert [fact(d) for d in laws] == pytest.approx([fact(law)] * len(laws), rel=1e-7)
    assert all(laws[0].var() <= d.var() * (1 + 1e-7) for d in laws if np.isfinite(d.var()))


def test_the_most_concentrated_is_taken_and_the_other_named():
    derived = elicit(BETA, "mean = 2%; P(p < 5%) = 95%")
    taken, other = (stats.beta(*solution) for solution in solutions(derived))
    for law in (taken, other):
        assert (law.mean(), law.cdf(0.05)) == pytest.approx((0.02, 0.95), rel=1e-10)
    assert taken.var() < other.var() / 10
    assert f"also met by a ≈ {other.args[0]:.7f}" in str(derived)
    assert json.loads(derived.json())["quantities"]["other solutions"][0]["b"] == other.args[1]


@pytest.mark.parametrize("share", [1e-6, 0.5, 0.999])
def test_two_solutions_far_apart_or_close_together(share):
    z = stats.norm.ppf(0.95)
    sigma = share * z  # z sigma - sigma²/2 takes the same value at 2z - sigma
    beliefs = f"mean = 1; P(x < {math.exp(z * sigma - sigma**2 / 2)!r}) = 0.95"
    found = solutions(elicit("x ~ LogNormal(a, b)", beliefs))
    assert [b for _, b in found] == pytest.approx([sigma, 2 * z - sigma], rel=1e-7)


def test_a_limit_is_no_solution():
    """As a and b go to 0, the masses at 0 and 1 meet these beliefs too."""
    ((a, b),) = solutions(elicit(BETA, "mean = 5%; P(p < 10%) = 95%"))
    assert (a / (a + b), stats.beta(a, b).cdf(0.1)) == pytest.approx((0.05, 0.95), rel=1e-10)


def test_solutions_of_one_parameter():
    found = elicit("x ~ Exponential(r)", "P(1 < x < 2) = 0.2").quantities
    roots = [-math.log((1 + sign * math.sqrt(0.2)) / 2) for sign in (-1, 1)]
    assert [float(found["r"]), found["other solutions"][0]["r"]] == pytest.approx(roots)
    touching = elicit("x ~ Cauchy(m, 1)", "P(-1 < x < 1) = 0.5").quantities
    assert (touching["m"], touching["other solutions"]) == (0, ())


def test_without_a_variance_the_narrowest_is_taken():
    found = elicit("x ~ Cauchy(0, s)", "P(1 < x < 5) = 0.1").quantities
    roots = sorted(np.roots([1, -4 / math.tan(math.pi / 10), 5]))
    assert [float(found["s"]), found["other solutions"][0]["s"]] == pytest.approx(roots)


def test_beliefs_far_from_zero():
    found = elicit(NORMAL, "P(x < 1700000000) = 0.1; P(x < 1700000000.001) = 0.9").quantities
    assert float(found["a"] - 1700000000) == pytest.approx(0.0005, rel=1e-10)
    assert float(found["b"]) == pytest.approx(0.0005 / stats.norm.ppf(0.9), rel=1e-10)
    assert found["other solutions"] == ()


def test_a_compromise_moves_with_the_beliefs():
    far = elicit(NORMAL, "mean = 1700000000; sd = 10; P(x < 1700000010) = 0.8").quantities
    near = elicit(NORMAL, "mean = 0; sd = 10; P(x < 10) = 0.8").quantities
    moved = [float(far["a"] - 1700000000), float(far["b"])]
    assert moved == pytest.approx([float(near["a"]), float(near["b"])], rel=1e-6)


def test_a_family_without_a_closed_distribution_function():
    derived = elicit("x ~ InverseGaussian(a, b)", "90% interval = (1, 5)")
    ((a, b),) = solutions(derived)
    assert stats.invgauss(a / b, scale=b).cdf([1, 5]) == pytest.approx([0.05, 0.95], rel=1e-9)
    assert "the search for other solutions was short" in str(derived)


@pytest.mark.parametrize(
    "beliefs",
    [
        "95% interval = (2, 10)",
        "95% CI = [2, 10]",
        "95 % credible interval: 2 to 10",
        "the central 95% interval for x is from 2 to 10",
        "95% equal-tailed interval is between 2 and 10",
        r"95\% interval = (2, 10)",
        "95% interval = 2..10",
        "interval(x, 0.95) = (4/2, 1e1)",
        "CI95 = (2, 10)",
        "2.5th percentile = 2, 97.5% quantile = 10",
        "quantile(0.025) = 2 and P(x > 10) = 2.5%",
        "P(x < 0) = 0\n95% interval = (2, 10)",
    ],
)
def test_spellings_of_an_interval(beliefs):
    expected = (math.log(20) / 2, math.log(5) / 2 / stats.norm.ppf(0.975))
    assert solutions(elicit("x ~ LogNormal(a, b)", beliefs)) == [pytest.approx(expected)]


@pytest.mark.parametrize(
    "beliefs", ["IQR = (-1, 3)", "quartiles = (-1, 1, 3)", "median = 1; upper quartile = 3"]
)
def test_quartiles(beliefs):
    assert solutions(elicit(NORMAL, beliefs)) == [pytest.approx((1, 2 / stats.norm.ppf(0.75)))]


def test_stated_ends():
    quantiles = "P(p < 0.5) = 0.5; P(p < 0.75) = 0.84375"
    assert solutions(elicit(BETA, f"P(p < 0) = 0; {quantiles}; P(p < 1) = 1")) == [(2, 2)]
    assert solutions(elicit(BETA, f"100% interval = (0, 1); {quantiles}")) == [(2, 2)]
    assert solutions(elicit(UNIFORM, "90% interval = (1, 10); P(x < 0) = 0")) == [(0.5, 10.5)]


def test_a_belief_may_reach_beyond_a_moving_end():
    assert solutions(elicit(UNIFORM, "mean = 5; P(-100 < x < 4) = 0.25"))[0] == (3, 7)


@pytest.mark.parametrize(
    ("family", "beliefs", "words"),
    [
        (BETA, "mean = 0.5; mode = 0.5", "Many distributions"),
        (BETA, "sd = 0.1; var = 0.01", "Many distributions"),
        (NORMAL, "mean = 3; median = 3; mode = 3", "Many distributions"),
        (UNIFORM, "P(1 < x < 2) = 0.5; P(2 < x < 2.5) = 0.25", "Many distributions"),
        ("x ~ StudentT(a, 0, b)", "median = 0; sd = 2", "Many distributions"),
        (NORMAL, "mean = 10; median = 11; mode = 10", "no single one comes closest"),
        (BETA, "mean = 0.2; P(p < 0.25) = 0.6", "No distribution"),
        (BETA, "P(p < 0) = 0; median = 0.3", "does not count"),
        (UNIFORM, "P(x < 0) = 0; median = 3", "only bounds an end"),
        (UNIFORM, "90% interval = (1, 10); P(x < 0.8) = 0", "does not have 'P.x < 0.8. = 0'"),
        (NORMAL, "P(x < 0) = 0; mean = 3; sd = 1", "Truncate"),
        (NORMAL, "95% interval = (10, 2)", "contradict"),
        (NORMAL, "95% interval = 2", "two ends"),
        (NORMAL, "195% interval = (2, 10)", "between 0 and 1"),
        (NORMAL, "95% HDI = (2, 10)", "equal-tailed"),
        (NORMAL, "95% interval for y = (2, 10)", "must be about x"),
    ],
)
def test_refusals_give_the_cause(family, beliefs, words):
    with pytest.raises(NotationError, match=words):
        elicit(family, beliefs)


def test_moments_without_a_solution_in_closed_form_are_fitted():
    fitted = elicit("x ~ Truncated(Normal(m, s), lower=0)", "mean = 1; sd = 0.9")
    density = fitted.lambdify()
    first, second = (integrate.quad(lambda x, k=k: x**k * density(x), 0, 60)[0] for k in (1, 2))
    assert (first, second) == pytest.approx((1, 1 + 0.9**2))
