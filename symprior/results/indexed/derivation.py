"""The results of hierarchical models. Their steps are checked at small sizes."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np
import sympy as sp
from sympy import S
from sympy.logic.boolalg import Boolean

from symprior.checking.instances import Instance
from symprior.checking.report import Finding, Report
from symprior.checking.steps import FULL
from symprior.core import limits
from symprior.core.errors import NotationError, guarded_methods
from symprior.core.nodes import Statement
from symprior.core.steps import Step
from symprior.core.symbols import stem
from symprior.core.typed_form import typed
from symprior.data.meaning.arrays import symbol_meant
from symprior.evaluation.floats.lambdified import Function
from symprior.exporting.program import Density, Input
from symprior.printing.exported import exported, verdict
from symprior.results import claims
from symprior.results.claims.comparison import Comparison
from symprior.results.derivation import Derivation, require_digits
from symprior.results.for_export import (
    described,
    indexed_input,
    indexed_values,
    names_in,
    plain_density,
)
from symprior.results.indexed.at_data import check_at_data
from symprior.results.indexed.cases import changed
from symprior.results.indexed.comparing import compare_indexed
from symprior.results.indexed.distribution import IndexedDistribution
from symprior.results.indexed.function import IndexedFunction
from symprior.results.presentation import Presentation


@dataclass(eq=False, repr=False)
class _OfInstances(Derivation):
    instances: list[Instance] = field(default_factory=list)  # the largest last

    def _steps_to_check(self) -> list[Step]:
        equations = [step for step in self.work.steps if step.relation != "~"]
        steps = [instance.step(step) for instance in self.instances[-2:] for step in equations]
        return [step for step in steps if step.conditions != S.false]

    def _findings_on_numbers(self) -> list[Finding]:
        return []

    def _full_report(self) -> Report:
        return Report(tuple(self.findings(FULL)))


@guarded_methods
@dataclass(eq=False, repr=False)
class IndexedDerivation(_OfInstances):
    """Of one density."""

    @property
    def _law(self) -> IndexedDistribution:
        assert isinstance(self.law, IndexedDistribution)
        return self.law

    @property
    def conditions(self) -> Boolean:
        law = self._law
        if law.is_from_kernel:
            return S.true if law.proper is None else sp.sympify(law.proper)
        return exported(law.at_values(self.work.conditions))

    def _findings_on_numbers(self) -> list[Finding]:
        return list(check_at_data(self._law, self.value))

    def compare(self, claim: Any, *, timeout: float | None = limits.SECONDS) -> Comparison:
        law = self._law
        if law.is_numerical:
            model = law.without_indices().model
            text = re.sub(r"\[[\w, ]+\]", "", str(claim))
            arguments = (model.density, text, model.domain, model.conventions, S.true, model)
            return limits.within(timeout, lambda: claims.compare(*arguments))
        if law.known.arrays:
            raise NotationError("With data, a claim needs a value for every symbol and index.")
        model = changed(law.model, law.at_values)
        conditions = law.at_values(self.work.conditions)
        return limits.within(
            timeout, lambda: compare_indexed(model, claim, conditions, self.instances)
        )

    def lambdify(self, *, log: bool = False, digits: int | None = None) -> Any:
        require_digits(digits)
        return IndexedFunction(self._law, log=log, digits=digits)

    def _exported(self) -> Density:
        law = self._law
        domain, known = law.known.domain, law.known
        if law.is_from_kernel or any(array.ndim == 0 for array in known.arrays.values()):
            model = law.without_indices().model
            function = Function(model.density, model.domain, model.variables, density=True)
            shown = replace(self._shown, variables=model.variables)
            return replace(plain_density(model.density, function, shown), domain=model.domain)
        names = iter(names_in(self.lambdify()))
        inputs = [Input(x, next(names)) for x in self.variables]
        inputs += [indexed_input(x, next(names), domain) for x in law.arguments]
        density = described(law.model.density, law.model.domain, inputs, self._shown)
        return replace(density, known=indexed_values(known))

    def evaluate(self, /, **values: Any) -> Any:
        law = self._law
        by_symbol = {symbol_meant(name, law.known.domain): name for name in values}
        if missing := [stem(x) for x in self.variables if x not in by_symbol]:
            raise NotationError(f"Give a value for: {', '.join(missing)}.")
        points = [np.asarray(values.pop(by_symbol[x]), dtype=float) for x in self.variables]
        heights = law.heights(points, values)
        return heights.item() if np.ndim(heights) == 0 else heights

    def plot(self, ax: Any = None, **keywords: Any) -> Any:
        return self._law.plot(ax, **keywords)


@guarded_methods
@dataclass(eq=False, repr=False)
class Sampler(_OfInstances):
    """Every full conditional. Its result is the joint density."""

    summary: tuple[Statement, ...] = ()
    propriety: Boolean | None = None

    @property
    def proper(self) -> bool | Boolean | None:
        """Of the joint posterior: True, False, the condition, or None if it was not decided."""
        return verdict(self.propriety)

    @property
    def conditions(self) -> Boolean:
        return S.true if self.propriety is None else exported(self.propriety)

    @property
    def _shown(self) -> Presentation:
        return replace(super()._shown, summary=self.summary, notes=self._notes)

    @property
    def _notes(self) -> tuple[str, ...]:
        if self.propriety is None:
            return ("joint propriety undecided",)
        return ("the joint posterior is improper",) if self.propriety == S.false else ()

    def json(self, brief: bool = False) -> str:
        record = json.loads(super().json(brief))
        record["proper"] = self.proper if self.proper in (True, False, None) else typed(self.proper)
        return json.dumps(record, indent=2, ensure_ascii=False)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        example = next(iter(self.extras))
        raise NotationError(
            f"This result holds several densities. Take one, as .quantities[{example!r}], or "
            "derive it with conditional."
        )

    code = compare = lambdify = evaluate = plot = _refuse
