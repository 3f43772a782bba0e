"""The integrals of some expressions at many points, in floats, put where mpmath will find them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.nodes import (
    Aggregate,
    DataSum,
    Expectation,
    Factors,
    Partial,
    Shown,
    bound,
    free,
)
from symprior.evaluation.arrays.gauss import DOUBLE, SINGLE, integrate
from symprior.evaluation.arrays.sampling import sampled
from symprior.evaluation.arrays.trees import PRODUCTS, dimensions
from symprior.evaluation.precise.cuts import critical
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.integrals import constant, parts, with_atoms
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.rows import PointRows, estimates
from symprior.special.certified import NoValueError, Number

INTEGRALS = (sp.Integral, sp.Sum, Expectation)
Supplied = Mapping[Symbol, Callable[[Point], Estimate]]


@lru_cache(maxsize=20_000)
def integrals_in(expr: Any) -> tuple[Expr, ...]:
    """The integrals and sums that have a value at a point, each after those that it holds."""
    if isinstance(expr, Shown):
        return integrals_in(expr.body)
    if isinstance(expr, Partial):
        return ()
    inner = dict.fromkeys(node for part in expr.args for node in integrals_in(part))
    found = tuple(node for node in inner if free(node).isdisjoint(bound(expr)))
    if isinstance(expr, Aggregate):
        return found
    return (*found, expr) if isinstance(expr, INTEGRALS) else found


def plant(point: Point, node: Expr, found: Estimate | None) -> None:
    """Give the node this value at the point. Without one, whatever needs it has no value."""
    point.memo["estimate", node] = found
    if found is None:
        point.memo[node] = NoValueError("the integral does not settle")
    else:
        point.memo[node] = point.ctx.zero if abs(found.value) < found.error else found.value


def plant_integrals(points: Sequence[Point], expressions: Iterable[Any]) -> None:
    """Expectations under one density share their nodes."""
    batches: dict[Any, list[Expr]] = {}
    for node in dict.fromkeys(n for expr in expressions for n in integrals_in(expr)):
        batches.setdefault(_batch(node), []).append(node)
    for nodes in batches.values():
        if all(("estimate", node) in points[0].memo for node in nodes):
            continue
        varies = any(free(node) or node.has(Aggregate) for node in nodes)
        chosen = points if varies else points[:1]
        for node, found in zip(nodes, _in_floats(chosen, nodes), strict=True):
            if None in found and isinstance(node, Expectation) and dimensions(node) == 2:
                found = _by_signs(chosen, node, found)
            for k, point in enumerate(points):
                plant(point, node, found[k % len(chosen)])


def _batch(node: Any) -> Any:
    if not isinstance(node, Expectation) or dimensions(node) > 1 or integrals_in(node.args[0]):
        return node
    x = node.limits[0][0]
    has_kinks = any(is_kink for _, is_kink in critical(node.args[0], x))
    return node if has_kinks else node.args[1:]


def _in_floats(points: Sequence[Point], nodes: list[Expr]) -> list[list[Estimate | None]]:
    if nodes[0].has(DataSum) and not (free(nodes[0]) or nodes[1:]):  # too costly to do twice
        with suppress(NoValueError):
            return [[constant(point, nodes[0]) for point in points]]
        return [[None] * len(points)]
    f, limit, _ = parts(nodes[0])
    bodies = [S.One]
    if nodes[1:]:
        f, bodies = nodes[0].args[1], [node.args[0] for node in nodes]
    count = dimensions(nodes[0])
    if count > 2:
        return [[by_sampling(point, nodes[0]) for point in points]]
    if count == 2 and points[1:] and _has_fixed_weight(nodes[0]):
        return [_under_one_weight(points, nodes[0])]
    totals = integrate(PointRows(points), f, limit, SINGLE if count == 1 else DOUBLE, bodies)
    return [
        [_with_atoms(point, node, each) for point, each in zip(points, found, strict=True)]
        for node, found in zip(nodes, estimates(totals, points), strict=True)
    ]


def _has_fixed_weight(node: Expr) -> bool:
    """Whether it averages a plain positive function, and only that function holds symbols."""
    if not isinstance(node, Expectation) or len(node.limits) > 1:
        return False
    body, x = node.args[0], node.limits[0][0]
    is_plain = not integrals_in(body) and not any(is_kink for _, is_kink in critical(body, x))
    return is_plain and bool(body.is_positive) and free(sp.Tuple(*node.args[1:])) <= {x}


def _under_one_weight(points: Sequence[Point], node: Expr) -> list[Estimate | None]:
    """A weight that holds an integral is costly, so the points share its values."""
    body, weight, (x, *_) = node.args
    bodies = [body.xreplace({s: point.values[s] for s in free(body) - {x}}) for point in points]
    totals = integrate(PointRows(points[:1]), weight, parts(node)[1], DOUBLE, bodies)
    found = [each for (each,) in estimates(totals, points[:1])]
    return [_with_atoms(point, node, each) for point, each in zip(points, found, strict=True)]


def _by_signs(
    points: Sequence[Point], node: Expectation, found: list[Estimate | None]
) -> list[Estimate | None]:
    """E[g] = E[g⁺] - E[g⁻], as an inner integral that cancels to 0 leaves no scale to go by."""
    body, *rest = node.args
    if body.is_nonnegative or isinstance(body, sp.Piecewise):
        return found
    halves = [Expectation(sp.Max(way * body, 0, evaluate=False), *rest) for way in (1, -1)]
    ((above,), (below,)) = (_in_floats(points, [half]) for half in halves)
    return [known or _less(a, b) for known, a, b in zip(found, above, below, strict=True)]


def _less(a: Estimate | None, b: Estimate | None) -> Estimate | None:
    if a is None or b is None:
        return None
    return Estimate(a.value - b.value, a.mass + b.mass, max(a.tolerance, b.tolerance))


def _with_atoms(point: Point, node: Expr, found: Estimate | None) -> Estimate | None:
    try:
        return found and with_atoms(point, node, found)
    except NoValueError:
        return None


def by_sampling(point: Point, node: Expr) -> Estimate | None:
    """To two or three digits, however many variables there are."""
    limits: list[tuple[Any, ...]] = []
    factors, waiting = [], [node]
    while waiting:
        f = waiting.pop()
        if isinstance(f, PRODUCTS):
            waiting += f.args
        elif isinstance(f, INTEGRALS) and (not limits or free(f) & {lim[0] for lim in limits}):
            integrand, limit, atoms = parts(f)
            if atoms or any(limit[0] == other[0] for other in limits):
                return None
            limits.append(limit)
            waiting.append(integrand)
        else:
            factors.append(f)
    found = sampled(PointRows([point]), Factors(*factors), limits)
    if found is None or not found.error < 0.004 * found.mass:
        return None
    size = point.ctx.exp(found.scale)
    return Estimate(size * found.value, size * found.mass, 5 * found.error / found.mass + 1e-5)


def slack(point: Point, gap: Callable[[Point], Number]) -> Number:
    """How far the errors of the point's integrals can move a quantity."""
    known = {key[1]: found for key, found in point.memo.items() if _is_estimate(key)}
    total = point.ctx.zero
    for node, found in known.items():
        if found is not None and found.error:
            moved = Point(point.values, point.digits)
            for other, estimate in known.items():
                plant(moved, other, estimate)
            moved.memo[node] = point(node) + 2 * found.error
            total += abs(gap(moved) - gap(point))
    return total


def _is_estimate(key: Any) -> bool:
    return isinstance(key, tuple) and key[0] == "estimate"
