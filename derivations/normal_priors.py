"""Jeffreys' rule gives 1/σ² for the normal. Treating μ and σ apart gives 1/σ."""

from symprior import jeffreys, reference


def derive():
    model = "x ~ Normal(mu, sigma)"
    yield jeffreys(model), "1/sigma^2"
    yield jeffreys(model, independent=True), "1/sigma"
    yield reference(model, order=["mu", "sigma"]), "1/sigma"
