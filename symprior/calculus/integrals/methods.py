"""How an integral or a sum was found. The words for it are made last, by those who narrate."""

from collections.abc import Iterable
from enum import Enum, auto

from sympy import Expr, Symbol

from symprior.core.records import record


class Rule(Enum):
    GAMMA_INTEGRAL = auto()
    INCOMPLETE_BETA_INTEGRAL = auto()
    BETA_PRIME_INTEGRAL = auto()
    GAUSSIAN_INTEGRAL = auto()
    BESSEL_INTEGRAL = auto()
    OVER_A_PERIOD = auto()
    POWER_RULE = auto()
    INCOMPLETE_GAMMA_INTEGRAL = auto()
    BY_PARTS = auto()
    ALTERNATING_SERIES = auto()
    BETA_INTEGRAL = auto()
    EXPONENTIAL_INTEGRAL = auto()
    PIECE_LEFT_OPEN = auto()
    SUM_OF_POWERS = auto()
    ZETA_SERIES = auto()
    VANDERMONDE_IDENTITY = auto()
    GAUSS_SUM = auto()
    LOGARITHMIC_SERIES = auto()
    BESSEL_SERIES = auto()
    EXPONENTIAL_TAIL = auto()
    EXPONENTIAL_SERIES = auto()
    NONE_FOUND = auto()
    POINT_MASS = auto()
    BY_SYMMETRY = auto()
    FRACTIONS_IN_THE_COSINE = auto()
    HALF_ANGLE_SUBSTITUTION = auto()
    ABEL_SERIES = auto()
    STEP_BY_STEP = auto()
    NONE_COMPACT = auto()
    GEOMETRIC_SERIES = auto()
    BINOMIAL_THEOREM = auto()
    NEGATIVE_BINOMIAL_SERIES = auto()
    PARTIAL_FRACTIONS = auto()
    PARTS_AND_PARTIAL_FRACTIONS = auto()
    WAVE_INTEGRAL = auto()
    KUMMER_INTEGRAL = auto()
    TRICOMI_INTEGRAL = auto()
    EULER_INTEGRAL = auto()
    RECIPROCAL_SYMMETRY = auto()
    POLYLOGARITHMS = auto()
    PRODUCT_TO_SUM = auto()
    POLYNOMIAL_ON_A_BOX = auto()


@record
class Substituted:
    """u = g(x), and then another method."""

    u: Symbol
    g: Expr
    then: "Method"


@record
class WrittenOut:
    """A short sum, term by term."""

    k: Symbol
    points: tuple[Expr, ...]


@record
class Several:
    """The distinct methods for the parts of an integral."""

    methods: tuple["Method", ...]


Method = Rule | Substituted | WrittenOut | Several

NO_METHOD = Several(())


def together(methods: Iterable[Method]) -> Method:
    distinct = tuple(dict.fromkeys(methods))
    if len(distinct) == 1:
        return distinct[0]
    return Several(distinct)
