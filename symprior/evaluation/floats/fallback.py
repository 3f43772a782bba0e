"""One element in mpmath, with the limit taken where the formula itself is undefined."""

from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number


def exactly(expr: Expr, values: Values, domain: Domain, digits: int, log: bool) -> Number:
    """The value, or its logarithm, which is NaN for a negative value."""

    def at(point: Point) -> Number:
        try:
            value = point(expr)
        except NoValueError as error:
            if "overflow" not in str(error):
                raise
            value = point.ctx.exp(max(min(point.log(expr), 1e30), -1e30))
        return value if not log else point.ctx.nan if value < 0 else point.log(expr)

    point = Point(values, digits)
    try:
        found = at(point)
        while point.digits - point.cancelled < digits - 4 and point.digits < 200:
            point = Point(values, int(digits + 2 * point.cancelled))
            found = at(point)
        if point.ctx.isfinite(found) or point.ctx.isnan(found):
            return found
        trouble = "it is infinite"
    except NoValueError as error:
        found, trouble = None, str(error)
    # A removable singularity, or an end of the range: step in by ever smaller amounts.
    movable = [x for x in domain.ordered(free(expr)) if not isinstance(values[x], tuple)]
    for moved in ([x for x in movable if not domain[x].integer], movable):
        try:
            near, nearer = (
                at(Point(_nudged(values, moved, domain, point, bits), digits))
                for bits in (4 * digits + 40, 8 * digits + 80)
            )
        except NoValueError:
            continue
        if near == nearer or abs(near - nearer) <= abs(nearer) * point.ctx.mpf(10) ** (4 - digits):
            return nearer
        return point.ctx.inf * point.ctx.sign(nearer) if abs(nearer) > abs(near) else point.ctx.zero
    if found is not None:
        return found
    raise UndecidedError(f"The result could not be evaluated{describe(values)}: {trouble}.")


def _nudged(
    values: Values, symbols: list[Symbol], domain: Domain, point: Point, bits: int
) -> dict[Symbol, Any]:
    moved = dict(values)
    for k, x in enumerate(symbols):
        value = point(x)
        if point.ctx.isfinite(value):
            at_top = free(domain[x].upper) <= set(values) and value >= point(domain[x].upper)
            step = (abs(value) or 1) * point.ctx.ldexp(1 + 0.37 * k, -bits)
            moved[x] = sp.Float(
                point.ctx.fadd(value, -step if at_top else step, exact=True)._mpf_,
                precision=bits + 2 * point.bits,
            )
        else:
            moved[x] = point.ctx.sign(value) * point.ctx.ldexp(1, bits)
    return moved
