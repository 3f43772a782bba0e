"""What every verb shares: the time limit, the default check, and the reading of its arguments."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.checking.report import Report
from symprior.checking.steps import QUICK, depth
from symprior.core import limits
from symprior.core.errors import CheckError, NotationError, TimeLimitError, UndecidedError, guarded
from symprior.core.expressions import size
from symprior.core.model import Model
from symprior.core.nodes import Label, Shown, Statement, free, named
from symprior.core.steps import Phrase, Step, Work, phrase
from symprior.evaluation.precise.point import Point
from symprior.notation.models import Reading
from symprior.notation.parser import parse
from symprior.notation.spelling import name_among
from symprior.notation.trees import Tree
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.special.certified import NoValueError

Source = str | Derivation | Distribution | Sequence[str | Derivation | Distribution]

_UNCHECKED = "check=False (or --no-check) shows it unconfirmed."


@guarded
def run(derive: Callable[[], Derivation], timeout: float | None, check: bool) -> Derivation:
    spent = 0.0

    def timed() -> Derivation:
        nonlocal spent
        started = time.monotonic()
        try:
            return derive()
        finally:
            spent = time.monotonic() - started

    derivation = limits.within(timeout, timed)
    if check:
        _require_confirmed(derivation, timeout, spent)
    return derivation


def _require_confirmed(derivation: Derivation, timeout: float | None, spent: float) -> None:
    """`.result` and `.lambdify()` can carry no warning, so a doubtful result is withheld."""
    left = timeout and max(timeout - spent, 0.01)
    try:
        findings = limits.within(left, lambda: derivation.findings(QUICK))
    except TimeLimitError:
        raise TimeLimitError(
            f"A result was found, but not checked within {timeout:g} s, so it is withheld. Raise "
            f"the timeout. {_UNCHECKED}"
        ) from None
    except UndecidedError as error:
        words = f"The result could not be checked, so it is withheld. {_UNCHECKED}\n{error}"
        raise UndecidedError(words) from error.__cause__
    report = derivation.report = Report(tuple(findings))
    problems = Report(tuple(f for f in findings if f.verdict == report.verdict))
    if report.verdict == "failed":
        raise CheckError(
            f"The derivation failed its numerical check, so it is withheld.\n{problems}"
        )
    if not report.passed:
        raise UndecidedError(
            f"The check could not confirm the result, so it is withheld. {_UNCHECKED}\n{problems}"
        )


def read(
    *sources: Any, ranges: Sequence[Tree] = (), named: Any = None, censored: bool = False
) -> Reading:
    """`named` are parameters, as in wrt=. A square among them becomes a symbol."""
    squared = [tree for word in _words(named or []) for tree in parse(word)]
    return Reading([_as_source(source) for source in sources], ranges, squared, censored)


def _independent(sources: Sequence[Any]) -> Model:
    """The joint density of several results or models."""
    models = read(*sources).models
    variables = [x for model in models for x in model.variables]
    if not models or len(set(variables)) < len(variables):
        raise NotationError("Each result in a list needs a variable of its own. Rename one.")
    if any(set(model.parameters) & set(variables) for model in models):
        raise NotationError("The results in a list must be independent, but one rests on another.")
    given = [source for source in map(_as_source, sources) if isinstance(source, Model)]
    if sum(not set(m.parameters).isdisjoint(m.domain.definitions) for m in given) > 1:
        raise NotationError("One sample of symbolic size is the limit. Pass data instead.")
    factors = tuple(factor for model in models for factor in model.factors)
    normalised = all(model.normalised for model in models)
    return Model(factors, models[0].domain, models[0].conventions, normalised)


def _as_source(source: Any) -> Any:
    if isinstance(source, list | tuple):
        return _independent(source)
    if isinstance(source, Derivation):
        source = source.distribution
    if not isinstance(source, Distribution):
        return source
    if source.model.image_of:
        raise UndecidedError(
            "This variable takes scattered values. Work with the whole numbers that it comes from."
        )
    return source.model


def _words(names: Any) -> list[str]:
    if isinstance(names, str):
        return re.sub(r"\s*(\^|\*\*)\s*", "^", names).replace(",", " ").split()
    words = names if isinstance(names, list | tuple) else [names]
    return [str(word) for word in words]


def chosen(
    names: Any, among: list[Symbol], option: str, kind: str = "continuous parameter"
) -> list[Symbol]:
    """The symbols that an option such as wrt= names."""
    if not isinstance(names, str | Symbol | list | tuple):
        raise NotationError(f"{option} must be a name or a list of names.")
    by_name = {s.name: s for s in among}
    found = [name_among(word, by_name) for word in _words(names)]
    wrong = [name for name in found if name not in by_name]
    if wrong or not found or len(set(found)) < len(found):
        problem = f"{wrong[0]} is not a {kind} of the model" if wrong else f"name each {kind} once"
        raise NotationError(
            f"In {option}, {problem}. The {kind.split()[-1]}s are: {', '.join(by_name) or 'none'}."
        )
    return [by_name[name] for name in found]


def letter(preferred: str, work: Work) -> str:
    """A letter for a function that no symbol has taken."""
    taken = {s.name for s in work.domain.ranges}
    return next((name for name in (*preferred, *"fghqFGHQ") if name not in taken), preferred[0])


def introduce(
    model: Model, work: Work, name: str = "f", given: Sequence[Symbol] | None = None, role: str = ""
) -> Shown:
    """Open with the density and its support, as they were read."""
    given = [p for p in model.parameters if not model.domain[p].integer] if given is None else given
    masses = [
        phrase("a point mass at ", Statement.of(x, "=", a))
        for x in model.variables
        for a in model.domain[x].atoms
    ]
    density = named(letter(name, work), model.density, model.variables, given)
    work.state(density, model.density, [role] * bool(role) + model.ranges_shown() + masses)
    work.variables += model.variables
    return density


def where(*models: Model) -> Phrase:
    """The models in a title, unless a typed density would make it too long."""
    statements = [s for model in models for s in model.statements]
    return (
        phrase(", where ", statements)
        if statements
        and sum(size(s.args[2]) for s in statements if not isinstance(s.args[2], Label)) < 16
        else ()
    )


def rounded(value: Any, digits: int = 6) -> Expr:
    return sp.Float(
        f"{value:.{digits - 1}e}"
        if isinstance(value, float)
        else value.context.nstr(value, digits),
        digits,
    )


def approximate(work: Work, value: Expr, left: Expr | None = None, *reason: Any) -> Expr | None:
    """End the chain (or start one at `left`) with the value as a decimal, if it needs one."""
    value = work.domain.resolve(value)
    if free(value) or (
        left is None and value.is_Rational and 10**6 % value.q == 0 and abs(value) < 1e12
    ):
        return None
    try:
        decimal = rounded(Point({}, 8 if depth(value) > 1 else 15)(value))
    except NoValueError:
        return None
    last = work.lines[-1]
    if (
        left is None
        and isinstance(last, Step)
        and last.expression.is_Rational
        and size(last.expression) > 6
    ):
        work.audits.append(last)  # too long a fraction to print
        work.lines[-1] = replace(last, relation="≈", expression=decimal)
    elif left is None:
        work.then(decimal, "by quadrature" * value.has(sp.Integral), relation="≈")
    else:
        work.state(left, decimal, *reason, relation="≈")
    return decimal
