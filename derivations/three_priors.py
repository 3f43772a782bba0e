"""The uniform, Jeffreys and improper priors side by side: Beta(1, 1), Beta(1/2, 1/2), a, b → 0."""

from symprior import posterior


def derive():
    model = "y ~ Binomial(n, p)"
    yield posterior(model, "p ~ Uniform(0, 1)"), "Beta(y + 1, n - y + 1)"
    yield posterior(model, "jeffreys"), "Beta(y + 1/2, n - y + 1/2)"
    yield posterior(model, "p ~ 1/(p (1 - p)); 0 < p < 1"), "Beta(y, n - y)"
