import math
import pickle
from random import Random

import mpmath
import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy import integrate, special, stats

from symprior import ImproperError, NotationError, UndecidedError, bayes_factor
from tests.verbs.evidence.models import COIN, NORMAL, number

FAIR = stats.binom.pmf(15, 20, 0.5)
UNIT = "y ~ Normal(mu, 1)"
SAMPLE = [1, 2, 0.5]


@pytest.mark.parametrize("null", ["p ~ Point(1/2)", "p = 0.5", "p ~ δ(1/2)", "p ~ Dirac(1/2)"])
def test_a_point_null(null):
    factor = bayes_factor(COIN, "p ~ Uniform(0, 1)", null, [15])
    assert factor.result == sp.Rational(2**20, 21 * math.comb(20, 15))
    assert factor.quantities["evidence 1"] == sp.Rational(1, 21)
    assert number(factor, "evidence 0") == approx(FAIR)
    assert number(factor, "log factor") == approx(-math.log(21 * FAIR))


def beta_evidence(a, b):
    return stats.betabinom.pmf(15, 20, a, b)


@pytest.mark.parametrize(
    ("prior", "evidence"),
    [
        ("p ~ p^2 (1 - p)", beta_evidence(3, 2)),
        ("jeffreys", beta_evidence(0.5, 0.5)),
        ("p ~ 1; 1/2 < p < 1", 2 * stats.beta.sf(0.5, 16, 6) / 21),
        (
            "p ~ 0.25 Beta(1, 2) + 0.75 Beta(3, 1)",
            (beta_evidence(1, 2) + 3 * beta_evidence(3, 1)) / 4,
        ),
        ("p ~ Mixture(1/2, Point(1/2), 1/2, Uniform(0, 1))", (FAIR + 1 / 21) / 2),
        ("p = 3/4", stats.binom.pmf(15, 20, 0.75)),
    ],
)
def test_each_kind_of_prior(prior, evidence):
    factor = bayes_factor(COIN, prior, "p = 1/2", [15])
    assert number(factor, "evidence 1") == approx(evidence)
    assert number(factor) == approx(evidence / FAIR)


def test_a_symbolic_sample_takes_observations_or_statistics():
    factor = bayes_factor(NORMAL, "mu ~ Normal(m, tau)", "mu = mu0")
    spread = 4 * np.eye(3) + 9
    one = stats.multivariate_normal([1] * 3, spread).pdf(SAMPLE)
    expected = one / stats.norm.pdf(SAMPLE, -1, 2).prod()
    values = {"sigma": 2, "tau": 3, "m": 1, "mu0": -1}
    assert factor.evaluate(y=SAMPLE, **values) == approx(expected)
    assert pickle.loads(pickle.dumps(factor)).evaluate(y=SAMPLE, **values) == approx(expected)
    stated = {"n": 3, "ybar": "7/6", **values}
    from_statistics = bayes_factor(NORMAL, "mu ~ Normal(m, tau)", "mu = mu0", stated)
    assert number(from_statistics) == approx(expected)
    assert list(from_statistics.quantities) == ["log factor"]  # the spread was not given


def test_a_kernel_that_is_proper_under_a_condition():
    factor = bayes_factor("y ~ Poisson(r)", "r ~ r^(a - 1) exp(-r)", "r = 2")
    assert factor.conditions == (sp.Symbol("a") > 0)
    expected = stats.nbinom.pmf(4, 2.5, 0.5) / stats.poisson.pmf(4, 2)
    assert factor.evaluate(y=4, a=2.5) == approx(expected)


@pytest.mark.parametrize("null", ["p1 = p2; p1 ~ Beta(1, 1)", "p1 = p2 = p; p ~ Beta(1, 1)"])
def test_two_proportions(null):
    likelihood = "y1 ~ Binomial(10, p1); y2 ~ Binomial(12, p2)"
    factor = bayes_factor(likelihood, "(p1, p2) ~ Flat", null, {"y1": 2, "y2": 9})
    assert number(factor) == approx(special.beta(3, 9) * special.beta(10, 4) / special.beta(12, 12))


def test_data_by_position_follow_the_first_likelihood():
    likelihood, exchanged = "a ~ Poisson(r); b ~ Poisson(1)", "b ~ Poisson(1); a ~ Poisson(3)"
    factor = bayes_factor(likelihood, "r = 2", None, [[4, 0]], likelihood0=exchanged)
    assert number(factor) == approx(stats.poisson.pmf(4, 2) / stats.poisson.pmf(4, 3))


def test_two_likelihoods_keep_their_constants():
    y = [3, 0, 5]
    poisson = math.gamma(10) / 4**10 / special.factorial(y).prod()
    expected = poisson / special.beta(4, 9)
    priors = ("r ~ Gamma(2, 1)", "p ~ Beta(1, 1)")
    factor = bayes_factor("y ~ Poisson(r)", *priors, y, likelihood0="y ~ Geometric(p)")
    assert number(factor) == approx(expected)
    of_symbols = bayes_factor(
        "y[i] ~ Poisson(r); i in 1..n", *priors, likelihood0="y[i] ~ Geometric(p); i in 1..n"
    )
    assert of_symbols.evaluate(y=y) == approx(expected)
    with pytest.raises(UndecidedError, match="statistics do not fix"):
        bayes_factor(
            "y ~ Poisson(r)", *priors, {"n": 3, "sum_y": 8}, likelihood0="y ~ Geometric(p)"
        )


@pytest.mark.parametrize("data", [[3, 0, 5], {"n": 3, "sum_y": 8}])
def test_a_null_with_no_parameter(data):
    null = "y ~ Poisson(2)"
    factor = bayes_factor("y ~ Poisson(r)", "r ~ Gamma(2, 1)", None, data, likelihood0=null)
    assert number(factor) == approx(math.gamma(10) / 4**10 / (2**8 * math.exp(-6)))


def test_two_spreads_get_two_names():
    null = "y[i] ~ Normal(mu, 1); i in 1..n"
    prior = "mu ~ Normal(0, 1)"
    factor = bayes_factor("y[i] ~ LogNormal(mu, 1); i in 1..n", prior, prior, likelihood0=null)
    law = stats.multivariate_normal(np.zeros(3), np.eye(3) + 1)
    y = np.array([1.5, 2, 0.7])
    assert factor.evaluate(y=y) == approx(law.pdf(np.log(y)) / y.prod() / law.pdf(y))


def test_an_integral_with_no_closed_form_stays():
    factor = bayes_factor(UNIT, "mu ~ Cauchy(0, 1)", "mu = 0", [1.5, 2])
    assert factor.result.has(sp.Integral)
    expected, _ = integrate.quad(lambda m: math.exp(3.5 * m - m * m) * stats.cauchy.pdf(m), -20, 20)
    assert factor.evaluate() == approx(expected)


def test_a_million_observations_keep_their_digits():
    y = np.arange(10**6) % 5 < 3
    factor = bayes_factor("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", "p = 1/2", y.astype(int))
    with mpmath.workdps(40):
        expected = mpmath.beta(600_001, 400_001) * mpmath.mpf(2) ** 10**6
        assert abs(mpmath.mpf(factor.number(20)) / expected - 1) < 1e-18
        assert float(factor.quantities["log factor"]) == approx(mpmath.log(expected), rel=1e-14)


def test_a_shared_improper_prior_cancels_whatever_its_constant():
    one, zero = "mu ~ Normal(0, sigma); sigma ~ 3/sigma", "mu = 0; sigma ~ 1/(2 sigma)"
    factor = bayes_factor(NORMAL, one, zero, SAMPLE)
    squares, total = np.dot(SAMPLE, SAMPLE), sum(SAMPLE)
    assert number(factor) == approx((1 - total**2 / (4 * squares)) ** -1.5 / 2)
    assert list(factor.quantities) == ["log factor"]


@pytest.mark.parametrize(
    ("one", "zero", "words"),
    [
        ("(mu, sigma) ~ 1/sigma", "mu = 0; sigma ~ 1/sigma", "mu is improper in one model"),
        ("jeffreys", "mu = 0; sigma = 1", "improper in one model"),
        ("mu = 1; sigma ~ Gamma(1, 1)", "mu = 0; sigma ~ 1/sigma", "improper in one model"),
        ("mu = 1; sigma ~ 1/sigma^2", "mu = 0; sigma ~ 1/sigma", "differ"),
        ("mu ~ 1; mu > 0; sigma = 1", "mu ~ 1; mu < 0; sigma = 1", "differ"),
        ("mu = 1; sigma ~ sigma^3", "mu = 0; sigma ~ sigma^3", "infinite"),
    ],
)
def test_other_improper_priors_are_refused(one, zero, words):
    with pytest.raises(ImproperError, match=words):
        bayes_factor(NORMAL, one, zero, SAMPLE)


def test_a_certain_outcome():
    swans = ("y ~ Bernoulli(p)", "p = 1", "p ~ Uniform(0, 1)")
    assert bayes_factor(*swans, [1, 1, 1, 1]).result == 5
    refuted = bayes_factor(*swans, [1, 1, 0, 1])
    assert (refuted.result, refuted.quantities["log factor"]) == (0, -sp.oo)


@pytest.mark.parametrize("narrow", ["theta = 1", "theta ~ Uniform(0, 1)"])
def test_data_that_one_model_rules_out(narrow):
    model, wide, y = "y ~ Uniform(0, theta)", "theta ~ Exponential(1)", [1.5, 0.2]
    assert bayes_factor(model, narrow, wide, y).result == 0
    with pytest.raises(NotationError, match="impossible under model 0"):
        bayes_factor(model, wide, narrow, y)
    with pytest.raises(NotationError, match="0/0"):
        bayes_factor(model, narrow, narrow, y)


def test_a_formula_holds_only_within_both_supports():
    model = "y[i] ~ Uniform(0, theta); i in 1..n"
    factor = bayes_factor(model, "theta ~ Pareto(scale=1/2, shape=2)", "theta = 2")
    assert factor.evaluate(max_y=1.5, n=2) == approx(4 * 0.5 / (4 * 1.5**4))
    with pytest.raises(NotationError):
        factor.evaluate(max_y=3, n=2)


def test_sums_do_not_show_that_data_are_within_a_support():
    priors = ("r ~ Gamma(1, 1)", "mu ~ Normal(0, 1)")
    with pytest.raises(UndecidedError, match="min_y"):
        data = {"n": 3, "ybar": 1, "S": 20}
        bayes_factor("y ~ Exponential(r)", *priors, data, likelihood0=UNIT)


@pytest.mark.parametrize(
    ("zero", "likelihood0", "words"),
    [
        ("r ~ Gamma(1, 1)", "y ~ Poisson(r)", "a probability"),
        ("r ~ Gamma(1, 1)", "x ~ Exponential(r)", "same observations"),
        ("r = 1", "y ~ Censored(Exponential(r), upper=5)", "a probability"),
        ("mu = 0", None, "sigma has a prior in one model"),
        ("mu = 0; sigma = -1", None, "fixes sigma at -1"),
        ("mu = 0; sigma = 0", None, "fixes sigma at 0"),
        ("mu ~ Normal(0, 1); sigma ~ Point(mu)", None, "fixes sigma at mu"),
        ("mu = y; sigma = 1", None, "depend on the observation"),
        ("mu ~ exp(-mu^2/sigma^2); sigma ~ Gamma(1, 1)", None, "depends on sigma"),
    ],
)
def test_models_that_cannot_be_compared(zero, likelihood0, words):
    one = "mu ~ Normal(0, 1); sigma ~ Gamma(1, 1)"
    with pytest.raises(NotationError, match=words):
        bayes_factor("y ~ Normal(mu, sigma)", one, zero, [1], likelihood0=likelihood0)


@pytest.mark.parametrize("seed", range(4))
def test_seeded_counts_against_scipy_and_with_the_models_exchanged(seed):
    rng = Random(seed)
    a, b, rate = (rng.randint(1, 12) / 4 for _ in range(3))
    y = [rng.randint(0, 6) for _ in range(rng.randint(1, 5))]
    priors = (f"r ~ Gamma({a}, {b})", f"r = {rate}")
    # The evidence is the product of the predictives, each given the earlier observations.
    steps = [stats.nbinom.pmf(k, a + sum(y[:i]), (b + i) / (b + i + 1)) for i, k in enumerate(y)]
    factor = bayes_factor("y ~ Poisson(r)", *priors, y)
    assert number(factor) == approx(np.prod(steps / stats.poisson.pmf(y, rate)))
    assert number(bayes_factor("y ~ Poisson(r)", *priors[::-1], y)) == approx(1 / number(factor))


def test_the_page_has_a_shared_likelihood_once():
    page = bayes_factor(COIN, "p ~ Uniform(0, 1)", "p = 1/2", [15]).text()
    assert page.startswith("Bayes factor for p ~ Uniform(0, 1) against p = 1/2")
    assert page.count("the likelihood") == 1
    assert f"c = {math.comb(20, 15)}" in page
    assert "m₀ = L(1/2)" in page
