from math import cos, exp, pi, sqrt

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from symprior import (
    ImproperError,
    NonRegularError,
    UndecidedError,
    expect,
    fisher,
    jeffreys,
    probability,
    reference,
)
from tests.helpers import call, value

EULER = np.euler_gamma


@pytest.mark.parametrize(
    ("model", "point", "expected"),
    [
        ("x ~ 3 (3x)^(-a - 1) exp(-1/(3x))/Gamma(a); x > 0; a > 0", {"a": 1}, pi**2 / 6),
        ("y[i] ~ Bernoulli(p); i in 1..n", {"p": 0.2, "n": 8}, 50),
        ("y[i] ~ Poisson(r t[i]); i in 1..n; r > 0", {"r": 2, "sum_t": 7}, 3.5),
        (
            "x ~ Weibull(shape=k, scale=s)",
            {"k": 2, "s": 3},
            [[((1 - EULER) ** 2 + pi**2 / 6) / 4, (EULER - 1) / 3], [(EULER - 1) / 3, 4 / 9]],
        ),
        (
            "x ~ exp(-|x - m|/b)/(2b); x in R; m in R; b > 0",
            {"m": 1, "b": 2},
            [[0.25, 0], [0, 0.25]],
        ),
        ("x ~ exp(-m x) (m x)^(x - 1)/x!; x in 1..oo; 0 < m < 1", {"m": 0.2}, 6.25),
        ("x ~ Censored(Exponential(r), upper=2)", {"r": 0.5}, 4 * (1 - exp(-1))),
        ("x ~ Truncated(Exponential(r), upper=1)", {"r": 1}, 1 - exp(1) / (exp(1) - 1) ** 2),
        (
            "x ~ Mixture(w, Point(0), 1 - w, Exponential(r))",
            {"w": 0.2, "r": 2},
            [[6.25, 0], [0, 0.2]],
        ),
        ("(x, y, z) ~ Multinomial(n, p, q, r)", {"n": 3, "p": 0.2, "q": 0.3}, [[21, 6], [6, 16]]),
        ("(x, y) ~ BivariateNormal(0, 0, 1, 1, rho)", {"rho": 0.5}, 1.25 / 0.75**2),
        ("x ~ (1 + xi x)^(-1/xi - 1); x > 0; xi > 0", {"xi": 0.5}, 2 / 3),
        (
            "x ~ a (a + t x)^(x - 1) exp(-a - t x)/x!; x in 0..oo; a > 0; 0 < t < 1",
            {"a": 2, "t": 0.5},
            [[1 / 3, 2 / 3], [2 / 3, 16 / 3]],
        ),
        (
            "x ~ (1 - r^2)/(2 pi (1 + r^2 - 2 r cos(x - m))); -pi < x < pi; m in R; 0 < r < 1",
            {"m": 1, "r": 0.5},
            [[8 / 9, 0], [0, 32 / 9]],
        ),
        (
            "x ~ sinh(1)/(2 pi (cosh(1) - cos(x - m))); -pi < x < pi; m in R",
            {"m": 1},
            1 / (2 * np.sinh(1) ** 2),
        ),
        ("x ~ (1 + 0.6 cos(x - m))/(2 pi); 0 < x < 2 pi; m in R", {"m": 1}, 0.2),
        ("x ~ sqrt(2)/(pi (1 + (x - m)^4)); x in R; m in R", {"m": 1}, 1.5),
        ("x ~ Mixture(w, Point(0), 1 - w, Truncated(Poisson(2), lower=2))", {"w": 0.2}, 6.25),
        ("x ~ Mixture(w, Uniform(0, 1), 1 - w, Uniform(2, 4))", {"w": 0.2}, 6.25),
        ("x ~ Normal(a + b, 1); a in R; b in R", {"a": 0, "b": 0}, [[1, 1], [1, 1]]),
    ],
)
def test_information_in_closed_form(model, point, expected):
    derived = fisher(model)
    assert np.array(value(derived.result, **point)) == pytest.approx(np.array(expected))
    assert derived.check().passed


def test_a_huge_scale_inside_a_root():
    derived = fisher("y ~ Censored(Normal(m, 1e9), lower=0)")
    assert call(derived, m=0) * 1e18 == pytest.approx(0.5 + 1 / pi)


def test_only_entries_without_a_closed_form_stay_a_sum():
    derived = fisher("x ~ NegativeBinomial(r, p)")
    assert [entry.has(sp.Sum) for entry in derived.result] == [True, False, False, False]
    assert "no closed form" in str(derived)
    k = np.arange(400)
    expected = special.polygamma(1, 1.7) - special.polygamma(1, k + 1.7) @ stats.nbinom(
        1.7, 0.6
    ).pmf(k)
    assert derived.lambdify()(r=1.7, p=0.6)[0, 0] == pytest.approx(expected, rel=1e-10)


def test_a_moving_support_or_jump_is_not_regular():
    with pytest.raises(NonRegularError, match="moves with theta"):
        fisher("x ~ Uniform(0, theta)")
    with pytest.raises(NonRegularError, match="jumps"):
        fisher("x ~ Piecewise((1/(2t), x < t), (1/(2 - 2t), True)); 0 < x < 1; 0 < t < 1")
    assert value(fisher("x ~ Pareto(shape=a, scale=m)", wrt="a").result, a=2) == 0.25


def test_information_carries_the_condition_for_being_finite():
    conditions = fisher("x ~ GeneralizedNormal(m, 1, p)", wrt="m").conditions
    assert [value(conditions, p=p) for p in (0.4, 0.5, 0.6)] == [False, False, True]


def test_a_singular_matrix_has_no_prior():
    with pytest.raises(NonRegularError, match="not identifiable"):
        jeffreys("x ~ Poisson(a b); a > 0; b > 0")


@pytest.mark.parametrize(
    ("derive", "kernel"),
    [
        (lambda: jeffreys("x ~ Normal(m, s)"), lambda m, s: s**-2),
        (lambda: jeffreys("x ~ Normal(m, s)", independent=True), lambda m, s: 1 / s),
        (lambda: reference("x ~ Normal(m, s)"), lambda m, s: 1 / s),
        (lambda: jeffreys("x ~ Weibull(shape=m, scale=s)"), lambda m, s: 1 / s),
        (lambda: reference("x ~ Weibull(shape=m, scale=s)"), lambda m, s: 1 / (m * s)),
        (
            lambda: reference("x ~ Normal(m s, s); m in R", order="m, s"),
            lambda m, s: 1 / (s * sqrt(2 + m * m)),
        ),
        (
            lambda: reference("x ~ Gamma(m, s)", order=["s", "m"]),
            lambda m, s: sqrt(special.polygamma(1, m)) / s,
        ),
    ],
)
def test_improper_priors_drop_their_constants(derive, kernel):
    prior = derive()
    assert value(prior.result, m=1.5, s=2.5) == pytest.approx(kernel(1.5, 2.5))
    assert prior.distribution.proper is False


def test_a_proper_prior_is_normalised_and_named():
    law = jeffreys("y ~ Binomial(n, p)").distribution
    assert (law.name, list(law.params.values()), law.proper) == (
        "Beta",
        [sp.Rational(1, 2)] * 2,
        True,
    )
    assert law.pdf(0.3) == pytest.approx(1 / (pi * sqrt(0.21)))
    assert jeffreys("(x, y, z) ~ Multinomial(n, p, q, r)").distribution.name == "Dirichlet"


@pytest.mark.parametrize(
    ("model", "point", "expected"),
    [
        ("y ~ Normal(a, 1); a in R; a^2 < 4", {"a": 1}, 1 / 4),
        ("y ~ Normal(a, 1); a > 0; b > a", {"a": 1, "b": 5}, 1 / 5),
        ("y ~ Normal(a, 1); a > 0; b > 0; a b < 1", {"a": 0.1, "b": 5}, 5),
    ],
)
def test_a_prior_keeps_to_every_constraint_on_its_parameter(model, point, expected):
    assert call(jeffreys(model, wrt="a"), **point) == pytest.approx(expected)


def test_a_reference_prior_needs_the_matrix_to_factorise():
    with pytest.raises(UndecidedError, match="does not factorise"):
        reference("x ~ Beta(a, b)")


@pytest.mark.parametrize(
    ("formula", "model", "expected"),
    [
        ("log(1 - p)", "p ~ Beta(1, 3/2)", -2 / 3),
        ("sqrt(1 - p) p", "p ~ Uniform(0, 1)", 4 / 15),
        ("x^2", "x ~ Logistic(0, 1)", pi**2 / 3),
        ("x", "x ~ Gumbel(1, 2)", 1 + 2 * EULER),
        ("x", "x ~ SkewNormal(0, 1, 1)", 1 / sqrt(pi)),
        ("cos(x)", "x ~ Normal(1, 1)", cos(1) * exp(-0.5)),
        ("max(x - 1, 0)", "x ~ LogNormal(0, 1)", exp(0.5) * stats.norm.cdf(1) - 0.5),
        ("1/(1 + y)", "y ~ Binomial(80, 1/4)", (1 - 0.75**81) / 20.25),
        ("y", "y ~ Logarithmic(1/2)", stats.logser(0.5).mean()),
        ("y^2", "y ~ BetaNegativeBinomial(3, 5, 2)", stats.betanbinom(3, 5, 2).moment(2)),
        ("x", "x ~ x^2 exp(-x); x > 0", 3),
        ("x y", "(x, y) ~ x + y; 0 < x < 1; 0 < y < 1", 1 / 3),
        ("1/y", "y ~ exp(-y/2) (y/2)^(y - 1)/y!; y in 1..oo", 3 / 4),
        ("Phi(x)", "x ~ Normal(1, 2)", stats.norm.cdf(1 / sqrt(5))),
        ("1/(1 + x + x^2)", "x ~ Uniform(0, 1)", pi / sqrt(27)),
        ("log(x)/(1 + x)^2", "x ~ Uniform(0, 1)", -np.log(2)),
        # Each term diverges by itself.
        (
            "(1 - exp(-x))^2/x^2",
            "x ~ Exponential(1)",
            float(mpmath.quad(lambda x: mpmath.expm1(-x) ** 2 / x**2 * mpmath.exp(-x), [0, 1, 60])),
        ),
    ],
)
def test_expectations(formula, model, expected):
    assert float(expect(formula, model).lambdify()()) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("formula", "model", "exists", "fails"),
    [
        ("x^2", "x ~ StudentT(a)", 2.1, 2),
        ("exp(a x); a in R", "x ~ Laplace(0, 1)", -0.9, -1),
        ("x", "x ~ Zeta(a)", 2.1, 2),
        ("m", "t ~ Gamma(a, 1); m ~ Normal(0, precision=t)", 0.6, 0.5),
    ],
)
def test_an_expectation_carries_its_condition(formula, model, exists, fails):
    conditions = expect(formula, model).conditions
    assert value(conditions, a=exists) and not value(conditions, a=fails)


@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("x", "x ~ Cauchy(0, 1)"),
        ("1/x", "x ~ Normal(10, 1)"),
        ("(x - 1)^-2", "x ~ Uniform(0, 2)"),
        ("1/x", "x ~ Poisson(2)"),
        ("x", "x ~ 1/x; x > 0"),
    ],
)
def test_a_divergent_expectation_is_refused(formula, model):
    with pytest.raises(ImproperError):
        expect(formula, model)


@pytest.mark.parametrize(
    ("event", "model", "expected"),
    [
        ("y <= 4", "y ~ BetaBinomial(20, 1.41, 10.15)", stats.betabinom(20, 1.41, 10.15).cdf(4)),
        (
            "y > 90",
            "y ~ BetaBinomial(100, 1, 50)",
            stats.betabinom(100, 1, 50).pmf(range(91, 101)).sum(),
        ),
        ("y <= 500100", "y ~ Binomial(1e6, 0.5)", stats.binom(10**6, 0.5).cdf(500100)),
        ("|x| > 2", "x ~ StudentT(5)", 2 * stats.t(5).sf(2)),
        (
            "x < 0.1 or x > 0.9",
            "x ~ Beta(2, 3)",
            stats.beta(2, 3).cdf(0.1) + stats.beta(2, 3).sf(0.9),
        ),
        ("x < y", "x ~ Exponential(1); y ~ Exponential(3)", 0.25),
        ("x = 2", "x ~ Censored(Exponential(1), upper=2)", exp(-2)),
        ("x < -1", "x ~ Exponential(1)", 0),
    ],
)
def test_probabilities(event, model, expected):
    assert probability(event, model).lambdify()() == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_probability_with_a_symbolic_limit_is_piecewise():
    derived = probability("x < t; t in R", "x ~ Exponential(r)")
    assert call(derived, t=np.array([-1, 2]), r=3) == pytest.approx([0, 1 - exp(-6)])
