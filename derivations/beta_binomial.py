"""Binomial data with a beta prior: the posterior, the predictive, and some of its numbers."""

from symprior import posterior, predictive, probability


def derive():
    yield posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)"), "Beta(a + y, b + n - y)"
    claim = "choose(n, y) B(a + y, b + n - y)/B(a, b)"
    yield predictive("y ~ Binomial(n, p)", "p ~ Beta(a, b)"), claim

    class_of_twenty = predictive("y ~ Binomial(20, p)", "p ~ Beta(1.41, 10.15)")
    yield probability("y <= 4", class_of_twenty), "0.827555"
    yield probability("y <= 5", class_of_twenty), "0.891733"
    # The prior's 10th percentile is 0.024230.
    yield probability("p < 0.024230", "p ~ Beta(1.41, 10.15)"), "0.10000"
