import random
import threading

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats

from symprior import (
    NotationError,
    UndecidedError,
    expect,
    fisher,
    jeffreys,
    predictive,
    probability,
    transform,
)


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(80):
        yield


@pytest.fixture(scope="module")
def beta_binomial():
    return predictive("y ~ Binomial(n, p)", "p ~ Beta(a, b)")


def log_beta_binomial(y, n, a, b):
    y, n, a, b = map(mpmath.mpf, (y, n, a, b))
    return mpmath.log(mpmath.binomial(n, y) * mpmath.beta(a + y, b + n - y) / mpmath.beta(a, b))


def test_the_beta_binomial_at_every_scale(beta_binomial):
    rng = random.Random(0)
    rows = [(5, 10, 1e12, 1e12), (5e8, 1e9, 2, 3), (100, 200, 2, 3), (0, 1, 1e-300, 1)]
    rows += [
        (
            round((n := round(10 ** rng.uniform(0, 10))) * rng.random()),
            n,
            10 ** rng.uniform(-8, 13),
            10 ** rng.uniform(-8, 13),
        )
        for _ in range(150)
    ]
    logs = [log_beta_binomial(*row) for row in rows]
    columns = np.array(rows, float).T
    assert beta_binomial.lambdify()(*columns) == pytest.approx(
        [float(mpmath.exp(v)) for v in logs], rel=1e-8, abs=1e-315
    )
    assert beta_binomial.lambdify(log=True)(*columns) == pytest.approx(
        [float(v) for v in logs], rel=1e-8, abs=1e-70
    )


@pytest.mark.parametrize("a", [2, 1e6, 1e12, 1e16, 1e100])
def test_cancellation(a):
    with mpmath.workdps(400):
        expected = float(mpmath.psi(1, a) - 1 / mpmath.mpf(a))
    assert fisher("x ~ Gamma(shape=a, rate=a)").lambdify()(a) == pytest.approx(
        expected, rel=1e-8, abs=0
    )


def test_a_removable_singularity():
    function = fisher("x ~ Kumaraswamy(1 a, b); a > 0").lambdify()
    expected = mpmath.quad(
        lambda x: (1 + mpmath.log(x) * (1 - x / (1 - x))) ** 2 * 2 * (1 - x), [0, 1]
    )
    assert function(1, [2, 2 + 1e-13])[:, 0, 0] == pytest.approx([float(expected)] * 2, rel=1e-8)


def test_far_tails_and_the_ends_of_a_support():
    logistic = transform("p ~ Uniform(0, 1)", "y = logit(p)")
    assert logistic.lambdify()([-700, 800, np.inf]).tolist() == [
        pytest.approx(np.exp(-700), rel=1e-8, abs=0),
        0,
        0,
    ]
    assert logistic.lambdify(log=True)(1e6) == pytest.approx(-1e6)
    beta = transform("x ~ Beta(a, 2)", "y = x").lambdify()
    assert beta([0, 0, 0, 1, -1, 2], [0.5, 1, 2, 2, 2, 2]).tolist() == [
        np.inf,
        pytest.approx(2),
        0,
        0,
        0,
        0,
    ]
    assert probability("x > t; t in R", "x ~ Normal(0, 1)").lambdify(log=True)(
        1e3
    ) == pytest.approx(float(mpmath.log(mpmath.ncdf(-1000))))


def test_broadcasting_and_integers():
    assert fisher("x ~ Normal(m, s)").lambdify()(np.zeros((3, 1)), [1, 2]).shape == (3, 2, 2, 2)
    assert fisher("x ~ Normal(m, 2)").lambdify()([1, 2, 3]).tolist() == [0.25] * 3
    assert expect("k^5; k > 0", "x ~ Normal(0, 1)").lambdify()(np.array([10000])).tolist() == [
        pytest.approx(1e20)
    ]
    assert fisher("y ~ Poisson(lambda)").lambdify()(lambda_=4) == 0.25


@pytest.mark.parametrize(
    "arguments", [(1, 5, -1, 1), (1, 2.5, 1, 1), (1, 5, np.nan, 1), (1, 5, [1, 0], 1)]
)
def test_a_parameter_outside_its_range_is_an_error(beta_binomial, arguments):
    with pytest.raises(NotationError, match="needs"):
        beta_binomial.lambdify()(*arguments)


def test_a_condition_is_enforced_and_a_variable_off_its_support_gives_zero(beta_binomial):
    with pytest.raises(ValueError, match="nu > 2"):
        expect("x^2", "x ~ StudentT(nu)").lambdify()(2)
    assert beta_binomial.lambdify()([-1, 1.5, 6], 5, 1, 1).tolist() == [0, 0, 0]


def test_any_precision():
    assert (
        abs(jeffreys("y ~ Bernoulli(p)").lambdify(digits=60)("0.1") - 10 / (3 * mpmath.pi)) < 1e-59
    )


def test_results_are_plain_sympy():
    result = fisher("y ~ Bernoulli(p)").result
    assert result.free_symbols == {sp.Symbol("p")}
    assert result.subs("p", 0.5) == pytest.approx(4)


def test_a_timeout_works_in_a_thread_and_leaves_all_as_it_was():
    outcomes = []

    def work():
        try:
            fisher("(x, y) ~ BivariateNormal(a, b, c, d, r)", timeout=0.05)
        except UndecidedError as error:
            outcomes.append(str(error))
        outcomes.append(fisher("y ~ Poisson(r)").lambdify()(4))

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes.count(0.25) == 3 and sum("within 0.05 s" in str(o) for o in outcomes) == 3
    assert mpmath.mp.dps == 80


def test_a_float_meets_a_tie_as_its_decimal_does():
    below = probability("x <= n p", "x ~ Binomial(n, p)").lambdify()
    assert below(n=10, p=0.3) == pytest.approx(stats.binom.cdf(3, 10, 0.3))
    equal = probability("x/10 = t; t > 0", "x ~ Poisson(3)").lambdify()
    assert equal([0.1, 0.1000001]) == pytest.approx([stats.poisson.pmf(1, 3), 0])
    assert expect("floor(x/h); h > 0", "x ~ Bernoulli(1/2)").lambdify()(0.1) == pytest.approx(5)


def test_a_float_reaches_an_irrational_point_mass():
    logs = transform("x ~ Censored(Exponential(1), upper=3)", "y = log(x)").lambdify()
    assert logs(np.log(3)) == pytest.approx(np.exp(-3))
    thirds = transform("x ~ Censored(Exponential(1), upper=c)", "y = x/3").lambdify()
    assert thirds(y=0.7 / 3, c=0.7) == pytest.approx(np.exp(-0.7))


@pytest.mark.parametrize(
    ("law", "mapping", "y", "beside", "expected"),
    [
        ("Poisson(3)", "1700000000 + x/10", 1700000000.1, 1700000000.11, stats.poisson.pmf(1, 3)),
        ("Poisson(1e7)", "log(x + 1)", np.log(1e7 + 1), np.log(1e7 + 1.3), 1.26156625e-4),
        ("Binomial(3, 1/2)", "x^2/1e12", 4e-12, 5e-12, 3 / 8),
        ("Binomial(3, 1/2)", "1e12 + x^2/10", 1e12 + 0.4, 1e12 + 0.5, 3 / 8),
    ],
)
def test_scattered_masses_are_found_on_any_scale(law, mapping, y, beside, expected):
    mass = transform(f"x ~ {law}", f"y = {mapping}").lambdify()
    assert mass([y, beside]) == pytest.approx([expected, 0])
