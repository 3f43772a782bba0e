"""A normal mean with known variance: precisions add."""

from symprior import posterior


def derive():
    precision = "1/s^2 + n/sigma^2"
    claim = f"Normal((m/s^2 + n ybar/sigma^2)/({precision}), precision={precision})"
    yield posterior("y[i] ~ Normal(mu, sigma); i in 1..n", "mu ~ Normal(m, s)"), claim
