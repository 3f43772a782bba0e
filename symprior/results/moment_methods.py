"""The two methods for a mean, a variance or an sd, and the choice between them.

A formula is exact and may hold symbols, but the search for one can be long. Quadrature needs a
number for each symbol. The size of the density sets only the order in which the two are tried:
where the first gives up the other is asked, so a moment that either can find is found.

    outlook_for    how a search for a formula is likely to go
    by_either      the one place that picks
    Moments        both methods, for one density
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple, TypeVar

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.core.domain import Domain
from symprior.core.errors import SympriorError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, DataSum, free
from symprior.core.parts import is_open, size
from symprior.data.meaning.sweeps import swept_through
from symprior.evaluation.floats.lambdified import Function
from symprior.results.finite_moments import Statistic
from symprior.results.summaries import moments
from symprior.results.summaries.density import Density
from symprior.special.rounding import Array

T = TypeVar("T")

# Each of these two chooses between an exact value and the same value as a float.
_LARGE_DENSITY = 150  # in size
_LARGE_NUMERAL = 5000  # SymPy would multiply out Γ of it
_DIGITS = 15  # of such a float


class Value(NamedTuple):
    value: Expr
    condition: Boolean = S.true  # under which it exists


class Outlook(Enum):
    QUICK = auto()
    LONG = auto()
    VAIN = auto()


class NoFormulaError(UndecidedError):
    """The moment has no closed form."""


def outlook_for(density: Expr, is_named: bool) -> Outlook:
    if is_named:
        return Outlook.QUICK
    if is_open(density) or density.has(DataSum):
        return Outlook.VAIN
    if size(density) > _LARGE_DENSITY:
        return Outlook.LONG
    return Outlook.QUICK


def by_either(
    outlook: Outlook,
    by_formula: Callable[[], T],
    otherwise: Callable[[], T],
    refusals: tuple[type[SympriorError], ...] = (UndecidedError,),
) -> T:
    """The answer of the quicker method that has one. If neither has, `otherwise` says why.

    `refusals` are the errors of `otherwise` in spite of which a formula may have an answer.
    """
    if outlook is Outlook.QUICK:
        with suppress(UndecidedError):
            return by_formula()
    try:
        return otherwise()
    except refusals:
        if outlook is Outlook.LONG:
            with suppress(UndecidedError):
                return by_formula()
        raise


class Moments:
    """Of a model in one variable with mass 1. `density` is called only for quadrature."""

    def __init__(self, model: Model, density: Callable[[], Density]) -> None:
        self._model = model
        self._density = density
        self._integrals: dict[int, moments.Moment] = {}

    def value(self, statistic: Statistic, outlook: Outlook) -> Value:
        model = self._model
        if model.parameters or model.image_of or model.density.has(Aggregate):
            return _in_floats_if_need_be(self.formula(statistic))  # quadrature does not apply
        return by_either(
            outlook, lambda: self._closed_form(statistic), lambda: self._by_quadrature(statistic)
        )

    def swept(self, statistic: Statistic, arrays: Mapping[str, Array]) -> Array:
        """The closed form at each combination of the values, or NaN where it does not exist."""
        value, condition = self._integral(statistic.order)
        if is_open(value):
            raise NoFormulaError
        formula = sp.Piecewise((value**statistic.power, condition), (S.NaN, True))
        return swept_through(formula, self._model, arrays)

    def _integral(self, order: int) -> moments.Moment:
        if order not in self._integrals:
            find = moments.mean if order == 1 else moments.variance
            self._integrals[order] = find(self._model)
        return self._integrals[order]

    def formula(self, statistic: Statistic) -> Value:
        """It may hold an integral."""
        moment, condition = self._integral(statistic.order)
        value = moment**statistic.power
        if not is_open(value):
            value = tidy(sp.piecewise_fold(value), self._model.domain.assuming(condition))
        return Value(value, condition)

    def _closed_form(self, statistic: Statistic) -> Value:
        formula = self.formula(statistic)
        if is_open(formula.value) and formula.condition == S.true:
            raise NoFormulaError
        return _in_floats_if_need_be(formula)

    def _by_quadrature(self, statistic: Statistic) -> Value:
        try:
            density = self._density()
            number = density.mean() if statistic.order == 1 else density.sd()
        except UndecidedError:
            if not self._model.density.has(DataSum):  # the calculus may show that it diverges
                moments.require_existence(self._model, statistic.order, statistic.moment)
            raise
        # The variance may be beyond a float, though the sd is not.
        return Value(sp.Float(number, _DIGITS) ** (statistic.order * statistic.power))


def _in_floats_if_need_be(formula: Value) -> Value:
    """A number that holds an integral or a large numeral is of more use as a float."""
    value, condition = formula
    if free(value) or condition != S.true:
        return formula
    numerals = [n for n in value.atoms() if n.is_number and not n.is_Rational]
    if is_open(value) or any(n > _LARGE_NUMERAL for n in numerals):
        number = Function(value, Domain(), digits=_DIGITS + 2)()
        return Value(sp.Float(str(number), _DIGITS))
    return formula
