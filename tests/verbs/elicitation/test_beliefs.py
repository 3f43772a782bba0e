"""Each kind of belief is met, and impossible ones are refused."""

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats

from symprior import NotationError, elicit


def params(derivation):
    return [float(v) for v in derivation.distribution.params.values()]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((0.1, 0.5), (0.25, 0.9)),
        ((1e-8, 0.5), (1e-7, 0.9)),
        ((0.99, 0.5), (0.999, 0.9)),
        ((0.02, 0.25), (0.98, 0.75)),
        ((0.3, 1e-9), (0.5, 0.5)),
    ],
)
def test_beta_quantiles_are_met_to_ten_digits(first, second):
    a, b = params(
        elicit("p ~ Beta(a, b)", "; ".join(f"P(p < {x}) = {q}" for x, q in (first, second)))
    )
    for x, q in (first, second):
        with mpmath.workdps(30):
            assert abs(mpmath.betainc(a, b, 0, str(x), regularized=True) - q) < 1e-10 * min(
                q, 1 - q
            )


def test_a_tight_belief():
    a, b = params(elicit("p ~ Beta(a, b)", "median = 0.3; P(p < 0.3006) = 0.9", check=False))
    assert a + b > 9e5
    assert stats.beta(a, b).cdf([0.3, 0.3006]) == pytest.approx([0.5, 0.9], rel=1e-9)


@pytest.mark.parametrize(
    ("family", "beliefs", "peer", "facts"),
    [
        (
            "Normal(m, s)",
            "median = 100; P(x < 130) = 97.5%",
            stats.norm,
            lambda d: (d.median() / 100, d.cdf(130) / 0.975),
        ),
        (
            "Gamma(a, b)",
            "P(x < 2) = 0.1; P(x > 10) = 0.1",
            lambda a, b: stats.gamma(a, scale=1 / b),
            lambda d: (d.cdf(2) * 10, d.sf(10) * 10),
        ),
        (
            "Weibull(shape=k, scale=s)",
            "mean = 10; sd = 3",
            lambda k, s: stats.weibull_min(k, scale=s),
            lambda d: (d.mean() / 10, d.std() / 3),
        ),
        (
            "LogNormal(m, s)",
            "Mean = 10\nSD = 30",
            lambda m, s: stats.lognorm(s, scale=np.exp(m)),
            lambda d: (d.mean() / 10, d.std() / 30),
        ),
        (
            "Beta(a, b)",
            "mode = 0.2; P(0.1 < x < 0.3) = 80%",
            stats.beta,
            lambda d: (5 * (d.args[0] - 1) / (sum(d.args) - 2), (d.cdf(0.3) - d.cdf(0.1)) / 0.8),
        ),
        (
            "StudentT(3, m, s)",
            "P(x < -20) = 0.1; P(x < 5) = 0.9",
            stats.t,
            lambda d: (d.cdf(-20) * 10, d.sf(5) * 10),
        ),
        ("Beta(a, 5)", "median = 0.1", stats.beta, lambda d: (d.median() * 10, d.args[1] / 5)),
    ],
)
def test_other_families_and_beliefs(family, beliefs, peer, facts):
    assert facts(peer(*params(elicit(f"x ~ {family}", beliefs)))) == pytest.approx((1, 1), rel=1e-9)


def test_moments_are_solved_with_steps():
    derived = elicit("p ~ Beta(a, b)", "mean = 0.2; sd = 0.1")
    assert list(derived.distribution.params.values()) == [3, 12]
    m, s = sp.symbols("m s")
    step = next(step for step in derived.steps if step.text.startswith("a + b ="))
    assert sp.simplify(step.expression - (m * (1 - m) / s**2 - 1)) == 0


def test_surplus_beliefs_show_the_clash():
    derived = elicit("p ~ Beta(a, b)", "median = 0.10; P(p < 0.25) = 0.9; P(p < 0.05) = 0.1")
    assert list(derived.quantities["fitted"].values()) == pytest.approx(
        stats.beta(*params(derived)).cdf([0.1, 0.25, 0.05])
    )
    assert "P(p < 0.05) ≈ 0.2438" in str(derived)


def test_beliefs_about_data():
    derived = elicit(
        "p ~ Beta(a, b)", "median = 0.1; P(y <= 4) = 0.8", likelihood="y ~ Binomial(20, p)"
    )
    assert stats.betabinom(20, *params(derived)).cdf(4) == pytest.approx(0.8)
    assert derived.quantities["predictive"].name == "BetaBinomial"


@pytest.mark.parametrize(
    ("beliefs", "words"),
    [
        ("median = 0.25; P(p < 0.10) = 0.9", "'median = 0.25' and 'P.p < 0.10. = 0.9' contradict"),
        ("mean = 0.01; P(p > 0.5) = 0.1", "contradict"),
        ("mean = 0.1; sd = 0.4", r"m\^2 \+ s\^2 < m"),
        ("mean = 2; sd = 0.1", "support"),
        ("median = 0.2; P(p < 0.3) = 90", "between 0 and 1"),
        ("median = 0.2", "as many different beliefs"),
        ("typical = 0.2", "Write a belief as"),
    ],
)
def test_impossible_beliefs(beliefs, words):
    with pytest.raises(NotationError, match=words):
        elicit("p ~ Beta(a, b)", beliefs)


@pytest.mark.parametrize(
    ("family", "beliefs"),
    [
        ("x ~ Normal(m, s)", "mean = 10; median = 10"),
        ("x ~ Normal(m, s)", "P(x < 1) = 0.3; P(x > 1) = 0.7"),
        ("p ~ Beta(a, b)", "mean = 0.5; median = 0.5"),
    ],
)
def test_beliefs_that_say_the_same_fix_no_prior(family, beliefs):
    with pytest.raises(NotationError, match="Many distributions"):
        elicit(family, beliefs)


def test_the_mean_of_a_coin_is_its_probability():
    coin = "y ~ Bernoulli(p)"
    derived = elicit("p ~ Beta(a, b)", "mean(y) = 0.2; P(y = 0) = 0.8; sd = 0.1", likelihood=coin)
    assert params(derived) == pytest.approx([3, 12])
    with pytest.raises(NotationError, match="contradict"):
        elicit("p ~ Beta(a, b)", "mean(y) = 0.2; P(y = 0) = 0.7; sd = 0.1", likelihood=coin)


def test_a_count_takes_no_value_between_whole_numbers():
    count = "y ~ Binomial(20, p)"
    derived = elicit("p ~ Beta(a, b)", "mean = 0.2; sd = 0.1; P(y = 2.5) = 0", likelihood=count)
    assert params(derived) == [3, 12]
    with pytest.raises(NotationError, match="cannot hold"):
        elicit("p ~ Beta(a, b)", "mean = 0.2; P(y = 2.5) = 0.1", likelihood=count)


def test_a_numerical_fit_gives_no_more_digits_than_it_has():
    prior = elicit("p ~ Beta(a, b)", "P(p < 0.5) = 0.3; P(p < 0.9) = 0.8")
    a, b = (float(prior.number(10, name)) for name in "ab")
    assert stats.beta(a, b).cdf([0.5, 0.9]) == pytest.approx([0.3, 0.8], rel=1e-8)
    with pytest.raises(NotationError, match="found to 10 digits"):
        prior.number(20, "a")
