"""Many summits, closed ends, unbounded ends, and heights that strain a float."""

import numpy as np
import pytest
from scipy import optimize, special

from symprior import ImproperError, NonRegularError, UndecidedError, laplace, mle
from tests.verbs.estimation.test_mle import floats

TIMES = np.arange(30)
WAVE = np.round(3 * np.cos(2.3 * TIMES) + 0.2 * np.sin(TIMES**2), 2)
STUDIES = {"y": np.array([0.1, 0.2, 0.15]), "s": np.array([0.3, 0.2, 0.4])}


def test_a_frequency():
    fit = mle("y ~ Normal(A cos(w x), sigma); 0 < w < pi; A > 0", {"y": WAVE, "x": TIMES})
    best = optimize.least_squares(lambda p: p[0] * np.cos(p[1] * TIMES) - WAVE, [3, 2.3])
    assert floats(fit.result) == pytest.approx([*best.x, np.sqrt(np.mean(best.fun**2))])


def test_a_summit_far_from_a_rising_end():
    y, x = np.array([0.62, -0.31, -0.92, -0.34, -0.45]), np.array([1.2, 3.4, 0.7, 2.2, 5.1])
    grid = np.linspace(0, 10, 100_001)
    best = grid[np.argmin(((np.sin(np.outer(grid, x)) - y) ** 2).sum(axis=1))]
    fit = mle("y ~ Normal(sin(w x), 0.3); 0 < w < 10", {"y": y, "x": x})
    assert float(fit.result) == pytest.approx(best, abs=1e-4)


def test_too_many_summits():
    with pytest.raises(UndecidedError, match="too many local maxima in w"):
        mle("y ~ Normal(sin(w x), 1); 0 < w < 10^6", {"y": WAVE[:5] / 3, "x": np.sqrt(TIMES[1:6])})


@pytest.mark.parametrize("likelihood", ["Normal(0, var=1 + v)", "StudentT(3, 0, 1 + v)"])
def test_a_density_that_is_unbounded_at_an_end(likelihood):
    with pytest.raises(NonRegularError, match="without bound as v → 0"):
        laplace(f"y ~ {likelihood}; v > 0", "v ~ Gamma(1/2, 1/100)", [5, -6, 7])


@pytest.mark.parametrize("spread", ["tau^2); tau >= 0", "v); v >= 0"])
def test_no_spread_between_studies(spread):
    fit = mle(f"y ~ Normal(mu, var=s^2 + {spread}; s > 0", STUDIES)
    mean = np.average(STUDIES["y"], weights=STUDIES["s"] ** -2)
    assert floats(fit.result) == pytest.approx([mean, 0])
    assert "variance" not in fit.quantities
    assert "on an edge" in " ".join(str(fit).split())


@pytest.mark.parametrize(
    ("model", "data", "expected"),
    [
        ("y ~ (1 + theta y)/2; -1 < y < 1; -1 <= theta <= 1", [0.5, 0.2, -0.1], [1]),
        ("y ~ Cauchy(m, 1); 0 <= m <= pi", [5, 6, 7], [np.pi]),
        ("x ~ Normal(a, 1); y ~ Normal(b, 1); a <= b", {"x": [3, 4], "y": [1, 2]}, [2.5, 2.5]),
        ("x ~ Normal(a, 1); y ~ Normal(b, 1); a <= b", {"x": [1, 2], "y": [3, 4]}, [1.5, 3.5]),
        (
            "x ~ Normal(a, 1); y ~ Normal(b, 1); z ~ Normal(c, 1); a <= b; b <= c",
            {"x": [3, 4], "y": [1, 2], "z": [0, 1]},
            [11 / 6] * 3,
        ),
    ],
)
def test_closed_ends(model, data, expected):
    assert floats(mle(model, data).result) == pytest.approx(expected)


def test_two_ends_that_are_as_likely():
    fit = mle("y ~ Cauchy(m, 1); -1 <= m <= 1", [-5, 5])
    assert abs(fit.result) == 1
    assert "not unique" in " ".join(str(fit).split())


def test_a_mode_at_a_closed_end():
    with pytest.raises(NonRegularError, match="on an edge in m"):
        laplace("y ~ Cauchy(m, 1); 0 <= m <= 1", "m ~ 1", [5, 6, 7])


def test_a_familys_own_range_is_open():
    with pytest.raises(ImproperError, match="even if it is typed as closed"):
        mle("y ~ Bernoulli(p); p in [0, 1]", [0, 0, 0])


def test_a_far_component_of_a_mixture():
    fit = mle("y ~ Mixture(w, Normal(0, 1), 1 - w, Normal(m, 1))", [-0.5, 0.2, 0.4, 0, 30, -12])
    assert floats(fit.result) == pytest.approx([5 / 6, 30])
    assert floats(fit.quantities["standard error"]) == pytest.approx([np.sqrt(5 / 216), 1])


@pytest.mark.parametrize(("y", "sigma"), [(1e6, 1), (1000000.002, 0.001)])
def test_an_observation_far_from_zero(y, sigma):
    fit = laplace(f"y ~ Normal(mu, {sigma})", "mu ~ Cauchy(0, 1)", [y])
    assert float(fit.quantities["mode"]) == pytest.approx(y - 2 * sigma**2 / y, abs=1e-6 * sigma)
    evidence = float(fit.quantities["approximate marginal likelihood"])
    assert evidence / special.voigt_profile(y, sigma, 1) == pytest.approx(1)
