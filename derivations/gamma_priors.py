"""The Jeffreys and reference priors for the shape and rate of a gamma."""

from symprior import jeffreys, reference


def derive():
    model = "x ~ Gamma(a, b)"
    yield jeffreys(model), "sqrt(a trigamma(a) - 1)/b"
    yield reference(model, order=["a", "b"]), "sqrt(trigamma(a) - 1/a)/b"
