"""Penalised-complexity priors for a correlation, from independence and from a perfect tie."""

from symprior import pc_prior

PAIR = "(x, y) ~ BivariateNormal(0, 0, 1, 1, rho)"


def derive():
    distance = "sqrt(-log(1 - rho^2))"
    yield pc_prior(PAIR, "rho = 0"), f"abs(rho) exp(-lambda {distance})/((1 - rho^2) {distance})"
    yield pc_prior(PAIR, "rho = 1"), "exp(-lambda sqrt(1 - rho))/sqrt(1 - rho)"
