"""A normal sample with the prior σ^-a. S is the sum of squares about the mean m."""

from symprior import propriety


def derive():
    kernel = "sigma^(-n - a) exp(-(S + n (mu - m)^2)/(2 sigma^2))"
    ranges = "mu in R; sigma > 0; n in 1..oo; a in R; S >= 0; m in R"
    yield propriety(f"(mu, sigma) ~ {kernel}; {ranges}"), "n + a > 2 and S > 0"
