"""One element in mpmath, with the limit taken where the formula itself is undefined.

At a removable singularity, or an end of the range, the arguments are stepped inside by 2^-b and
then by 2^-2b, where b is four times the digits and more. If the two values agree, that is the
limit. If not, it is infinite or zero, as they grow or shrink. A wide lognormal turns only at
e^-1600, so a symbol at 0 then goes far nearer still.

A sum that cancels is redone with more bits, but its terms may hold sums that cancel too. So a
closed form in which any did is worked out with twice the digits, until two values agree.
"""

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number, TooLargeError

_MOST_DIGITS = 200  # that are spent on integrals which cancel
_MOST_CLOSED_DIGITS = 500  # that are spent on a closed form
_SPARE_DIGITS = 4  # that may be lost
_LARGEST_LOG = 1e30
_FAR_BITS = 10**6


def exactly(expr: Expr, values: Values, domain: Domain, digits: int, log: bool) -> Number:
    """The value, or its logarithm, which is NaN for a negative value."""
    point = Point(values, digits)
    try:
        value = _steady(point, expr, log)
        while _has_lost_digits(point, digits):
            point = Point(values, int(digits + 2 * point.cancelled))
            value = _at(point, expr, log)
    except NoValueError as error:
        limit = _limit(expr, point, domain, digits, log)
        if limit is None:
            words = f"The result could not be evaluated{describe(values)}: {error}."
            raise UndecidedError(words) from None
        return limit
    if point.ctx.isinf(value):
        limit = _limit(expr, point, domain, digits, log)
        if limit is not None:
            return limit
    return value


def _has_lost_digits(point: Point, wanted: int) -> bool:
    return point.digits - point.cancelled < wanted - _SPARE_DIGITS and point.digits < _MOST_DIGITS


def _steady(point: Point, expr: Expr, log: bool) -> Number:
    """What is left of a cancellation may also be negative under a root, and so have no value."""
    trial = point
    earlier = None
    while True:
        is_last = is_open(expr) or trial.digits >= _MOST_CLOSED_DIGITS
        try:
            value = point.ctx.mpf(_at(trial, expr, log))
        except NoValueError:
            if is_last or not trial.was_refined:
                raise
        else:
            is_confirmed = earlier is not None and _agree(earlier, value, point.digits)
            if is_last or is_confirmed or not trial.was_refined:
                return value
            earlier = value
        trial = Point(point.values, 2 * trial.digits)


def _agree(rough: Number, fine: Number, digits: int) -> bool:
    allowed = abs(fine) * fine.context.mpf(10) ** (_SPARE_DIGITS - digits)
    return bool(rough == fine or abs(rough - fine) <= allowed)


def _at(point: Point, expr: Expr, log: bool) -> Number:
    try:
        value = point(expr)
    except TooLargeError:
        value = point.ctx.exp(max(min(point.log(expr), _LARGEST_LOG), -_LARGEST_LOG))
    if not log:
        return value
    if value < 0:
        return point.ctx.nan
    return point.log(expr)


def _limit(expr: Expr, point: Point, domain: Domain, digits: int, log: bool) -> Number | None:
    """Whole numbers are moved only if it is not enough to move the others."""
    ctx = point.ctx
    movable = [x for x in domain.ordered(free(expr)) if not isinstance(point.values[x], tuple)]
    continuous = [x for x in movable if not domain[x].integer]
    bits = 4 * digits + 40
    for moved in (continuous, movable):
        try:
            near = _steady(Point(_nudged(point, moved, domain, bits), digits), expr, log)
            nearer = _steady(Point(_nudged(point, moved, domain, 2 * bits), digits), expr, log)
        except NoValueError:
            continue
        if _agree(near, nearer, digits):
            return nearer
        if log and abs(nearer - near) < ctx.mpf(10) ** -digits:  # the limit is log 1
            return nearer
        near, nearer = _far_beyond(expr, point, domain, log) or (near, nearer)
        return _trend(near, nearer, digits, log)
    return None


def _trend(near: Number, nearer: Number, digits: int, log: bool) -> Number:
    ctx = nearer.context
    if _agree(near, nearer, digits):
        return nearer
    if log:
        return ctx.inf if nearer > near else ctx.ninf
    return ctx.inf * ctx.sign(nearer) if abs(nearer) > abs(near) else ctx.zero


def _far_beyond(expr: Expr, point: Point, domain: Domain, log: bool) -> list[Number]:
    """Two values far nearer to a lower end at 0, unless something cancels or has no value there."""
    at_zero = [x for x in free(expr) if point(x) == 0 and domain[x].upper != 0]
    at_zero = [x for x in at_zero if not domain[x].integer]
    found = []
    for bits in (_FAR_BITS, 2 * _FAR_BITS) if at_zero and not is_open(expr) else ():
        step = sp.Float(point.ctx.ldexp(1, -bits)._mpf_, precision=point.bits)
        moved = Point({**point.values, **dict.fromkeys(at_zero, step)}, point.digits)
        try:
            found.append(point.ctx.mpf(_at(moved, expr, log)))
        except NoValueError:
            return []
        if any(isinstance(part, sp.Add) and not value for part, value in moved.memo.items()):
            return []
    return found


def _nudged(point: Point, symbols: list[Symbol], domain: Domain, bits: int) -> Values:
    """Each symbol moves by a step of its own, so that those which coincide come apart."""
    ctx = point.ctx
    moved = dict(point.values)
    for k, x in enumerate(symbols):
        value = point(x)
        if not ctx.isfinite(value):
            moved[x] = ctx.sign(value) * ctx.ldexp(1, bits)
            continue
        step = (abs(value) or 1) * ctx.ldexp(1 + 0.37 * k, -bits)
        upper = domain[x].upper
        if free(upper) <= set(point.values) and value >= point(upper):
            step = -step
        exact = ctx.fadd(value, step, exact=True)
        moved[x] = sp.Float(exact._mpf_, precision=bits + 2 * point.bits)
    return moved
