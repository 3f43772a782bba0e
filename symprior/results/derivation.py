"""The one result type."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy import Basic, S, Symbol

from symprior.checking.definitions import Definition, check_definitions
from symprior.checking.nesting import depth
from symprior.checking.numbers import check_numbers
from symprior.checking.report import Finding, Report
from symprior.checking.steps import FULL, QUICK, Checker, Effort
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, SympriorError, guarded_methods
from symprior.core.expressions import typed
from symprior.core.nodes import free
from symprior.core.pickling import Picklable
from symprior.core.steps import Phrase, Remark, Step, Work, phrase
from symprior.data.evaluation import evaluated
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.points.draws import describe, draws
from symprior.evaluation.precise.point import Point
from symprior.printing import pages
from symprior.printing.exported import exported
from symprior.printing.formula import Formula
from symprior.printing.styles import Latex
from symprior.results import claims
from symprior.results.distribution import Distribution
from symprior.results.plots import Curve, Picture
from symprior.special.certified import NoValueError
from symprior.syntax.tokens import plain_name

_VERDICTS = {
    "passed": "Checked numerically.",
    "inconclusive": "The result is not confirmed: the numerical check was inconclusive.",
    "failed": "The numerical check FAILED.",
    None: "Not checked.",
}


@dataclass(frozen=True)
class Line:
    """One step, in plain SymPy and in words."""

    left: Any
    relation: str
    expression: Any
    reason: str
    conditions: Any
    text: str

    def __str__(self) -> str:
        return f"{self.text}   {self.reason}".rstrip()


class _Quantities(Mapping[str, Any]):
    """A derivation's further results by name. One that is slow to find waits until it is read."""

    def __init__(self, derivation: "Derivation") -> None:
        self._derivation = derivation

    def __getitem__(self, name: str) -> Any:
        value = self._derivation._extra(name)
        return exported(value) if isinstance(value, Basic) else value

    def __iter__(self) -> Iterator[str]:
        derivation = self._derivation
        yield from derivation.extras
        yield from (name for name in derivation.deferred if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


@guarded_methods
@dataclass(eq=False, repr=False)
class Derivation(Picklable):
    """A result, with the steps that lead to it."""

    title: Phrase
    work: Work
    value: Any  # the result, in the engine's own nodes
    headline: Basic  # the result as a statement, such as I(p) = 1/(p(1 - p))
    variables: tuple[Symbol, ...] = ()
    law: Distribution | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    picture: Picture | None = None
    counterexample: dict[str, Any] | None = None
    # What the result means, written from the input. Each verb adds its own.
    definitions: list[Callable[["Derivation"], list[Definition]]] = field(default_factory=list)
    report: Report | None = None  # of the latest check
    # Quantities that are found from the law when they are first read. None means there is none.
    deferred: dict[str, Callable[[Distribution], Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A later verb that starts from this result writes as this one does.
        if self.law and self.law.model.conventions != self.work.conventions:
            model = replace(self.law.model, conventions=self.work.conventions)
            self.law = replace(self.law, model=model)

    @property
    def result(self) -> Any:
        return exported(self.value)

    @property
    def conditions(self) -> Any:
        """What the result needs beyond the stated ranges, as one SymPy condition."""
        return exported(self.work.conditions)

    @property
    def quantities(self) -> Mapping[str, Any]:
        """Further results by name, such as a posterior's "marginal likelihood"."""
        return _Quantities(self)

    @cached_property
    def _deferred_values(self) -> dict[str, Any]:
        return {}

    def _extra(self, name: str) -> Any:
        """The quantity of this name, or KeyError."""
        if name in self.extras:
            return self.extras[name]
        if name not in self._deferred_values:
            find = self.deferred[name]
            self._deferred_values[name] = find(self.distribution)
        if self._deferred_values[name] is None:
            raise KeyError(name)
        return self._deferred_values[name]

    @property
    def distribution(self) -> Distribution:
        if self.law is None:
            raise NotationError("This result is not a density, so it has no distribution.")
        return self.law

    @property
    def steps(self) -> list[Line]:
        return [self._line(step) for step in self.work.lines if isinstance(step, Step)]

    def _line(self, step: Step) -> Line:
        setter = pages.Setter(self._page(), latex=False)
        left, relation, right = pages.sides(step)
        text = f"{setter.formula(left)} {relation} {setter.formula(right)}"
        return Line(
            exported(step.left),
            step.relation,
            exported(step.expression),
            setter.sentence(step.reason),
            exported(step.conditions),
            text,
        )

    @property
    def verdict(self) -> str | None:
        """ "passed", "failed", "inconclusive", or None if it has not been checked."""
        return self.report.verdict if self.report is not None else None

    def check(self, *, timeout: float | None = 10 * limits.SECONDS) -> Report:
        """Verify the result against its definition, every step, and the lambdified function."""
        self.report = limits.within(
            timeout, lambda: Report((*self.findings(FULL), self._check_function()))
        )
        return self.report

    def defined_by(self, define: Callable[..., list[Definition]], *inputs: Any) -> "Derivation":
        self.definitions.append(partial(define, *inputs))
        return self

    def findings(self, effort: Effort) -> list[Finding]:
        steps = self.work.steps
        parts = [*self.work.earlier, self]
        definitions = [d for part in parts for define in part.definitions for d in define(part)]
        if effort == QUICK:
            steps = [step for step in steps if not any(d.covers(step) for d in definitions)]
        found = []
        for finding in Checker(steps, effort).findings():
            if effort == FULL or finding.verdict != "passed":
                finding = replace(finding, subject=str(self._line(finding.subject))[:300])
            found.append(finding)
        found += check_definitions(definitions)
        results = [v for v in (self.value, *self.extras.values()) if isinstance(v, Basic)]
        return [*found, *check_numbers(results, self.work.domain, self.work.conditions)]

    def _check_function(self) -> Finding:
        function, subject, count = self.lambdify(), "the lambdified function", 0
        entries = list(self.value) if isinstance(self.value, sp.MatrixBase) else [self.value]
        nested = depth(sp.Tuple(*entries)) > 1
        for values in islice(
            draws(self.work.domain, sp.Tuple(*function.symbols, *entries), self.work.conditions),
            1 if nested else 3,
        ):
            point = Point(values, 12)
            try:
                given = {
                    x: tuple(map(float, values[x])) if x in function.data else float(point(x))
                    for x in function.symbols
                }
                exact = Point({**values, **given}, 10 if nested else 14)
                expected = [
                    float(exact(e) if isinstance(e, sp.Expr) else exact.holds(e)) for e in entries
                ]
                got = np.ravel(function(*given.values()))
            except (NoValueError, SympriorError):
                continue
            if not np.allclose(got, expected, rtol=1e-8, atol=0):
                return Finding(
                    "failed",
                    None,
                    count,
                    f"It gives {got.tolist()}, not {expected}{describe(values)}.",
                    subject,
                )
            count += 1
        return (
            Finding("passed", 8, count, "", subject)
            if count
            else Finding("inconclusive", detail="It could not be evaluated.", subject=subject)
        )

    def compare(self, claim: Any, *, timeout: float | None = limits.SECONDS) -> claims.Comparison:
        """Hold a formula, matrix, family, condition or number against the result."""
        model = self.law.model if self.law else None
        return limits.within(
            timeout,
            lambda: claims.compare(
                self.value,
                claim,
                self.work.domain,
                self.work.conventions,
                self.work.conditions,
                model,
            ),
        )

    def lambdify(self, *, log: bool = False, digits: int | None = None) -> Function:
        """The result as a NumPy function or, with `digits`, as an mpmath function."""
        if digits is not None and not (isinstance(digits, int) and digits > 0):
            raise NotationError(f"digits must be a positive whole number, not {digits!r}.")
        return Function(
            self.value,
            self.work.domain,
            self.variables,
            density=self.law is not None,
            conditions=self.work.conditions,
            log=log,
            digits=digits,
        )

    def evaluate(self, /, **values: Any) -> Any:
        """The result as a float or an array. A sample's raw values may stand for its statistics."""
        variables = self.variables if self.law else ()
        return evaluated(self.value, self.work.domain, variables, self.work.conditions, values)

    def plot(self, ax: Any = None, **keywords: Any) -> Any:
        """Draw it, and return the axes. Keywords are values for symbols, or matplotlib's own."""
        picture = self.picture or Picture((Curve(self.distribution),))
        return picture.draw(ax, keywords)

    def _page(self, brief: bool = False) -> pages.Page:
        variables = tuple(dict.fromkeys(self.work.variables or self.variables))
        if brief:
            left, sign, right = self.headline.args
            lines: list[Step | Remark] = [
                Step(left, sign.name, right, self._caveats(), self.work.domain)
            ]
            last = self.work.lines[-1]
            if isinstance(last, Step) and last.relation == "≈" and last.left == right:
                lines.append(replace(last, reason=()))
            return pages.Page((), lines, self.work.domain, self.work.conventions, variables)
        *lines, last = self.work.lines
        ending = (
            [
                Remark(
                    phrase(
                        last.phrase,
                        " " * (not str(last.phrase[-1]).endswith(" ")),
                        _VERDICTS[self.verdict],
                    )
                )
            ]
            if isinstance(last, Remark)
            else [last, Remark((_VERDICTS[self.verdict],))]
        )
        return pages.Page(
            self.title, [*lines, *ending], self.work.domain, self.work.conventions, variables
        )

    def propriety_in_words(self) -> Phrase:
        condition = self.distribution.propriety
        words = {S.true: "proper", S.false: "improper", None: "propriety undecided"}
        return phrase(words.get(condition) or phrase("proper if ", condition))

    def _caveats(self) -> Phrase:
        notes: list[Any] = [phrase("if ", self.work.conditions)] * (self.work.conditions != S.true)
        if self.law and not self.law.model.normalised:
            notes.append(self.propriety_in_words())
        return phrase(notes + ["not confirmed"] * (self.verdict in ("inconclusive", "failed")))

    @property
    def heading(self) -> str:
        return pages.Setter(self._page(), latex=False).sentence(self.title)

    def _quantity(self, name: str | None) -> Any:
        if name is None:
            return self.value
        if name in self.quantities and isinstance(self._extra(name), sp.Expr):
            return self._extra(name)
        known = [key for key in self.quantities if isinstance(self._extra(key), sp.Expr)]
        raise NotationError(
            f"There is no quantity {name!r}. This derivation has: {', '.join(known) or 'none'}."
        )

    def formula(
        self,
        *,
        latex: bool = True,
        symbols: Mapping[str, str] | None = None,
        quantity: str | None = None,
    ) -> str:
        """The result alone, with no left side and no environment, to stand inside a sentence."""
        setter = pages.Setter(self._page(), latex, _plain_names(symbols))
        setter.formula.small = True
        caveats = phrase(" (", self._caveats(), ")") if self._caveats() else ()
        note = "".join(
            setter.formula.style.words(p) if isinstance(p, str) else setter.formula(p)
            for p in caveats
        )
        return (
            setter.formula(self.headline.args[2] if quantity is None else self._quantity(quantity))
            + note
        )

    def number(self, digits: int = 6, quantity: str | None = None) -> str:
        """The result as a decimal with this many significant digits."""
        value = self._quantity(quantity)
        if not isinstance(value, sp.Expr) or isinstance(value, sp.MatrixBase) or free(value):
            raise NotationError("This result is not a single number.")
        if quantity in self.deferred and value.is_Float and digits > sys.float_info.dig:
            raise NotationError(
                f"The {quantity} is a float, so it has at most {sys.float_info.dig} digits."
            )
        number = Function(value, Domain(), digits=digits + 2)()
        caveat = " (not confirmed)" * (self.verdict == "inconclusive")
        return str(mpmath.nstr(number, digits, strip_zeros=False)).rstrip(".") + caveat

    def text(self, brief: bool = False, *, symbols: Mapping[str, str] | None = None) -> str:
        text = pages.text(self._page(brief), _plain_names(symbols))
        return text.strip() if brief and "\n" not in text else text

    def latex(
        self,
        brief: bool = False,
        *,
        standalone: bool = False,
        symbols: Mapping[str, str] | None = None,
        label: str | None = None,
    ) -> str:
        """`symbols` maps a name to its LaTeX, and `label` numbers the last equation."""
        if label is not None and not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
            raise NotationError("A label may hold only letters, digits and the signs : . _ -")
        body = pages.latex(self._page(brief), _plain_names(symbols), label)
        return pages.standalone(body) if standalone else body

    def markdown(
        self, brief: bool = False, *, fences: bool = False, symbols: Mapping[str, str] | None = None
    ) -> str:
        """With `$$`, or with the math fences that GitHub needs."""
        return pages.markdown(self._page(brief), _plain_names(symbols), fences)

    def rst(self, brief: bool = False, *, symbols: Mapping[str, str] | None = None) -> str:
        return pages.restructured(self._page(brief), _plain_names(symbols))

    def json(self, brief: bool = False) -> str:
        record: dict[str, Any] = {
            "title": self.heading,
            "result": _jsonable(self.result),
            "latex": Formula(Latex(), self.work.domain, self.work.conventions, self.variables)(
                self.value
            ),
            "conditions": typed(self.conditions),
            "check": self.verdict,
            "note": _VERDICTS[self.verdict],
            "quantities": {name: _jsonable(value) for name, value in self.quantities.items()},
        }
        if self.law:
            params = {name: typed(value) for name, value in self.law.params.items()}
            proper = self.law.proper
            record["distribution"] = {
                "name": self.law.name,
                "params": params,
                "support": str(self.law.support),
                "proper": proper if proper in (None, True, False) else typed(proper),
            }
        if self.counterexample is not None:
            record["counterexample"] = {
                name: typed(value) for name, value in self.counterexample.items()
            }
        if not brief:
            record["steps"] = [
                {
                    "text": s.text,
                    "relation": s.relation,
                    "expression": _jsonable(s.expression),
                    "reason": s.reason,
                }
                for s in self.steps
            ]
        return json.dumps(record, indent=2, ensure_ascii=False)

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.markdown()


def _plain_names(symbols: Mapping[str, str] | None) -> dict[str, str]:
    return {plain_name(name): shown for name, shown in (symbols or {}).items()}


def _jsonable(value: Any) -> Any:
    if isinstance(value, sp.MatrixBase):
        return [[typed(entry) for entry in row] for row in value.tolist()]
    return (
        typed(value)
        if isinstance(value, Basic)
        else value
        if isinstance(value, bool | float | tuple | dict)
        else repr(value)
    )
