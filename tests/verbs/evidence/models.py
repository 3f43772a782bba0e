COIN = "y ~ Binomial(20, p)"
NORMAL = "y[i] ~ Normal(mu, sigma); i in 1..n"
EFFECT = "y[i] ~ Normal(sigma delta, sigma); i in 1..n"
DEFAULT = "delta ~ Cauchy(0, sqrt(2)/2); sigma ~ 1/sigma"
NO_EFFECT = "delta ~ Point(0); sigma ~ 1/sigma"
REGRESSION = "y ~ Normal(X beta, sigma); X in R^(n x k); beta in R^k"
G_PRIOR = "beta ~ MultivariateNormal(0, g sigma^2 (X'X)^-1); sigma ~ 1/sigma"


def number(derivation, quantity=None, digits=11):
    return float(derivation.number(digits, quantity))
