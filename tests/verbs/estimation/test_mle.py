import json
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, special, stats

from symprior import ImproperError, NonRegularError, NotationError, UndecidedError, mle
from tests.cli.helpers import run

Y = np.array([1.2, 3.4, 0.7, 2.2, 1.9])
COUNTS = np.array([0, 3, 12, 1, 4])
X = np.array([1.0, 2, 3, 4, 5])
LOGISTIC = "y[i] ~ Bernoulli(expit(a + b x[i])); i in 1..n"


def floats(value):
    return np.array(value, dtype=float).ravel()


def highest(log_likelihood, start):
    options = {"xatol": 1e-10, "fatol": 1e-13, "maxiter": 5000, "maxfev": 5000}
    climb = optimize.minimize(
        lambda x: -log_likelihood(*x), start, method="Nelder-Mead", options=options
    )
    return climb.x


@pytest.mark.parametrize(
    ("model", "y", "expected"),
    [
        ("Poisson(r)", COUNTS, [4]),
        ("Bernoulli(p)", [1, 0, 1, 1], [0.75]),
        ("Exponential(r)", Y, [1 / Y.mean()]),
        ("Normal(mu, sigma)", Y, [Y.mean(), Y.std()]),
        ("Normal(mu, precision=tau)", Y, [Y.mean(), 1 / Y.var()]),
        ("Normal(t, var=t); t > 0", Y, [(np.sqrt(1 + 4 * np.mean(Y**2)) - 1) / 2]),
        ("Uniform(a, b)", Y, [0.7, 3.4]),
        ("Uniform(-t, t); t > 0", [1, -3, 2], [3]),
        ("Pareto(scale=m, shape=a)", Y, [0.7, 1 / np.log(Y / 0.7).mean()]),
        ("r exp(-r (y[i] - m)); y[i] > m; r > 0", Y, [1 / (Y.mean() - 0.7), 0.7]),
        ("Laplace(m, b)", Y, [1.9, np.abs(Y - 1.9).mean()]),
    ],
)
def test_closed_forms(model, y, expected):
    estimate = mle(f"y[i] ~ {model}; i in 1..n")
    assert floats(estimate.evaluate(y=y)) == pytest.approx(expected, rel=1e-12)


def test_a_typed_density_gives_what_its_family_does():
    typed = mle("y ~ b^a y^(a - 1) exp(-b y)/Gamma(a); y > 0; a > 0; b > 0", Y, wrt="a, b")
    assert typed.result == mle("y ~ Gamma(a, b)", Y).result


def test_one_observation_and_its_conditions():
    estimate = mle("y ~ Binomial(n, p)")
    y, n = sp.symbols("y n")
    assert estimate.result == y / n
    assert sp.simplify(estimate.quantities["variance"] - y * (n - y) / n**3) == 0
    assert [bool(estimate.conditions.subs({n: 2, y: k})) for k in range(3)] == [False, True, False]


def test_wrt_orders_the_column_and_leaves_constants():
    assert floats(mle("y ~ Normal(m, s)", [1, 3], wrt="s, m").result).tolist() == [1, 2]
    assert mle("y ~ Normal(m, s)", [1, 3], wrt="s").result.subs("m", 0) == sp.sqrt(5)
    assert mle("y ~ Normal(m, s)", {"y": [1, 3], "m": 0}).result == sp.sqrt(5)


def test_stated_statistics():
    assert mle("y ~ Poisson(r)", {"n": 10, "sum_y": 33}).result == sp.Rational(33, 10)


def test_censored_times():
    estimate = mle("y ~ Censored(Exponential(r), event=d)", {"y": Y, "d": [1, 0, 1, 1, 0]})
    assert float(estimate.result) == pytest.approx(3 / Y.sum())
    assert float(estimate.quantities["standard error"]) == pytest.approx(3**0.5 / Y.sum())


def test_the_classes_of_a_multinomial():
    estimate = mle("(a, b, c) ~ Multinomial(n, p, q, r)")
    assert floats(estimate.evaluate(a=2, b=3, n=10)) == pytest.approx([0.2, 0.3])


def test_a_line():
    estimate = mle("y[i] ~ Normal(a + b x[i], s); i in 1..n", {"x": X, "y": Y})
    line = stats.linregress(X, Y)
    spread = np.std(Y - line.intercept - line.slope * X)
    assert floats(estimate.result) == pytest.approx([line.intercept, line.slope, spread])
    errors = floats(estimate.quantities["standard error"])
    assert errors[1] == pytest.approx(line.stderr * (3 / 5) ** 0.5)


def test_the_mean_of_a_covariate_is_no_unknown():
    estimate = mle("y[i] ~ Normal(a + b (x[i] - xbar), 1); i in 1..n", {"x": X, "y": Y})
    assert float(estimate.quantities["a"]) == pytest.approx(Y.mean())


def test_a_regression_with_many_terms():
    rng = np.random.default_rng(0)
    columns = dict(zip("xzwy", rng.normal(size=(4, 12)), strict=True))
    estimate = mle("y[i] ~ Normal(a + b x[i] + c z[i] + g w[i], s); i in 1..n", columns)
    design = np.column_stack([np.ones(12), *(columns[name] for name in "xzw")])
    coefficients, (rss,), *_ = np.linalg.lstsq(design, columns["y"], rcond=None)
    assert floats(estimate.result) == pytest.approx([*coefficients, (rss / 12) ** 0.5])


@pytest.mark.parametrize(
    ("model", "data", "log_likelihood", "is_global"),
    [
        ("y ~ Gamma(a, b)", Y, lambda a, b: stats.gamma.logpdf(Y, a, scale=1 / b).sum(), True),
        ("y ~ Beta(a, b)", Y / 4, lambda a, b: stats.beta.logpdf(Y / 4, a, b).sum(), True),
        (
            "y ~ Weibull(shape=k, scale=s)",
            Y,
            lambda k, s: stats.weibull_min.logpdf(Y, k, scale=s).sum(),
            True,
        ),
        (
            "y ~ Censored(Normal(m, s), upper=2.2)",
            np.minimum(Y, 2.2),
            lambda m, s: stats.norm.logpdf(Y[Y < 2], m, s).sum() + 2 * stats.norm.logsf(2.2, m, s),
            True,
        ),
        (
            "y[i] ~ Bernoulli(Phi(a + b x[i])); i in 1..n",
            {"x": X, "y": [0, 1, 0, 1, 1]},
            lambda a, b: special.log_ndtr([-1, 1, -1, 1, 1] * (a + b * X)).sum(),
            True,
        ),
        (
            "y[i] ~ Poisson(exp(a + b x[i])); i in 1..n",
            {"x": X, "y": COUNTS},
            lambda a, b: stats.poisson.logpmf(COUNTS, np.exp(a + b * X)).sum(),
            True,
        ),
        ("y ~ Cauchy(m, s)", Y, lambda m, s: stats.cauchy.logpdf(Y, m, s).sum(), False),
        (
            "y ~ NegativeBinomial(r, p)",
            COUNTS,
            lambda r, p: stats.nbinom.logpmf(COUNTS, r, p).sum(),
            False,
        ),
    ],
)
def test_searches(model, data, log_likelihood, is_global):
    estimate = mle(model, data)
    expected = highest(log_likelihood, [1.0, 0.5])
    assert floats(estimate.result) == pytest.approx(expected, rel=1e-5)
    assert float(estimate.quantities["log likelihood"]) == pytest.approx(log_likelihood(*expected))
    assert estimate.quantities["is global"] is is_global
    assert ("not shown to be" in estimate.text(brief=True)) is not is_global


@pytest.mark.parametrize("scale", [1e-40, 1e40])
def test_the_units_do_not_matter(scale):
    model = "y ~ Weibull(shape=k, scale=s)"
    shape, spread = floats(mle(model, Y).result)
    assert floats(mle(model, scale * Y).result) / [1, scale] == pytest.approx([shape, spread])


def test_a_gamma_with_a_huge_shape():
    y = 1000 + np.array([0.001, 0.002, 0.007])
    shape, _ = floats(mle("y ~ Gamma(a, b)", y).result)
    assert shape == pytest.approx(y.mean() ** 2 / y.var(), rel=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_a_cauchy_location_beats_every_point_of_a_grid(seed):
    rng = np.random.default_rng(seed)
    y = np.round(rng.uniform(-30, 30, rng.integers(3, 9)), 2)
    estimate = mle("y ~ Cauchy(m, 1)", y)
    grid = np.linspace(-30, 30, 60_001)
    best = stats.cauchy.logpdf(y[:, None], grid).sum(axis=0).max()
    assert stats.cauchy.logpdf(y, float(estimate.result)).sum() >= best - 1e-9
    assert estimate.quantities["is global"]


def test_bounds_find_a_peak_that_no_start_is_near():
    """The two close values are at no quantile that a climb starts from."""
    y = np.r_[np.arange(0, 4100, 100), 1300.001]
    assert float(mle("y ~ Cauchy(m, 0.01)", y).result) == pytest.approx(1300.0005, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "data", "expected"),
    [
        ("y ~ Laplace(m, 1)", [1, 2, 5, 9], 3.5),
        ("y ~ Uniform(t, t + 1)", [2, 2.5], 1.75),
        ("y ~ Cauchy(m, 1)", [-5, 5], 24**0.5),
    ],
)
def test_a_maximum_that_is_not_unique_says_so(model, data, expected):
    estimate = mle(model, data)
    assert abs(float(estimate.result)) == pytest.approx(expected)
    assert "not unique" in estimate.text(brief=True)


def test_a_median_has_its_variance_from_the_information():
    estimate = mle("y ~ Laplace(m, 2)", Y)
    assert estimate.quantities["variance"] == sp.Rational(4, 5)
    assert "not unique" not in estimate.text()


@pytest.mark.parametrize(
    ("model", "data", "expected"),
    [("y ~ Uniform(0, t)", [1, 6], 6), ("y ~ Normal(m, 1); m >= 0", [-2, 1], 0)],
)
def test_an_edge_has_no_variance(model, data, expected):
    estimate = mle(model, data)
    assert estimate.result == expected
    assert "variance" not in estimate.quantities


def test_a_periodic_score_far_from_zero():
    estimate = mle("y ~ Normal(sin(t), 1); 30 < t < 32.5", [0.5])
    assert float(estimate.result) == pytest.approx(10 * np.pi + np.pi / 6)


def test_without_data_the_equations_stand():
    estimate = mle("y[i] ~ Gamma(a, b); i in 1..n")
    shape, _, scale = stats.gamma.fit(Y, floc=0)
    values = {"a": shape, "b": 1 / scale, "n": 5, "sum_y": Y.sum(), "sum_log_y": np.log(Y).sum()}
    misses = [float((each.lhs - each.rhs).subs(values)) for each in estimate.result]
    assert misses == pytest.approx([0, 0], abs=1e-9)
    with pytest.raises(NotationError, match="Pass data"):
        estimate.evaluate(y=Y)


@pytest.mark.parametrize(
    ("model", "data", "error", "words"),
    [
        ("y ~ Poisson(r)", [0, 0], ImproperError, "r → 0, and only nears its supremum"),
        ("y ~ Normal(m, s)", None, ImproperError, "without bound as s → 0"),
        ("y ~ Normal(m, s)", [2, 2, 2], ImproperError, "without bound as s → 0"),
        ("y ~ Weibull(shape=k, scale=s)", [2, 2], ImproperError, "without bound as k → ∞"),
        ("y ~ Cauchy(m, s)", [1, 1, 1, 5], ImproperError, "s → 0, with m = 1"),
        ("y ~ Mixture(w, Normal(a, s), 1 - w, Normal(b, 1))", Y, ImproperError, "without bound"),
        ("y ~ k (y - m)^(k - 1) exp(-(y - m)^k); y > m; k > 0", Y, ImproperError, "m → 7/10"),
        (LOGISTIC, {"x": [1, 2, 3, 3, 5], "y": [0, 0, 0, 1, 1]}, ImproperError, "separated"),
        ("y ~ NegativeBinomial(r, p)", [2, 3, 2, 3, 4], UndecidedError, "rising as r → ∞"),
        ("y ~ Poisson(r t); r > 0; t > 0", [1, 2], NonRegularError, "not identified"),
        ("y[i] ~ Normal(a + b x[i], s); i in 1..n", {"x": 0 * X, "y": Y}, NonRegularError, "equal"),
        ("y ~ Normal(0, 1)", Y, NotationError, "no continuous parameter"),
        ("y ~ Uniform(0, t); 0 < t < 1", Y, NotationError, "impossible|outside"),
    ],
)
def test_refusals(model, data, error, words):
    with pytest.raises(error, match=words):
        mle(model, data)


def test_a_search_needs_numbers():
    with pytest.raises(UndecidedError, match="Give s"):
        mle("y ~ Cauchy(m, s)", Y, wrt="m")


def test_a_result_is_saved_and_printed():
    estimate = pickle.loads(pickle.dumps(mle("y ~ Poisson(r)", COUNTS)))
    assert estimate.check().passed
    assert json.loads(estimate.json())["result"] == "4"
    assert r"\hat{r}" in estimate.latex()
    assert "r̂ = 4" in run("mle", "y ~ Poisson(r)", "--data", "0, 3, 12, 1, 4", "--brief").output
