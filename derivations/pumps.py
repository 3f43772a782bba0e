"""Failure rates of pumps, each seen for its own time, under a shared gamma distribution."""

from symprior import conditional, gibbs

MODEL = (
    "x[i] ~ Poisson(theta[i] t[i]); t[i] > 0; theta[i] ~ Gamma(a, b); i in 1..n; "
    "a ~ Exponential(1); b ~ Gamma(0.1, 1)"
)


def derive():
    yield gibbs(MODEL, observed="x")
    yield conditional("b", MODEL), "Gamma(n a + 0.1, 1 + sum(theta[i], i, 1, n))"
    yield conditional("x[i] | a, b", MODEL), "NegativeBinomial(a, b/(b + t[i]))"
