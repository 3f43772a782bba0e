"""What an integration rule takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy as sp
from sympy import Expr, FunctionClass, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.integrals.methods import Method, Rule, together
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import linear
from symprior.core.ranges import Range
from symprior.core.records import record

_HIGHEST_DEGREE = 60  # power of x that is reached by differentiating


@record
class Regulator:
    """Whose exponents were moved by ε, to step round a pole of a master formula."""

    rule: Rule
    base: Expr | None = None  # if the rule and the range do not tell which factor it was


@record
class Found:
    """A value, which is the integral wherever the integrand is integrable and `needs` holds.

    `enough` is sufficient for integrability. Without it the value is an analytic continuation,
    and a sum of such values is still right when the whole integrand is integrable.
    """

    value: Expr
    method: Method
    enough: Boolean = S.true
    needs: Boolean = S.true
    via: Expr | None = None  # the integral after a substitution
    regulator: Regulator | None = None  # present if the value holds a finite part at a pole


def combined(parts: Sequence[tuple[Expr, Found]]) -> Found:
    """Σ weight · part."""
    methods = [part.method for _, part in parts if part.value != 0 or len(parts) == 1]
    return Found(
        sp.Add(*(weight * part.value for weight, part in parts)),
        together(methods),
        sp.And(*(part.enough for _, part in parts)),
        sp.And(*(part.needs for _, part in parts)),
    )


def added(parts: Sequence[Found]) -> Found:
    return combined([(S.One, part) for part in parts])


class OfLine(NamedTuple):
    """A base that is intercept + slope · x, or a function of that."""

    base: Expr
    intercept: Expr
    slope: Expr


@dataclass
class Kernel:
    """Π base^exponent · Π log^k(base) · exp(Σ rate · statistic), in x over its range."""

    x: Symbol
    domain: Domain
    exponents: dict[Expr, Expr] = field(default_factory=dict)
    logs: dict[Expr, int] = field(default_factory=dict)
    rates: dict[Expr, Expr] = field(default_factory=dict)

    @staticmethod
    def of(monomial: Expr, x: Symbol, domain: Domain) -> "Kernel":
        kernel = Kernel(x, domain)
        argument = S.Zero
        for base, exponent in powers(monomial, domain).exponents.items():
            if x in free(exponent):
                argument += exponent * sp.log(base)
            elif isinstance(base, sp.log) and exponent.is_Integer and exponent > 0:
                kernel.logs[base.args[0]] = int(exponent)
            else:
                kernel.exponents[base] = exponent
        kernel.rates = terms(argument, [x], domain)
        return kernel

    @property
    def where(self) -> Range:
        return self.domain[self.x]

    @property
    def lower(self) -> Expr:
        return self.where.lower

    @property
    def upper(self) -> Expr:
        return self.where.upper

    @property
    def ends(self) -> list[tuple[int, Expr]]:
        """Each end, with the sign that a primitive takes there."""
        return [(-1, self.lower), (1, self.upper)]

    @property
    def is_over_positives(self) -> bool:
        return (self.lower, self.upper) == (0, sp.oo)

    @property
    def is_over_a_period(self) -> bool:
        return bool(self.where.length == 2 * sp.pi)

    @property
    def bases(self) -> list[Expr]:
        return list({**self.exponents, **self.logs})

    def exponent(self, base: Expr) -> Expr:
        return self.exponents.get(base, S.Zero)

    def log_power(self, base: Expr) -> int:
        return self.logs.get(base, 0)

    def rate(self, statistic: Expr) -> Expr:
        return self.rates.get(statistic, S.Zero)

    def slope(self, base: Expr) -> Expr:
        return derivative(base, self.x)

    def only(self, bases: list[Expr], statistics: list[Expr], logs: bool = True) -> bool:
        """Whether it has no other bases or statistics, and no logarithm unless `logs`."""
        if self.logs and not logs:
            return False
        return set(self.bases) <= set(bases) and set(self.rates) <= set(statistics)

    def degree(self) -> int | None:
        """n, if the powers are just xⁿ."""
        n = self.exponent(self.x)
        is_power_of_x = self.only([self.x], list(self.rates), logs=False)
        if is_power_of_x and n.is_Integer and 0 <= n <= _HIGHEST_DEGREE:
            return int(n)
        return None

    def vanishing(self, point: Expr, default: Expr) -> Expr:
        """The linear base that is zero at this point."""
        for base in self.bases:
            if linear(base, self.x) and is_zero(substitute(base, {self.x: point}), self.domain):
                return base
        return default

    def other_line(self) -> OfLine | None:
        """The one base besides x, if it is linear."""
        others = [base for base in self.bases if base != self.x]
        if len(others) != 1:
            return None
        return self._of_line(others[0], others[0])

    def call_of_a_line(self, *functions: FunctionClass) -> OfLine | None:
        """The one call of these functions, if it has the power 1 and a linear last argument."""
        calls = [base for base in self.bases if isinstance(base, functions)]
        if len(calls) != 1 or self.exponent(calls[0]) != 1:
            return None
        (call,) = calls
        return self._of_line(call, call.args[-1])

    def _of_line(self, base: Expr, argument: Expr) -> OfLine | None:
        line = linear(argument, self.x)
        if line is None:
            return None
        return OfLine(base, *line)
