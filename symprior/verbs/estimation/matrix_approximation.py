"""Laplace's approximation in a model with matrices. Its unknowns are stacked into one vector."""

from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import of
from symprior.calculus.matrices.differentials import as_matrix
from symprior.calculus.matrices.measures import det
from symprior.core.building import power
from symprior.core.digits import rounded
from symprior.core.errors import UndecidedError
from symprior.core.matrices import DefiniteLetter, Letter
from symprior.core.model import Model
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import Index, fresh
from symprior.families.matrices.table import MatrixMember
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.results.matrices.links import MatrixLink
from symprior.results.matrices.values import require_conditions
from symprior.verbs.estimation.matrix_maximum import MatrixMaximum, as_column, matrix_maximum
from symprior.verbs.estimation.matrix_objective import MatrixObjective
from symprior.verbs.estimation.matrix_search import linear_symbols, require_searchable
from symprior.verbs.estimation.propriety import require_proper
from symprior.verbs.estimation.solution import DIGITS
from symprior.verbs.matrices.conditioning import (
    Conditioning,
    condition_on,
    judged_by_data,
    names_for,
)
from symprior.verbs.updating.with_matrices import MatrixUpdate


@record
class MatrixApproximation:
    maximum: MatrixMaximum
    conditions: Boolean
    law: MatrixDistribution
    evidence: Expr | None
    posterior: Conditioning | None  # if it gives the exact evidence

    @property
    def link(self) -> MatrixLink:
        (link,) = self.law.links
        assert isinstance(link, MatrixLink)
        return link


def matrix_approximate(update: MatrixUpdate, is_jeffreys: bool) -> MatrixApproximation:
    model, known = update.model, update.known
    priors = model.factors[model.counts[0] :]
    unknowns = tuple(x for factor in priors for x in factor.variables)
    for x in set(model.variables).difference(unknowns, update.seen):
        raise UndecidedError(f"Beside matrices, {x} must be observed, or be in the prior.")
    for x in unknowns:
        letter = model.space.letters.get(x)
        if x in model.space.totals or (letter and letter.columns != 1):
            raise UndecidedError(
                f"The entries of {x} are tied to each other, so they have no normal density. Use "
                "posterior."
            )
    objective = MatrixObjective(model, known, unknowns, True, names_for(model))
    posterior = condition_on(model, unknowns, update.seen, objective.names)
    require_conditions(known, posterior.conditions, is_density=True)
    posterior = judged_by_data(posterior, known)
    maximum = matrix_maximum(objective)
    if maximum is None or not (maximum.numbers or (maximum.formulas and maximum.formulas.blocks)):
        require_searchable(objective)
    assert maximum is not None
    if posterior.propriety is None:
        one = _in_its_predictor(objective) if is_jeffreys else None
        require_proper(maximum.search, one)
    conditions = maximum.conditions & posterior.conditions
    has_proper_prior = all(factor.is_named for factor in priors)
    return MatrixApproximation(
        maximum,
        conditions,
        _normal(maximum, conditions),
        _evidence(maximum) if has_proper_prior else None,
        posterior if has_proper_prior and posterior.is_closed else None,
    )


def _in_its_predictor(objective: MatrixObjective) -> tuple[Model, Symbol] | None:
    likelihood, *others = objective.model.factors[: objective.model.counts[0]]
    moving = linear_symbols(likelihood, objective)
    if others or likelihood.entrywise is None or moving is None or len(moving) != 1:
        return None
    return likelihood.entrywise.model, moving[0]


def _normal(maximum: MatrixMaximum, conditions: Boolean) -> MatrixDistribution:
    objective, formulas = maximum.objective, maximum.formulas
    space, known = objective.model.space, objective.known
    taken = list(space.domain.ranges)
    x, *others = objective.unknowns
    rows = sp.Add(*(as_matrix(space.letters.get(u, u)).rows for u in objective.unknowns))
    stacked = fresh(["theta", "phi"], taken) if others or x not in space.letters else x
    letters = [Letter(stacked, rows, S.One)]
    values: dict[Symbol, Any] = {}
    if formulas and formulas.variance is not None:
        arguments = (as_matrix(as_column(formulas.point)), formulas.variance)
    else:
        assert maximum.numbers is not None
        mode = Letter(fresh([f"{stacked}hat", "mode"], taken), rows, S.One)
        variance = DefiniteLetter(fresh("VC", taken), rows, rows)
        letters += [mode, variance]
        values = {mode.symbol: maximum.numbers.entries, variance.symbol: maximum.numbers.variance}
        arguments = (of(mode), of(variance))
    domain = space.domain.with_ranges({letter.symbol: Range() for letter in letters})
    wider = replace(
        space, domain=domain, letters={**space.letters, **{z.symbol: z for z in letters}}
    )
    member = MatrixMember("MultivariateNormal", arguments, Index("j"))
    link = MatrixLink(letters[0], member, member.density(of(letters[0])))
    return MatrixDistribution(
        Model.of([stacked], link.density, domain, normalised=True),
        S.true,
        links=(link,),
        conditions=conditions,
        known=replace(known, space=wider).with_values(values),
    )


def _evidence(maximum: MatrixMaximum) -> Expr | None:
    objective, formulas, numbers = maximum.objective, maximum.formulas, maximum.numbers
    if numbers is not None and numbers.variance is not None and not objective.lacking:
        arrays = numbers.layout.at(numbers.entries)
        _, log_volume = np.linalg.slogdet(2 * np.pi * numbers.variance)
        log = arrays.number(objective.kernel.logarithm) + log_volume / 2
        return rounded(arrays.context.exp(log), DIGITS)
    if formulas is None or formulas.blocks is None:
        return None
    volumes = (
        power(2 * sp.pi, part.rows / 2) * power(det(part), S.Half)
        for part in formulas.blocks.values()
    )
    setting = objective.setting.requiring(maximum.conditions)
    return setting.kernel(formulas.moves[-1].after.expr * sp.Mul(*volumes)).expr
