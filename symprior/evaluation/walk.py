"""What the evaluators on arrays share: the walk over a tree, its conditions and its cases."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symprior.special.rounding import Array

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}

ValueT = TypeVar("ValueT")
LogT = TypeVar("LogT")
TruthT = TypeVar("TruthT")


class Walk(ABC, Generic[ValueT, LogT, TruthT]):
    """A node can be had as a value or as the logarithm of its size. Each is found only once.

    A rule asks for its arguments in whichever form suits it: a product adds their logarithms, and
    log(exp(z)) is the value of z. So nothing overflows on the way to a moderate result.
    """

    def __init__(self, values: dict[Expr, ValueT], logs: dict[Expr, LogT]) -> None:
        self.values = values
        self.logs = logs

    def value(self, expr: Expr) -> ValueT:
        if expr not in self.values:
            self.values[expr] = self._value(expr)
        return self.values[expr]

    def log(self, expr: Expr) -> LogT:
        if expr not in self.logs:
            self.logs[expr] = self._log(expr)
        return self.logs[expr]

    def holds(self, test: Boolean) -> TruthT:
        if test.is_Relational:
            return self._compared(test)
        if isinstance(test, sp.And):
            return self._joined(np.logical_and, list(map(self.holds, test.args)))
        if isinstance(test, sp.Or):
            return self._joined(np.logical_or, list(map(self.holds, test.args)))
        if test.args:
            return self.holds(test.to_nnf(simplify=False))
        return self._everywhere(np.bool_(bool(test)))

    @abstractmethod
    def _value(self, expr: Expr) -> ValueT: ...

    @abstractmethod
    def _log(self, expr: Expr) -> LogT: ...

    @abstractmethod
    def _compared(self, test: Relational) -> TruthT: ...

    @abstractmethod
    def _joined(self, join: np.ufunc, parts: list[TruthT]) -> TruthT: ...

    @abstractmethod
    def _everywhere(self, truth: np.bool_) -> TruthT: ...


def first_that_holds(truths: Sequence[Array], options: Sequence[Array]) -> Array:
    """For each element, the option of the first case that holds, or NaN if none does."""
    chosen: Array = np.nan
    for truth, option in zip(reversed(truths), reversed(options), strict=True):
        chosen = np.where(truth, option, chosen)
    return chosen
