"""log|f| as a formula of its own, which has a value even where f overflows or underflows."""

from functools import lru_cache

import sympy as sp
from sympy import Expr

from symprior.core.nodes import Factors, Raised, Series, Shown
from symprior.evaluation.precise.arithmetic import LogGamma, by_small_tails, product
from symprior.evaluation.precise.base import BasePoint, Rule
from symprior.special.certified import Number
from symprior.special.table import RECORDS, SHIFTED_GAMMAS, record_of

_NEAR_ONE = 1e-4
_UNDERFLOWED = -1e100  # beside such a logarithm, that of a sum is that of its largest term


class _LogPower(Factors):
    """exponent · log(base), which is 0 when the exponent is."""


class _LogAbs(Factors):
    """log|f|, for an f that does not come apart."""


@lru_cache(maxsize=20_000)
def log_form(expr: Expr) -> Expr:
    if isinstance(expr, Shown):
        return log_form(expr.body)
    if isinstance(expr, sp.Mul | Factors):
        return Series(*map(log_form, expr.args))
    if isinstance(expr, sp.exp):
        return expr.args[0]
    if isinstance(expr, sp.Pow | Raised):
        base, exponent = expr.args
        return _LogPower(exponent, log_form(base))
    if isinstance(expr, SHIFTED_GAMMAS):
        return LogGamma(expr.args[0] - RECORDS[expr.func].first_pole)
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((log_form(v), test) for v, test in expr.args), evaluate=False)
    return _LogAbs(expr)


def _log_power(point: BasePoint, expr: _LogPower) -> Number:
    exponent, _ = expr.args
    if not point(exponent):
        return point.ctx.zero
    return product(point, expr)


def _log_gamma(point: BasePoint, expr: LogGamma) -> Number:
    argument = point(expr.args[0])
    if argument <= 0 and point.ctx.isint(argument):
        return point.ctx.inf
    return point.ctx.re(point.ctx.loggamma(argument))


def _log_abs(point: BasePoint, expr: _LogAbs) -> Number:
    inner = expr.args[0]
    if inner.is_Add and (tails := by_small_tails(point, inner)) is not None and not tails.is_Add:
        return point.log(tails)
    record = record_of(inner.func)
    if record and record.mpmath.far_log:
        far = record.mpmath.far_log(point.ctx, *map(point, inner.args))
        if far is not None:
            return far
    value = point(inner)
    if value > 0 and abs(value - 1) < _NEAR_ONE:
        return point(sp.log(inner, evaluate=False))
    if not value and inner.is_Add and inner.has(sp.exp):  # each term may have underflowed
        largest = max(point.log(term) for term in inner.args)
        if largest < _UNDERFLOWED:
            return largest
    return point.ctx.ln(abs(value))


RULES: dict[type, Rule] = {_LogPower: _log_power, LogGamma: _log_gamma, _LogAbs: _log_abs}
