"""The eight schools: the sampler, and the priors on τ under which it has a posterior to find."""

from symprior import conditional, gibbs

MODEL = "y[j] ~ Normal(theta[j], s[j]); theta[j] ~ Normal(mu, tau); j in 1..J"


def derive():
    flat = f"{MODEL}; (mu, tau) ~ 1"
    yield gibbs(flat, observed="y")
    weights = "sum(1/(s[j]^2 + tau^2), j, 1, J)"
    mean = f"sum(y[j]/(s[j]^2 + tau^2), j, 1, J)/{weights}"
    yield conditional("mu | tau, y", flat), f"Normal({mean}, precision={weights})"
    yield conditional("tau | y", f"{MODEL}; (mu, tau) ~ tau^-a; a in R")
