"""The information in a Weibull observation, and its Jeffreys and reference priors."""

from symprior import fisher, jeffreys, reference


def derive():
    model = "x ~ Weibull(shape=k, scale=lambda)"
    shape, mixed = "((1 - EulerGamma)^2 + pi^2/6)/k^2", "(EulerGamma - 1)/lambda"
    yield fisher(model), [[shape, mixed], [mixed, "k^2/lambda^2"]]
    yield jeffreys(model), "1/lambda"
    yield reference(model, order=["k", "lambda"]), "1/(k lambda)"
