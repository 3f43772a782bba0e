"""Means and variances in closed form, held against their definitions as an expectation is."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.integration import integrate
from symprior.checking.definitions import Definition, check_definitions
from symprior.checking.report import Report
from symprior.core.errors import CheckError, ImproperError, UndecidedError
from symprior.core.expressions import is_open
from symprior.core.model import Model

Moment = tuple[Expr, sp.Basic]  # a value, and where it exists


def require_existence(model: Model, order: int, what: str) -> None:
    """Raise ImproperError if the calculus shows that E|x|^order is infinite."""
    _integrated(model, lambda x: x**order, what, wanted=False)


def mean(model: Model) -> Moment:
    return _moment(model, lambda x: x, "mean")


def variance(model: Model) -> Moment:
    (second, condition), (first, _) = _moment(model, lambda x: x**2, "variance"), mean(model)
    value = second - first**2
    return value if is_open(value) else tidy(value, model.domain.assuming(condition)), condition


def _integrated(
    model: Model, power: Callable[[Expr], Expr], what: str, wanted: bool
) -> tuple[Model, Expr, Expr, sp.Basic]:
    source, value = model.image_of or (model, model.variables[0])
    body = power(value)
    found = integrate(body * source.density, source.variables[0], source.domain, value=wanted)
    if found.condition == S.false and found.argument:
        raise ImproperError(
            f"The {what} does not exist: its integral diverges {found.argument.culprit()}."
        )
    if found.condition is None and source.parameters:
        raise UndecidedError(f"It is not known where the {what} exists. {found.doubt}")
    return source, body, found.value, S.true if found.condition is None else found.condition


def _moment(model: Model, power: Callable[[Expr], Expr], what: str) -> Moment:
    source, body, value, condition = _integrated(model, power, what, wanted=True)
    domain = source.domain.assuming(condition)
    if not is_open(value):
        value = with_special_cases(tidy(value, domain), domain)
        definition = Definition(f"the {what}", source.expectation(body), value, domain, condition)
        report = Report(tuple(check_definitions([definition])))
        if report.verdict == "failed":
            raise CheckError(f"The {what} failed its numerical check.\n{report}")
        if not report.passed:
            raise UndecidedError(f"The check could not confirm the {what}.\n{report}")
    return value, condition
