"""A regression typed with scalars, against NumPy's linear algebra and SciPy's distributions."""

import pickle
from unicodedata import normalize

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from symprior import ImproperError, NotationError, posterior, predictive
from symprior.core.errors import CheckError
from symprior.verbs.updating.regression import averages, fit

X = np.array([1, 2, 3, 5, 7.5, 8, 11])
Z = np.array([0.5, -1, 2, 0, 3, 1.5, -2])
W = np.array([1, 2, 0.5, 4, 1, 3, 2])
Y = np.array([1.2, 1.9, 3.4, 4.1, 8, 7.7, 9.5])
ONES = np.ones(len(X))
DATA = {"x": X, "y": Y}
LINES = "; alpha in R; beta in R"
REFERENCE = "(alpha, beta, sigma) ~ 1/sigma" + LINES
CONJUGATE = "alpha ~ Normal(1, var=10 v); beta ~ Normal(-1, var=4 v); v ~ InverseGamma(2, 3)"


def model(mean="alpha + beta x[i]", spread="sigma"):
    return f"y[i] ~ Normal({mean}, {spread}); i in 1..n"


def least_squares(columns, y, weights=1.0):
    """The estimates, (X'WX)⁻¹ and RSS."""
    root = np.sqrt(weights * np.ones(len(y)))
    design = np.column_stack(columns) * root[:, None]
    estimates, (rss,), *_ = np.linalg.lstsq(design, y * root, rcond=None)
    return estimates, np.linalg.inv(design.T @ design), rss


def assert_law(law, name, *params):
    assert law.name == name
    assert [float(value) for value in law.params.values()] == pytest.approx(params, rel=1e-9)


def assert_students(law, names, columns, y, freedom, weights=1.0):
    estimates, inverse, rss = least_squares(columns, y, weights)
    for k, name in enumerate(names):
        scale = np.sqrt(rss / freedom * inverse[k, k])
        assert_law(law.marginal(name), "StudentT", freedom, estimates[k], scale)


@pytest.fixture(scope="module")
def line():
    return posterior(model(), REFERENCE)


def test_the_page_goes_as_a_textbook_does(line):
    page = normalize("NFC", " ".join(line.text().split()))
    for words in (
        "Sxx = Σ (xᵢ - x̄)²",
        "β̂ = Sxy/Sxx",
        "RSS + Sxx (β - β̂)² + n(α + βx̄ - ȳ)²",
        "σ² | y ~ InverseGamma((n - 2)/2, RSS/2)",
        "β | y ~ StudentT(n - 2, β̂, s/√Sxx)",
        "Sxx > 0 (the xᵢ are not all equal), n > 2 and RSS > 0 (the points are not on a line)",
    ):
        assert normalize("NFC", words) in page
    assert len(line.text().splitlines()) < 40
    assert "S_{xx}" in line.latex()


def test_results_hold_statistics_and_no_abbreviation(line):
    n, sxx, sxy, rss = sp.symbols("n Sxx Sxy RSS")
    assert line.conditions == (sxx > 0) & (n > 2) & (rss > 0)
    slope = line.distribution.marginal("beta").params
    assert (slope["df"], slope["location"]) == (n - 2, sxy / sxx)


def test_the_joint_density(line):
    estimates, inverse, rss = least_squares([ONES, X], Y)
    sigma = 0.8
    expected = stats.multivariate_normal(estimates, sigma**2 * inverse).pdf([0.3, 0.9])
    expected *= 2 * sigma * stats.invgamma(2.5, scale=rss / 2).pdf(sigma**2)
    assert line.evaluate(alpha=0.3, beta=0.9, sigma=sigma, **DATA) == pytest.approx(expected)
    found = posterior(model(), REFERENCE, data=DATA)
    assert found.evaluate(alpha=0.3, beta=0.9, sigma=sigma) == pytest.approx(expected)
    below = stats.invgamma(2.5, scale=rss / 2).cdf(sigma**2)
    assert found.distribution.marginal("sigma").cdf(sigma) == pytest.approx(below)


def test_arrays_may_be_given_before_or_after_the_marginal(line):
    law = pickle.loads(pickle.dumps(line)).distribution
    assert_students(law.given(**DATA), ["alpha", "beta"], [ONES, X], Y, 5)
    assert law.marginal("beta").given(**DATA).params == law.given(**DATA).marginal("beta").params


@pytest.mark.parametrize(
    ("likelihood", "prior", "freedom"),
    [
        (model(), "(alpha, beta, sigma) ~ 1" + LINES, 4),
        (model(), "(alpha, beta, sigma) ~ 1/sigma^2" + LINES, 6),
        (model(), "jeffreys", 7),
        (model(spread="var=v"), "(v, beta, alpha) ~ 1/v" + LINES, 5),
        (model(spread="var=sigma^2"), "(alpha, beta, sigma^2) ~ 1/sigma^2" + LINES, 5),
        (model(spread="precision=t"), "(alpha, beta, t) ~ 1/t" + LINES, 5),
        (model(spread="3 sigma"), REFERENCE, 5),
        ("y ~ Normal(x beta + alpha, sigma)", REFERENCE, 5),
        (
            "y ~ exp(-(x beta - y + alpha)^2/(2 sigma^2))/sqrt(2 pi sigma^2); y in R; x in R; "
            "sigma > 0",
            REFERENCE,
            5,
        ),
    ],
)
def test_spellings_and_vague_priors(likelihood, prior, freedom):
    law = posterior(likelihood, prior, data=DATA).distribution
    assert_students(law, ["alpha", "beta"], [ONES, X], Y, freedom)


@pytest.mark.parametrize(
    ("mean", "columns", "y"),
    [
        ("alpha + beta (x[i] - xbar)", [ONES, X - X.mean()], Y),
        ("alpha + beta (x[i] - 4)", [ONES, X - 4], Y),
        ("2 alpha - beta x[i]/3 + 1", [2 * ONES, -X / 3], Y - 1),
        ("alpha + beta log(x[i])", [ONES, np.log(X)], Y),
        ("alpha + beta/x[i]", [ONES, 1 / X], Y),
        ("alpha x[i] + beta x[i]^2", [X, X**2], Y),
        ("alpha + beta x[i] + x[i]^2", [ONES, X], Y - X**2),
    ],
)
@pytest.mark.slow
def test_other_covariates(mean, columns, y):
    likelihood = model(mean) + "; x[i] > 0"
    for law in (
        posterior(likelihood, REFERENCE, data=DATA).distribution,
        posterior(likelihood, REFERENCE).distribution.given(**DATA),
    ):
        assert_students(law, ["alpha", "beta"], columns, y, 5)


def test_a_trend_in_the_index():
    law = posterior(model("alpha + beta i"), REFERENCE, data=Y).distribution
    assert_students(law, ["alpha", "beta"], [ONES, np.arange(1, 8)], Y, 5)


def test_a_line_through_the_origin():
    found = posterior(model("b x[i]", "var=v"), "(b, v) ~ 1/v; b in R")
    sums = {"n": 7, "sum_x_2": X @ X, "sum_x_y": X @ Y, "sum_y_2": Y @ Y}
    assert found.distribution.name == "NormalInverseGamma"
    assert_students(found.distribution.given(**sums), ["b"], [X], Y, 6)


def test_two_covariates():
    likelihood = model("alpha + beta x[i] + c z[i]")
    prior = "(alpha, beta, c, sigma) ~ 1/sigma; c in R" + LINES
    law = posterior(likelihood, prior).distribution
    assert_students(law.given(z=Z, **DATA), ["alpha", "beta", "c"], [ONES, X, Z], Y, 4)
    with pytest.raises(ImproperError, match="z is a linear function of x"):
        posterior(likelihood, prior, data={"z": 2 * X + 1, **DATA})


def test_weights():
    likelihood = model(spread="var=sigma^2/w[i]") + "; w[i] > 0"
    law = posterior(likelihood, REFERENCE, data={"w": W, **DATA}).distribution
    assert_students(law, ["alpha", "beta"], [ONES, X], Y, 5, W)


def test_known_standard_deviations_and_normal_priors():
    prior = "alpha ~ Normal(1, 3); beta ~ Normal(-1, 2)"
    found = posterior(model(spread="s[i]"), prior, data={"s": W, **DATA})
    design = np.column_stack([ONES, X])
    before = np.diag([9.0, 4.0])
    after = np.linalg.inv(np.linalg.inv(before) + design.T @ (design / W[:, None] ** 2))
    means = after @ (np.linalg.solve(before, [1, -1]) + design.T @ (Y / W**2))
    for k, name in enumerate(["alpha", "beta"]):
        assert_law(found.distribution.marginal(name), "Normal", means[k], np.sqrt(after[k, k]))
    marginal = stats.multivariate_normal(
        design @ [1, -1], design @ before @ design.T + np.diag(W**2)
    )
    assert float(found.quantities["marginal likelihood"]) == pytest.approx(
        marginal.pdf(Y), rel=1e-9, abs=0
    )


@pytest.mark.parametrize(("x", "y"), [(X, Y), ([2, 2, 2], [1, 4, 2]), ([1, 2], [3, 5]), ([3], [1])])
def test_a_normal_inverse_gamma_prior_takes_any_data(x, y):
    design = np.column_stack([np.ones(len(x)), x])
    before, start = np.diag([10.0, 4.0]), np.array([1, -1])
    precision = np.linalg.inv(before) + design.T @ design
    means = np.linalg.solve(precision, np.linalg.solve(before, start) + design.T @ y)
    shape = 2 + len(x) / 2
    rate = (
        3 + (np.dot(y, y) + start @ np.linalg.solve(before, start) - means @ precision @ means) / 2
    )
    spread = rate / shape * np.linalg.inv(precision)
    data = {"x": x, "y": y}
    found = posterior(model(spread="var=v"), CONJUGATE, data=data)
    assert_law(found.distribution.marginal("v"), "InverseGamma", shape, rate)
    for k, name in enumerate(["alpha", "beta"]):
        law = found.distribution.marginal(name)
        assert_law(law, "StudentT", 2 * shape, means[k], np.sqrt(spread[k, k]))
    scatter = 3 / 2 * (np.eye(len(x)) + design @ before @ design.T)
    evidence = stats.multivariate_t(design @ start, scatter, df=4).pdf(y)
    assert float(found.quantities["marginal likelihood"]) == pytest.approx(
        evidence, rel=1e-9, abs=0
    )
    new = predictive(model(spread="var=v"), CONJUGATE, data=data).distribution.given(x=4)
    row = np.array([1, 4])
    assert_law(new, "StudentT", 2 * shape, row @ means, np.sqrt(rate / shape + row @ spread @ row))


def test_a_posterior_is_the_prior_for_more_data():
    first = posterior(model(), REFERENCE, data={"x": X[:4], "y": Y[:4]})
    law = posterior(model(), first, data={"x": X[4:], "y": Y[4:]}).distribution
    assert_students(law, ["alpha", "beta"], [ONES, X], Y, 5)


def predicted(x, y, new):
    """The location and the scale of the Student t, from centred data."""
    centred = x - x.mean()
    (level, slope), _, rss = least_squares([np.ones(len(x)), centred], y)
    leverage = 1 / len(x) + (new - x.mean()) ** 2 / (centred @ centred)
    return level + slope * (new - x.mean()), np.sqrt(rss / (len(x) - 2) * (1 + leverage))


def test_the_predictive():
    expected = predicted(X, Y, 4.5)
    symbolic = predictive(model(), REFERENCE)
    assert_law(symbolic.distribution.given(x=4.5, x_data=X, y_data=Y), "StudentT", 5, *expected)
    at_data = predictive(model(), REFERENCE, data=DATA)
    assert at_data.evaluate(y=5, x=4.5) == pytest.approx(stats.t(5, *expected).pdf(5))
    lower, _ = at_data.distribution.interval(x=[1, 4.5])
    assert lower[1] == pytest.approx(stats.t(5, *expected).ppf(0.025))


def test_the_predictive_of_a_log_normal():
    found = predictive("y ~ LogNormal(alpha + beta x, sigma)", REFERENCE, data=DATA)
    expected = stats.t(5, *predicted(X, np.log(Y), 4.5)).pdf(np.log(5)) / 5
    assert found.evaluate(y=5, x=4.5) == pytest.approx(expected)


def test_statistics_under_any_of_their_names(line):
    x, y = X - X.mean(), Y - Y.mean()
    *_, rss = least_squares([ONES, X], Y)
    means = {"n": 7, "xbar": X.mean(), "ybar": Y.mean()}
    for stated in (
        {"RSS": rss, "Sxx": x @ x, "Sxy": x @ y, **means},
        {"Sxx": x @ x, "Sxy": x @ y, "Syy": y @ y, **means},
        {"S": x @ x, "S1": y @ y, "sum_x_y": X @ Y, **means},
    ):
        for law in (
            posterior(model(), REFERENCE, data=stated).distribution,
            line.distribution.given(**stated),
        ):
            assert_students(law, ["alpha", "beta"], [ONES, X], Y, 5)


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([2, 2, 2, 2], [1, 3, 2, 5], "the x are all equal"),
        ([1, 2], [1, 3], "too few observations"),
        ([1, 2, 4], [3, 5, 9], "exactly on a line"),
        (np.linspace(0, 1, 60), 0.1 * np.linspace(0, 1, 60) + 0.3, "exactly on a line"),
    ],
)
def test_degenerate_data_are_refused_with_the_cause(line, x, y, cause):
    for verb in (posterior, predictive):
        with pytest.raises(ImproperError, match=cause):
            verb(model(), REFERENCE, data={"x": x, "y": y})
    with pytest.raises(NotationError, match=cause):
        line.distribution.given(x=x, y=y)
    with pytest.raises(NotationError, match=cause):
        line.evaluate(alpha=0, beta=1, sigma=1, x=x, y=y)


def test_an_exact_fit_is_seen_through_rounded_logarithms():
    likelihood = model("alpha + beta log(x[i])") + "; x[i] > 0"
    with pytest.raises(ImproperError, match="the fit is exact"):
        posterior(likelihood, REFERENCE, data={"x": [1, 2, 4, 8], "y": [0, 1, 2, 3]})


def test_a_large_offset_costs_no_digits():
    x = np.arange(50.0)
    y = 2 + x / 2 + np.random.default_rng(0).normal(size=50)
    data = {"x": 1e9 + x, "y": y}
    estimates, inverse, rss = least_squares([np.ones(50), x], y)
    slope = posterior(model(), REFERENCE, data=data).distribution.marginal("beta")
    assert_law(slope, "StudentT", 48, estimates[1], np.sqrt(rss / 48 * inverse[1, 1]))
    new = predictive(model(), REFERENCE, data=data)
    expected = stats.t(48, *predicted(x, y, 20)).pdf([11, 13])
    assert new.evaluate(y=[11, 13], x=1e9 + 20) == pytest.approx(expected, rel=1e-9)


def test_draws_and_the_mode_follow_a_narrow_ridge(line):
    law = line.distribution.given(x=1e9 + X, y=Y)
    (level, slope), inverse, rss = least_squares([ONES, X], Y)
    assert law.mode() == pytest.approx((level - 1e9 * slope, slope, np.sqrt(rss / 8)), rel=1e-9)
    alpha, beta, sigma = law.sample(2000, seed=0).T
    standard = (alpha + 1e9 * beta - level) / (sigma * np.sqrt(inverse[0, 0]))
    assert stats.kstest(standard, "norm").pvalue > 0.01


@pytest.mark.parametrize("prior", [REFERENCE, "jeffreys"])
def test_a_sample_of_two_is_too_small(prior):
    with pytest.raises(ImproperError, match="too few observations"):
        posterior("y[i] ~ Normal(alpha + beta x[i], sigma); i in 1..2", prior)


@pytest.mark.parametrize("seed", range(5))
def test_seeded_samples(line, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(3, 80))
    x = 10 ** rng.uniform(-2, 2) * (rng.normal(size=n) + rng.normal())
    y = rng.normal() * x + 10 ** rng.uniform(-2, 2) * rng.normal(size=n)
    law = line.distribution.given(x=x, y=y)
    assert_students(law, ["alpha", "beta"], [np.ones(n), x], y, n - 2)


def test_the_check_finds_a_wrong_constant(monkeypatch):
    monkeypatch.setattr(fit.Fit, "gaussian_integral", lambda *_: sp.Integer(2))
    with pytest.raises(CheckError):
        posterior(model(), REFERENCE)


def test_the_check_finds_a_wrong_scale(monkeypatch):
    monkeypatch.setattr(averages, "_root", lambda variance: variance)
    with pytest.raises(CheckError):
        predictive(model(), REFERENCE, data=DATA)
