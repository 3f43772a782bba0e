"""The scale τ of J group means: a flat prior needs three groups, and 1/τ never works."""

from symprior import propriety


def derive():
    likelihood = "(1 + tau^2)^(-(J - 1)/2) exp(-S/(2(1 + tau^2)))"
    ranges = "tau > 0; J in 1..oo; S > 0"
    yield propriety(f"tau ~ tau^(-c) {likelihood}; {ranges}; c in R"), "c < 1 and J + c > 2"
    yield propriety(f"tau ~ {likelihood}; {ranges}"), "J >= 3"
    yield propriety(f"tau ~ {likelihood}/tau; {ranges}"), "false"
