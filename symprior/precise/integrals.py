"""Integral, Sum and Expectation nodes as numbers: where to cut the range, and which grid to use."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.expressions import coefficients, linear, subexpressions
from symprior.core.nodes import Expectation, Factors, Shown, free
from symprior.precise.cubature import cubature
from symprior.precise.quadrature import Estimate, Grid, NoValueError, Number
from symprior.precise.summation import add_up

if TYPE_CHECKING:
    from symprior.precise.point import Point

ROUGH = 4  # for so few digits, a double integral that floats cannot settle is not worth mpmath


@dataclass(frozen=True)
class Offset:
    """anchor + offset, added afresh at each precision so that the offset is never lost."""

    anchor: Expr
    offset: Number


def value(point: "Point", node: Any) -> Number:
    if isinstance(node, Expectation):
        body, weight, limits = node.args[0], node.args[1], node.limits
    else:
        body, weight = S.One, node.function
        limits = tuple((*limit, isinstance(node, sp.Sum), ()) for limit in reversed(node.limits))
    found = _over(point, body, weight, tuple(map(tuple, limits)))
    cancelled = abs(found.value) < found.mass * point.ctx.mpf(10) ** -(
        0.9 * (min(point.digits, 11) if limits[1:] and point.digits <= 17 else point.digits)
    )
    return point.ctx.zero if cancelled else found.value


def _over(point: "Point", body: Expr, weight: Expr, limits: tuple[Any, ...]) -> Estimate:
    """The integral of body · weight. Integrals with the same weight share their nodes."""
    (x, lower, upper, integer, atoms), inner = limits[0], limits[1:]
    ctx = point.ctx

    def integrand(place: "Point") -> Number:
        if inner:
            found = _over(place, body, weight, inner)
            return found.value
        return place(weight) and place(weight) * place(body)

    def log_guide(place: "Point") -> Number:
        if inner:
            return ctx.ln(_over(place, S.One, weight, inner).mass)
        try:
            return ctx.ln(abs(place(weight))) if place(weight) else place.log(weight)
        except NoValueError:
            return place.log(weight)

    def grid(a: Expr, b: Expr) -> "Grid[Point]":
        key = ("grid", weight, x, a, b, inner)
        if key not in point.memo:
            point.memo[key] = _grid(point, x, a, b, log_guide)
        return point.memo[key]

    def whole(k: int) -> "Point":
        return point.memo.setdefault((x, k), point.at({x: k}))

    def between(a: Number, b: Number) -> Estimate:
        return grid(_exact(a), _exact(b)).integrate(integrand, point.digits)

    flipped = point(lower) > point(upper)
    if flipped and integer:
        return Estimate(ctx.zero, ctx.zero)
    if flipped:
        lower, upper = upper, lower
    shape = sp.Tuple(body, weight, *(end for limit in inner for end in limit[1:3]))
    cuts = [lower, *cut_points(point, shape, x, lower, upper), upper]
    if inner and not flipped and not any(limit[3] or limit[4] for limit in limits):
        names = [limit[0] for limit in inner]
        ridges = {y: _ridges(shape, y, names[k + 1 :]) for k, y in enumerate(names)}
        if peaks := _ridges(weight, x, names):
            ridges[x] = (*cuts[1:-1], *peaks)
        attempts = [{}, ridges][: 1 + any(ridges.values())] if point.digits <= 17 else []
        for more in attempts:
            try:
                found = cubature(point, body, weight, limits, {x: tuple(cuts[1:-1]), **more})
                return Estimate(*map(ctx.mpf, found))
            except NoValueError:
                continue
        if point.digits <= (17 if inner[1:] else ROUGH):
            raise NoValueError("the integral does not settle")
    if not inner:
        cuts = _in_order(point, cuts + _modes(point, weight, x, lower, upper), lower, upper)
    if integer:
        edges = [ctx.ceil(point(lower)) - 1, *(ctx.floor(point(c)) for c in cuts[1:])]
        parts = [
            add_up(
                ctx,
                lambda k: integrand(whole(k)),
                lambda k: log_guide(whole(k)),
                between,
                (a + 1, b),
                point.digits,
            )
            for a, b in pairwise(edges)
        ]
    else:
        parts = [
            grid(a, b).integrate(integrand, point.digits)
            for a, b in pairwise(cuts)
            if point(a) < point(b)
        ]
    masses = [integrand(point.at({x: Offset(atom, ctx.zero)})) for atom in atoms]
    total = ctx.fsum([part.value for part in parts] + masses)
    return Estimate(
        -total if flipped else total, ctx.fsum([p.mass for p in parts] + masses, absolute=True)
    )


def _grid(point: "Point", x: Symbol, a: Expr, b: Expr, log_guide: Any) -> "Grid[Point]":
    ctx, anchors = point.ctx, (a, b, S.Zero)
    finite = (ctx.isfinite(point(a)), ctx.isfinite(point(b)))
    length = point(b - a) if all(finite) else ctx.inf
    return Grid(
        ctx,
        finite,
        length,
        lambda end, offset: point.at({x: Offset(anchors[end], offset)}),
        log_guide,
    )


def _exact(number: Number) -> Expr:
    if not number.context.isfinite(number):
        return S.Infinity if number > 0 else S.NegativeInfinity
    sign, mantissa, exponent, _ = number._mpf_
    return (-1) ** sign * sp.Integer(mantissa) * sp.Integer(2) ** exponent


def _in_order(point: "Point", cuts: list[Expr], lower: Expr, upper: Expr) -> list[Expr]:
    within = {point(c): c for c in cuts if point(lower) < point(c) < point(upper)}
    return [lower, *(within[v] for v in sorted(within)), upper]


@lru_cache(maxsize=5000)
def _critical(expr: sp.Basic, x: Symbol) -> list[tuple[Expr, bool]]:
    """Subexpressions at whose zeros expr may not be smooth, and whether that is a kink."""
    if x not in free(expr):
        return []
    if isinstance(expr, Shown):
        return _critical(expr.body, x)
    found = [item for part in expr.args for item in _critical(part, x)]
    if isinstance(expr, sp.Abs | sp.sign):
        found.append((expr.args[0], True))
    elif expr.is_Relational:
        found.append((expr.lhs - expr.rhs, True))
    elif isinstance(expr, sp.Max | sp.Min):
        found += [(a - b, True) for k, a in enumerate(expr.args) for b in expr.args[:k]]
    elif isinstance(expr, sp.log) or (expr.is_Pow and not (expr.exp.is_Integer and expr.exp > 0)):
        found += [(f.as_base_exp()[0], False) for f in sp.Mul.make_args(expr.args[0])]
    return [
        item
        for item in dict.fromkeys(found)
        if x in free(item[0]) and not item[0].has(sp.oo, -sp.oo)
    ]


@lru_cache(maxsize=5000)
def _formula_roots(expr: Expr, x: Symbol) -> list[Expr] | None:
    if line := linear(expr, x):
        return [-line[0] / line[1]]
    terms = coefficients(expr, x)
    if terms and len(terms) == 3:
        root = sp.Pow(terms[1] ** 2 - 4 * terms[0] * terms[2], S.Half, evaluate=False)
        return [Factors(-terms[1] + way * root, 1 / (2 * terms[2])) for way in (-1, 1)]
    return None


def _ridges(expr: sp.Basic, x: Symbol, later: list[Symbol]) -> tuple[Expr, ...]:
    """Straight kinks, and peaks of 1/quadratic and exp(quadratic), which a plain grid misses."""
    found = []
    bells = [(call.args[0], False) for call in subexpressions(expr, sp.exp)]
    for inner, kink in (*_critical(expr, x), *bells):
        terms = coefficients(inner, x) or []
        if len(terms) == (2 if kink else 3) and free(inner).isdisjoint(later):
            found.append(-terms[-2] / (terms[-1] * (len(terms) - 1)))
    return tuple(dict.fromkeys(found))[:4]


def cut_points(
    point: "Point", expr: sp.Basic, x: Symbol, lower: Expr, upper: Expr, thorough: bool = False
) -> list[Expr]:
    """The kinks and poles of expr strictly between the ends, in order.

    Poles that no formula gives are searched for only if `thorough`.
    """
    cuts = []
    for inner, kink in _critical(expr, x):
        roots = _formula_roots(inner, x)
        if roots is None:
            roots = _sign_changes(point, inner, x, lower, upper) if kink or thorough else []
        for root in roots:
            try:
                point(root)
                cuts.append(root)
            except NoValueError:
                continue  # complex, or dependent on an inner variable
    return _in_order(point, cuts, lower, upper)[1:-1]


def _sign_changes(point: "Point", expr: Expr, x: Symbol, lower: Expr, upper: Expr) -> list[Expr]:
    ctx, a, b = point.ctx, point(lower), point(upper)
    if ctx.isfinite(a) and ctx.isfinite(b):
        places = [
            a + (b - a) * share
            for share in (1e-9, 1e-4, *(k / 61 for k in range(1, 61)), 1 - 1e-4, 1 - 1e-9)
        ]
    else:
        start = a if ctx.isfinite(a) else b if ctx.isfinite(b) else ctx.zero
        places = sorted(start + way * ctx.mpf(1.4) ** k for way in (-1, 1) for k in range(-25, 26))

    def at(place: Number) -> Number:
        try:
            return point.at({x: place})(expr)
        except NoValueError:
            return ctx.nan

    roots = []
    for (left, first), (right, second) in pairwise((t, at(t)) for t in places if a < t < b):
        if first * second < 0 or (second == 0 and first != 0):
            for _ in range(point.bits):
                middle = (left + right) / 2
                left, right = (middle, right) if at(middle) * first > 0 else (left, middle)
            roots.append(_exact(right))
    return roots


@lru_cache(maxsize=5000)
def _components(weight: Expr, x: Symbol) -> list[Expr]:
    """The terms of a mixture, each of which may have a peak of its own."""
    found = []
    for mixture in subexpressions(weight, sp.Add):
        peaked = [
            t
            for t in mixture.args
            if any(
                isinstance(f, sp.exp | sp.gamma | sp.Pow)
                and x in free(f)
                and f.as_base_exp()[1].is_positive is not True
                for f in sp.Mul.make_args(t)
            )
        ]
        if len(peaked) > 1 and mixture in (weight, *weight.args):
            found += peaked
    return found


def _modes(point: "Point", weight: Expr, x: Symbol, lower: Expr, upper: Expr) -> list[Expr]:
    key = ("modes", weight, x, lower, upper)
    if key not in point.memo:
        modes = []
        for term in _components(weight, x):
            try:
                end, offset = _grid(point, x, lower, upper, lambda place, t=term: place.log(t)).top
                modes.append((lower, upper, S.Zero)[end] + _exact(offset))
            except NoValueError:
                continue  # it rises without end, and the other factors must hold it down
        quadratics = [
            c
            for p in subexpressions(weight, sp.Pow)
            if p.exp.is_negative and (c := coefficients(p.base, x)) and len(c) == 3
        ]
        modes += [-b / (2 * a) for _, b, a in quadratics] if 1 < len(quadratics) <= 12 else []
        modes = _in_order(point, modes, lower, upper)[1:-1]
        point.memo[key] = modes + [
            (a + b) / 2 for a, b in pairwise(modes)
        ]  # so that no piece has two peaks
    return point.memo[key]
