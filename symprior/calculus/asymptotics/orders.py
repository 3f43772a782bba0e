"""Orders of growth as t → 0+.

An order is held as its logarithm: a sum of scales with constant coefficients. The scales are
Level(1) = log(1/t), Level(2) = log log(1/t), ..., and Scale(m) = exp(m) for any growing order m:

    t^a                  -a Level(1)
    log(1/t)^b / t       Level(1) + b Level(2)
    exp(-c/t)            -c Scale(Level(1))

Multiplying orders adds them. A scale is itself a function with an order, so two scales are compared
by the same test, one logarithm further down. The largest scale with a coefficient that is not zero
tells whether an order grows or falls. These are Hardy's logarithmico-exponential scales, on which
any two functions can be compared. A coefficient may hold symbols, whose sign is then asked for.
"""

from collections.abc import Callable, Iterable

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.decisions import decide
from symprior.core.building import build, power
from symprior.core.domain import Domain, per_domain
from symprior.core.nodes import Node
from symprior.core.parts import multiply_out


class Level(Node):
    """Level(k) is the logarithm, taken k times, of 1/t."""

    @property
    def logarithms(self) -> int:
        return int(self.args[0])


class Scale(Node):
    """Scale(m) is exp(m), for a growing order m."""

    @property
    def order(self) -> Expr:
        return self.args[0]


def level(k: int) -> Level:
    return Level(sp.Integer(k))


def as_scale(order: Expr) -> Level | Scale:
    """The scale that is equal to this growing order."""
    if isinstance(order, Level) and order.logarithms > 1:
        return level(order.logarithms - 1)
    return Scale(order)


def as_order(scale: Level | Scale) -> Expr:
    if isinstance(scale, Level):
        return level(scale.logarithms + 1)
    return scale.order


def by_scale(order: Expr) -> dict[Level | Scale, Expr]:
    """{scale: coefficient}."""
    weights: dict[Level | Scale, Expr] = {}
    for term in sp.Add.make_args(multiply_out(order)):
        for factor in sp.Mul.make_args(term):
            if isinstance(factor, Level | Scale):
                weights[factor] = weights.get(factor, S.Zero) + term / factor
    return weights


def largest(candidates: Iterable[Expr], compare: Callable[[Expr, Expr], int]) -> list[Expr]:
    """All that tie for first place. Two may be spelt differently, and be equal on the domain."""
    first, *others = candidates
    top = [first]
    for candidate in others:
        lead = compare(candidate, top[0])
        if lead > 0:
            top = [candidate]
        elif lead == 0:
            top.append(candidate)
    return top


@per_domain
def direction(order: Expr, domain: Domain) -> int:
    """1 if the order grows without bound, -1 if it falls to zero, and 0 if it is constant."""
    remaining = by_scale(order)
    while remaining:
        top = largest(remaining, lambda a, b: _compare_scales(a, b, domain))
        if sign := decide(sp.Add(*(remaining.pop(scale) for scale in top)), domain):
            return sign
    return 0


def _compare_scales(a: Level | Scale, b: Level | Scale, domain: Domain) -> int:
    if isinstance(a, Level) and isinstance(b, Level):
        return int(sp.sign(b.logarithms - a.logarithms))
    return direction(as_order(a) - as_order(b), domain)


def written(order: Expr, large: Expr) -> Expr:
    """The order as a function of `large`, which stands for 1/t."""
    factors = []
    exponent = S.Zero
    for scale, coefficient in by_scale(order).items():
        if isinstance(scale, Scale):
            exponent += coefficient * written(scale.order, large)
            continue
        inner = large
        for _ in range(scale.logarithms - 1):
            inner = sp.log(inner, evaluate=False)
        base, times = inner.as_base_exp()
        factors.append(power(base, multiply_out(times * coefficient)))
    return sp.Mul(*factors, build(sp.exp, exponent))
