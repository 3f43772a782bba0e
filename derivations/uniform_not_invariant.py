"""A prior that is flat for p is not flat for p²."""

from symprior import transform


def derive():
    yield transform("p ~ Uniform(0, 1)", "theta = p^2"), "1/(2 sqrt(theta))"
