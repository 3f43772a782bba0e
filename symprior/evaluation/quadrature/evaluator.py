"""An integrand at many places, as values or, where those would overflow, as signed logarithms.

What has no value is NaN. No bound on the error is carried along. `noise` estimates the error of
log|f| afterwards, to first order: it adds over factors, is multiplied by an exponent, and in a sum
each term's is weighted by |term/sum|.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import reduce

import numpy as np
import sympy as sp
from sympy import Basic, Expr
from sympy.core.relational import Relational

from symprior.evaluation.quadrature.integrands import (
    POWERS,
    PRODUCTS,
    SUMS,
    difference,
    plain,
    when_slight,
)
from symprior.evaluation.quadrature.signed_logs import (
    LOG_OF_SLIGHT,
    Log,
    added,
    multiplied,
    raised,
    times,
)
from symprior.evaluation.walk import COMPARISONS, Walk, first_that_holds
from symprior.special.record import InFloats
from symprior.special.rounding import Array
from symprior.special.table import RECORDS, kinds

ROUNDING = 4e-16  # the relative error of a few operations
IN_FLOATS: dict[type, InFloats] = {
    function: record.floats for function, record in RECORDS.items() if record.floats.value
}

_TIE = 1e-14  # sides that differ by a smaller share are equal, if the variable is a whole number
_SMALL_POWERS = (2, 3, 4)  # are multiplied out
_IN_LOGARITHMS = (*POWERS, sp.exp, *kinds(lambda record: record.floats.log))

# Those whose values SciPy rounds once more. The error of exp and log is in their logarithms.
_ROUNDED = kinds(
    lambda record: (
        record.floats.value
        and not (record.floats.log or record.has_kinks or record.has_jumps)
        and record.function not in (sp.exp, sp.log)
    )
)


class Arrays(Walk[Array, Log, Array]):
    """A subclass says what varies from place to place, and gives the values of all the rest."""

    count: int  # of places
    integer: bool  # the places are whole numbers

    @abstractmethod
    def varies(self, expr: Basic) -> bool: ...

    def plain(self, expr: Expr) -> Expr:
        return plain(expr)

    @abstractmethod
    def parts(self, expr: Expr) -> list[Expr]:
        """The terms or factors, grouped as they are best combined."""

    @abstractmethod
    def _given(self, expr: Expr) -> Array: ...

    @abstractmethod
    def _given_log(self, expr: Expr) -> Log: ...

    def slope(self, expr: Expr) -> Expr | None:
        """The slope, if expr is a straight line that is evaluated as a whole."""
        return None

    def noise(self, expr: Expr) -> Array:
        """About how far rounding can move log|expr|."""
        node = self.plain(expr) if self.varies(expr) else sp.S.One
        if isinstance(node, PRODUCTS):
            return reduce(np.add, map(self.noise, self.parts(node)))
        if isinstance(node, POWERS):
            base, exponent = node.args
            return times(np.abs(self.value(exponent)), self.noise(base))
        if isinstance(node, sp.Piecewise):
            return self._chosen(node, self.noise)
        if isinstance(node, sp.exp) and node.exp.is_Add:
            return ROUNDING * reduce(np.add, (np.abs(self.value(term)) for term in node.exp.args))
        log = self.log(expr).log
        if isinstance(node, SUMS) and self.slope(node) is None:
            shares = [self.noise(t) * np.exp(self.log(t).log - log) for t in self.parts(node)]
            return np.nan_to_num(reduce(np.add, shares), posinf=0)
        size = np.where(np.isinf(log), 0, np.abs(log))
        if node.func in _ROUNDED:
            size = size + 1
        return ROUNDING * size

    def _value(self, expr: Expr) -> Array:
        if not self.varies(expr):
            return self._given(expr)
        node = self.plain(expr)
        if not self.varies(node):
            return self.value(node)
        return self._node_value(node)

    def _log(self, expr: Expr) -> Log:
        if not self.varies(expr):
            return self._given_log(expr)
        node = self.plain(expr)
        if not self.varies(node):
            return self.log(node)
        whole = self._node_log(node)
        if (w := when_slight(node)) is None:
            return whole
        slight = self.log(w)
        return Log(slight.sign, np.where(slight.log < LOG_OF_SLIGHT, slight.log, whole.log))

    def _node_value(self, node: Expr) -> Array:
        """Of a plain node that varies."""
        if isinstance(node, SUMS):
            return reduce(np.add, map(self.value, self.parts(node)))
        if isinstance(node, PRODUCTS):
            product = reduce(np.multiply, map(self.value, self.parts(node)))
            if np.isfinite(product).all():
                return product
            return np.where(np.isfinite(product), product, self.log(node).exp())
        if isinstance(node, POWERS) and node.args[1] in _SMALL_POWERS:
            base, exponent = node.args
            return reduce(np.multiply, (self.value(base) for _ in range(int(exponent))))
        if isinstance(node, _IN_LOGARITHMS):
            return self.log(node).exp()
        if isinstance(node, sp.log):
            sign, log = self.log(node.args[0])
            if np.all(sign >= 0):
                return log
            return np.where(sign >= 0, log, np.nan)
        if isinstance(node, sp.Piecewise):
            return self._chosen(node, self.value)
        if isinstance(node, sp.sign) and not self.integer:
            return self._sign(node.args[0])
        floats = IN_FLOATS.get(node.func)
        if floats and floats.value:
            return floats.value(*map(self.value, node.args))
        return np.full(self.count, np.nan)

    def _node_log(self, node: Expr) -> Log:
        if isinstance(node, SUMS) and self.slope(node) is None:
            return reduce(added, map(self.log, self.parts(node)))
        if isinstance(node, PRODUCTS):
            return multiplied(list(map(self.log, self.parts(node))))
        if isinstance(node, sp.exp):
            return Log(1.0, self.value(node.args[0]))
        if isinstance(node, POWERS):
            base, exponent = node.args
            return raised(self.log(base), self.value(exponent))
        if isinstance(node, sp.Abs):
            return Log(1.0, self.log(node.args[0]).log)
        if isinstance(node, sp.Piecewise):
            truths = [self.holds(test) for _, test in node.args]
            signs, logs = zip(*(self.log(branch) for branch, _ in node.args), strict=True)
            return Log(first_that_holds(truths, signs), first_that_holds(truths, logs))
        floats = IN_FLOATS.get(node.func)
        if floats and floats.log:
            arguments = list(map(self.value, node.args))
            if floats.sign:
                return Log(floats.sign(*arguments), floats.log(*arguments))
            return Log(1.0, floats.log(*arguments))
        return Log.of(self.value(node))

    def _sign(self, expr: Expr) -> Array:
        """From the logarithm, as a tiny value may underflow."""
        sign, log = self.log(expr)
        return sign * (log > -np.inf)

    def _chosen(self, cases: sp.Piecewise, evaluate: Callable[[Expr], Array]) -> Array:
        truths = [self.holds(test) for _, test in cases.args]
        return first_that_holds(truths, [evaluate(branch) for branch, _ in cases.args])

    def _compared(self, test: Relational) -> Array:
        gap = difference(test.lhs, test.rhs)
        value = self.value(gap)
        if self.integer:  # √9 = 3 must not be lost to rounding
            value = np.where(np.abs(value) < _TIE * np.abs(self.value(test.lhs)), 0, value)
        elif not np.all(np.abs(value) > 0):
            may_underflow = self.slope(gap) is not None or self.value(test.lhs) == 0
            is_lost = ((value == 0) & may_underflow) | np.isnan(value)
            value = np.where(is_lost, self._sign(gap), value)
        return COMPARISONS[test.rel_op](value, 0)

    def _joined(self, join: np.ufunc, parts: list[Array]) -> Array:
        return reduce(join, parts)

    def _everywhere(self, truth: np.bool_) -> Array:
        return truth
