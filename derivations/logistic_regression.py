"""The information in a logistic regression, and its Jeffreys prior."""

from symprior import fisher, jeffreys

MODEL = "y[i] ~ Bernoulli(expit(x[i]' beta)); x[i] in R^k; beta in R^k; i in 1..n"
INFORMATION = "x' diag(expit(x beta) (1 - expit(x beta))) x"


def derive():
    yield fisher(MODEL), INFORMATION
    yield jeffreys(MODEL), f"sqrt(det({INFORMATION}))"
