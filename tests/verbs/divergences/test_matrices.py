import numpy as np
import pytest
from scipy import stats

from symprior import SympriorError, entropy, kl

V, W = np.array([[1.5, 0.4], [0.4, 0.8]]), np.array([[4.0, -1], [-1, 3]])


def test_two_normals():
    found = kl("x ~ MultivariateNormal(a, V); a in R^k", "x ~ MultivariateNormal(b, W)")
    gap = np.array([-1, 2])
    trace, square = np.trace(np.linalg.solve(W, V)), gap @ np.linalg.solve(W, gap)
    expected = (trace + square - 2 + np.log(np.linalg.det(W) / np.linalg.det(V))) / 2
    assert found.evaluate(a=[0, 1], b=[1, -1], V=V, W=W) == pytest.approx(expected)


@pytest.mark.parametrize("family", ["Wishart", "InverseWishart"])
def test_a_matrix_of_size_one_is_a_gamma_variable(family):
    """The divergence does not change under x → 1/x."""
    found = kl(f"S ~ {family}(a, V); V in R^(k x k)", f"S ~ {family}(b, W)")
    way = 1 if family == "Wishart" else -1
    p, q = stats.gamma(2.5, 0, 2 * 2.0**way), stats.gamma(1.5, 0, 2 * 5.0**way)
    expected = p.expect(lambda x: p.logpdf(x) - q.logpdf(x))
    assert found.evaluate(a=5, b=3, V=[[2]], W=[[5]]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "values", "peer"),
    [
        ("x ~ MultivariateNormal(0, V); x in R^k", {"V": V}, stats.multivariate_normal(cov=V)),
        ("p ~ Dirichlet(a); a in R^k", {"a": [2, 3, 0.5]}, stats.dirichlet([2, 3, 0.5])),
        ("S ~ Wishart(5, V); V in R^(k x k)", {"V": V}, stats.wishart(5, V)),
        ("x ~ MultivariateStudentT(3, 0, V); x in R^k", {"V": V}, stats.multivariate_t(None, V, 3)),
    ],
)
def test_entropies(model, values, peer):
    assert entropy(model).evaluate(**values) == pytest.approx(peer.entropy())


def test_two_logistic_regressions():
    found = kl(
        "y[i] ~ Bernoulli(expit(x[i]' a)); x[i] in R^k; i in 1..n",
        "y[i] ~ Bernoulli(expit(x[i]' b))",
    )
    x, a, b = np.array([[1, 0.5], [1, -2], [1, 3]]), [0.2, 1], [-1, 0.3]
    p, q = (stats.logistic.cdf(x @ each) for each in (a, b))
    expected = stats.entropy([p, 1 - p], [q, 1 - q]).sum()
    assert found.evaluate(x=x, a=a, b=b) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ("y ~ Normal(X b, 1); X in R^(n x k)", "y ~ Exponential(exp(X b))"),
        ("x ~ MultivariateNormal(m, V); m in R^k", "x ~ MultivariateStudentT(4, m, V)"),
        ("x ~ MultivariateStudentT(2, m, V); m in R^k", "x ~ MultivariateNormal(m, V)"),
        ("y ~ Multinomial(5, p); p in R^k", "y ~ Multinomial(4, p)"),
    ],
)
def test_what_is_infinite_or_has_no_formula_is_refused(p, q):
    with pytest.raises(SympriorError):
        kl(p, q)
