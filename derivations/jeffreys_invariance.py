"""Transforming the Jeffreys prior agrees with deriving it afresh."""

from symprior import jeffreys, propriety, transform


def derive():
    prior = jeffreys("y ~ Bernoulli(p)")

    square = "1/(2 pi theta^(3/4) sqrt(1 - sqrt(theta)))"
    yield transform(prior, "theta = p^2"), square
    yield jeffreys("y ~ Bernoulli(sqrt(theta)); 0 < theta < 1"), square

    log_odds = "exp(eta/2)/(pi (1 + exp(eta)))"
    yield transform(prior, "eta = log(p/(1 - p))"), log_odds
    yield jeffreys("y ~ Bernoulli(exp(eta)/(1 + exp(eta))); eta in R"), log_odds

    # One kernel holds all three priors: uniform at a = b = 1, Jeffreys' at 1/2, the improper at 0.
    kernel = "p ~ p^(a - 1) (1 - p)^(b - 1); 0 < p < 1; a >= 0; b >= 0"
    yield propriety(kernel), "a > 0 and b > 0"
