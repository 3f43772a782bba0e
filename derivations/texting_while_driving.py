"""The share of students who text while driving: from beliefs to a predictive check."""

from symprior import elicit, predictive, probability


def derive():
    beliefs = "median = 0.10; P(p < 0.25) = 0.9"
    prior = elicit("p ~ Beta(a, b)", beliefs)
    yield prior
    yield probability("p < 0.05", prior), "0.24"
    yield elicit("p ~ Beta(a, b)", f"{beliefs}; P(p < 0.05) = 0.1")

    in_a_class = predictive("y ~ Binomial(20, p)", prior)
    yield in_a_class
    yield probability("y <= 4", in_a_class), "0.83"
