"""The integrals of some expressions at many points, in floats, put where mpmath will find them.

One or two variables are taken by Gauss rules, for all the points at once, and more by sampling.
Each value is planted in its point's memo with its error, so that the rest of a formula is still
evaluated in mpmath, and `slack` can tell how far those errors reach. No closed form is used.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.checking.nesting import INTEGRALS, integrals_in
from symprior.core.nodes import Aggregate, DataSum, Expectation, Factors, free
from symprior.evaluation.precise.cuts import critical
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.integrals import constant, parts, with_atoms
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.point_rows import PointRows, estimates
from symprior.evaluation.quadrature.gauss import DOUBLE, SINGLE, integrate
from symprior.evaluation.quadrature.integrands import PRODUCTS, dimensions
from symprior.special.certified import NoValueError, Number

Supplied = Mapping[Symbol, Callable[[Point], Estimate]]
AtEachPoint = list[Estimate | None]  # None where the integral does not settle

_ESTIMATE = "estimate"  # a point's memo holds the Estimate of a node under (this, node)
# For sampling: the largest standard error that is of use, as a share of the mass, and the error
# that is then allowed, in standard errors and as a share.
_NOISIEST = 0.004
_STANDARD_ERRORS = 5
_LEAST_TOLERANCE = 1e-5


def plant(point: Point, node: Expr, estimate: Estimate | None) -> None:
    """Give the node this value at the point. Without one, whatever needs it has no value."""
    point.memo[_ESTIMATE, node] = estimate
    if estimate is None:
        point.memo[node] = NoValueError("the integral does not settle")
    elif abs(estimate.value) < estimate.error:
        point.memo[node] = point.ctx.zero
    else:
        point.memo[node] = estimate.value


def has_estimate(point: Point, node: Expr) -> bool:
    return point.memo.get((_ESTIMATE, node)) is not None


def plant_integrals(points: Sequence[Point], expressions: Iterable[Basic]) -> None:
    """Give each integral in the expressions its value at each point."""
    batches: dict[Hashable, list[Expr]] = {}
    for node in dict.fromkeys(node for expr in expressions for node in integrals_in(expr)):
        batches.setdefault(_batch(node), []).append(node)
    for nodes in batches.values():
        if all((_ESTIMATE, node) in points[0].memo for node in nodes):
            continue
        varies = any(free(node) or node.has(Aggregate) for node in nodes)
        chosen = points if varies else points[:1]
        for node, totals in zip(nodes, _in_floats(chosen, nodes), strict=True):
            if None in totals and isinstance(node, Expectation) and dimensions(node) == 2:
                totals = _by_signs(chosen, node, totals)
            for k, point in enumerate(points):
                plant(point, node, totals[k % len(chosen)])


def _batch(node: Expr) -> Hashable:
    """Expectations of smooth functions under one density share their abscissas."""
    if isinstance(node, Expectation) and dimensions(node) <= 1 and _has_plain_body(node):
        return node.density, *node.limits
    return node


def _has_plain_body(node: Expectation) -> bool:
    """Whether the function that it averages has no integral, and no kink in the first variable."""
    x, *_ = node.limits[0]
    return not integrals_in(node.body) and not any(kink for _, kink in critical(node.body, x))


def _in_floats(points: Sequence[Point], batch: list[Expr]) -> list[AtEachPoint]:
    first = batch[0]
    if len(batch) == 1:
        return [_alone(points, first)]
    _, limit, _ = parts(first)
    bodies = [node.body for node in batch]
    totals = integrate(PointRows(points), first.density, limit, SINGLE, bodies)
    return [
        _with_atoms(points, node, spread)
        for node, spread in zip(batch, estimates(totals, points), strict=True)
    ]


def _alone(points: Sequence[Point], node: Expr) -> AtEachPoint:
    if node.has(DataSum) and not free(node):  # too costly to do twice
        try:
            return [constant(point, node) for point in points]
        except NoValueError:
            return [None] * len(points)
    count = dimensions(node)
    if count > 2:
        return [by_sampling(point, node) for point in points]
    if count == 2 and len(points) > 1 and _has_fixed_weight(node):
        return _under_one_weight(points, node)
    f, limit, _ = parts(node)
    care = SINGLE if count == 1 else DOUBLE
    (spread,) = estimates(integrate(PointRows(points), f, limit, care, [S.One]), points)
    return _with_atoms(points, node, spread)


def _has_fixed_weight(node: Expr) -> bool:
    """Whether it averages a plain positive function, and only that function holds symbols."""
    if not isinstance(node, Expectation) or len(node.limits) > 1:
        return False
    (limit,) = node.limits
    is_fixed = free(sp.Tuple(node.density, limit)) <= {limit[0]}
    return _has_plain_body(node) and bool(node.body.is_positive) and is_fixed


def _under_one_weight(points: Sequence[Point], node: Expectation) -> AtEachPoint:
    """A weight that holds an integral is costly, so the points share its values."""
    _, limit, _ = parts(node)
    symbols = free(node.body) - {limit[0]}
    bodies = [node.body.xreplace({s: point.values[s] for s in symbols}) for point in points]
    totals = integrate(PointRows(points[:1]), node.density, limit, DOUBLE, bodies)
    return _with_atoms(points, node, [each for (each,) in estimates(totals, points[:1])])


def _by_signs(points: Sequence[Point], node: Expectation, known: AtEachPoint) -> AtEachPoint:
    """E[g] = E[g⁺] - E[g⁻], as an inner integral that cancels to 0 leaves no scale to go by."""
    if node.body.is_nonnegative or isinstance(node.body, sp.Piecewise):
        return known
    above, below = (
        _alone(points, Expectation(sp.Max(g, 0, evaluate=False), node.density, *node.limits))
        for g in (node.body, -node.body)
    )
    return [whole or _less(a, b) for whole, a, b in zip(known, above, below, strict=True)]


def _less(a: Estimate | None, b: Estimate | None) -> Estimate | None:
    if a is None or b is None:
        return None
    return Estimate(a.value - b.value, a.mass + b.mass, max(a.tolerance, b.tolerance))


def _with_atoms(points: Sequence[Point], node: Expr, spread: AtEachPoint) -> AtEachPoint:
    """The integrals between the atoms, with the point masses added."""

    def whole(point: Point, estimate: Estimate | None) -> Estimate | None:
        if estimate is None:
            return None
        try:
            return with_atoms(point, node, estimate)
        except NoValueError:
            return None

    return [whole(point, estimate) for point, estimate in zip(points, spread, strict=True)]


def by_sampling(point: Point, node: Expr) -> Estimate | None:
    """To two or three digits, however many variables there are."""
    from symprior.evaluation.quadrature.importance_sampling import sampled

    flat = _as_one_integral(node)
    if flat is None:
        return None
    sample = sampled(PointRows([point]), *flat)
    if sample is None or not sample.error < _NOISIEST * sample.mass:
        return None
    size = point.ctx.exp(sample.scale)
    tolerance = _STANDARD_ERRORS * sample.error / sample.mass + _LEAST_TOLERANCE
    return Estimate(size * sample.value, size * sample.mass, tolerance)


def _as_one_integral(node: Expr) -> tuple[Expr, list[tuple[Expr, ...]]] | None:
    """∫ f ∫ g as ∫∫ f g: the integrand and the limits. None with atoms, or a variable twice."""
    limits: dict[Symbol, tuple[Expr, ...]] = {}
    factors = []
    waiting = [node]
    while waiting:
        f = waiting.pop()
        if isinstance(f, PRODUCTS):
            waiting += f.args
        elif isinstance(f, INTEGRALS) and not (limits and free(f).isdisjoint(limits)):
            integrand, limit, atoms = parts(f)
            if atoms or limit[0] in limits:
                return None
            limits[limit[0]] = limit
            waiting.append(integrand)
        else:
            factors.append(f)
    return Factors(*factors), list(limits.values())


def slack(point: Point, gap: Callable[[Point], Number]) -> Number:
    """How far the errors of the point's integrals can move a quantity."""
    known = {key[1]: estimate for key, estimate in point.memo.items() if _is_of_estimate(key)}
    total = point.ctx.zero
    for node, estimate in known.items():
        if estimate is None or not estimate.error:
            continue
        moved = Point(point.values, point.digits)
        for other, its_estimate in known.items():
            plant(moved, other, its_estimate)
        moved.memo[node] = point(node) + 2 * estimate.error
        total += abs(gap(moved) - gap(point))
    return total


def _is_of_estimate(key: Hashable) -> bool:
    return isinstance(key, tuple) and key[0] == _ESTIMATE
