"""What is asked of a model: a formula in operators such as E[y | x] and Var(x)."""

from enum import Enum

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.conventions import Conventions
from symprior.core.model import Model
from symprior.core.records import record


class Kind(Enum):
    MEAN = "E"
    PROBABILITY = "P"
    VARIANCE = "Var"
    DEVIATION = "SD"
    COVARIANCE = "Cov"
    CORRELATION = "Corr"


@record
class Given:
    """All that stands after a bar, as it was typed: variables, and conditions."""

    items: tuple[Basic, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.items)

    @property
    def variables(self) -> list[Symbol]:
        return [item for item in self.items if item.is_Symbol]

    @property
    def event(self) -> Boolean:
        return sp.And(S.true, *(item for item in self.items if not item.is_Symbol))


@record
class Operator:
    kind: Kind
    arguments: tuple[Basic, ...]
    given: Given
    inner: tuple[Symbol, ...]  # the operators that were typed inside it, even if they cancel


@record
class Question:
    """Each operator has a symbol, by which formulas and other operators hold it."""

    formula: Expr
    outer: tuple[Symbol, ...]  # the operators that were typed in the formula
    operators: dict[Symbol, Operator]  # the inner ones first
    means: dict[Symbol, Expr]  # x̄ → Σ x/n
    made_whole: tuple[Symbol, ...]  # such as the n of x + y = n, whose range was wider
    model: Model
    conventions: Conventions
