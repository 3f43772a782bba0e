"""The Jeffreys prior for a Poisson rate."""

from symprior import jeffreys


def derive():
    yield jeffreys("y ~ Poisson(lambda)"), "1/sqrt(lambda)"
