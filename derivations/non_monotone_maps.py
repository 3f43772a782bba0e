"""A map that folds the support adds up its branches."""

from symprior import transform


def derive():
    yield transform("x ~ Normal(0, 1)", "y = x^2"), "ChiSquared(1)"
    claim = "Piecewise((1/(3 sqrt(y)), y < 1), (1/(6 sqrt(y)), True))"
    yield transform("x ~ Uniform(-1, 2)", "y = x^2"), claim
