"""A multivariate normal sample: Jeffreys' prior, conjugate posteriors, and quadratic forms."""

from symprior import expect, jeffreys, posterior, transform

SAMPLE = "y[i] ~ MultivariateNormal(mu, Sigma); mu in R^k; i in 1..n"
CONJUGATE = "mu ~ MultivariateNormal(m0, Sigma/kappa0); Sigma ~ InverseWishart(nu0, S0)"
VECTOR = "x ~ MultivariateNormal(mu, Sigma); mu in R^k"


def derive():
    yield jeffreys(SAMPLE), "det(Sigma)^(-(k + 2)/2)"
    yield posterior(SAMPLE, "mu ~ MultivariateNormal(m0, V0)")
    yield posterior(SAMPLE, CONJUGATE)
    yield expect("x'A x; A in R^(k x k)", VECTOR), "trace(A Sigma) + mu'A mu"
    image = transform(VECTOR, "z = A x + b; A in R^(m x k); b in R^m")
    yield image, "MultivariateNormal(A mu + b, A Sigma A')"
