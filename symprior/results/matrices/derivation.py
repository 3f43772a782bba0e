"""The results of models with matrices. They are checked at small sizes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sympy as sp
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.matrices.claims import check_step
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding, Report
from symprior.checking.steps import FULL, Effort
from symprior.core import limits
from symprior.core.errors import guarded_methods
from symprior.core.matrices import definitions_in
from symprior.core.matrix_model import MatrixModel
from symprior.core.nodes import Shown
from symprior.core.records import record
from symprior.core.steps import Step
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.exporting.program import Density, Input
from symprior.printing.exported import exported
from symprior.results.claims import Comparison
from symprior.results.derivation import Derivation, require_digits
from symprior.results.for_export import described, names_in
from symprior.results.indexed.derivation import Sampler
from symprior.results.matrices.comparing import compare_matrices
from symprior.results.matrices.values import Formula, MatrixFunction
from symprior.results.presentation import Presentation

Claim = Callable[["MatrixDerivation", Points], list[Finding]]
_LONGEST_SUBJECT = 300


@record
class Basis:
    """What a result with matrices rests on."""

    model: MatrixModel  # its steps are those on the domain of this model
    known: KnownMatrices
    conditions: Boolean  # under which the steps hold
    largest: int = 5  # of the sizes at which they are checked


@guarded_methods
@dataclass(eq=False, repr=False)
class MatrixDerivation(Derivation):
    basis: Basis = field(kw_only=True)
    claims: list[Claim] = field(default_factory=list)  # what the result means

    def claiming(self, claim: Callable[..., list[Finding]], *inputs: Any) -> "MatrixDerivation":
        """For verbs: `claim(*inputs, derivation, points)` will hold the result to its meaning."""
        self.claims.append(partial(claim, *inputs))
        return self

    @property
    def conditions(self) -> Boolean:
        return exported(self.basis.known.unsettled(self.work.conditions))

    @property
    def _shown(self) -> Presentation:
        """The result alone still says what its names mean."""
        held = sp.Tuple(self.headline, self.work.conditions)
        return replace(super()._shown, summary=(*definitions_in(held), self.headline))

    def _is_own(self, step: Step) -> bool:
        return step.domain is self.basis.model.space.domain

    def _steps_to_check(self) -> list[Step]:
        return [step for step in self.work.steps if not self._is_own(step)]

    def _findings_on_numbers(self) -> list[Finding]:
        return []

    def _full_report(self) -> Report:
        return Report(tuple(self.findings(FULL)))

    def findings(self, effort: Effort) -> list[Finding]:
        basis = self.basis
        conditions = basis.conditions & _within_supports(basis.model)
        points = Points(basis.model.space, conditions, 2 * effort.points - 2, basis.largest)
        findings = super().findings(effort)
        for step in filter(self._is_own, self.work.steps):
            is_definition = isinstance(step.left, Shown) and step.left.body == step.expression
            if step.relation in ("=", "∝") and not is_definition:
                words = str(self._shown.line(step))[:_LONGEST_SUBJECT]
                findings.append(replace(check_step(step, points), subject=words))
        return [*findings, *(finding for claim in self.claims for finding in claim(self, points))]

    @property
    def _formula(self) -> Formula:
        conditions = self.basis.conditions
        return Formula(
            self.value, conditions, self.basis.known, self.variables, self.law is not None
        )

    def lambdify(self, *, log: bool = False, digits: int | None = None) -> Any:
        require_digits(digits)
        return MatrixFunction(self._formula, log=log, digits=digits)

    def _exported(self) -> Density:
        space, known = self.basis.known.space, self.basis.known

        def as_input(x: Symbol, name: str) -> Input:
            shape = space.letters[x].shape if x in space.letters else ()
            return Input(x, name, shape[:1] if shape[1:] == (1,) else shape)

        pairs = zip(self._formula.arguments, names_in(self.lambdify()), strict=True)
        inputs = [as_input(x, name) for x, name in pairs]
        density = described(self.value, space.domain, inputs, self._shown)
        values = [(as_input(x, x.name), value) for x, value in known.values.items()]
        return replace(density, known=values, letters=space.letters, totals=space.totals)

    def evaluate(self, /, **values: Any) -> Any:
        return self._formula.at(self.basis.known.by_symbol(values))

    def compare(self, claim: Any, *, timeout: float | None = limits.SECONDS) -> Comparison:
        def compared() -> Comparison:
            page = sp.Tuple(self.value, self.headline, *(s.expression for s in self.work.steps))
            return compare_matrices(self._formula, self.basis.model, self.law, page, claim)

        return limits.within(timeout, compared)

    def plot(self, ax: Any = None, **keywords: Any) -> Any:
        return self.distribution.plot(ax, **keywords)


def _within_supports(model: MatrixModel) -> Boolean:
    """Where an indicator makes the joint density 0, any result would pass, or none."""
    cut = [factor.density for factor in model.factors if factor.density.atoms(sp.Piecewise)]
    return sp.And(*(sp.Gt(density, 0, evaluate=False) for density in cut))


@guarded_methods
@dataclass(eq=False, repr=False)
class MatrixSampler(Sampler, MatrixDerivation):
    """Every full conditional. Its result is the joint density."""

    _steps_to_check = MatrixDerivation._steps_to_check

    @property
    def _shown(self) -> Presentation:
        results = (*definitions_in(sp.Tuple(*self.summary)), *self.summary)
        return replace(super()._shown, summary=results)
