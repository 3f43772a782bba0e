"""Counts with known exposures, and a gamma prior for their rate."""

from symprior import posterior, predictive


def derive():
    model, prior = "y[i] ~ Poisson(r t[i]); i in 1..n", "r ~ Gamma(a, b)"
    yield posterior(model, prior), "Gamma(a + sum_y, b + sum_t)"
    yield predictive(model, prior), "NegativeBinomial(a + sum_y, (b + sum_t)/(b + sum_t + t))"
