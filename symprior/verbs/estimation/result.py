"""The derivation of an estimate. Even its brief form says what was not shown."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from symprior.checking.report import Finding, Report
from symprior.checking.steps import FULL, Effort
from symprior.core.errors import NotationError, guarded_methods
from symprior.core.nodes import Statement
from symprior.results.derivation import Derivation
from symprior.results.presentation import Presentation

Claim = Callable[["Estimation"], list[Finding]]

NOT_GLOBAL = "the highest local maximum found, not shown to be global"
NOT_UNIQUE = "not unique"
SEVERAL_MODES = "one of several modes"
NO_SOLUTION = "These equations have no closed form. Pass data= to solve them."
EQUATIONS = "equations for a stationary point"


@guarded_methods
@dataclass(eq=False, repr=False)
class Estimation(Derivation):
    summary: tuple[Statement, ...] = ()
    notes: tuple[str, ...] = ()
    claims: list[Claim] = field(default_factory=list)

    @property
    def _shown(self) -> Presentation:
        return replace(super()._shown, summary=self.summary, notes=self.notes)

    def findings(self, effort: Effort) -> list[Finding]:
        return [*super().findings(effort), *(f for claim in self.claims for f in claim(self))]

    def _full_report(self) -> Report:
        if EQUATIONS in self.notes:
            return Report(tuple(self.findings(FULL)))
        return super()._full_report()

    def evaluate(self, /, **values: Any) -> Any:
        if EQUATIONS in self.notes:
            raise NotationError(NO_SOLUTION)
        return super().evaluate(**values)
