"""A claim is compared at the result's own values, and may use the names on its page."""

import pytest

from symprior import NotationError, conditional, fisher, posterior
from tests.verbs.matrices.models import LINEAR, regression

BY_SQUARE = f"{LINEAR}; (beta, sigma^2) ~ 1/sigma^2"


@pytest.mark.parametrize("size", ["3", "K"])
def test_counts(size):
    result = posterior(f"y ~ Multinomial(n, p); p in R^{size}", "p ~ Dirichlet(1)", data=[3, 0, 5])
    assert result.compare("Dirichlet([4, 1, 6])").verdict == "equal"
    assert result.compare("Dirichlet(y + 1)").verdict == "equal"
    assert result.compare("Dirichlet([4, 1, 5])").verdict == "different"


def test_ridge_at_its_data():
    data = {"X": [[1, 0], [1, 1], [1, 3]], "y": [1, 2, 2], "sigma": 1, "tau": 1}
    result = posterior(LINEAR, "beta ~ Normal(0, tau)", data=data)
    assert result.compare("MVN((X'X + I)^-1 X'y, (X'X + I)^-1)").verdict == "equal"
    assert result.compare("MVN([23/28, 3/7], [[4, 4], [4, 11]]^-1)").verdict == "equal"
    assert result.compare("MVN(beta_n, P_n^-1)").verdict == "equal"
    kernel = "exp(-(y - X beta)'(y - X beta)/2 - beta'beta/2)"
    assert result.compare(kernel).verdict == "proportional"
    assert not result.compare("MVN((X'X + 2 I)^-1 X'y, (X'X + I)^-1)")
    for claim in ("MVN(q, P_n^-1)", "MVN(beta_n, V)"):
        with pytest.raises(NotationError, match="no symbol"):
            result.compare(claim)


def test_symbols_without_values_still_vary():
    data = {"X": [[1, 0], [1, 1], [1, 3]], "y": [1, 2, 2], "sigma": 1}
    result = posterior(LINEAR, "beta ~ Normal(0, tau)", data=data)
    assert result.compare("MVN((X'X + I/tau^2)^-1 X'y, (X'X + I/tau^2)^-1)")
    assert not result.compare("MVN((X'X + I)^-1 X'y, (X'X + I)^-1)")


def test_many_rows_in_large_units():
    X, y = regression(n=2003)
    result = conditional("sigma^2 | y", BY_SQUARE, data={"X": X, "y": 1e6 * y})
    assert result.compare("InverseGamma(1000, RSS/2)").verdict == "equal"
    assert result.compare("InverseGamma(n/2, RSS/2)").verdict == "different"


def test_names_on_the_page():
    counts = fisher("y[i] ~ Poisson(exp(x[i]' beta)); x[i] in R^k; beta in R^k; i in 1..n")
    assert counts.compare("X'WX").proved
    assert not counts.compare("X'X")
    variance = conditional("sigma^2 | y", BY_SQUARE)
    assert variance.compare("InverseGamma((n-k)/2, RSS/2)")
    assert variance.compare("InverseGamma((n-k)/2, (y - X betahat)'(y - X betahat)/2)")
    assert not variance.compare("InverseGamma(n/2, RSS/2)")


def test_blocks():
    information = fisher(LINEAR)
    assert information.compare("[[X'X/sigma^2, 0], [0, 2n/sigma^2]]")
    assert not information.compare("[[X'X/sigma^2, 0], [0, n/sigma^2]]")
