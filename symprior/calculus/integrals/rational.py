"""Primitives of rational functions, also times a power of one logarithm."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers, separate
from symprior.core.domain import Domain
from symprior.core.expressions import coefficients, subexpressions
from symprior.core.nodes import free


@lru_cache(maxsize=500)  # a term with no primitive is split again, to be integrated piece by piece
def partial_fractions(rational: Expr, x: Symbol) -> tuple[Expr, ...]:
    constants = {
        c: sp.Dummy()
        for c in subexpressions(rational, sp.Function, sp.Pow)
        if x not in free(c) and not c.is_rational_function()
    }
    pieces = sp.apart(rational.xreplace(constants), x)
    return tuple(sp.Add.make_args(pieces.xreplace({d: c for c, d in constants.items()})))


def primitive(
    rational: Expr, x: Symbol, domain: Domain, inside: Expr = S.One, order: int = 0
) -> Expr | None:
    """Of rational · log^order(inside), where `inside` is linear. None if a dilogarithm arises."""
    algebraic = transcendental = S.Zero
    for term in partial_fractions(rational, x):
        constant, part = separate(powers(term, domain), [x])
        poles = [(b, int(-e)) for b, e in part.exponents.items() if e < 0]
        if not poles:
            weights = enumerate(coefficients(term, x) or [], 1)
            algebraic += sp.Add(*(c * x**n / n for n, c in weights))
            continue
        if len(poles) > 1 or not domain.inside(x).positive(poles[0][0]):
            return None
        ((base, times),) = poles
        found = _fraction(normal(part.expr * base**times, domain), base, times, x, domain)
        if found is None or (order and found[1] != 0 and base != inside):
            return None
        algebraic += constant.expr * found[0]
        transcendental += constant.expr * found[1] * sp.log(inside) ** order / (order + 1)
    if not order or algebraic == 0:
        return algebraic + transcendental
    rest = primitive(algebraic * derivative(inside, x) / inside, x, domain, inside, order - 1)
    if rest is None:
        return None
    return transcendental + algebraic * sp.log(inside) ** order - order * rest


def _fraction(
    top: Expr, base: Expr, times: int, x: Symbol, domain: Domain
) -> tuple[Expr, Expr] | None:
    """The primitive of top/base^times, as its rational part and the rest."""

    def plain(weight: Expr) -> tuple[Expr, Expr]:
        """Of weight · base'/base^times."""
        if times == 1:
            return S.Zero, weight * sp.log(base)
        return weight * base ** (1 - times) / (1 - times), S.Zero

    below, above = coefficients(base, x) or [], coefficients(top, x) or []
    if not 0 < len(above) < len(below) <= 3:
        return None
    if len(below) == 2:
        return plain(top / below[1])
    (c, b, a), (q, p) = below, [*above, S.Zero][:2]
    gap = normal(4 * a * c - b**2, domain)
    if not domain.positive(gap):
        return None
    algebraic, transcendental = plain(p / (2 * a))
    weight, slope, root = q - p * b / (2 * a), 2 * a * x + b, normal(sp.sqrt(gap), domain)
    for n in range(times - 1, 0, -1):  # the reduction formula, from 1/base^(n + 1) to 1/base^n
        algebraic += weight * slope / (n * gap * base**n)
        weight *= 2 * a * (2 * n - 1) / (n * gap)
    return algebraic, transcendental + 2 * weight * sp.atan(slope / root) / root
