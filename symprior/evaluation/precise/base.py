"""A point: values for symbols, a working precision, and the memory of what has been evaluated.

A point carries 48 bits beyond the digits asked for. An operation that loses more than 16 of them is
done again at the `finer` point, a twin of twice the precision. Every context is private to its
thread.
"""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import mpmath
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.nodes import free
from symprior.core.records import record
from symprior.evaluation import conditions
from symprior.special.certified import NotRealError, NoValueError, Number

BITS_PER_DIGIT = 3.33
GUARD = 48  # bits carried beyond the digits asked for
SLACK = 16  # bits that one operation may lose

Context = Any  # of mpmath
Rule = Callable[["BasePoint", Any], Number]

# How mpmath says that there is a pole, or that its own method has failed.
_MPMATH_FAILURES = (ZeroDivisionError, ValueError, OverflowError, mpmath.libmp.NoConvergence)
_threads = threading.local()


def context(bits: int) -> Context:
    contexts: dict[int, Context] = _threads.__dict__.setdefault("contexts", {})
    if bits not in contexts or contexts[bits].prec != bits:
        contexts[bits] = mpmath.mp.clone()
        contexts[bits].prec = bits
    return contexts[bits]


def log2_size(x: Number) -> float:
    """About log₂|x|."""
    _, mantissa, exponent, bits = x._mpf_
    if mantissa:
        return exponent + bits
    return math.inf if bits else -math.inf


@record
class Offset:
    """anchor + offset, added afresh at each precision so that the offset is never lost."""

    anchor: Expr
    offset: Number


class BasePoint(ABC):
    """A value is a number, an expression in the other symbols, an Offset, or a sample's tuple.

    What has no value here is looked up at the parent.
    """

    rules: ClassVar[Mapping[type, Rule]]  # for every class of node

    def __init__(
        self,
        values: Mapping[Symbol, Any],
        digits: int = 20,
        parent: "BasePoint | None" = None,
        bits: int | None = None,
    ) -> None:
        self.values = values
        self.digits = digits
        self.parent = parent
        self.memo: dict[Any, Any] = {}
        self.cancelled = 0.0  # digits lost between integrals, which no twin point can restore
        if parent is None:
            self.root: BasePoint = self
            self.bits: int = bits or int(digits * BITS_PER_DIGIT) + GUARD
        else:
            self.root = parent.root
            self.bits = bits or parent.bits
        if parent is not None and parent.bits == self.bits:
            self.ctx: Context = parent.ctx
        else:
            self.ctx = context(self.bits)

    def at(self, values: Mapping[Symbol, Any]) -> Self:
        return type(self)(values, self.digits, self)

    def with_digits(self, digits: int) -> Self:
        if self.parent is None:
            return type(self)(self.values, digits)
        return type(self)(self.values, digits, self.parent.with_digits(digits))

    @property
    def finer(self) -> Self:
        if "finer" not in self.memo:
            parent = None if self.parent is None else self.parent.finer
            self.memo["finer"] = type(self)(self.values, self.digits, parent, 2 * self.bits)
        return self.memo["finer"]

    @property
    def was_refined(self) -> bool:
        """Whether some part of a value has needed more bits."""
        return "finer" in self.memo

    @property
    def needed_bits(self) -> float:
        """What must be left of a value after an operation."""
        return self.digits * BITS_PER_DIGIT + GUARD - SLACK

    def __call__(self, expr: Basic) -> Number:
        """The value, or NoValueError."""
        value = self.memo.get(expr)
        if isinstance(value, NoValueError):  # put there by one who has tried already
            raise type(value)(*value.args)
        if value is not None:
            return value
        if self.parent is not None and free(expr).isdisjoint(self.values):
            value = self.parent(expr)
        else:
            try:
                value = self.rules[type(expr)](self, expr)
            except _MPMATH_FAILURES as error:
                raise NoValueError(str(error) or "division by zero") from None
            if type(value) is not self.ctx.mpf or value._mpf_ == mpmath.libmp.fnan:
                raise NotRealError("not a real number")
        self.memo[expr] = value
        return value

    @abstractmethod
    def log(self, expr: Expr) -> Number:
        """log|expr|, also where the value itself is beyond reach, as exp(-exp(1000)) is."""

    def holds(self, condition: Boolean) -> bool:
        return conditions.holds(condition, self._sign)

    def _sign(self, expr: Expr) -> int:
        value = self(expr)
        if not value:
            return 0
        return 1 if value > 0 else -1

    def raw(self, x: Symbol) -> Any:
        """What was given for x."""
        if x in self.values:
            return self.values[x]
        if self.parent is None:
            raise NoValueError(f"{x} has no value")
        return self.parent.raw(x)
