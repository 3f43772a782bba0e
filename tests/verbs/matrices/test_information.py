"""Information in blocks, against the covariance of the score as books give it."""

import numpy as np
import pytest
from numpy.linalg import det, inv
from pytest import approx
from scipy import special, stats

from symprior import NonRegularError, fisher, jeffreys, reference
from tests.verbs.matrices.models import COUNTS, LINEAR, SAMPLE, definite, regression

X, _ = regression()
BETA = np.array([0.3, -0.5, 0.2])
ETA = X @ BETA


def glm(law):
    return f"y[i] ~ {law.replace('@', '''x[i]' beta''')}; x[i] in R^k; i in 1..n"


def binary(chance, slope):
    return slope**2 / (chance * (1 - chance))


@pytest.mark.parametrize(
    ("law", "weights"),
    [
        ("Bernoulli(expit(@))", stats.logistic.pdf(ETA)),
        ("Bernoulli(Phi(@))", binary(stats.norm.cdf(ETA), stats.norm.pdf(ETA))),
        ("Bernoulli(1 - exp(-exp(@)))", binary(stats.gumbel_l.cdf(ETA), stats.gumbel_l.pdf(ETA))),
        ("Poisson(2 exp(@))", 2 * np.exp(ETA)),
        ("Exponential(exp(@))", np.ones(9)),
        ("StudentT(3, @, 2)", np.full(9, 4 / 6 / 4)),
        ("exp(y[i] @)/(1 + exp(@)); y[i] in {0, 1}", stats.logistic.pdf(ETA)),
    ],
)
def test_a_linear_predictor_gives_weighted_cross_products(law, weights):
    assert fisher(glm(law)).evaluate(x=X, beta=BETA) == approx(X.T @ (weights[:, None] * X))


def test_jeffreys_for_logistic_regression_does_not_underflow_in_logarithms():
    prior = jeffreys(glm("Bernoulli(expit(@))")).lambdify(log=True)
    design = 1e-200 * X
    assert prior(beta=BETA, x=design) == approx(np.log(det(X.T @ X / 4)) / 2 - 600 * np.log(10))


def test_an_intercept_and_a_shape_have_their_own_rows():
    matrix = fisher(glm("Gamma(a, a/exp(c + @))"), wrt="a, c, beta").evaluate(x=X, a=2)
    whole = np.column_stack([np.ones(9), X])
    assert matrix[1:, 1:] == approx(2 * whole.T @ whole)
    assert matrix[0] == approx([9 * (special.polygamma(1, 2) - 0.5), 0, 0, 0, 0])


def test_the_priors_of_the_linear_model():
    for derive, exponent in ((jeffreys, -4), (reference, -1)):
        prior = derive(LINEAR)
        assert prior.evaluate(sigma=2, X=X) == approx(2.0**exponent)
        assert prior.distribution.proper is False


def test_a_covariance_counts_by_its_lower_triangle():
    V = definite(2)
    P = inv(V)
    units = [np.array(unit) for unit in ([[1, 0], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 1]])]
    matrix = fisher(SAMPLE).evaluate(Sigma=V, n=5)
    assert matrix[:2, :2] == approx(5 * P)
    assert matrix[2:, 2:] == approx(
        np.array([[2.5 * np.trace(P @ a @ P @ b) for a in units] for b in units])
    )
    assert jeffreys(SAMPLE, independent=True).evaluate(Sigma=V) == approx(det(V) ** -1.5)


def test_a_simplex_counts_by_all_its_parts_but_the_last():
    p = np.array([0.2, 0.5, 0.3])
    covariance = (np.diag(p) - np.outer(p, p))[:2, :2]
    assert fisher(COUNTS).evaluate(p=p, n=4) == approx(4 * inv(covariance))


def test_a_correlation_in_a_matrix_that_is_written_out():
    assert fisher("y ~ MVN(0, [[1, r], [r, 1]])").evaluate(r=0.5) == approx(1.25 / 0.75**2)


def test_a_support_that_moves_with_the_predictor_is_not_regular():
    with pytest.raises(NonRegularError):
        fisher(glm("Uniform(0, exp(@))"))
