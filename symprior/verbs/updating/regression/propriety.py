"""What a regression's posterior needs in order to be proper, and what that says of the data."""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.assumptions import Assumptions
from symprior.core.errors import ImproperError
from symprior.core.nodes import free
from symprior.core.parts import linear, multiply_out, split
from symprior.core.symbols import is_index, stem
from symprior.core.typed_form import typed
from symprior.verbs.updating.regression.completion import Completion
from symprior.verbs.updating.regression.linear_model import LinearModel
from symprior.verbs.updating.regression.prior import ConjugatePrior
from symprior.verbs.updating.regression.statistics import Sums

Gloss = tuple[str | Expr, ...]  # words and columns, in reading order

_TOO_FEW = "there are too few observations"


class Requirement(NamedTuple):
    """quantity > bound, with what it means to hold and to fail, where that can be said."""

    quantity: Expr
    bound: Expr = S.Zero
    holds: Gloss = ()
    fails: str = ""

    @property
    def test(self) -> Boolean:
        return sp.Gt(self.quantity, self.bound)


def of_the_design(model: LinearModel, completion: Completion, sums: Sums) -> list[Requirement]:
    """That each precision is positive."""
    requirements = []
    earlier: list[Expr] = []
    for b, precision, _ in completion.squares:
        if b == model.intercept:
            continue
        column = model.regressors[b].column
        value = sums.spelt_out(precision)
        if not (sums.domain.positive(precision) or sums.domain.positive(value)):
            _, quantity = split(value, *sums.domain.definitions)
            requirements.append(_of_a_column(quantity, column, earlier, model))
        earlier.append(column)
    return requirements


def _of_a_column(
    spread: Expr, column: Expr, earlier: list[Expr], model: LinearModel
) -> Requirement:
    """That it has a spread beyond the earlier ones. A formula in the prior too has no gloss."""
    if not spread.is_Symbol:
        return Requirement(spread)
    if earlier:
        kind = "a combination of " if model.intercept is None else "a linear function of "
        others = [part for x in earlier for part in (" and ", x)][1:]
        holds = (column, " is not ", kind, *others)
        return Requirement(spread, S.Zero, holds, _in_words((column, " is ", kind, *others)))
    if is_index(column):
        return Requirement(spread, fails=_TOO_FEW)
    alike = "all 0" if model.intercept is None else "all equal"
    holds = ("the ", column, " are not ", alike)
    return Requirement(spread, S.Zero, holds, _in_words(("the ", column, " are ", alike)))


def _in_words(parts: Gloss) -> str:
    """For an error, where a column goes by its name in the data."""
    words = ""
    for part in parts:
        if not isinstance(part, str):
            part = typed(part.xreplace({x: Symbol(stem(x)) for x in free(part)}))
        words += part
    return words


def of_the_size(shape: Expr, n: Expr) -> Requirement:
    if n.is_Symbol and (line := linear(shape, n)) and line[1].is_positive:
        intercept, slope = line
        return Requirement(n, multiply_out(-intercept / slope), (), _TOO_FEW)
    return Requirement(shape, S.Zero, (), _TOO_FEW)


def of_the_residuals(model: LinearModel, prior: ConjugatePrior, remainder: Expr) -> Requirement:
    if prior.squares:
        return Requirement(remainder, S.Zero, (), "the prior's centre fits the points exactly")
    columns = [model.response.column, *(model.regressors[b].column for b in model.slopes)]
    if len(columns) > 3 or not all(column.is_Symbol for column in columns):
        return Requirement(remainder, S.Zero, ("the fit is not exact",), "the fit is exact")
    figure = "a line" if len(columns) == 2 else "a plane"
    if model.intercept is None:
        figure += " through the origin"
    holds = (f"the points are not on {figure}",)
    return Requirement(remainder, S.Zero, holds, f"the points lie exactly on {figure}")


def require_enough(model: LinearModel, prior: ConjugatePrior, n: Expr) -> None:
    """Under a flat prior, c coefficients need c observations, and then they fit those exactly."""
    if prior.squares or not n.is_Integer:
        return
    needs_residuals = prior.scale is not None and prior.scale.rate == 0
    if n < len(model.coefficients) + needs_residuals:
        raise improper(Requirement(n, fails=_TOO_FEW))


def requiring(requirements: list[Requirement], assumptions: Assumptions) -> Assumptions:
    causes = {}
    for requirement in requirements:
        if assumptions.domain.truth(requirement.test) is False:
            raise improper(requirement)
        assumptions = assumptions.requiring(requirement.test)
        if requirement.quantity.is_Symbol and requirement.fails:
            causes[requirement.quantity] = requirement.fails
    return assumptions.on(replace(assumptions.domain, causes=causes))


def improper(requirement: Requirement, value: Expr | None = None) -> ImproperError:
    words = "The posterior is improper"
    if requirement.fails:
        words += f": {requirement.fails}"
    if requirement.quantity.is_Symbol and value is not None:
        words += (
            f". It needs {typed(requirement.test)}, but {requirement.quantity} = {typed(value)}"
        )
    return ImproperError(f"{words}. Use a proper prior, or more data.")
