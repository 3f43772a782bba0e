"""Data at large offsets and in extreme units, against exact arithmetic."""

import mpmath
import numpy as np
import pytest
from pytest import approx

from symprior import ImproperError, SympriorError, conditional, gibbs, posterior
from tests.verbs.matrices.models import FLAT, LINEAR, SAMPLE, fitted, regression

YEARS = np.arange(2001.0, 2006.0)
TIMES = np.arange(12.0)
NOISE = np.array([1, -1, 0, 2, -1, 0, 1, -2, 0, 1, -1, 1.0])
SHARES = [[0.1, 0.2, 0.3], [0.4, 0.1, 0.5], [0.7, 0.6, 1.3], [0.2, 0.9, 1.1], [0.5, 0.3, 0.8]]
WITH_INTERCEPT = "y ~ Normal(a + X beta, sigma); X in R^(n x k); (a, beta, sigma) ~ 1/sigma"


def with_ones(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


@pytest.fixture(scope="module")
def joint():
    return posterior(LINEAR, FLAT).distribution


@pytest.fixture(scope="module")
def coefficients():
    return conditional("beta | y", f"{LINEAR}; {FLAT}").distribution


def exact_fit(X, y):
    with mpmath.workdps(80):
        design, response = mpmath.matrix(X.tolist()), mpmath.matrix(y.tolist())
        estimate = (design.T * design) ** -1 * design.T * response
        return list(map(float, estimate)), float(mpmath.norm(response - design * estimate) ** 2)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (with_ones(YEARS), YEARS - 2000),
        (with_ones(YEARS), [0.1, 0.2, 0.3, 0.4, 0.5]),
        (with_ones(YEARS + 0.1), 0.3 * YEARS - 600),
        (with_ones(YEARS, YEARS**2), (YEARS - 2003) ** 2),
        (with_ones(1.7e9 + TIMES), TIMES / 7),
    ],
)
def test_a_perfect_fit_is_improper_at_any_offset(joint, X, y):
    assert joint.given(X=X, y=y).proper is False


def test_a_perfect_fit_is_seen_in_other_forms():
    data = {"X": with_ones(YEARS), "y": YEARS - 2000}
    assert gibbs(f"{LINEAR}; {FLAT}", data=data).proper is False
    weighted = "y ~ Normal(X beta, sigma/sqrt(w)); X in R^(n x k); w in R^n; w > 0"
    with pytest.raises(ImproperError):
        posterior(weighted, FLAT, data={**data, "w": [1, 2, 3, 4, 5]})
    decimals = {"X": YEARS[:, None] + 0.1, "y": [0.1, 0.2, 0.3, 0.4, 0.5]}
    assert gibbs(WITH_INTERCEPT, data=decimals).proper is False


def test_columns_that_are_collinear_at_an_offset():
    rows = np.round(np.array(SHARES) + 1e5, 1)
    law = posterior(SAMPLE, "jeffreys").distribution
    assert law.given(y=rows).proper is False
    assert gibbs(WITH_INTERCEPT, data={"X": rows, "y": NOISE[:5]}).proper is False
    rows[0, 0] += 1e-6
    assert law.given(y=rows).proper is True


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (with_ones(TIMES), 1.7e9 + TIMES + 1e-4 * NOISE),
        (with_ones(TIMES), 1e14 + TIMES + NOISE),
        (with_ones(TIMES), 2e15 + TIMES + NOISE),
        (with_ones(TIMES, TIMES + 1e-10 * np.sin(TIMES)), TIMES + NOISE),
    ],
)
def test_noisy_data_keep_their_digits(joint, coefficients, X, y):
    estimate, squares = exact_fit(X, y)
    assert coefficients.mean(X=X, y=y) == approx(estimate, rel=1e-10)
    precision = joint.given(X=X, y=y).marginal("sigma").quantile(0.5) ** -2
    half = (len(y) - X.shape[1]) / 2
    assert mpmath.gammainc(half, 0, precision * squares / 2, regularized=True) == approx(0.5, 1e-8)


@pytest.mark.parametrize("unit", [1e-200, 1e170])
def test_spreads_in_extreme_units(coefficients, unit):
    X, y = regression()
    spreads = np.sqrt(np.diag(np.linalg.inv(X.T @ X)) * fitted(X, y)[1] / (9 - 3 - 2))
    law = coefficients.given(X=X * unit, y=y)
    assert law.sd() * unit == approx(spreads)
    assert float(law.marginal("beta[2]").sd()) * unit == approx(spreads[1])
    assert coefficients.sd(X=X, y=y * unit) / unit == approx(spreads)
    assert f"{spreads[1] / unit:.6g}" in str(law.summary())
    if unit < 1:
        with pytest.raises(SympriorError, match="overflow"):
            law.var()
