"""Objective posteriors for two lifetime models, neither of which has a closed integral."""

from symprior import posterior


def derive():
    yield posterior("x[i] ~ ExponentiatedExponential(a, l); i in 1..n", "(a, l) ~ 1/(a l)")
    yield posterior("x[i] ~ Lomax(shape=a, scale=s); i in 1..n", "jeffreys")
