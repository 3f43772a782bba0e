"""What the two evaluators of matrices share: a scalar formula, once its measures have values."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.matrices import MatrixTest, MultiGamma, measures_in
from symprior.core.nodes import Abbreviation, Label, Shown, free
from symprior.core.parts import conjuncts
from symprior.evaluation.precise.point import Point
from symprior.special.certified import Number

# A SymPy number for each scalar, and an array with two axes for each letter.
MatrixValues = Mapping[Symbol, Any]


@lru_cache(maxsize=5000)
def _template(expr: Basic) -> tuple[Basic, dict[Symbol, Expr]]:
    masks = {node: sp.Dummy(real=True) for node in measures_in(expr)}
    return expr.xreplace(masks), {mask: node for node, mask in masks.items()}


class MatrixFormulas(ABC):
    """Scalars are numbers of mpmath, so that a determinant cannot overflow."""

    def __init__(self, values: MatrixValues, digits: int) -> None:
        self.values = values
        self.digits = digits
        self.context = Point({}, digits).ctx
        self.memo: dict[tuple[Any, ...], Any] = {}  # each key ends with its formula

    def number(self, expr: Expr) -> Number:
        if isinstance(expr, Shown) and isinstance(expr.appearance, Label | Symbol):
            return self.number(expr.body)
        if expr.is_Rational:
            return self.context.mpf(expr.p) / expr.q
        key = ("number", expr)
        if key not in self.memo:
            formula, point = self._point_for(expr)
            self.memo[key] = point(formula)
        return self.memo[key]

    def size(self, expr: Expr) -> int:
        return int(expr.xreplace({x: self.values[x] for x in free(expr)}))

    def _point_for(self, expr: Basic) -> tuple[Basic, Point]:
        formula, meanings = _template(expr)
        numbers = {x: self.values[x] for x in free(formula) if x not in meanings}
        numbers |= {mask: self._remembered(node) for mask, node in meanings.items()}
        return formula, Point(numbers, self.digits)

    def _remembered(self, node: Expr) -> Number:
        key = ("measure", node)
        if key in self.memo:
            return self.memo[key]
        if isinstance(node, Abbreviation):
            value = self.number(node.body)
        elif isinstance(node, MultiGamma):
            context = self.context
            k, a = self.size(node.args[0]), self.number(node.args[1])
            gammas = context.fprod(context.gamma(a - context.mpf(j) / 2) for j in range(k))
            value = context.pi ** (context.mpf(k * (k - 1)) / 4) * gammas
        else:
            value = self.measure(node)
        self.memo[key] = value
        return value

    def failing(self, condition: Boolean) -> Boolean | None:
        """The first part of a conjunction that does not hold. Sizes come first, and then ranks."""
        for test in sorted(conjuncts(condition), key=_cost):
            if isinstance(test, MatrixTest):
                is_met = self.passes(test)
            else:
                formula, point = self._point_for(test)
                is_met = point.holds(formula)
            if not is_met:
                return test
        return None

    @abstractmethod
    def measure(self, node: Expr) -> Number: ...

    @abstractmethod
    def passes(self, test: MatrixTest) -> bool: ...


def _cost(test: Boolean) -> tuple[int, int]:
    """A test may need the inverse that a shorter one vouches for."""
    if not isinstance(test, MatrixTest) and not measures_in(test):
        return 0, 0
    return 1, sum(1 for _ in sp.preorder_traversal(test))
