"""The Fisher information of a model f(x | θ): the covariance of its scores.

It is found for one observation, in each of the model's `cases`. Over a sample of independent
observations, information adds.
"""

from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.core import limits
from symprior.core.assumptions import Assumptions
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.verbs.common.arguments import chosen
from symprior.verbs.common.latent import Marginal, without_latent
from symprior.verbs.common.normalising import UnitMass, as_likelihood
from symprior.verbs.common.statistics import Sample
from symprior.verbs.information.cases import Case, cases_of, common_matrix, joined_assumptions
from symprior.verbs.information.scores import Place, upper_triangle


@record
class Information:
    unit_mass: UnitMass
    marginal: Marginal
    parameters: list[Symbol]
    cases: list[Case]
    single: sp.ImmutableMatrix  # for one observation
    matrix: sp.ImmutableMatrix  # for all of them. At a shape of 0, it may be 0/0
    at_zero: sp.ImmutableMatrix | None  # for all of them, if it is
    assumptions: Assumptions

    @property
    def model(self) -> Model:
        """That of the observed variables."""
        return self.marginal.model

    @property
    def places(self) -> list[Place]:
        return upper_triangle(len(self.parameters))

    @property
    def formula(self) -> Expr | sp.ImmutableMatrix:
        return _entry_or_matrix(self.matrix)

    @property
    def value(self) -> Expr | sp.ImmutableMatrix:
        return _entry_or_matrix(self.complete)

    @cached_property
    def complete(self) -> sp.ImmutableMatrix:
        """The matrix, with a case for a shape of 0 in each entry that needs one."""
        if self.at_zero is None:
            return self.matrix
        zero = self.cases[-1]
        entries = [
            general if zero.is_given_by(general, special) else _with_case(general, special, zero)
            for general, special in zip(self.matrix, self.at_zero, strict=True)
        ]
        return sp.ImmutableMatrix(*self.matrix.shape, entries)


def _with_case(general: Expr, special: Expr, case: Case) -> Expr:
    return sp.Piecewise((special, case.condition), (general, True))


def _entry_or_matrix(matrix: sp.ImmutableMatrix) -> Expr | sp.ImmutableMatrix:
    """The matrix, or its only entry."""
    if matrix.rows == 1:
        return matrix[0]
    return matrix


def information(model: Model, wrt: Any, option: str = "wrt", observed: Any = None) -> Information:
    """The information for the parameters that `wrt` names. The user knows it as `option`."""
    parameters = _parameters(model, wrt, option)
    unit_mass = as_likelihood(model)
    marginal = without_latent(unit_mass.model, observed)
    model = marginal.model
    cases = cases_of(model, parameters)
    single = common_matrix(cases)
    assumptions = joined_assumptions(cases, model.domain)
    matrix = single
    last = cases[-1]
    at_zero = None
    if last.is_at_zero and not all(map(last.is_given_by, single, last.single)):
        at_zero = last.single
    if model.is_sample:
        sample = Sample(assumptions.domain)
        matrix = single.applyfunc(sample.total)
        at_zero = None if at_zero is None else at_zero.applyfunc(sample.total)
        assumptions = assumptions.on(sample.domain)
    return Information(unit_mass, marginal, parameters, cases, single, matrix, at_zero, assumptions)


def _parameters(model: Model, wrt: Any, option: str) -> list[Symbol]:
    domain = model.domain
    parameters = [
        p
        for p in model.parameters
        if not (domain[p].integer or is_indexed(p) or p in domain.definitions)
    ]
    if not parameters:
        raise NotationError(
            "The model has no continuous parameter. Put a symbol in place of a number."
        )
    if wrt is not None:
        parameters = chosen(wrt, parameters, option)
    if len(parameters) > limits.PARAMETERS:
        raise UndecidedError(
            f"The model has {len(parameters)} parameters, and the limit is {limits.PARAMETERS}. "
            "Name some with wrt."
        )
    return parameters
