"""The Jeffreys prior for a proportion, whose posterior is proper for every y."""

from symprior import jeffreys, posterior, propriety


def derive():
    prior = jeffreys("y ~ Bernoulli(p)")
    yield prior, "Beta(1/2, 1/2)"
    updated = posterior("y ~ Binomial(n, p)", prior)
    yield updated, "Beta(y + 1/2, n - y + 1/2)"
    yield propriety(updated), "true"
