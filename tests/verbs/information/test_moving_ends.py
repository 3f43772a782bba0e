"""The information where an end of the support moves with a parameter."""

from functools import cache
from math import exp, pi

import mpmath
import numpy as np
import pytest

from symprior import NonRegularError, UndecidedError, fisher, jeffreys, reference
from tests.helpers import call, value

SHIFTED_GAMMA = "x ~ b^a (x - m)^(a - 1) exp(-b (x - m))/Gamma(a); x > m; a > 0; b > 0; m in R"
SHIFTED_WEIBULL = "x ~ k (x - m)^(k - 1) exp(-(x - m)^k); x > m; k > 0; m in R"
SCALED_BETA = "x ~ b (t - x)^(b - 1)/t^b; 0 < x < t; b > 0; t > 0"


@pytest.mark.parametrize(
    ("model", "wrt", "point", "expected", "boundary"),
    [
        (
            SHIFTED_GAMMA,
            "a, b, m",
            {"a": 3, "b": 2},
            [[pi**2 / 6 - 1.25, -0.5, 1], [-0.5, 0.75, -1], [1, -1, 4]],
            {"a": 2},
        ),
        (SHIFTED_WEIBULL, "m", {"k": 4}, 9 * pi**0.5, {"k": 2}),
        (SCALED_BETA, "t", {"b": 3, "t": 2}, 0.75, {"b": 2}),
        (
            "x ~ b (x - m)^(b - 1)/(1 + (x - m)^b)^2; x > m; b > 0; m in R",
            "m",
            {"b": 4},
            2.5 * pi,
            {"b": 2},
        ),
        (
            "x ~ Piecewise(((x - m)^(a - 1) exp(m - x)/Gamma(a), x > m), (0, True)); x in R; a > 0",
            "m",
            {"a": 4},
            0.5,
            {"a": 2},
        ),
        (
            "y[i] ~ (y[i] - b t[i])^(a - 1) exp(b t[i] - y[i])/Gamma(a); y[i] > b t[i]; a > 0; "
            "i in 1..n",
            "b",
            {"a": 4, "sum_t_2": 6},
            3,
            {"a": 2},
        ),
        ("x ~ GEV(m, 2, xi); xi < 0", "m", {"xi": -0.25}, 0.75**2 * pi**0.5 / 4, {"xi": -0.5}),
    ],
)
def test_a_power_at_the_end_gives_a_condition(model, wrt, point, expected, boundary):
    derived = fisher(model, wrt=wrt)
    assert np.array(value(derived.result, **point)) == pytest.approx(np.array(expected))
    ((name, edge),) = boundary.items()
    truths = [value(derived.conditions, **{name: edge + step}) for step in (-0.01, 0, 0.01)]
    assert truths == [False, False, True]
    assert "no boundary" in " ".join(str(derived).split())


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("x ~ exp(-log(x - m)^2/2)/((x - m) sqrt(2 pi)); x > m; m in R", 2 * exp(2)),
        ("x ~ (x - m)^(-3/2) exp(-1/(2 (x - m)))/sqrt(2 pi); x > m; m in R", 10.5),
        ("x ~ 2 (x - m)^(-3) exp(-(x - m)^(-2)); x > m; m in R", 9),
        ("x ~ 15/16 * (1 - (x - m)^2)^2; m - 1 < x < m + 1; m in R", 10),
    ],
)
def test_a_fast_decay_needs_no_condition(model, expected):
    derived = fisher(model)
    assert value(derived.result) == pytest.approx(expected)
    assert value(derived.conditions)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("x ~ Uniform(0, t)", "does not vanish"),
        ("x ~ exp(m - x); x > m; m in R", "does not vanish"),
        ("x ~ GPD(m, s, xi)", r"does not vanish.*wrt=\['s', 'xi'\]"),
        ("x ~ (c + (t - x)^2)/(c t + t^3/3); 0 < x < t; c >= 0; t > 0", "does not vanish"),
        ("(x, y) ~ 2/t^2; 0 < x < y < t; t > 0", "does not vanish"),
        ("x ~ 2 sqrt(r^2 - x^2)/(pi r^2); -r < x < r; r > 0", "too slowly"),
        ("x ~ Triangular(lower=a, upper=b, mode=c)", r"too slowly.*wrt=\['c'\]"),
        ("x ~ GEV(m, s, -1/2)", "too slowly"),
        ("x ~ Censored(Exponential(r), upper=c)", "point mass"),
    ],
)
def test_an_abrupt_end_is_refused_with_its_cause(model, cause):
    with pytest.raises(NonRegularError, match=cause):
        fisher(model)


def test_a_shape_that_is_neither_signed_nor_one_symbol_is_refused():
    with pytest.raises(UndecidedError, match="sign of k - 1"):
        fisher("x ~ GPD(0, s, k - 1)")


@pytest.mark.parametrize(
    "model",
    ["x ~ GPD(0, s, xi)", "x ~ (1 + xi x/s)^(-1/xi - 1)/s; x > 0; 1 + xi x/s > 0; s > 0; xi in R"],
)
def test_the_generalised_pareto_with_a_real_shape(model):
    derived = fisher(model, wrt="s, xi")
    for xi in (-0.3, 0, 0.7):
        expected = np.array([[(1 + xi) / 4, 1 / 2], [1 / 2, 2]]) / ((1 + xi) * (1 + 2 * xi))
        assert call(derived, s=2, xi=xi) == pytest.approx(expected)
    assert [value(derived.conditions, xi=xi) for xi in (-0.5, -0.4, 0, 3)] == [False] + 3 * [True]


def test_orthogonal_parameters_are_checked_beside_the_boundary():
    derived = fisher("x ~ GPD(0, v/(1 + xi), xi); xi > -1; v > 0", wrt="v, xi")
    assert call(derived, v=1, xi=-0.25) == pytest.approx(np.diag([2, 16 / 9]))


def test_the_priors_of_the_generalised_pareto():
    prior = jeffreys("x ~ GPD(0, s, xi)")
    ratio = value(prior.result, s=2, xi=4) / value(prior.result, s=1, xi=0)
    assert ratio == pytest.approx(1 / 30)
    prior = reference("x ~ GPD(0, s, xi); xi < 0", order="xi, s")
    ratio = value(prior.result, s=2, xi=-0.4) / value(prior.result, s=1, xi=-0.1)
    assert ratio == pytest.approx(0.75)


@cache
def extreme_value_information(xi):
    """By differences of the log density, over the Gumbel variable g that x is a function of."""

    def log_density(x, m, s, k):
        g = mpmath.log1p(k * (x - m) / s) / k if k else (x - m) / s
        return -mpmath.log(s) - (1 + k) * g - mpmath.exp(-g)

    def scores(g):
        x = mpmath.expm1(xi * mpmath.mpf(g)) / xi if xi else mpmath.mpf(g)
        centre = mpmath.matrix([0, 1, xi])
        steps = (mpmath.eye(3)[:, j] * mpmath.mpf("1e-25") for j in range(3))
        rises = (log_density(x, *(centre + h)) - log_density(x, *(centre - h)) for h in steps)
        return [float(rise / 2e-25) for rise in rises]

    g = np.arange(-5, 70, 0.2)
    with mpmath.workdps(60):
        each = np.array([scores(point) for point in g])
    return each.T * (0.2 * np.exp(-g - np.exp(-g))) @ each


@pytest.mark.slow
def test_the_extreme_value_with_a_real_shape():
    derived = fisher("x ~ GEV(m, s, xi)", timeout=None)
    for xi in (-0.2, 0, 0.3):
        expected = extreme_value_information(xi)
        assert np.array(value(derived.result, s=1, xi=xi)) == pytest.approx(expected)
    assert value(derived.result, s=1, xi=0)[0][1] == pytest.approx(np.euler_gamma - 1)
    assert not value(derived.conditions, xi=-0.5)


@pytest.mark.slow
def test_the_extreme_value_prior_is_steady_where_it_cancels():
    prior = jeffreys("x ~ GEV(m, s, xi)", check=False, timeout=None).lambdify()
    roots = [np.linalg.det(extreme_value_information(xi)) ** 0.5 for xi in (0, 0.3)]
    near_zero = prior(m=0, s=1, xi=[0, 1e-12, -1e-20, 1e-40]) / prior(m=0, s=1, xi=0.3)
    assert near_zero == pytest.approx(roots[0] / roots[1])
