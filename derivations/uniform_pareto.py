"""The upper end of a uniform: the largest observation raises the Pareto's minimum."""

from symprior import posterior


def derive():
    model, prior = "y[i] ~ Uniform(0, theta); i in 1..n", "theta ~ Pareto(scale=m, shape=a)"
    yield posterior(model, prior), "Pareto(scale=max(m, max_y), shape=a + n)"
