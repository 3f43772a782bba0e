"""What a new observation takes from the old ones."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from symprior import UndecidedError, predictive

DESIGN = "X in R^(n x k)"
DATA = {"X": [[1]] * 4, "y": [1, 2, 3, 4]}


@pytest.mark.parametrize("law", ["Normal(X beta, sd=1/sqrt(n))", "MVN(X beta, I/n)"])
def test_n_stays_the_size_of_the_sample(law):
    new = predictive(f"y ~ {law}; {DESIGN}", "beta ~ Flat", data={**DATA, "X_new": [[1]]})
    assert new.distribution.var() == approx(np.array([[1 / 4 + 1 / 16]]))
    assert new.distribution.interval() == approx(stats.norm(2.5, 0.3125**0.5).interval(0.95))


def test_a_covariate_stays_centred_at_its_old_mean():
    model = "y ~ Normal(a + b (x - mean(x)), 1); x in R^n"
    new = predictive(model, "(a, b) ~ Flat", data={"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]})
    assert new.distribution.mean(x_new=[10, 11]) == approx([20, 22])


def test_a_sum_over_a_sample_keeps_its_entries():
    model = "y[i] ~ Normal(b x[i], sd=sqrt(sum(x^2))); x in R^n; i in 1..n"
    new = predictive(model, "b ~ Flat", data={"x": [1, 2], "y": [2, 4]}).distribution
    assert float(new.var(x_new=3)) == approx(5 + 3**2)


def test_a_diagonal_covariance():
    model = f"y ~ MVN(X beta, I + diag(1/w)); {DESIGN}"
    new = predictive(model, "beta ~ Flat", data={**DATA, "w": [1, 1, 1, 1]}).distribution
    assert new.var(X_new=[[1]], w_new=[4]) == approx(np.array([[1 + 1 / 4 + 2 / 4]]))


@pytest.mark.parametrize(
    "model",
    [
        f"y ~ MVN(X beta, I + 25 Z Z'); {DESIGN}; Z in R^(n x q)",
        f"y ~ MVN(X beta, I + 1 1'); {DESIGN}",
        f"y ~ MVN(X beta, V); {DESIGN}",
        f"y ~ MultivariateStudentT(3, X beta, I); {DESIGN}",
        "y ~ MVN(X beta, V); X in R^(4 x k)",
    ],
)
def test_errors_that_are_not_independent(model):
    with pytest.raises(UndecidedError, match=r"X beta \+ Z u"):
        predictive(model, "beta ~ Flat", data=DATA)


def test_a_mean_that_mixes_the_rows():
    with pytest.raises(UndecidedError, match="rows of the others"):
        predictive(f"y ~ Normal(A X beta, 1); {DESIGN}; A in R^(n x n)", "beta ~ Flat", data=DATA)
