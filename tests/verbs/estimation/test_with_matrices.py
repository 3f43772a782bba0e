import numpy as np
import pytest
from scipy import optimize, special, stats

from symprior import ImproperError, NonRegularError, UndecidedError, laplace, mle

LINEAR = "y ~ Normal(X beta, sigma); X in R^(n x k); beta in R^k"
LOGISTIC = "y[i] ~ Bernoulli(expit(x[i]' beta)); x[i] in R^k; beta in R^k; i in 1..n"
X = np.column_stack([np.ones(7), [0.5, -1, 2, 0.1, 1.4, -0.6, 0.9]])
Y = np.array([1.1, -0.4, 3.2, 0.8, 2.0, 0.3, 1.2])
MIXED = np.array([1, 0, 0, 0, 1, 1, 1])
SEPARATED = np.array([1, 0, 1, 0, 1, 0, 1])


def information(beta):
    chances = special.expit(X @ beta)
    return X.T @ (X * (chances * (1 - chances))[:, None])


def test_least_squares():
    beta, (rss,), *_ = np.linalg.lstsq(X, Y, rcond=None)
    assert mle(LINEAR).evaluate(X=X, y=Y) == pytest.approx([*beta, (rss / 7) ** 0.5])
    variance = mle(LINEAR, {"X": X, "y": Y}).quantities["variance"]
    assert variance[:2, :2] == pytest.approx(rss / 7 * np.linalg.inv(X.T @ X))
    assert variance[2] == pytest.approx([0, 0, rss / 98])


def test_an_intercept_far_from_zero():
    model = "y ~ Normal(a + X beta, sigma); X in R^(n x k)"
    estimate = mle(model, {"X": X[:, 1:], "y": 1e6 + Y})
    assert estimate.quantities["beta"] == pytest.approx([stats.linregress(X[:, 1], Y).slope])


def test_logistic_regression():
    estimate = mle(LOGISTIC, {"x": X, "y": MIXED})
    beta = optimize.fsolve(lambda b: X.T @ (MIXED - special.expit(X @ b)), [0, 0], xtol=1e-12)
    assert np.array(estimate.result, float).ravel() == pytest.approx(beta)
    assert estimate.quantities["variance"] == pytest.approx(np.linalg.inv(information(beta)))
    assert estimate.quantities["is global"]


def test_the_equations_of_a_logistic_regression():
    assert mle(LOGISTIC).text(brief=True).startswith("X'y - X'[e^(xᵢ'β)/(1 + e^(xᵢ'β))] = 0")


def test_heavy_tails_are_not_called_global():
    estimate = mle("y ~ StudentT(4, X beta, 1); X in R^(n x k)", {"X": X, "y": Y})
    assert not estimate.quantities["is global"]
    assert "not shown to be the global" in " ".join(estimate.text().split())


def test_chances():
    quantities = mle("y ~ Multinomial(n, p); p in R^K", {"y": [1, 2, 5]}).quantities
    p = np.array([1, 2, 5]) / 8
    assert quantities["p"] == pytest.approx(p)
    assert quantities["variance"] == pytest.approx(stats.multinomial(8, p).cov() / 64)


def test_a_mean_and_a_covariance():
    y = np.column_stack([X[:, 1], Y])
    model = "y[i] ~ MultivariateNormal(mu, Sigma); mu in R^k; i in 1..n"
    quantities = mle(model, {"y": y}).quantities
    assert quantities["mu"] == pytest.approx(y.mean(axis=0))
    assert quantities["Sigma"] == pytest.approx(np.cov(y.T, bias=True))


@pytest.mark.slow
def test_firths_estimate_on_separated_data():
    def adjusted_score(beta):
        chances = special.expit(X @ beta)
        leverages = chances * (1 - chances) * np.diag(X @ np.linalg.solve(information(beta), X.T))
        return X.T @ (SEPARATED - chances + leverages * (0.5 - chances))

    expected = optimize.fsolve(adjusted_score, [0, 0], xtol=1e-12)
    law = laplace(LOGISTIC, "jeffreys", {"x": X, "y": SEPARATED}).distribution
    assert law.name == "MultivariateNormal"
    assert law.mean() == pytest.approx(expected)
    model = "y[i] ~ Bernoulli(expit(a + b x[i])); i in 1..n"
    in_scalars = laplace(model, "jeffreys", {"x": X[:, 1], "y": SEPARATED}).distribution
    assert in_scalars.mode() == pytest.approx(expected)


def test_the_evidence_of_a_normal_prior_is_exact():
    data = {"X": X, "y": Y, "sigma": 0.5}
    quantities = laplace(LINEAR, "beta ~ MultivariateNormal(0, 4 I)", data).quantities
    expected = stats.multivariate_normal(np.zeros(7), 4 * X @ X.T + np.eye(7) / 4).pdf(Y)
    assert float(quantities["approximate marginal likelihood"]) == pytest.approx(expected)
    assert float(quantities["marginal likelihood"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: mle(LOGISTIC, {"x": X, "y": SEPARATED}), ImproperError, "separated"),
        (lambda: mle(LINEAR, {"X": X, "y": X @ [1, 2]}), ImproperError, "sigma → 0"),
        (lambda: mle(LINEAR, {"X": X[:, [1, 1]], "y": Y}), NonRegularError, "collinear"),
        (lambda: mle("y ~ Multinomial(n, p); p in R^K", [1, 0]), ImproperError, "positive"),
        (lambda: laplace(LOGISTIC, "beta ~ 1", {"x": X, "y": SEPARATED}), ImproperError, "sep"),
        (lambda: laplace(LOGISTIC, "beta ~ Normal(0, 1)"), UndecidedError, "needs data"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
