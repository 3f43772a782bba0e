"""The Jeffreys prior for a Student-t, and that for its degrees of freedom alone."""

from symprior import jeffreys


def derive():
    trigammas = "trigamma(nu/2) - trigamma((nu + 1)/2)"
    yield jeffreys("x ~ StudentT(nu)"), f"sqrt({trigammas} - 2(nu + 5)/(nu (nu + 1) (nu + 3)))"
    claim = f"sqrt(nu/(nu + 3)) sqrt({trigammas} - 2(nu + 3)/(nu (nu + 1)^2)) / sigma"
    yield jeffreys("x ~ StudentT(nu, mu, sigma)", wrt=["nu", "sigma"]), claim
