"""Orders of growth as t → 0+.

An order is held as its logarithm: a sum of scales with constant coefficients. The scales are
Level(1) = log(1/t), Level(2) = log log(1/t), ..., and Scale(m) = exp(m) for any growing order m. So
t^a is -a Level(1), and exp(-1/t) is -Scale(Level(1)). Multiplying orders adds them, and the largest
scale with a coefficient that is not zero tells whether an order grows or falls.
"""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.recurrences import decide
from symprior.core.domain import Domain, per_domain
from symprior.core.expressions import build, multiply_out, power
from symprior.core.nodes import Node


class Level(Node):
    pass


class Scale(Node):
    pass


def level(k: int) -> Expr:
    return Level(sp.Integer(k))


def as_scale(order: Expr) -> Expr:
    """The scale that is equal to this growing order."""
    return (
        level(order.args[0] - 1) if isinstance(order, Level) and order.args[0] > 1 else Scale(order)
    )


def as_order(scale: Expr) -> Expr:
    return level(scale.args[0] + 1) if isinstance(scale, Level) else scale.args[0]


def by_scale(order: Expr) -> dict[Expr, Expr]:
    found: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(multiply_out(order)):
        for scale in (f for f in sp.Mul.make_args(term) if isinstance(f, Level | Scale)):
            found[scale] = found.get(scale, S.Zero) + term / scale
    return found


@per_domain
def direction(order: Expr, domain: Domain) -> int:
    """1 if the order grows without bound, -1 if it falls to zero, and 0 if it is constant."""
    remaining, sign = by_scale(order), 0
    while remaining and not sign:
        top = [next(iter(remaining))]
        for scale in list(remaining)[1:]:
            ahead = _ahead(scale, top[0], domain)
            top = [scale] if ahead > 0 else top if ahead < 0 else [*top, scale]
        sign = decide(sp.Add(*(remaining.pop(scale) for scale in top)), domain)
    return sign


def _ahead(a: Expr, b: Expr, domain: Domain) -> int:
    if isinstance(a, Level) and isinstance(b, Level):
        return int(sp.sign(b.args[0] - a.args[0]))
    return direction(as_order(a) - as_order(b), domain)


def written(order: Expr, large: Expr) -> Expr:
    """The order as a function of `large`, which stands for 1/t."""

    def value(scale: Expr) -> Expr:
        if isinstance(scale, Scale):
            return written(scale.args[0], large)
        return sp.log(
            large if scale.args[0] == 1 else value(level(scale.args[0] - 1)), evaluate=False
        )

    factors, exponent = [], S.Zero
    for scale, coefficient in by_scale(order).items():
        if isinstance(scale, Scale):
            exponent += coefficient * value(scale)
        else:
            base, inner = value(scale).args[0].as_base_exp()
            factors.append(power(base, multiply_out(inner * coefficient)))
    return sp.Mul(*factors, build(sp.exp, exponent))
