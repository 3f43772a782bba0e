"""The points of an interval at which a formula may change its sign.

A product changes sign only at a zero or a pole of a factor, so each irreducible factor is solved by
itself. A factor that keeps one sign, or is monotone with limits of one sign, has no root. If the
roots of some factor cannot be listed, that is an error: callers rely on there being no others.
Ordering the roots may ask for signs, and so fork the case analysis.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cmp_to_key

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import breaks, is_continuous
from symprior.calculus.algebra.decisions import compare, decide
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.inverses import Need, inverted
from symprior.core.building import substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import multiply_out, subexpressions
from symprior.core.ranges import Approach, Range
from symprior.core.signs import NEGATIVE, POSITIVE, as_mask, is_mixed
from symprior.core.typed_form import typed
from symprior.special.table import PERIODIC

_WIDEST_ANGLE = 7 * sp.pi  # within which the records list every solution of a periodic equation


def roots(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """Points of x's range that include every zero and pole of expr's factors."""
    inside = domain.inside(x)
    zeros = []
    for base in powers(expr, inside).exponents:
        if isinstance(base, sp.Abs | sp.sign):
            (base,) = base.args
        if x not in free(base) or inside.signs(base) in (NEGATIVE, POSITIVE):
            continue
        _require_few_periods(base, x, inside)
        zeros += [normal(zero, domain) for zero in _zeros(base, x, inside)]
    points = between(zeros, domain[x], domain)
    if any(point.has(sp.CRootOf) for point in points):
        raise UndecidedError(f"The zeros of {typed(expr)} have no closed form.")
    return points


def crossings(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """Points of x's range between which expr keeps its sign, which exp(1/x) - 2 loses at 0."""
    watched = [expr, *breaks(expr, x, domain.inside(x))]
    return between([point for e in watched for point in roots(e, x, domain)], domain[x], domain)


def between(points: Iterable[Expr], where: Range, domain: Domain) -> list[Expr]:
    """Those of the points that are strictly inside the range, in order and without repeats."""
    kept: list[Expr] = []
    for point in points:
        inner = compare(point, where.lower, domain) > 0 and compare(point, where.upper, domain) < 0
        if inner and all(compare(point, other, domain) for other in kept):
            kept.append(point)
    return sorted(kept, key=cmp_to_key(lambda a, b: compare(a, b, domain)))


def sign_on(expr: Expr, x: Symbol, piece: Range, domain: Domain) -> int:
    """The sign of expr between two neighbouring crossings, which any one place tells."""
    try:
        return decide(substitute(expr, {x: piece.inner_point}), domain)
    except UnknownSignError:
        for end in ends(x, piece):
            with suppress(UndecidedError, ZeroSeriesError):
                if sign := _sign_beside(expr, end, domain):
                    return sign
        raise


def _sign_beside(expr: Expr, end: Approach, domain: Domain) -> int:
    """From the limit at an end of the range, or the slope at a root. 0 if that does not tell."""
    x = end.variable
    if end.point in (domain[x].lower, domain[x].upper):
        return decide(limit(expr, end, domain), domain)
    if not is_continuous(expr, x, domain):
        return 0
    return end.side * decide(limit(derivative(expr, x), end, domain), domain)


def _require_few_periods(expr: Expr, x: Symbol, domain: Domain) -> None:
    for call in subexpressions(expr, *PERIODIC):
        if x in free(call) and not domain.nonnegative(_WIDEST_ANGLE**2 - call.args[0] ** 2):
            raise UndecidedError(f"{typed(call)} has too many turning points on this range.")


def _zeros(base: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    candidates = inverted(base, x, S.Zero, domain)
    if candidates is None:
        joined = _under_one_root(base)
        if joined != base:
            candidates = inverted(joined, x, S.Zero, domain)
    if candidates is not None:
        zeros = [c for c in candidates if all(_is_met(need, domain) for need in c.needs)]
        if all(zero.is_defined for zero in zeros):
            return [zero.value for zero in zeros if not zero.value.has(sp.oo, -sp.oo)]
    elif base.is_polynomial(x) and all(c.is_Rational for c in sp.Poly(base, x).coeffs()):
        return list(sp.real_roots(base))
    elif _is_monotone_without_root(base, x, domain):
        return []
    raise UndecidedError(f"The zeros of {typed(base)} could not be found.")


def _under_one_root(total: Expr) -> Expr:
    """√(1 - x) √(1 + x), as the normal form has it, becomes √(1 - x²) in each term."""
    terms = []
    for term in sp.Add.make_args(total):
        radicals = [f for f in sp.Mul.make_args(term) if f.is_Pow and f.exp == S.Half]
        others = [f for f in sp.Mul.make_args(term) if f not in radicals]
        terms.append(sp.Mul(*others, sp.sqrt(multiply_out(sp.Mul(*(r.base for r in radicals))))))
    return sp.Add(*terms)


def _is_met(need: Need, domain: Domain) -> bool:
    """Unlike `holds`, it singles out equality, where two roots may become one."""
    quantity, signs = need
    possible = domain.signs(quantity)
    if possible & signs and possible & ~signs:
        possible = as_mask(decide(quantity, domain))
    return bool(possible & signs)


def _is_monotone_without_root(expr: Expr, x: Symbol, domain: Domain) -> bool:
    slope = domain.signs(normal(derivative(expr, x), domain))
    if is_mixed(slope) or not is_continuous(expr, x, domain):
        return False
    first, last = (decide(limit(expr, end, domain), domain) for end in ends(x, domain[x]))
    return first * last >= 0
