"""What an integration rule takes and gives."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import flat, powers
from symprior.calculus.algebra.recurrences import is_zero, terms
from symprior.calculus.asymptotics.series import finite_part
from symprior.calculus.integrals.methods import Method
from symprior.core.domain import Domain
from symprior.core.expressions import bare, linear, substitute
from symprior.core.nodes import free

A, B, C, D, L, U = (sp.Dummy(name, real=True) for name in "ABCDLU")


@dataclass(frozen=True)
class Found:
    """A value, which is the integral wherever the integrand is integrable and `needs` holds.

    `enough` is sufficient for integrability. Without it the value is an analytic continuation,
    and a sum of such values is still right when the whole integrand is integrable.
    """

    value: Expr
    method: Method
    enough: Any = S.true
    needs: Any = S.true
    via: Expr | None = None  # the integral after a substitution
    regulated: Any = None  # the factors that were perturbed to step round a pole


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
        kernel, argument = Kernel(x, domain), S.Zero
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
    def lower(self) -> Expr:
        return self.domain[self.x].lower

    @property
    def upper(self) -> Expr:
        return self.domain[self.x].upper

    @property
    def bases(self) -> list[Expr]:
        return list({**self.exponents, **self.logs})

    def exponent(self, base: Expr) -> Expr:
        return self.exponents.get(base, S.Zero)

    def rate(self, statistic: Expr) -> Expr:
        return self.rates.get(statistic, S.Zero)

    def only(self, bases: list[Expr], statistics: list[Expr], logs: bool = True) -> bool:
        return (
            set(self.bases) <= set(bases)
            and set(self.rates) <= set(statistics)
            and (logs or not self.logs)
        )

    def slope(self, base: Expr) -> Expr:
        return derivative(base, self.x)

    def vanishing(self, point: Expr, default: Expr) -> Expr:
        """The linear base that is zero at this point."""
        found = (
            b
            for b in self.bases
            if linear(b, self.x) and is_zero(substitute(b, {self.x: point}), self.domain)
        )
        return next(found, default)

    def degree(self) -> int | None:
        """n, if the powers are just x^n."""
        n = self.exponent(self.x)
        return (
            int(n)
            if n.is_Integer and 0 <= n <= 60 and self.only([self.x], list(self.rates), logs=False)
            else None
        )


@lru_cache(maxsize=500)
def differentiated(formula: Expr, orders: tuple[tuple[Symbol, int], ...]) -> Expr:
    for variable, times in orders:
        for _ in range(times):
            formula = sp.Add(
                *(
                    sp.expand_mul(t, deep=False)
                    for t in sp.Add.make_args(derivative(formula, variable))
                )
            )
    return formula


def evaluated(
    formula: Expr, values: dict[Symbol, Expr], orders: dict[Symbol, int], domain: Domain
) -> tuple[Expr, bool]:
    """The formula's derivative at these values, and whether a pole had to be stepped round."""
    values = {s: flat(v, domain) for s, v in values.items()}
    derived = differentiated(formula, tuple(orders.items()))
    arguments = [bare(substitute(call.args[0], values)) for call in formula.atoms(sp.gamma)]
    if not any(a.is_Integer and a <= 0 for a in arguments):
        return substitute(derived, values), False
    epsilon = sp.Dummy("epsilon", real=True)
    moved = {
        s: v + (epsilon if s == A else -3 * epsilon if s == B else 0) for s, v in values.items()
    }
    return finite_part(substitute(derived, moved), epsilon, domain), True


def all_positive(*quantities: Expr) -> Any:
    return sp.And(*(bare(q) > 0 for q in quantities))
