"""A partial derivative by central differences, which owe nothing to any rule of calculus.

(f(x + h) - f(x - h))/2h is f'(x) + O(h²). With h = |x| · 10^-(digits/2 + 4), that error is beyond
the digits asked for. The subtraction loses as many digits as h has, once for each variable, so f is
evaluated with that many more.
"""

import math

from symprior.core.nodes import Partial
from symprior.core.parts import is_open
from symprior.evaluation.precise.base import GUARD, BasePoint, Offset, log2_size
from symprior.evaluation.precise.estimate import Estimate
from symprior.special.certified import Number


def by_differences(point: BasePoint, expr: Partial) -> Number:
    """A value that is no more than the noise is 0. The noise is left in the point's memory."""
    body, *variables = expr.args
    if is_open(body):
        wide = point.with_digits(point.digits * (len(variables) + 1))
        sound_bits = 3 * wide.digits
    else:
        wide = point.finer if len(variables) == 1 else point.finer.finer
        sound_bits = wide.bits - GUARD
    corners = [(wide.ctx.one, dict.fromkeys(variables, wide.ctx.zero))]
    for x in variables:
        step = (abs(wide(x)) or 1) * wide.ctx.mpf(10) ** -(point.digits // 2 + 4)
        corners = [
            (way * weight / (2 * step), {**moves, x: moves[x] + way * step})
            for weight, moves in corners
            for way in (-1, 1)
        ]
    terms = [
        weight * wide.at({x: Offset(x, move) for x, move in moves.items()})(body)
        for weight, moves in corners
    ]
    total = wide.ctx.fsum(terms)
    noise = max(map(log2_size, terms)) - sound_bits
    if noise > -math.inf:
        error = point.ctx.ldexp(1, int(noise))
        point.memo["estimate", expr] = Estimate(point.ctx.mpf(total), error, 1.0)
    if log2_size(total) > noise:
        return point.ctx.mpf(total)
    return point.ctx.zero
