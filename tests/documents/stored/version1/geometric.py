"""The Jeffreys prior for a geometric distribution, and its posterior."""

from symprior import jeffreys, posterior


def derive():
    prior = jeffreys("y ~ Geometric(p)")
    yield prior, "1/(p sqrt(1 - p))"
    yield posterior("y[i] ~ Geometric(p); i in 1..n", prior), "Beta(n, sum_y + 1/2)"
