"""Labels and headings that disagree with the positions are errors."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from symprior import NotationError, conditional, posterior, predictive
from tests.verbs.matrices.models import COUNTS, FLAT, LINEAR, fitted, regression

X, Y = regression()
FRAME = pd.DataFrame(X, columns=["const", "age", "wt"])
TABLE = pd.DataFrame({"y": Y, "X1": X[:, 1], "X2": X[:, 2]})
UNIT = "y ~ Normal(X beta, 1); X in R^(n x k)"
ORDER = "different orders"


def mean_of(data, likelihood=UNIT, prior="beta ~ Flat"):
    return posterior(likelihood, prior, data=data).distribution.marginal("beta").mean()


def test_columns_of_new_rows():
    law = predictive(LINEAR, FLAT, data={"X": FRAME, "y": pd.Series(Y)}).distribution
    assert law.mean(X_new=FRAME[3:5]) == approx(X[3:5] @ fitted(X, Y)[0])
    assert law.mean(X_new=FRAME.iloc[3]) == approx(X[3:4] @ fitted(X, Y)[0])
    shuffled = FRAME[["wt", "const", "age"]]
    for new in (shuffled, shuffled.iloc[0], shuffled.rename(columns={"wt": "weight"})):
        with pytest.raises(NotationError, match=ORDER):
            law.mean(X_new=new)
    with pytest.raises(NotationError, match=ORDER):
        predictive(UNIT, "beta ~ Flat", data=TABLE).distribution.mean(X_new=TABLE[["X2", "X1"]])


def test_rows_and_points():
    law = conditional("beta | y", f"{LINEAR}; {FLAT}").distribution
    with pytest.raises(NotationError, match=ORDER):
        law.given(X=FRAME, y=pd.Series(Y).sort_values())
    law = law.given(X=FRAME, y=Y)
    points = FRAME[["wt", "const", "age"]]
    for point in (points, points.iloc[0]):
        with pytest.raises(NotationError, match=ORDER):
            law.pdf(point)


def test_counts_and_their_weights():
    counts = pd.Series({"a": 3, "b": 0, "c": 5})
    weights = pd.Series({"c": 1, "a": 2, "b": 3})
    law = posterior(COUNTS, "p ~ Dirichlet(a)", data=counts).distribution
    assert law.mean(a=weights.sort_index()) == approx(np.array([5, 3, 6]) / 14)
    with pytest.raises(NotationError, match=ORDER):
        law.mean(a=weights)


def test_numbered_columns_in_a_dictionary():
    assert mean_of({"X10": X[:, 2], "X2": X[:, 1], "y": Y}) == approx(fitted(X[:, 1:], Y)[0])
    with pytest.raises(NotationError, match=ORDER):
        mean_of({"X1": TABLE.X1, "X2": TABLE.X2.sort_values(), "y": Y})


@pytest.mark.parametrize(
    ("heading", "values", "cause"),
    [
        ("X", range(1, 10), "ambiguous"),
        ("x1", range(9), "ambiguous"),
        ("const", 1, "intercept"),
        ("(Intercept)", 1, "intercept"),
        ("one", 1, "intercept"),
    ],
)
def test_a_column_that_would_be_misread(heading, values, cause):
    table = TABLE.assign(**{heading: values})
    for data in (table, table.to_csv(index=False)):
        with pytest.raises(NotationError, match=cause):
            mean_of(data)


def test_an_intercept_that_is_there_already():
    estimate = fitted(X, Y)[0]
    table = TABLE.assign(const=1, site="north")
    assert mean_of(table.assign(X0=1)) == approx(estimate)
    for likelihood in (
        "y ~ Normal(a + X beta, 1); X in R^(n x k)",
        "y ~ MVN(a + X beta, I); X in R^(n x k)",
        "y[i] ~ Normal(a + x[i]' beta, 1); x[i] in R^k; i in 1..n",
    ):
        assert mean_of(table, likelihood, "(a, beta) ~ Flat") == approx(estimate[1:])
