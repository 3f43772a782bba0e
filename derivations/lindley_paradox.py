"""Lindley's paradox: a result that is significant at a fixed level can favour the null.

With z = ȳ√n/σ held fixed, the factor against μ = 0 falls like 1/√n. It also falls to 0 as the
prior for μ is widened.
"""

from symprior import bayes_factor


def derive():
    claim = "exp(n^2 tau^2 ybar^2/(2 sigma^2 (sigma^2 + n tau^2)))/sqrt(1 + n tau^2/sigma^2)"
    normal = "y[i] ~ Normal(mu, sigma); i in 1..n"
    yield bayes_factor(normal, "mu ~ Normal(0, tau)", "mu ~ Point(0)"), claim

    # Both samples have z = 2.5, and so the two-sided p-value 0.012.
    for n, mean, factor in ((25, 0.5, "3.95808"), (10**6, 0.0025, "0.0227598")):
        data = {"n": n, "ybar": mean}
        yield bayes_factor("y ~ Normal(mu, 1)", "mu ~ Normal(0, 1)", "mu ~ Point(0)", data), factor
