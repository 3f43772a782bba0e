"""The normal linear model: its information, its default priors, and two posteriors."""

from symprior import conditional, fisher, jeffreys, posterior, predictive, reference

MODEL = "y ~ Normal(X beta, sigma); X in R^(n x k); beta in R^k"
BY_ROWS = "y[i] ~ Normal(x[i]' beta, sigma); x[i] in R^k; beta in R^k; i in 1..n"
FLAT = "(beta, sigma) ~ 1/sigma"
G_PRIOR = "beta ~ MultivariateNormal(0, g sigma^2 (X'X)^-1)"
ESTIMATE = "(X'X)^-1 X'y"


def derive():
    yield fisher(MODEL, wrt="beta"), "X'X/sigma^2"
    yield jeffreys(MODEL), "sigma^-(k + 1)"
    yield reference(MODEL), "1/sigma"
    yield posterior(MODEL, FLAT)
    scale = f"(y - X {ESTIMATE})'(y - X {ESTIMATE})/(n - k) * (X'X)^-1"
    student = f"MultivariateStudentT(n - k, {ESTIMATE}, {scale})"
    yield conditional("beta | y", f"{MODEL}; {FLAT}"), student
    yield predictive(BY_ROWS, FLAT)
    shrunk = f"MultivariateNormal(g/(g + 1) * {ESTIMATE}, g/(g + 1) * sigma^2 (X'X)^-1)"
    yield posterior(MODEL, G_PRIOR), shrunk
