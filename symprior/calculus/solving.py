"""Roots, monotone pieces and inverses, found by undoing one operation at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from itertools import islice, pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra import Powers, normal, powers, without_kinks
from symprior.calculus.derivatives import derivative
from symprior.calculus.series import limit
from symprior.calculus.simplify import compare, decide, is_zero
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import (
    build,
    coefficients,
    power,
    size,
    split,
    subexpressions,
    substitute,
    typed,
)
from symprior.core.nodes import Phi, free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.signs import NONZERO
from symprior.core.steps import Approach
from symprior.precise.draws import draws
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError

_TURNS = [0, 1, -1, 2, -2, 3, -3, 4, -4]  # the periods of a circular function that are searched

_INVERSES: dict[Any, Callable[[Expr], list[Expr]]] = {
    sp.exp: lambda y: [sp.log(y)],
    sp.log: lambda y: [build(sp.exp, y)],
    sp.Abs: lambda y: [y, -y],
    sp.sin: lambda y: [
        (-1) ** k * sp.asin(y) + k * sp.pi for k in (*_TURNS, 5, -5, 6, -6, 7, -7, 8, -8)
    ],
    sp.cos: lambda y: [way * sp.acos(y) + 2 * k * sp.pi for k in _TURNS for way in (1, -1)],
    sp.tan: lambda y: [sp.atan(y) + k * sp.pi for k in (*_TURNS, 5, -5, 6, -6, 7, -7, 8, -8)],
    sp.asin: lambda y: [sp.sin(y)],
    sp.acos: lambda y: [sp.cos(y)],
    sp.atan: lambda y: [sp.tan(y)],
    sp.sinh: lambda y: [sp.asinh(y)],
    sp.cosh: lambda y: [sp.acosh(y), -sp.acosh(y)],
    sp.tanh: lambda y: [sp.atanh(y)],
    sp.asinh: lambda y: [sp.sinh(y)],
    sp.acosh: lambda y: [sp.cosh(y)],
    sp.atanh: lambda y: [sp.tanh(y)],
    sp.erf: lambda y: [sp.erfinv(y)],
    sp.erfc: lambda y: [sp.erfinv(1 - y)],
    Phi: lambda y: [sp.sqrt(2) * sp.erfinv(2 * y - 1)],
}


def preimages(g: Expr, x: Symbol, y: Expr, domain: Domain, depth: int = 2) -> list[Expr] | None:
    """Formulas that include every real solution of g(x) = y, and may include others."""
    if g == x:
        return [y]
    inner = [a for a in g.args if x in free(a)]
    if len(inner) != 1:
        return _repeated(g, x, y, domain, depth) if inner else None
    others = [a for a in g.args if x not in free(a)]
    if g.is_Add or g.is_Mul:
        targets = [y - sp.Add(*others) if g.is_Add else y / sp.Mul(*others)]
    elif g.is_Pow and inner[0] is g.exp:
        targets = [sp.log(y) / sp.log(g.base)]
    elif g.is_Pow:
        targets = [power(y, 1 / g.exp)]
        if g.exp.is_Integer and g.exp != -1 and not domain.nonnegative(g.base):
            targets.append(-power(y if g.exp.is_even else -y, 1 / g.exp))
    elif g.func in _INVERSES:
        targets = _INVERSES[g.func](y)
    else:
        return None
    return _each(inner[0], x, targets, domain, depth)


def _each(g: Expr, x: Symbol, targets: list[Expr], domain: Domain, depth: int) -> list[Expr] | None:
    found: list[Expr] = []
    for target in dict.fromkeys(t for t in targets if not t.has(S.NaN, S.ComplexInfinity, sp.I)):
        more = preimages(g, x, target, domain, depth)
        if more is None:
            return None
        found += more
    return found


def _smooth_root(square: Expr) -> Expr:
    """√(y² r) as y√r. With |y|, the two solutions of a quadratic would change places at 0."""
    product = powers(square, Domain())
    halves = {b: e // 2 for b, e in product.exponents.items() if e.is_Integer and e > 1 and free(b)}
    if not halves:
        return sp.sqrt(square)
    outside = Powers(S.One, halves)
    return outside.expr * sp.sqrt((product * outside.scaled(S(-2))).expr)


def _without_root(expr: Expr, x: Symbol) -> Expr:
    """a + b√r times its conjugate, which has the same zeros and perhaps more."""
    found = [p for p in subexpressions(expr, sp.Pow) if p.exp == S.Half and x in free(p)]
    if len(found) != 1 or occurrences(expr.xreplace({found[0]: S.Pi}), x) == 0:
        return expr
    w = sp.Dummy("w")
    line = coefficients(expr.xreplace({found[0]: w}), w) or []
    if len(line) != 2 or found[0].base == x:
        return expr
    return line[0] ** 2 - line[1] ** 2 * found[0].base


def _repeated(g: Expr, x: Symbol, y: Expr, domain: Domain, depth: int) -> list[Expr] | None:
    """x occurs more than once: look for a quadratic in x or in some function of x."""
    top, bottom = sp.fraction(sp.together(g))
    polynomial = coefficients(_without_root(top - y * bottom, x), x)
    if polynomial and len(polynomial) == 1 and polynomial[0].is_nonzero:
        return []
    if polynomial and len(polynomial) == 2:
        return [-polynomial[0] / polynomial[1]]
    if polynomial and len(polynomial) == 3:
        c, b, a = polynomial
        root = _smooth_root(sp.expand_mul(b**2 - 4 * a * c))
        return [(-b + way * root) / (2 * a) for way in (1, -1)]
    if free(g) == {x} and g.is_polynomial(x) and len(layers := sp.decompose(g)) > 1:
        targets = preimages(layers[0], x, y, Domain())  # a polynomial of a polynomial
        return targets and _each(reduce(sp.compose, layers[1:]), x, targets, domain, depth)
    parts = [split(t, x) for t in g.args] if g.is_Add else []
    if parts and all(isinstance(f, sp.log) or f == 1 for _, f in parts):
        unit = next(c for c, f in parts if f != 1)
        joined = sp.Mul(*(power(f.args[0], c / unit) for c, f in parts if f != 1))
        return preimages(
            joined,
            x,
            build(sp.exp, (y - sp.Add(*(c for c, f in parts if f == 1))) / unit),
            domain,
            depth,
        )
    product = powers(g, domain)
    if depth and occurrences(product.expr, x) == 1:
        return preimages(product.expr, x, y, domain, depth - 1)
    w = sp.Dummy("w", real=True)
    for part in reversed(subexpressions(g, sp.Pow, sp.Function) if depth else []):
        if part == g or occurrences(part, x) != 1 or (part.is_Pow and part.exp == -1):
            continue
        inside = domain.with_ranges({w: POSITIVE_REALS}) if domain.nonnegative(part) else domain
        forms = {
            normal(substitute(g.xreplace({part: w}), {x: back}), inside)
            for back in preimages(part, x, w, domain) or []
        }
        if len(forms) == 1 and (targets := preimages(forms.pop(), w, y, inside, depth - 1)):
            return _each(part, x, targets, domain, depth)
    return None


def occurrences(expr: Expr, x: Symbol) -> int:
    return sum(node == x for node in sp.preorder_traversal(expr))


def solutions(
    equations: list[Expr], unknowns: list[Symbol], domain: Domain
) -> Iterator[dict[Symbol, Expr]]:
    """Candidate solutions of `equations` = 0, eliminating one unknown at a time."""
    pending = [e for e in equations if not free(e).isdisjoint(unknowns)]
    if not all(is_zero(e, domain) for e in equations if e not in pending):
        return
    if not pending:
        yield {}
        return
    pairs = [(e, x) for e in pending for x in unknowns if x in free(e)]
    for equation, x in sorted(
        pairs, key=lambda p: (len(free(p[0]) & {*unknowns}), occurrences(*p), size(p[0]))
    ):
        if candidates := preimages(equation, x, S.Zero, domain):
            break
    else:
        return
    for candidate in candidates:
        value = normal(candidate, domain)
        if value.has(S.NaN, S.ComplexInfinity, sp.I) or any(
            domain.truth(c) is False for c in domain[x].conditions(value)
        ):
            continue
        rest = [normal(substitute(e, {x: value}), domain) for e in pending if e is not equation]
        for found in solutions(rest, [u for u in unknowns if u != x], domain):
            yield {**found, x: normal(substitute(value, found), domain)}


def _is_real(value: Expr, domain: Domain) -> bool:
    for node in reversed(
        subexpressions(value, sp.Pow, sp.log, sp.asin, sp.acos, sp.acosh, sp.atanh)
    ):
        z = node.args[0]
        if node.is_Pow:
            real = node.exp.is_Integer or decide(z, domain) >= 0
        elif isinstance(node, sp.log | sp.acosh):
            real = decide(z, domain) > 0 if isinstance(node, sp.log) else decide(z - 1, domain) >= 0
        else:
            real = decide(1 - z**2, domain) >= 0
        if not real:
            return False
    return not value.has(S.NaN, S.ComplexInfinity, sp.I, sp.oo, -sp.oo)


def roots(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """Points of x's range that include every zero and pole of expr's factors."""
    where, inside, found = domain[x], domain.inside(x), []
    for base in powers(expr, inside).exponents:
        base = base.args[0] if isinstance(base, sp.Abs | sp.sign) else base
        if x not in free(base) or inside.signs(base) & NONZERO == inside.signs(base) != NONZERO:
            continue
        if any(x in free(f) for f in base.atoms(sp.sin, sp.cos, sp.tan)):
            _require_few_periods(base, x, inside)
        zeros = preimages(base, x, S.Zero, inside)
        if zeros is None and free(base) == {x} and base.is_polynomial(x):
            zeros = sp.real_roots(base)
        if zeros is None and _is_monotone_without_root(base, x, inside):
            continue
        if zeros is None:
            raise UndecidedError(f"The zeros of {typed(base)} could not be found.")
        found += [normal(s, domain) for s in zeros if _is_real(s, domain)]
    found = between(found, where, domain)
    if any(point.has(sp.CRootOf) for point in found):
        raise UndecidedError(f"The zeros of {typed(expr)} have no closed form.")
    return found


def _is_monotone_without_root(expr: Expr, x: Symbol, domain: Domain) -> bool:
    slope = domain.signs(normal(derivative(expr, x), domain))
    if slope & NONZERO == NONZERO:
        return False
    first, last = (decide(limit(expr, end, domain), domain) for end in ends(x, domain[x]))
    return first * last >= 0


def _require_few_periods(expr: Expr, x: Symbol, domain: Domain) -> None:
    for call in subexpressions(expr, sp.sin, sp.cos, sp.tan):
        if x in free(call) and not domain.nonnegative(49 * sp.pi**2 - call.args[0] ** 2):
            raise UndecidedError(f"{typed(call)} has too many turning points on this range.")


def between(points: Iterable[Expr], where: Range, domain: Domain) -> list[Expr]:
    """Those of the points that are strictly inside the range, in order and without repeats."""
    kept: list[Expr] = []
    for point in points:
        inner = compare(point, where.lower, domain) > 0 and compare(point, where.upper, domain) < 0
        if inner and all(compare(point, other, domain) for other in kept):
            kept.append(point)
    return sorted(kept, key=cmp_to_key(lambda a, b: compare(a, b, domain)))


def switches(expr: Expr, x: Symbol) -> list[Expr]:
    """The quantities at whose zeros expr changes its formula."""
    found = []
    for node in reversed(subexpressions(expr, sp.Abs, sp.sign, sp.Max, sp.Min, sp.Rel)):
        pairs = [a - b for k, a in enumerate(node.args) for b in node.args[:k]]
        found += pairs or [node.args[0]]
    return [f for f in found if x in free(f)]


def smooth_pieces(expr: Expr, x: Symbol, domain: Domain) -> list[tuple[Range, Expr]]:
    """x's interval, cut so that expr has a single smooth formula on each piece."""
    inside = domain.with_ranges({x: domain[x].interior})
    expr = without_kinks(expr, inside)
    for switch in switches(expr, x)[:1]:
        cuts = [domain[x].lower, *roots(switch, x, inside), domain[x].upper]
        found = []
        for a, b in pairwise(cuts):
            piece = domain.with_ranges({x: Range(a, b)})
            if piece.signs(switch) & NONZERO == NONZERO:  # it has no root here, so one point tells
                sign = decide(substitute(switch, {x: piece[x].inner_point}), domain)
                piece = piece.with_fact(sign * switch)
            if without_kinks(expr, piece) == expr:
                raise UndecidedError(f"The sign of {typed(switch)} could not be settled.")
            found += smooth_pieces(expr, x, piece)
        return found
    return [(inside[x], expr)]


def ends(x: Symbol, where: Range) -> tuple[Approach, Approach]:
    return Approach(x, where.lower, 1), Approach(x, where.upper, -1)


@dataclass(frozen=True)
class Branch:
    """A piece of the old range on which y = g(x) is strictly monotone."""

    source: Range
    image: Range
    inverse: Expr  # x in terms of y
    sign: int  # 1 where g rises

    def stretch(self, y: Symbol) -> Expr:
        """|dx/dy|."""
        return self.sign * derivative(self.inverse, y)


class ConstantMapError(UndecidedError):
    pass


def branches(g: Expr, x: Symbol, y: Symbol, domain: Domain) -> list[Branch]:
    found = []
    for where, formula in smooth_pieces(g, x, domain):
        inside = domain.with_ranges({x: where})
        slope = derivative(formula, x)
        if formula.has(sp.floor, sp.ceiling):
            raise ConstantMapError(
                f"{typed(g)} is constant between its jumps, so the new variable has no density."
            )
        if is_zero(slope, inside):
            raise ConstantMapError(
                f"{typed(g)} is constant for {typed(where.lower)} < {x} < {typed(where.upper)}, "
                "so the new variable has a point mass there and no density."
            )
        singular = [node.args[0] for node in subexpressions(formula, sp.log)]
        singular += [sp.cos(node.args[0]) for node in subexpressions(formula, sp.tan)]
        singular += [
            node.base for node in subexpressions(formula, sp.Pow) if not inside.positive(node.exp)
        ]
        turning = slope.replace(sp.tan, lambda z: sp.sin(z) / sp.cos(z))
        cuts = between(
            [r for e in (*singular, turning) for r in roots(e, x, inside)], where, domain
        )
        for a, b in pairwise([where.lower, *cuts, where.upper]):
            found.append(_branch(formula, x, y, domain.with_ranges({x: Range(a, b)})))
    return found


def _branch(g: Expr, x: Symbol, y: Symbol, domain: Domain) -> Branch:
    first, last = (limit(g, end, domain) for end in ends(x, domain[x]))
    sign = compare(last, first, domain)
    if not sign:
        raise ConstantMapError(
            f"{typed(g)} does not vary with {x}, so the new variable has no density."
        )
    image = Range(*(first, last)[::sign])
    candidates = preimages(g, x, y, domain) or []
    if len(candidates) > 1:  # exactly one of them is right throughout the piece
        points = [Point(values, 15) for values in islice(draws(domain, sp.Tuple(g, x)), 3)]
        candidates = [
            c for c in candidates if points and all(_returns(c, g, x, y, p) for p in points)
        ]
    if not candidates:
        raise UndecidedError(
            f"{typed(g)} has no inverse in closed form, so {x} cannot be written in the new "
            "variable."
        )
    return Branch(domain[x], image, candidates[0], sign)


def _returns(inverse: Expr, g: Expr, x: Symbol, y: Symbol, point: Point) -> bool:
    try:
        return bool(abs(point.at({y: point(g)})(inverse) - point(x)) < 1e-9 * (1 + abs(point(x))))
    except NoValueError:
        return False
