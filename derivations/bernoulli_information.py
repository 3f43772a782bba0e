"""The information in one Bernoulli trial, and in n."""

from symprior import fisher


def derive():
    yield fisher("y ~ Bernoulli(p)"), "1/(p (1 - p))"
    yield fisher("y[i] ~ Bernoulli(p); i in 1..n"), "n/(p (1 - p))"
