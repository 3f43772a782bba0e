"""The mean and variance of a beta distribution."""

from symprior import expect


def derive():
    yield expect("p", "p ~ Beta(a, b)"), "a/(a + b)"
    yield expect("(p - a/(a + b))^2", "p ~ Beta(a, b)"), "a b/((a + b)^2 (a + b + 1))"
