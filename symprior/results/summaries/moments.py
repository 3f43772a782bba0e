"""Means and variances in closed form, held against their definitions as an expectation is.

E[x] and E[x²] are the integrals that `expect` takes for each of its moments. That verb's further
methods are not tried: they are slow to fail, and a distribution has quadrature to fall back on.
"""

from typing import NamedTuple

from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.existence import expectation_integral
from symprior.calculus.integrals.iterated import Iterated
from symprior.checking.definitions import Definition, check_definitions
from symprior.checking.report import Report
from symprior.core.errors import CheckError, ImproperError, UndecidedError
from symprior.core.model import Model
from symprior.core.parts import is_open


class Moment(NamedTuple):
    value: Expr
    condition: Boolean  # under which it exists


def require_existence(model: Model, order: int, what: str) -> None:
    """Raise ImproperError if the calculus shows that E|x|^order is infinite."""
    source, x = _source(model)
    _where_it_exists(expectation_integral(x**order, source, value=False), source, what)


def mean(model: Model) -> Moment:
    return _raw_moment(model, 1, "mean")


def variance(model: Model) -> Moment:
    """E[x²] - E[x]², which exists where E[x²] does."""
    second = _raw_moment(model, 2, "variance")
    value = second.value - mean(model).value ** 2
    if not is_open(value):
        value = tidy(value, model.domain.assuming(second.condition))
    return Moment(value, second.condition)


def _source(model: Model) -> tuple[Model, Expr]:
    """The model to integrate over, and the variable in its terms."""
    return model.image_of or (model, model.variables[0])


def _raw_moment(model: Model, order: int, what: str) -> Moment:
    source, x = _source(model)
    integral = expectation_integral(x**order, source)
    condition = _where_it_exists(integral, source, what)
    if is_open(integral.value):
        return Moment(integral.value, condition)
    domain = source.domain.assuming(condition)
    value = with_special_cases(integral.value, domain)
    meaning = source.expectation(x**order)
    _require_confirmed(Definition(f"the {what}", meaning, value, domain, condition))
    return Moment(value, condition)


def _where_it_exists(integral: Iterated, model: Model, what: str) -> Boolean:
    """With no parameters, a doubt is left for quadrature to settle."""
    if integral.condition == S.false:
        raise ImproperError(
            f"The {what} does not exist: its integral diverges {integral.culprit()}."
        )
    if integral.condition is not None:
        return integral.condition
    if model.parameters:
        raise UndecidedError(f"It is not known where the {what} exists. {integral.doubt}")
    return S.true


def _require_confirmed(definition: Definition) -> None:
    report = Report(tuple(check_definitions([definition])))
    if report.failed:
        raise CheckError(f"{definition.name.capitalize()} failed its numerical check.\n{report}")
    if not report.passed:
        raise UndecidedError(f"The check could not confirm {definition.name}.\n{report}")
