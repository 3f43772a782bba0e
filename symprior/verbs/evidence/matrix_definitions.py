"""What a Bayes factor between models with matrices means. No calculus is used here.

At any value of the unknowns, the evidence is the joint density over the posterior one. The latter
is a chain of named laws, and each of those is held to SciPy's own, or to a quadrature.
"""

from sympy import Mul

from symprior.checking.matrices.claims import (
    EXACT_DIGITS,
    FLOAT_DIGITS,
    Sides,
    at_each_point,
    check_floats,
)
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.results.matrices.derivation import MatrixDerivation
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.special.certified import Number
from symprior.verbs.evidence.matrix_quotient import MatrixMarginal, MatrixQuotient
from symprior.verbs.matrices.conditioning import Conditioning
from symprior.verbs.matrices.definitions import of_law


def of_matrix_factor(
    quotient: MatrixQuotient,
    posteriors: list[tuple[Conditioning, MatrixDistribution]],
    derivation: MatrixDerivation,
    points: Points,
) -> list[Finding]:
    def sides(point: SmallMatrices) -> Sides:
        one, zero = (_evidence_at(point, each) for each in (quotient.one, quotient.zero))
        yield one, point.number(quotient.one.evidence.expr)
        yield zero, point.number(quotient.zero.evidence.expr)
        yield one / zero, point.number(quotient.formula)

    def as_stated(point: SmallMatrices) -> Sides:
        if quotient.digits is None:
            yield point.number(quotient.formula), point.number(derivation.value)
        else:
            yield quotient.known.arrays.number(quotient.formula), point.number(derivation.value)

    digits = FLOAT_DIGITS if quotient.digits is None else quotient.digits - 1
    findings = [
        at_each_point("the quotient of the evidences", points, sides, EXACT_DIGITS),
        at_each_point("the result", points, as_stated, digits),
        check_floats([quotient.formula], points),
    ]
    for result, law in posteriors:
        findings += of_law(result, law, result.density, points)
    return findings


def _evidence_at(point: SmallMatrices, marginal: MatrixMarginal) -> Number:
    joint = point.number(Mul(*(factor.density for factor in marginal.hypothesis.model.factors)))
    if marginal.conditioning is None:
        return joint
    return joint / point.number(marginal.conditioning.density)
