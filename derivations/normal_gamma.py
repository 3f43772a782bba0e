"""A normal sample with unknown mean and precision, and its conjugate prior."""

from symprior import posterior, predictive


def derive():
    model = "y[i] ~ Normal(mu, precision=tau); i in 1..n"
    prior = "tau ~ Gamma(a, b); mu ~ Normal(m, precision=k tau); k > 0"
    mean, rate = "(k m + n ybar)/(k + n)", "(b + S/2 + k n (ybar - m)^2/(2(k + n)))"
    kernel = f"tau^(a + n/2 - 1/2) exp(-{rate} tau - (k + n) tau (mu - {mean})^2/2)"
    yield posterior(model, prior), kernel
    scale = f"sqrt({rate} (k + n + 1)/((a + n/2) (k + n)))"
    yield predictive(model, prior), f"StudentT(2a + n, {mean}, {scale})"
