"""`mle` and `laplace`, for a model with matrices."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S

from symprior.calculus.matrices.algebra import block, lifted
from symprior.calculus.matrices.differentials import gradient
from symprior.calculus.matrices.measures import inverted
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.checking.steps import QUICK
from symprior.core.digits import rounded
from symprior.core.errors import NotationError, guarded_methods
from symprior.core.matrices import Atom, definitions_in
from symprior.core.nodes import Statement
from symprior.core.steps import phrase
from symprior.data.meaning.decimals import exact
from symprior.printing.exported import exported
from symprior.results.derivation import Derivation
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.results.matrices.links import MatrixLink
from symprior.results.matrices.values import value_of
from symprior.results.presentation import Presentation
from symprior.verbs.common.arguments import Source
from symprior.verbs.estimation.approximation import APPROXIMATE, EXACT
from symprior.verbs.estimation.matrix_approximation import MatrixApproximation, matrix_approximate
from symprior.verbs.estimation.matrix_definitions import of_matrix_maximum, of_scores
from symprior.verbs.estimation.matrix_maximum import (
    MatrixMaximum,
    as_column,
    in_floats,
    inverse_in_floats,
    matrix_maximum,
)
from symprior.verbs.estimation.matrix_objective import MatrixObjective
from symprior.verbs.estimation.matrix_search import grounds_of, require_smooth_vectors
from symprior.verbs.estimation.result import (
    EQUATIONS,
    NO_SOLUTION,
    NOT_GLOBAL,
    NOT_UNIQUE,
    SEVERAL_MODES,
)
from symprior.verbs.estimation.steps.matrices import (
    statements_of,
    write_approximation,
    write_equations,
    write_estimate,
)
from symprior.verbs.information.blocks.cells import default_parameters
from symprior.verbs.matrices.conditioning import names_for, with_mass_known
from symprior.verbs.matrices.definitions import of_evidence
from symprior.verbs.matrices.sources import read_with_data, symbols_named
from symprior.verbs.matrices.steps.results import derivation_of
from symprior.verbs.updating.problem import PriorRule, rule_named
from symprior.verbs.updating.with_matrices import read_update

_FLOAT_DIGITS = 12  # of a number that is found from data


@guarded_methods
@dataclass(eq=False, repr=False)
class MatrixEstimation(MatrixDerivation):
    summary: tuple[Statement, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def result(self) -> Basic:
        """An estimate is in numbers if the data give them, and equations come with their zeros."""
        known = self.basis.known
        if EQUATIONS in self.notes:
            scores = exported(self.value)
            return sp.Eq(scores, sp.ZeroMatrix(*scores.shape), evaluate=False)
        if self.law or known.lacks(self.value):
            return exported(self.value)
        numbers = value_of(self.value, known)
        if not isinstance(self.value, Atom):
            return rounded(numbers, _FLOAT_DIGITS)
        return sp.ImmutableMatrix(numbers).applyfunc(lambda v: rounded(float(v), _FLOAT_DIGITS))

    def evaluate(self, /, **values: Any) -> Any:
        if EQUATIONS in self.notes:
            raise NotationError(NO_SOLUTION)
        return super().evaluate(**values)

    @property
    def _shown(self) -> Presentation:
        held = sp.Tuple(*self.summary, self.work.conditions)
        names = [
            each
            for each in definitions_in(held)
            if str(each.left.name) not in {str(s.left) for s in self.summary}
        ]
        return replace(super()._shown, summary=(*names, *self.summary), notes=self.notes)


def matrix_mle(likelihood: Source, data: Any, wrt: Any) -> Derivation:
    model, known, _ = read_with_data(data, likelihood, wrt=wrt)
    for factor in model.factors:
        with_mass_known(factor, model, is_likelihood=True)
    if wrt is None:
        unknowns = tuple(x for x in default_parameters(model) if x not in known.values)
    else:
        unknowns = symbols_named(wrt, known)
    if not unknowns or set(unknowns) & set(model.variables):
        raise NotationError("There is no parameter to estimate. An observation cannot be one.")
    objective = MatrixObjective(model, known, unknowns, False, names_for(model))
    maximum = matrix_maximum(objective)
    if maximum is None:
        return _equations(objective)
    sheet = write_estimate(maximum)
    summary = statements_of(sheet, maximum)
    is_tied = maximum.search is not None and maximum.search.is_tied
    derivation = MatrixEstimation(
        phrase("Maximum likelihood estimate of ", list(unknowns)),
        sheet.under(model.space.premises & known.unsettled(maximum.conditions)),
        _column(maximum),
        summary[-1],
        extras=_quantities(maximum),
        basis=Basis(model, known, maximum.conditions),
        summary=summary,
        notes=tuple([NOT_GLOBAL] * (not maximum.is_global) + [NOT_UNIQUE] * is_tied),
    )
    return derivation.claiming(_of_estimate, objective)


def _column(maximum: MatrixMaximum) -> Expr:
    if maximum.formulas:
        return as_column(maximum.formulas.point)
    assert maximum.numbers is not None
    return block([[lifted(exact(entry))] for entry in maximum.numbers.entries.tolist()])


def _quantities(maximum: MatrixMaximum) -> dict[str, Any]:
    formulas, numbers, objective = maximum.formulas, maximum.numbers, maximum.objective
    values: dict[str, Any] = {}
    if numbers is not None:
        values |= {x.name: value for x, value in in_floats(maximum).items()}
        if numbers.variance is not None:
            values["variance"] = numbers.variance
            values["standard error"] = np.sqrt(np.diag(numbers.variance))
        if not objective.lacking:
            top = numbers.layout.at(numbers.entries).number(objective.kernel.logarithm)
            values["log likelihood"] = rounded(top, _FLOAT_DIGITS)
    elif formulas is not None:
        values |= {x.name: value for x, value in formulas.point.items()}
        if formulas.variance is not None:
            values["variance"] = formulas.variance
    return values | {"is global": maximum.is_global}


def _of_estimate(
    objective: MatrixObjective, derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    variance = derivation.extras.get("variance")
    return of_matrix_maximum(objective, objective.known.arrays, points, derivation.value, variance)


def _equations(objective: MatrixObjective) -> Derivation:
    require_smooth_vectors(objective)
    model, unknowns = objective.model, objective.unknowns
    scores = [gradient(objective.height, model.space.letters.get(x, x)) for x in unknowns]
    sheet = write_equations(objective, scores, grounds_of(objective))
    summary = tuple(Statement.of(score, "=", 0) for score in scores)
    derivation = MatrixEstimation(
        phrase("Maximum likelihood estimate of ", list(unknowns)),
        sheet.under(model.space.premises),
        block([[score] for score in scores]),
        summary[-1],
        basis=Basis(model, objective.known, S.true),
        summary=summary,
        notes=(EQUATIONS,),
    )
    return derivation.claiming(of_scores, objective)


def matrix_laplace(likelihood: Source, prior: Source, data: Any) -> Derivation:
    update = read_update(likelihood, prior, data, None)
    approximation = matrix_approximate(update, rule_named(prior) is PriorRule.JEFFREYS)
    maximum, law, posterior = approximation.maximum, approximation.law, approximation.posterior
    model, known = update.model, update.known
    evidence = None if posterior is None else posterior.evidence
    if evidence is not None and not known.lacks(evidence):
        evidence = rounded(known.arrays.number(evidence), _FLOAT_DIGITS)
    sheet, headline = write_approximation(approximation, evidence)
    has_others = maximum.search is not None and len(maximum.search.summits) > 1
    notes = (
        ["approximately"] + [SEVERAL_MODES] * has_others + [NOT_GLOBAL] * (not maximum.is_global)
    )
    derivation = MatrixEstimation(
        phrase("Laplace approximation for ", list(maximum.objective.unknowns)),
        sheet.under(model.space.premises & known.unsettled(approximation.conditions)),
        law.model.density,
        headline,
        law.model.variables,
        law,
        _of_the_peak(approximation, evidence),
        basis=Basis(model, law.known, approximation.conditions),
        summary=(*statements_of(sheet, maximum), headline),
        notes=tuple(notes),
    )
    if update.derived is not None:
        derivation.claiming(_of_earlier, update.derived)
    if posterior is not None:
        earlier = derivation_of(posterior, known, "Posterior for", "Bayes' theorem")
        derivation.claiming(_of_earlier, earlier.claiming(of_evidence, posterior))
    return derivation.claiming(_of_approximation, maximum.objective)


def _of_the_peak(approximation: MatrixApproximation, evidence: Expr | None) -> dict[str, Any]:
    maximum = approximation.maximum
    mode, variance = approximation.link.member.arguments
    if maximum.numbers is not None and maximum.numbers.variance is not None:
        mode, curvature = maximum.numbers.entries, inverse_in_floats(maximum.numbers.variance)
    else:
        curvature = inverted(variance)
    others = maximum.search.summits[1:] if maximum.search else ()
    values = {
        "mode": mode,
        "curvature": curvature,
        APPROXIMATE: approximation.evidence,
        EXACT: evidence,
        "other modes": tuple(tuple(other.place.tolist()) for other in others) or None,
        "is global": maximum.is_global,
    }
    return {name: value for name, value in values.items() if value is not None}


def _of_earlier(earlier: Derivation, *_: Any) -> list[Finding]:
    return earlier.findings(QUICK)


def _of_approximation(
    objective: MatrixObjective, derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    law = derivation.distribution
    assert isinstance(law, MatrixDistribution)
    (link,) = law.links
    assert isinstance(link, MatrixLink)
    mode, variance = link.member.arguments
    evidence = derivation.extras.get(APPROXIMATE)
    return of_matrix_maximum(objective, law.known.arrays, points, mode, variance, evidence)
