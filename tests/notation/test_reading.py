"""Notation as in books: each text has its plain twin's meaning, or an error with both readings."""

import numpy as np
import pytest
from scipy import integrate, stats

from symprior import (
    ImproperError,
    NotationError,
    expect,
    fisher,
    posterior,
    predictive,
    probability,
    propriety,
    transform,
)
from tests.helpers import value
from tests.notation.helpers import params


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("y ~ e^-βy; y > 0", r"e\^\(-β y\) or e\^\(-β\) \* y"),
        ("y ~ e^-y²/2; y > 0", r"e\^\(-y²/2\) or e\^\(-y²\)/2"),
        ("y ~ y^1/2; 0 < y < 1", r"y\^\(1/2\)"),
        ("y ~ y^-a-1; y > 1", r"y\^\(-a-1\)"),
        ("y ~ log 1/y; 0 < y < 1", r"log\(1/y\) or log\(1\)/y"),
        ("y ~ √2y; 0 < y < 1", r"√\(2y\) or √\(2\)y"),
        ("y ~ 10 % y; 0 < y < 1", "mod"),
        ("y ~ Beta(2, 2) Beta(3, 1); 0 < y < 1", "beta function"),
        ("y ~ 0.5 Beta(10, 20) + 0.5 y; 0 < y < 1", "beta function"),
        ("y ~ Beta(1, 2) + Beta(2, 1)", "add up to 2"),
        ("y ~ B(2, 3); 0 < y < 1", "Beta or Binomial"),
        ("y ~ t_3; y in R", "t_3 has no range"),
        ("y ~ Normal(f(x), 1)", "no function f"),
        ("y ~ foo exp(-bar y) baz; y > 0", "foo, bar and baz have no range"),
        ("(x, y) ~ a x y", "x and y have no range"),
        ("y ~ Poisson(g(t)); g(t) = 2 t", "function cannot be defined"),
        ("y ~ N(0, s^2); x ~ N(0, 10)", "var=10 or sd=10"),
        ("y ~ StudentT(3, 0, s^2)", r"scale=sqrt\(s\^2\)"),
        ("y^2 ~ ChiSquared(1); y in R", "positive root"),
        ("y ~ Censored(Exponential(1), event=d)", "only a posterior"),
        (r"y \sim \input{secret}", r"\\input has no meaning"),
        (r"y \sim y^10; 0 < y < 1", r"\^\{10\}"),
        (r"y \sim " + r"\frac{1}{" * 60 + "y" + "}" * 60, "nested"),
        (r"y \sim y" + r"\," * 3000, "limit"),
        ("y ~ Poisson(\theta)", "backslash"),
        ("y ~ Geometric(p); p + q = 1", "Solve this for one name"),
        ("y ~ N(m, 1); m<-2", "'=' or '< -'"),
        (r"y \sim Gamma(a^{(0)}, 1)", "power or a label"),
        ("f(y) = 2y, 0 < y < 1.   (2.1)", "number of an equation"),
        ("F(y) = y^2, 0 < y < 1", "distribution function"),
        ("y ~ N(0, v); v = s^2/4", "var=v or sd=v"),
        ("y ~ N(0, 10^6)", "var=10"),
        ("y ~ N(0, 1/tau)", "var=1/tau"),
        ("y ~ N(θ* - 1, 1)", "theta_star"),
        ("y ~ Poisson(λ_0t)", "λ_0 t"),
        ("y ~ Poisson(2x10^3)", "power of ten"),
        ("y ~ 1 + Poisson(2)", "stand alone"),
    ],
)
def test_what_has_two_readings_is_refused(model, words):
    with pytest.raises(NotationError, match=words):
        propriety(model)


@pytest.mark.parametrize(
    ("call", "peers"),
    [
        ("neg_binomial(3, 0.25)", [stats.nbinom(3, 0.25), stats.nbinom(3, 0.2)]),
        ("geom(0.3)", [stats.geom(0.3, loc=-1), stats.geom(0.3)]),
        ("burr(3, 2)", [stats.burr12(3, 2), stats.burr(3, 2)]),
        ("Gompertz(shape=0.5, rate=0.2)", [stats.gompertz(0.5, 0, 5), stats.gompertz(0.4, 0, 2)]),
        (
            "Weibull(shape=2, rate=0.25)",
            [stats.weibull_min(2, 0, 4), stats.weibull_min(2, 0, 2)],
        ),
        ("expon(0.5)", [stats.expon(0, 2), stats.expon(0.5)]),
    ],
)
def test_each_replacement_means_what_it_says(call, peers):
    with pytest.raises(NotationError) as caught:
        propriety(f"x ~ {call}")
    offers = str(caught.value).split("Write ")[1].split(", or ")
    for offer, peer in zip(offers, peers, strict=True):
        found = probability("x <= 2", "x ~ " + offer.split(" for ")[0])
        assert float(found.number(12)) == pytest.approx(peer.cdf(2))


def test_a_square_is_a_symbol_where_it_is_asked_for():
    assert value(fisher("y ~ N(0, sigma^2)").result, sigma=2) == 1 / 2
    information = fisher("y ~ N(0, σ₀²)", wrt="sigma_0^2")
    assert value(information.result, sigma2_0=2) == 1 / 8
    assert information.text(brief=True) == "I(σ₀²) = 1/(2σ₀⁴)"
    inverse = transform("tau ~ Gamma(3, 2)", "sigma^2 = 1/tau")
    assert inverse.distribution.marginal("σ²").mean() == 1


def test_a_variance_prints_as_one():
    found = posterior("y ~ N(theta, 2^2)", "theta ~ N(0, 2^2)", data=[3])
    assert "Normal(3/2, var=2)" in found.text(brief=True)
    assert params(found) == [1.5, np.sqrt(2)]


def test_names_that_are_also_words_or_constants():
    assert value(fisher("y ~ Bernoulli(OR/(1 + OR)); OR > 0").result, OR=1) == 1 / 4
    assert value(fisher("y ~ Poisson(E theta)", wrt="theta").result, E=6, theta=2) == 3
    assert value(probability("x > 1 OR x < 0", "x ~ Uniform(-1, 3)").result) == 3 / 4
    assert value(fisher("y ~ Poisson(μ₀); mu_0 > 1").result, mu0=4) == 1 / 4


def test_events():
    assert value(probability("x % 2 = 1", "x ~ Binomial(2, 1/4)").result) == 3 / 8
    assert value(probability("not (x > 1 or x < 0)", "x ~ Uniform(-1, 3)").result) == 1 / 4
    with pytest.raises(NotationError, match="given"):
        probability("(x > 2) | (x > 1)", "x ~ Exponential(1)")
    with pytest.raises(NotationError, match="X is not in the model"):
        expect("X^2", "x ~ Normal(0, 1)")


def test_an_expectation_may_be_written_out():
    for text in ("E[x^2]", r"\mathbb{E}\left[x^2\right]", "E(x^2)", "E[x]"):
        assert expect(text, "x ~ Bernoulli(1/4)").result * 4 == 1
    assert expect("X", "P(X = k) = 1/3, k = 1, 2, 3").result == 2
    assert expect("2 E[x^2]", "x ~ N(0, 1)").result == 2


@pytest.mark.parametrize(
    ("model", "data", "words"),
    [
        ("y ~ Poisson(r e)", {"y": [1, 2], "e": [3, 4]}, "Euler"),
        ("y ~ Poisson(r)", {"y": [0, 1, 2], "n": [10, 5, 1]}, "as many as its n"),
        ("y ~ Poisson(r)", "id,y\n1,1\n2,2\n3,9\nMax,9\n", "summary"),
        ("y ~ Poisson(r)", '"2019"\n5\n4\n', "header or an observation"),
        ("y ~ Poisson(r t)", "Y,T\n3,10\n4,12", "symbol t"),
    ],
)
def test_data_with_two_readings_are_refused(model, data, words):
    with pytest.raises(NotationError, match=words):
        posterior(model, "r ~ Gamma(1, 1)", data=data)


def test_an_index_is_a_value():
    assert value(fisher("y[i] ~ Poisson(r i); i in 1..n").result, r=2, n=4) == 5
    assert fisher("y_i ~ Poisson(r^i), i = 1..n").evaluate(r=2, n=3) == pytest.approx(22.5)
    later = predictive("y[i] ~ Poisson(r i); i in 1..n", "r ~ Gamma(1, 1)", data=[1, 2, 3])
    assert later.evaluate(y=2, i=4) == pytest.approx(stats.nbinom(7, 7 / 11).pmf(2))


def test_latent_variables_are_integrated_out():
    model = "y[j] ~ Normal(theta[j], 1); theta[j] ~ Normal(mu, tau); j in 1..J"
    with pytest.raises(NotationError, match="observed='y'"):
        posterior(model, "(mu, tau) ~ 1/tau")
    with pytest.raises(ImproperError):
        posterior(model, "(mu, tau) ~ 1/tau", observed="y")
    found = posterior(model + "; tau = 2", "mu ~ Flat", data={"y": [1, 2, 6]})
    assert params(found) == [3, np.sqrt(5 / 3)]
    both = posterior(model + "; tau = 2", "mu ~ Flat", data={"y": [1, 2], "theta": [0, 8]})
    assert params(both) == [4, np.sqrt(2)]
    assert value(fisher("y ~ Binomial(m, p); m ~ Poisson(3)", observed="y").result, p=0.5) == 6
    with pytest.raises(NotationError, match="may share one r"):
        posterior("y ~ Poisson(r); r ~ Exp(b)", "b ~ Exp(1)", data={"y": [1, 2]})


def test_censoring_by_a_column():
    data = {"t": [2, 5, 3], "d": [1, 0, 1]}
    model = "t ~ Censored(Geometric(p), event=d)"
    assert params(posterior(model, "p ~ Beta(1, 1)", data=data)) == [3, 12]
    with pytest.raises(NotationError, match="column d"):
        posterior(model, "p ~ Beta(1, 1)", data=data["t"])


def test_a_prior_may_have_mass_where_the_likelihood_is_a_point():
    found = posterior("y ~ Binomial(3, k/4)", "k ~ DiscreteUniform(0, 4)", data=[3])
    assert found.evaluate(k=[0, 1, 4]) == pytest.approx([0, 0.01, 0.64])
    with pytest.raises(NotationError, match="point mass s = 0"):
        posterior("y ~ N(0, s)", "s ~ 0.5 Point(0) + 0.5 Exp(1)")
    with pytest.raises(NotationError, match="impossible"):
        posterior("y ~ Bernoulli(p)", "p ~ Bernoulli(1/2)", data=[0, 1])


def test_a_list_of_results_is_independent():
    arms = [
        posterior(f"y ~ Binomial(10, {p})", f"{p} ~ Beta(1, 1)", data=[y])
        for p, y in (("a", 2), ("b", 5))
    ]
    expected = integrate.quad(lambda a: stats.beta.pdf(a, 3, 9) * stats.beta.sf(a, 6, 6), 0, 1)[0]
    assert float(probability("b > a", arms).number(12)) == pytest.approx(expected)
    with pytest.raises(NotationError, match="of its own"):
        expect("a", [arms[0], arms[0]])


def test_a_result_reads_back_as_sympy_prints_it():
    for found in (
        expect("1/(1 + x)", "x ~ Exponential(1)"),
        expect("1/x", "x ~ DiscreteUniform(1, n)"),
        posterior("y ~ Cauchy(m, 1)", "m ~ Normal(0, 1)", data=[1]),
        posterior("y[i] ~ Weibull(shape=k, scale=1); i in 1..n", "k ~ Exponential(1)"),
        propriety("x ~ 1/(x^a log(x)^b); x > e"),
    ):
        assert found.compare(str(found.result)).verdict == "equal"
