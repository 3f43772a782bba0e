"""Narrow windows, distant peaks and extreme data, where quadrature and the check are strained."""

import mpmath
import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from symprior import SympriorError, expect, fisher, posterior, probability, propriety, transform


@pytest.mark.parametrize("scale", [1.1, 7])
@pytest.mark.slow
def test_a_window_just_below_a_summit(scale):
    level = round(scale / np.e * (1 - 1e-6), 10)
    left, right = (-scale * special.lambertw(-level / scale, k).real for k in (0, -1))
    inside = np.exp(-left) - np.exp(-right)
    hump, model = f"x exp(-x/{scale})", "x ~ Exponential(1)"
    assert float(probability(f"{hump} > {level}", model).number(12)) == pytest.approx(inside)
    outside = float(probability(f"{hump} < {level}", model).number(15))
    assert 1 - outside == pytest.approx(inside)
    assert float(expect(f"floor({hump}/{level})", model).number(12)) == pytest.approx(inside)


def test_an_edge_that_rounding_blurs():
    edges = [optimize.brentq(lambda z: np.expm1(z) - z - 1e-8, 0, e, xtol=1e-18) for e in (-1, 1)]
    expected = np.diff(stats.logistic(1.5).cdf(edges))[0]
    found = probability("exp(x + 0.5) - (x + 0.5) - 1 < a; a > 0", "x ~ Logistic(1, 1)")
    assert found.lambdify()(1e-8) == pytest.approx(expected, rel=1e-9)


def test_an_equation_between_kinks():
    found = probability("abs(x) + abs(x - 3) = 3", "x ~ Laplace(1, 4)")
    assert float(found.result) == pytest.approx(np.diff(stats.laplace(1, 4).cdf([0, 3]))[0])


def test_a_transformed_kernel_is_normalised_without_a_closed_form():
    mass = 2 * integrate.quad(lambda x: np.exp(-((x * x - 4) ** 2)), 0, 6, points=[2])[0]
    found = transform("x ~ exp(-(x^2 - 4)^2); x in R", "y = 2x + 1")
    assert found.lambdify()(-3) == pytest.approx(0.5 / mass)


@pytest.mark.parametrize("skew", ["erfc(-a x/sqrt(2))", "(1 + erf(a x/sqrt(2)))"])
def test_a_normal_tail_does_not_cancel(skew):
    def integrand(x):
        return 2 * x * x * mpmath.npdf(x) * mpmath.npdf(0.3 * x) ** 2 / mpmath.ncdf(-0.3 * x)

    found = fisher(f"x ~ exp(-x^2/2)/sqrt(2 pi) * {skew}; x in R; a in R")
    assert found.lambdify()(-0.3) == pytest.approx(float(mpmath.quad(integrand, [-20, 0, 20])))


def test_a_pole_that_only_one_value_has():
    is_proper = propriety("x ~ 1/(x^4 + (a - 3)^2); x in R; a in R").lambdify()
    assert list(is_proper([2.9, 3, 3.1])) == [True, False, True]


def test_a_kink_between_two_slopes():
    assert fisher("x ~ (10/7) exp(-max(2 (m - x), 5 (x - m))); x in R; m in R").result == 10


@pytest.mark.parametrize(("centre", "spread"), [(1.7e9, 1e-3), (1.7e12, 50), (1e100, 1e98)])
@pytest.mark.slow
def test_data_far_from_zero_are_checked(centre, spread):
    data = np.random.default_rng(0).normal(centre, spread, 200)
    params = posterior("y ~ Normal(m, var=v)", "(m, v) ~ 1/v", data=data).distribution.params
    assert float(params["scale"]) == pytest.approx(100 * np.var(data - centre), rel=1e-3)


def test_counts_in_the_trillions():
    data = np.random.default_rng(0).poisson(1e12, 20)
    law = posterior("y ~ Poisson(r)", "r ~ Gamma(2, 3)", data=data).distribution
    assert list(law.params.values()) == [2 + data.sum(), 23]


def test_a_shape_beyond_reach_is_refused():
    tail = probability("x < 0.3", "x ~ Beta(exp(t), exp(t)); t > 0").lambdify(digits=15)
    with pytest.raises(SympriorError):
        tail(1e12)


def test_a_mass_that_floats_blur_is_settled_in_mpmath():
    law = posterior("y ~ Poisson(10^8 r)", "jeffreys", data=[5 * 10**8]).distribution
    assert float(law.mean()) == pytest.approx(5.000000005, rel=1e-12)
