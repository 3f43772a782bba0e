"""m₁/m₀ for models with matrices. An evidence is what is left once every unknown is eliminated."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.conditions import plainest
from symprior.calculus.matrices.kernels import Kernel, kernel_of
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.names import Names
from symprior.core.digits import digit_count, rounded
from symprior.core.errors import ImproperError, UndecidedError
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.model import Factor
from symprior.core.records import record
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.verbs.evidence.matrix_models import MatrixHypothesis
from symprior.verbs.evidence.priors import (
    Improper,
    improper_part,
    require_shared,
    without_its_constant,
)
from symprior.verbs.evidence.quotient import EVIDENCES, LOG_FACTOR
from symprior.verbs.matrices.conditioning import (
    Conditioning,
    condition_on,
    integrated,
    names_for,
)

_FLOAT_DIGITS = 15
_MOST_DIGITS = 12  # of a number that is found from data


@record
class MatrixMarginal:
    hypothesis: MatrixHypothesis  # with its typed priors normalised
    conditioning: Conditioning | None  # None if it has no unknown
    evidence: Kernel

    @property
    def conditions(self) -> Boolean:
        return self.conditioning.conditions if self.conditioning else S.true


@record
class MatrixQuotient:
    one: MatrixMarginal
    zero: MatrixMarginal
    improper: Improper
    formula: Expr
    conditions: Boolean
    known: KnownMatrices

    @property
    def digits(self) -> int | None:
        """Of the number that the data give. A sum of squares has its rounding raised to n/2."""
        if self.known.lacks(self.formula):
            return None
        largest = max(self.known.sizes.values(), default=1)
        return min(_MOST_DIGITS, _FLOAT_DIGITS - digit_count(int(largest)))

    @property
    def value(self) -> Expr:
        return self._at_data(self.formula)

    @property
    def quantities(self) -> dict[str, Expr]:
        quantities = {LOG_FACTOR: self._logarithm}
        if not self.improper.ranges:
            for name, marginal in zip(EVIDENCES, (self.one, self.zero), strict=True):
                quantities[name] = self._at_data(marginal.evidence.expr)
        return quantities

    @property
    def _logarithm(self) -> Expr:
        """Its whole part comes on top of the digits of the factor."""
        logarithm = sp.log(self.formula, evaluate=False)
        if self.digits is None:
            return logarithm
        number = self.known.arrays.number(logarithm)
        return rounded(number, self.digits + digit_count(int(number)) - 1)

    def _at_data(self, formula: Expr) -> Expr:
        """A number, if the data give all that the formula holds."""
        if self.digits is None or self.known.lacks(formula):
            return formula
        return rounded(self.known.arrays.number(formula), self.digits)


def matrix_quotient_of(
    first: MatrixHypothesis, second: MatrixHypothesis, known: KnownMatrices
) -> MatrixQuotient:
    first, improper = _with_unit_mass(first)
    second, other = _with_unit_mass(second)
    space = first.model.space
    require_shared(improper, other, space.domain.inside(*first.unknowns))
    names = names_for(first.model)
    one, zero = _marginal(first, names), _marginal(second, names)
    conditions = plainest(one.conditions & zero.conditions, space.domain)
    if (test := known.failing(conditions)) is not None:
        raise ImproperError(
            "An evidence is infinite for these data, so the Bayes factor is undefined. It needs "
            f"that {known.why_not(test)}"
        )
    inverse = Kernel(
        {base: -exponent for base, exponent in zero.evidence.powers.items()},
        tuple(-term for term in zero.evidence.terms),
    )
    return MatrixQuotient(one, zero, improper, (one.evidence * inverse).expr, conditions, known)


def _with_unit_mass(hypothesis: MatrixHypothesis) -> tuple[MatrixHypothesis, Improper]:
    model = hypothesis.model
    domain = model.space.domain
    factors, improper = list(hypothesis.likelihood), []
    for factor in hypothesis.prior:
        density = factor.density
        if not factor.is_named:
            try:
                density /= _mass(factor, model)
            except ImproperError:
                scalar = Factor(factor.variables, density)
                improper.append(without_its_constant(scalar, list(hypothesis.unknowns), domain))
                density = improper[-1].density
        factors.append(replace(factor, density=density))
    normalised = replace(hypothesis, model=replace(model, factors=tuple(factors)))
    return normalised, improper_part(improper, domain)


def _mass(factor: MatrixFactor, model: MatrixModel) -> Expr:
    moves = integrated(factor, model)
    if not moves or any(move.condition != S.true for move in moves):
        raise UndecidedError(
            f"The mass of the prior for {factor.variables[0]} is not known to be finite. Write "
            "that prior by its family."
        )
    return moves[-1].after.expr


def _marginal(hypothesis: MatrixHypothesis, names: Names) -> MatrixMarginal:
    model = hypothesis.model
    if not hypothesis.unknowns:
        joint = sp.Mul(*(factor.density for factor in model.factors))
        return MatrixMarginal(hypothesis, None, kernel_of(joint, Knowledge(model.space), names))
    result = condition_on(model, hypothesis.unknowns, hypothesis.observed, names)
    if not result.is_closed:
        raise UndecidedError(
            f"The evidence for model {hypothesis.number} has no closed form, which it needs beside "
            "matrices. Use a conjugate prior, or write the model with scalars."
        )
    return MatrixMarginal(hypothesis, result, result.moves[-1].after)
