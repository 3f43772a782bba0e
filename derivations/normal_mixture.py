"""A mixture of two normals. Given each observation's label, every conditional is conjugate."""

from symprior import conditional, gibbs

MODEL = (
    "z[i] ~ Bernoulli(w); y[i] ~ Normal(z[i] mu1 + (1 - z[i]) mu0, 1); i in 1..n; "
    "w ~ Beta(a, b); mu0 ~ Normal(0, s); mu1 ~ Normal(0, s)"
)


def derive():
    yield gibbs(MODEL, observed="y")
    ones = "sum(z[i], i, 1, n)"
    yield conditional("w", MODEL), f"Beta(a + {ones}, b + n - {ones})"
    yield conditional("y[i] | w, mu0, mu1", MODEL)
