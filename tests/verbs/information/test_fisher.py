"""The Fisher information, and the models that have none."""

from math import exp, pi

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from symprior import (
    NonRegularError,
    fisher,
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
    if "Bivariate" not in model:  # double integrals at 20 digits are slow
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


def test_a_corner_in_a_parameter_is_left_out():
    derived = fisher("x ~ Exponential(1 + |t|); t in R")
    assert [value(derived.conditions, t=t) for t in (-1, 0, 1)] == [True, False, True]
    assert value(derived.result, t=-1) == 0.25
