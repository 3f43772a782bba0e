"""The sum of two gammas is a gamma, and the share of the first is a beta."""

from symprior import transform


def derive():
    model = "x ~ Gamma(a, r); y ~ Gamma(b, r)"
    claim = "r^(a + b) u^(a + b - 1) exp(-r u) v^(a - 1) (1 - v)^(b - 1)/(Gamma(a) Gamma(b))"
    yield transform(model, "u = x + y; v = x/(x + y)"), claim
    yield transform(model, "u = x + y"), "Gamma(a + b, r)"
