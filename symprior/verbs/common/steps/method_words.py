"""The words for the method that found an integral or a sum."""

from symprior.calculus.integrals.methods import Method, Rule, Substituted, WrittenOut
from symprior.core.nodes import Statement
from symprior.core.steps import Phrase, phrase, separated

_MOST_LISTED = 3  # values of a sum's variable

BY_LIMIT = "by its limit where the formula is 0/0"

WORDS = {
    Rule.GAMMA_INTEGRAL: "gamma integral",
    Rule.INCOMPLETE_BETA_INTEGRAL: "incomplete beta integral",
    Rule.BETA_PRIME_INTEGRAL: "beta-prime integral",
    Rule.GAUSSIAN_INTEGRAL: "Gaussian integral",
    Rule.BESSEL_INTEGRAL: "Bessel integral",
    Rule.OVER_A_PERIOD: "over a period",
    Rule.POWER_RULE: "power rule",
    Rule.INCOMPLETE_GAMMA_INTEGRAL: "incomplete gamma integral",
    Rule.BY_PARTS: "by parts",
    Rule.ALTERNATING_SERIES: "alternating series",
    Rule.BETA_INTEGRAL: "beta integral",
    Rule.EXPONENTIAL_INTEGRAL: "exponential integral",
    Rule.PIECE_LEFT_OPEN: "no closed form",
    Rule.SUM_OF_POWERS: "sum of powers",
    Rule.ZETA_SERIES: "zeta series",
    Rule.VANDERMONDE_IDENTITY: "Vandermonde's identity",
    Rule.GAUSS_SUM: "Gauss's sum",
    Rule.LOGARITHMIC_SERIES: "logarithmic series",
    Rule.BESSEL_SERIES: "Bessel series",
    Rule.EXPONENTIAL_TAIL: "tail of the exponential series",
    Rule.EXPONENTIAL_SERIES: "exponential series",
    Rule.NONE_FOUND: "no closed form found",
    Rule.POINT_MASS: "point mass",
    Rule.BY_SYMMETRY: "by symmetry",
    Rule.FRACTIONS_IN_THE_COSINE: "partial fractions in the cosine",
    Rule.HALF_ANGLE_SUBSTITUTION: "half-angle substitution",
    Rule.ABEL_SERIES: "Abel's series",
    Rule.STEP_BY_STEP: "one step at a time",
    Rule.NONE_COMPACT: "no compact closed form",
    Rule.GEOMETRIC_SERIES: "geometric series",
    Rule.BINOMIAL_THEOREM: "binomial theorem",
    Rule.NEGATIVE_BINOMIAL_SERIES: "negative binomial series",
    Rule.PARTIAL_FRACTIONS: "partial fractions",
    Rule.PARTS_AND_PARTIAL_FRACTIONS: "by parts, and partial fractions",
    Rule.WAVE_INTEGRAL: "primitive of a sine or cosine",
    Rule.KUMMER_INTEGRAL: "Kummer's integral",
    Rule.TRICOMI_INTEGRAL: "Tricomi's integral",
    Rule.EULER_INTEGRAL: "Euler's integral",
    Rule.RECIPROCAL_SYMMETRY: "by the symmetry of reciprocals",
    Rule.POLYLOGARITHMS: "by parts, with polylogarithms",
    Rule.PRODUCT_TO_SUM: "product to sum",
    Rule.POLYNOMIAL_ON_A_BOX: "multiplied out; power rule",
}


def lists_its_points(method: Method) -> bool:
    """Whether it is a sum so short that its words name each value of the variable."""
    return isinstance(method, WrittenOut) and 0 < len(method.points) <= _MOST_LISTED


def in_words(method: Method) -> Phrase:
    if isinstance(method, Rule):
        return (WORDS[method],)
    if isinstance(method, Substituted):
        return phrase(Statement.of(method.u, "=", method.g), "; ", in_words(method.then))
    if isinstance(method, WrittenOut):
        if lists_its_points(method):
            return phrase("sum over ", method.k, " = ", list(method.points))
        return ("term by term",)
    return separated("; ", dict.fromkeys(map(in_words, method.methods)))
