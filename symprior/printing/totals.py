"""SymPy's Integral and Sum with symprior's numerical evaluation, as SymPy's can miss a peak."""

import math
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.evalf import evalf_table

from symprior.core.building import build
from symprior.evaluation.precise.base import BITS_PER_DIGIT, log2_size
from symprior.evaluation.precise.integrals import constant
from symprior.evaluation.precise.point import Point
from symprior.evaluation.quadrature.integrands import dimensions
from symprior.special.additions import BetaRegularized
from symprior.special.certified import NoValueError
from symprior.special.hypergeometric import Hyp1F1, Hyp2F1, HyperU

_FEWEST_DIGITS = 15
_MULTIPLE_DIGITS = 12  # a multiple integral is taken in floats, and its value has no more


class _Total:
    """It equals SymPy's node but hashes apart, or SymPy's cache would swap the two."""

    __slots__ = ()
    plain: Any
    args: tuple[Basic, ...]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, self.plain) and self.args == other.args

    def __hash__(self) -> int:
        return hash((__name__, self.plain.__name__, self.args))

    def _eval_evalf(self, prec: int) -> None:
        """What `_evaluated` has no value for stays as it is."""


class Integral(_Total, sp.Integral):
    __slots__ = ()
    plain = sp.Integral


class Sum(_Total, sp.Sum):
    __slots__ = ()
    plain = sp.Sum


def with_own_totals(expr: Basic) -> Basic:
    """The same expression, with nothing evaluated anew."""
    if not (isinstance(expr, Basic) and expr.has(sp.Integral, sp.Sum)):
        return expr
    if isinstance(expr, sp.MatrixBase):
        return expr.applyfunc(with_own_totals)
    parts = [with_own_totals(part) for part in expr.args]
    if isinstance(expr, sp.Integral | sp.Sum):
        node = Expr.__new__(Sum if isinstance(expr, sp.Sum) else Integral, *parts)
        node.is_commutative = expr.is_commutative
        return node
    if isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Rel | sp.Max | sp.Min):
        return expr.func(*parts, evaluate=False)
    return expr.func(*parts)


def _private(expr: Basic) -> Basic:
    """With the real symbols and the functions that a Point knows."""
    if isinstance(expr, Symbol):
        index = getattr(expr, "dummy_index", "")
        return Symbol(f"{expr.name}{index}", real=True)
    if not expr.args:
        return expr
    if isinstance(expr, sp.hyper):
        parts = [_private(part) for part in (*expr.ap, *expr.bq, expr.argument)]
        return _hypergeometric(len(expr.ap), *parts)
    parts = [_private(part) for part in expr.args]
    if isinstance(expr, sp.betainc_regularized) and parts[2] == 0:
        return build(BetaRegularized, *parts[:2], parts[3])
    return build(expr.plain if isinstance(expr, _Total) else expr.func, *parts)


def _hypergeometric(above: int, *parts: Expr) -> Expr:
    if (above, len(parts)) == (1, 3):
        return build(Hyp1F1, *parts)
    if (above, len(parts)) == (2, 4):
        return build(Hyp2F1, *parts)
    if (above, len(parts)) == (2, 3):
        a, c, z = parts
        return build(sp.Pow, -1 / z, a) * build(HyperU, a, a - c + 1, -1 / z)
    raise NoValueError("cannot evaluate this hypergeometric function")


def _evaluated(total: Expr, prec: int, options: dict[str, Any]) -> tuple[Any, ...]:
    """The value as SymPy's `evalf` wants it, with the number of bits that are right."""
    if "subs" in options:
        total = total.subs(options["subs"])
    if total.free_symbols:
        raise NotImplementedError
    try:
        node = _private(total)
        digits = max(math.ceil(prec / BITS_PER_DIGIT), _FEWEST_DIGITS)
        if not isinstance(node, sp.Integral | sp.Sum):
            value, error = Point({}, digits)(node), S.Zero
        else:
            point = Point({}, _MULTIPLE_DIGITS if dimensions(node) > 1 else digits)
            estimate = constant(point, node)
            value, error = estimate.value, point.ctx.mpf(estimate.error)
            if dimensions(node) > 1:
                prec = min(prec, int(_MULTIPLE_DIGITS * BITS_PER_DIGIT))
    except NoValueError:
        raise NotImplementedError from None
    if not value or abs(value) < error:
        return None, None, None, None
    right = min(prec, log2_size(value) - log2_size(error)) if error else prec
    return value._mpf_, None, int(right), None


evalf_table[Integral] = evalf_table[Sum] = _evaluated
