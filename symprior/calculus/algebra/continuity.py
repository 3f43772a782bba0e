"""Where a formula may have a kink, a jump or a pole."""

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.expressions import subexpressions
from symprior.core.nodes import free
from symprior.core.signs import ZERO

KINKS = (sp.Abs, sp.sign, sp.Max, sp.Min, sp.Rel)
_JUMPS = (sp.sign, sp.floor, sp.ceiling, sp.Rel)


def has_kink(expr: Expr, x: Symbol) -> bool:
    """Whether expr changes its formula with x, smoothly or by a jump."""
    return any(x in free(node) for node in subexpressions(expr, *KINKS, *_JUMPS))


def breaks(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """The quantities at whose zeros a part of expr is infinite, unless they have none."""
    found = [p.base for p in subexpressions(expr, sp.Pow) if not domain.nonnegative(p.exp)]
    found += [call.args[0] for call in subexpressions(expr, sp.log)]
    found += [sp.cos(call.args[0]) for call in subexpressions(expr, sp.tan)]
    found += [call.args[0] - 1 for call in subexpressions(expr, sp.zeta)]
    for call in subexpressions(expr, sp.gamma, sp.polygamma):
        if not domain.positive(call.args[-1]):
            found.append(sp.sin(sp.pi * call.args[-1]))
    return [quantity for quantity in found if x in free(quantity) and domain.signs(quantity) & ZERO]


def is_continuous(expr: Expr, x: Symbol, domain: Domain) -> bool:
    """True only if expr is continuous inside x's range."""
    if any(x in free(node) for node in subexpressions(expr, *_JUMPS)):
        return False
    return not breaks(expr, x, domain.with_ranges({x: domain[x].interior}))
