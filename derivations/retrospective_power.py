"""What a significant result does and does not teach about a test's power."""

from symprior import power


def derive():
    claim = "Mixture(10/31, Beta(5, 10), 21/31, Beta(4, 10))"
    yield power(alpha=0.05, type2="Beta(10, 4)", prior="Beta(5, 60)"), claim
    yield power(alpha=0.05, effect=2, se=8.1), "0.0570"
