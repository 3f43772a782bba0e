"""a + b acts as a prior sample size. As it goes to 0 the prior becomes improper."""

from symprior import expect, identity, posterior, propriety


def derive():
    updated = posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)")
    yield expect("p", updated), "(a + b)/(a + b + n) * a/(a + b) + n/(a + b + n) * y/n"

    # The beta kernel is its limit times a factor that goes to 1 with a and b.
    kernel = "p^(a - 1) (1 - p)^(b - 1) = p^a (1 - p)^b / (p (1 - p))"
    yield identity(f"{kernel}; 0 < p < 1; a >= 0; b >= 0"), "true"
    haldane = "p ~ 1/(p (1 - p)); 0 < p < 1"
    yield propriety(haldane), "false"

    limit = "p ~ p^(y - 1) (1 - p)^(n - y - 1); 0 < p < 1; n in 1..oo; y in 0..n"
    yield propriety(limit), "1 <= y <= n - 1"
    yield posterior("y ~ Binomial(n, p)", haldane), "Beta(y, n - y)"
