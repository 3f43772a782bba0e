"""What a point hands to floats, as mpmath would be too slow: sums over data, multiple integrals."""

from dataclasses import replace

import numpy as np
from sympy import Expr

from symprior.core.nodes import DataSum
from symprior.evaluation.precise.base import BasePoint, log2_size
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.point_rows import PointRows, estimates
from symprior.evaluation.quadrature import data_sums
from symprior.evaluation.quadrature.gauss import DOUBLE, SINGLE, TRIPLE, integrate
from symprior.evaluation.quadrature.integrands import Limit, dimensions
from symprior.evaluation.quadrature.mesh import Care
from symprior.evaluation.quadrature.signed_logs import Log
from symprior.special.certified import NoValueError, Number

_FLOAT_DIGITS = 17  # up to so many are asked of floats. A multiple integral then has about 11.
_ROUGH_DIGITS = 12  # for so few, a double integral that floats cannot settle is not worth mpmath
_FINEST = 1e-11  # tolerance that floats can meet
_MOST_VARIABLES = 3
_FLOAT_BITS = 900  # of the size of an argument that is well within the range of a float
# A tail may fall only as a power of a logarithm, and no mpmath will follow it.
_FAR_STEPS = (*SINGLE.steps, *(2.0**k for k in range(23, 50, 2)))
_OVER_DATA = replace(SINGLE, tolerance=_FINEST, negligible=1e-13, cells=4000, steps=_FAR_STEPS)


def data_sum(point: BasePoint, expr: DataSum) -> Number:
    """In floats, where those have the digits: mpmath takes a second for 10,000 terms."""
    terms = expr.terms
    arguments = [point(a) for a in expr.arguments]
    are_moderate = all(abs(log2_size(a)) < _FLOAT_BITS for a in arguments if a)
    if point.digits <= _FLOAT_DIGITS and are_moderate:
        with np.errstate(all="ignore"):
            (value,) = data_sums.total(terms, [(v, Log.of(v)) for v in map(np.float64, arguments)])
        if data_sums.TINY < abs(value) < data_sums.HUGE:
            return point.ctx.mpf(value)
    inner = point.at(dict(zip(terms.parameters, arguments, strict=True)))
    return point.ctx.fsum(count * inner.at(row)(terms.body) for row, count in terms.rows())


def integral(point: BasePoint, node: Expr, f: Expr, limit: Limit) -> Estimate | None:
    """The node, which is f over the limit, or None if it is left to mpmath."""
    count = dimensions(node)
    is_over_data = node.has(DataSum)
    if not is_over_data and (count < 2 or point.digits > _FLOAT_DIGITS):
        return None
    if count > _MOST_VARIABLES and not limit.integer:
        raise NoValueError("an integral in four or more variables is out of reach")
    totals = integrate(PointRows([point]), f, limit, _care(count, is_over_data, point.digits))
    ((estimate,),) = estimates(totals, [point])
    is_worth_mpmath = count <= 2 and not is_over_data and point.digits > _ROUGH_DIGITS
    if estimate is None and not (limit.integer or is_worth_mpmath):
        raise NoValueError("the integral does not settle")
    return estimate


def _care(variables: int, is_over_data: bool, digits: int) -> Care:
    if variables < 2:
        return _OVER_DATA
    if variables > 2:
        return TRIPLE
    if is_over_data:
        return DOUBLE
    tolerance = max(10.0**-digits, _FINEST)
    return replace(DOUBLE, tolerance=tolerance, negligible=tolerance / 100)
