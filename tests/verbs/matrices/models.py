"""The models and the data that the tests of matrices share."""

import numpy as np

LINEAR = "y ~ Normal(X beta, sigma); X in R^(n x k); beta in R^k"
BY_VARIANCE = "y ~ Normal(X beta, var=v); X in R^(n x k); beta in R^k"
BY_ROWS = "y[i] ~ Normal(x[i]' beta, sigma); x[i] in R^k; beta in R^k; i in 1..n"
FLAT = "(beta, sigma) ~ 1/sigma"
CONJUGATE = "beta ~ MultivariateNormal(m0, v V0); v ~ InverseGamma(a, b)"
SAMPLE = "y[i] ~ MultivariateNormal(mu, Sigma); mu in R^k; i in 1..n"
NIW = "mu ~ MultivariateNormal(m0, Sigma/kappa0); Sigma ~ InverseWishart(nu0, S0)"
VECTOR = "x ~ MultivariateNormal(mu, Sigma); mu in R^k"
COUNTS = "y ~ Multinomial(n, p); p in R^K"


def regression(seed=0, n=9, k=3):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(n), rng.normal(size=(n, k - 1))])
    return X, X @ rng.normal(size=k) + rng.normal(size=n)


def definite(k, seed=0):
    root = np.random.default_rng(seed).normal(size=(k, k))
    return root @ root.T + np.eye(k)


def fitted(X, y):
    estimate = np.linalg.lstsq(X, y, rcond=None)[0]
    return estimate, np.sum((y - X @ estimate) ** 2)
