"""A gamma sample under its reference prior. G and A are its geometric and arithmetic means."""

from symprior import propriety


def derive():
    kernel = "sqrt(trigamma(a) - 1/a) b^(n a - 1) G^(n a) exp(-n b A) / Gamma(a)^n"
    ranges = "a > 0; b > 0; n in 1..oo; A > 0; 0 < G <= A"
    yield propriety(f"(a, b) ~ {kernel}; {ranges}"), "n >= 2 and G < A"
