"""Posteriors against conjugate results and SciPy."""

from math import exp, lgamma, log, sqrt

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, stats

from symprior import ImproperError, NotationError, posterior, predictive
from tests.helpers import call, value
from tests.verbs.updating.helpers import named


@pytest.mark.parametrize(
    ("likelihood", "prior", "data", "family", "params"),
    [
        ("y ~ Bernoulli(p)", "p ~ Beta(2, 3)", [1, 0, 1], "Beta", [4, 4]),
        ("y ~ Geometric(p)", "p ~ Beta(2, 3)", [1, 4], "Beta", [4, 8]),
        ("y ~ Poisson(r)", "jeffreys", "3, 0, 5", "Gamma", [8.5, 3]),
        ("y ~ Exponential(r)", "r ~ Gamma(2, 1)", np.array([0.5, 1.25]), "Gamma", [4, 2.75]),
        ("y ~ Normal(m, 2)", "m ~ Normal(0, 1)", [1, 3], "Normal", [2 / 3, sqrt(2 / 3)]),
        ("y ~ Normal(1, var=v)", "v ~ InverseGamma(2, 3)", [0, 4], "InverseGamma", [3, 8]),
        ("y ~ Pareto(shape=a, scale=1)", "a ~ Gamma(1, 1)", [2, 3], "Gamma", [3, 1 + log(6)]),
        ("y ~ Uniform(0, t)", "t ~ Pareto(scale=1, shape=2)", [0.5, 3], "Pareto", [3, 4]),
        ("y ~ Normal(m, 1e9)", "m ~ Normal(0, 1e9)", [2], "Normal", [1, 1e9 / sqrt(2)]),
        ("y ~ Uniform(t, t + 1); t in R", "t ~ 1; t in R", [0.3, 0.9], "Uniform", [-0.1, 0.3]),
        (
            "y ~ Censored(Exponential(r), upper=2)",
            "r ~ Gamma(1, 1)",
            [0.5, 2, 1.5],
            "Gamma",
            [3, 5],
        ),
        (
            "y ~ Categorical(p, q, r)",
            "(p, q, r) ~ Dirichlet(1, 2, 3)",
            [1, 1, 3],
            "Dirichlet",
            [3, 2, 4],
        ),
        (
            "(a, b, c) ~ Multinomial(4, p, q, r)",
            "(p, q, r) ~ Dirichlet(1, 1, 1)",
            [[1, 3, 0], [2, 1, 1]],
            "Dirichlet",
            [4, 5, 2],
        ),
        (
            "y[i] ~ Poisson(r t[i]); i in 1..n",
            "r ~ Gamma(1, 1)",
            {"y": [2, 3], "t": [0.5, 2]},
            "Gamma",
            [6, 3.5],
        ),
        (
            "y ~ Normal(m, precision=t)",
            "t ~ Gamma(1, 1); m ~ Normal(0, precision=t)",
            [1, 2],
            "NormalGamma",
            [1, 3, 2, 2],
        ),
    ],
)
def test_posterior_families(likelihood, prior, data, family, params):
    derived = posterior(likelihood, prior, data=data)
    assert named(derived) == (family, params)
    assert derived.verdict == "passed"


def test_marginal_likelihood_and_weighted_mean():
    derived = posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)")
    point = {"a": 2, "b": 3, "n": 7, "y": 4}
    assert value(derived.quantities["marginal likelihood"], **point) == pytest.approx(
        stats.betabinom(7, 2, 3).pmf(4)
    )
    assert value(derived.quantities["mean"], **point) == 0.5
    assert "weights for the prior and the data" in derived.steps[-1].reason
    evidence = posterior("y ~ Normal(m, 2)", "m ~ Normal(0, 1)", data=[1, 3]).quantities[
        "marginal likelihood"
    ]
    assert float(evidence) == pytest.approx(
        stats.multivariate_normal([0, 0], [[5, 1], [1, 5]]).pdf([1, 3])
    )


def test_a_mixture_prior_gets_new_weights():
    law = posterior(
        "y ~ Binomial(10, p)", "p ~ Mixture(0.3, Beta(2, 8), 0.7, Beta(8, 2))", data=[3]
    ).distribution
    first, second = 0.3 * stats.betabinom(10, 2, 8).pmf(3), 0.7 * stats.betabinom(10, 8, 2).pmf(3)
    assert float(law.params["weight1"]) == pytest.approx(first / (first + second))
    spike = posterior(
        "y ~ Binomial(10, p)", "p ~ Mixture(0.2, Point(1/2), 0.8, Uniform(0, 1))", data=[3]
    )
    first, second = 0.2 * stats.binom(10, 0.5).pmf(3), 0.8 / 11
    assert spike.lambdify()(0.5) == pytest.approx(first / (first + second))


def test_an_improper_prior_gives_conditions_or_an_error():
    haldane = "p ~ 1/(p(1 - p)); 0 < p < 1"
    conditions = posterior("y ~ Binomial(n, p)", haldane).conditions
    assert [value(conditions, n=3, y=y) for y in range(4)] == [False, True, True, False]
    with pytest.raises(ImproperError, match="p → 0"):
        posterior("y ~ Binomial(5, p)", haldane, data=[0])
    with pytest.raises(ImproperError):
        predictive("y ~ Bernoulli(p)", haldane)


def test_a_normal_sample_needs_enough_unequal_data():
    conditions = posterior("y[i] ~ Normal(m, s); i in 1..n", "(m, s) ~ s^-a; a in R").conditions
    assert [value(conditions, n=n, a=1, S=S) for n, S in ((2, 1), (1, 1), (5, 0))] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("family", ["Gamma(a, b)", "Weibull(shape=a, scale=b)"])
def test_posteriors_without_a_closed_form_need_unequal_data(family):
    assert "not be all equal" in " ".join(
        str(posterior(f"y[i] ~ {family}; i in 1..n", "jeffreys")).split()
    )
    with pytest.raises(ImproperError):
        posterior(f"y ~ {family}", "jeffreys", data=[2, 2, 2])


def test_the_marginal_of_a_normal_mean_is_student():
    law = posterior("y ~ Normal(m, s)", "(m, s) ~ 1/s", data=[1, 2, 6]).distribution.marginal("m")
    assert law.name == "StudentT"
    assert law.interval() == pytest.approx(stats.t(2, 3, sqrt(7 / 3)).interval(0.95))


def test_updates_chain():
    first = posterior("y ~ Poisson(r)", "r ~ Gamma(1, 1)", data=[3])
    assert named(posterior("y ~ Poisson(r)", first, data=[4, 5])) == ("Gamma", [13, 4])
    symbolic = posterior("y[i] ~ Poisson(r); i in 1..n", "r ~ Gamma(a, b)")
    later = posterior("y ~ Poisson(r)", symbolic.distribution, data=[4])
    assert call(later, r=2, a=1, b=1, n=3, sum_y=5) == pytest.approx(
        stats.gamma(10, scale=0.2).pdf(2)
    )


def test_a_posterior_without_a_closed_form_still_has_numbers():
    derived = posterior("y ~ Poisson(r)", "r ~ LogNormal(0, 1)", data=[3, 4])
    assert derived.result.has(sp.Integral)

    def mass(upper, k=0):
        return integrate.quad(
            lambda r: r ** (7 + k) * exp(-2 * r) * stats.lognorm(1).pdf(r), 0, upper
        )[0]

    law = derived.distribution
    assert law.cdf(3) == pytest.approx(mass(3) / mass(80))
    assert mass(law.quantile(0.9)) / mass(80) == pytest.approx(0.9)
    assert float(law.mean()) == pytest.approx(mass(80, 1) / mass(80))
    assert law.to_scipy().cdf(3) == pytest.approx(mass(3) / mass(80))


def test_summaries_of_a_distribution():
    law, peer = (
        posterior("y ~ Poisson(r)", "r ~ Gamma(a, 1)", data=[2]).distribution,
        stats.gamma(3.5, scale=0.5),
    )
    assert law.quantile([1e-12, 0.5, 0.999], a=1.5) == pytest.approx(
        peer.ppf([1e-12, 0.5, 0.999]), rel=1e-9
    )
    assert law.sf(40, a=1.5) == pytest.approx(peer.sf(40), rel=1e-9)
    assert value(law.sd(), a=1.5) == pytest.approx(peer.std())
    low = optimize.brentq(lambda q: peer.pdf(peer.ppf(q)) - peer.pdf(peer.ppf(q + 0.9)), 1e-9, 0.09)
    assert law.interval(0.9, "highest-density", a=1.5) == pytest.approx(peer.ppf([low, low + 0.9]))
    with pytest.raises(NotationError, match="by keyword: a"):
        law.cdf(1)


def test_quantiles_where_scipy_or_a_table_would_slip():
    prior = posterior("y ~ Binomial(1, p)", "p ~ Beta(999, 1e9)", data=[1]).distribution
    assert prior.quantile(0.5) == pytest.approx(stats.gamma(1000).median() / (1e9 + 1000), rel=1e-6)
    counts = predictive("y ~ Binomial(20, p)", "p ~ Beta(1.41, 10.15)").distribution
    assert (
        counts.quantile([0.1, 0.5, 0.95]).tolist()
        == stats.betabinom(20, 1.41, 10.15).ppf([0.1, 0.5, 0.95]).tolist()
    )
    assert counts.pdf(0) == pytest.approx(
        exp(lgamma(30.15) + lgamma(11.56) - lgamma(31.56) - lgamma(10.15))
    )


@pytest.mark.parametrize("limit", ["c", "c[i]"])
def test_a_censored_sample_counts_its_censored_values(limit):
    model = f"y[i] ~ Censored(Exponential(r), upper={limit}); i in 1..n; {limit} > 0"
    derived = posterior(model, "r ~ Gamma(2, 1)")
    found = call(derived, r=0.7, n=5, sum_y=4, count_c_eq_y=2, c=1.5)
    assert found == pytest.approx(stats.gamma(5, scale=1 / 5).pdf(0.7))
    assert derived.check().passed


def test_directions_update_a_von_mises_prior():
    data = np.array([0.3, 1.2, -0.4])
    pull = 1 + 2 * np.exp(1j * data).sum()
    derived = posterior("y ~ VonMises(m, 2)", "m ~ VonMises(0, 1)", data=data)
    assert not derived.result.has(sp.Integral)
    assert derived.lambdify()(0.5) == pytest.approx(
        stats.vonmises(abs(pull), np.angle(pull)).pdf(0.5)
    )


def test_a_prior_on_a_few_points():
    prior = "p ~ Mixture(0.2, Point(0.3), 0.8, Point(0.5))"
    derived = posterior("y ~ Binomial(10, p)", prior, data=[7])
    weights = np.array([0.2, 0.8]) * stats.binom(10, [0.3, 0.5]).pmf(7)
    assert derived.lambdify()([0.3, 0.5, 0.4]) == pytest.approx([*weights / weights.sum(), 0])
    assert derived.check().passed


def test_a_likelihood_in_a_negative_parameter():
    derived = posterior("y ~ Uniform(t, 0)", "t ~ 1; t < 0", data=[-1, -2, -0.5])
    assert derived.lambdify()(-4) == pytest.approx(2 * 2**2 / 4**3)


def test_a_mass_that_became_a_decimal_keeps_fifty_digits():
    waits = ["1.3712", "2.2133", "0.4", "1.1", "0.77"]
    derived = posterior("y ~ Exponential(r)", "r ~ Uniform(0.5, 2.5)", data=", ".join(waits))
    assert not any(call.is_number for call in derived.result.atoms(sp.exp))
    with mpmath.workdps(60):
        total = sum(map(mpmath.mpf, waits))
        mass = mpmath.quad(lambda r: r**5 * mpmath.exp(-total * r), [0.5, 2.5])
        assert abs(derived.lambdify(digits=60)(1) * mass * mpmath.exp(total) - 1) < 1e-50


@pytest.mark.parametrize("law", ["Uniform(z, z + 1)", "1; z < y < z + 1"])
def test_a_variable_in_the_support_of_another_may_be_latent(law):
    with pytest.raises(NotationError, match="z is an argument of another variable"):
        posterior(f"z ~ Normal(m, 1); y ~ {law}", "m ~ Normal(0, 1)")
