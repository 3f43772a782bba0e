"""Logarithms and derivatives of real functions, kept close to the form that was typed."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import power, substitute, typed
from symprior.core.nodes import Shown, Total, free
from symprior.special.table import record_of


@lru_cache(maxsize=20_000)
def derivative(expr: Expr, x: Symbol) -> Expr:
    """d expr/dx, away from kinks and jumps."""
    if x not in free(expr):
        return S.Zero
    if expr == x:
        return S.One
    args = expr.args
    if expr.is_Add:
        return sp.Add(*(derivative(a, x) for a in args))
    if expr.is_Mul:
        return sp.Add(
            *(sp.Mul(*args[:k], derivative(a, x), *args[k + 1 :]) for k, a in enumerate(args))
        )
    if expr.is_Pow:
        base, exponent = args
        lowered = expr / base if base.is_Mul else power(base, exponent - 1)
        growth = derivative(exponent, x)
        return exponent * lowered * derivative(base, x) + (growth and growth * expr * sp.log(base))
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((derivative(value, x), test) for value, test in args))
    if isinstance(expr, sp.Max | sp.Min):
        return sp.Piecewise(
            *((derivative(a, x), _is_extreme(a, expr)) for a in args[:-1]),
            (derivative(args[-1], x), True),
        )
    if isinstance(expr, Shown):
        return derivative(expr.body, x)
    if isinstance(expr, Total):
        return Total(derivative(args[0], x), args[1])
    if isinstance(expr, sp.Integral | sp.Sum):
        return _under_the_integral(expr, x)
    return sp.Add(
        *(_partial(expr, k) * derivative(a, x) for k, a in enumerate(args) if x in free(a))
    )


def _is_extreme(candidate: Expr, among: Expr) -> sp.Basic:
    return sp.And(
        *(
            # With symbols on both sides, SymPy's Piecewise can turn a comparison round for ever.
            candidate - a >= 0 if isinstance(among, sp.Max) else candidate - a <= 0
            for a in among.args
        )
    )


def _under_the_integral(expr: Expr, x: Symbol) -> Expr:
    *inner, (t, lower, upper) = expr.limits
    body = expr.func(expr.function, *inner) if inner else expr.function
    moving = [
        way * derivative(end, x) * substitute(body, {t: end})
        for way, end in ((-1, lower), (1, upper))
        if x in free(end)
    ]
    slope = derivative(body, x)
    return sp.Add(*moving, slope and expr.func(slope, (t, lower, upper)))


def _partial(call: Expr, k: int) -> Expr:
    record = record_of(call.func)
    if record and record.derivative:
        own = record.derivative(k, *call.args)
        if own is not None:
            return own
    try:
        found = call.fdiff(k + 1)
    except (sp.core.function.ArgumentIndexError, AttributeError):
        found = None
    if found is None or found.has(sp.Derivative, sp.Subs, sp.meijerg):
        raise UndecidedError(
            f"No formula is known for the derivative of {typed(call)} in {typed(call.args[k])}."
        )
    return found


def log_terms(expr: Expr, domain: Domain) -> list[Expr]:
    """The terms of log(expr), one for each base that is positive on the domain."""
    weights: dict[Expr, Expr] = {}

    def gather(part: Expr, weight: Expr) -> None:
        base, exponent = part.as_base_exp()
        if isinstance(part, sp.exp):
            for term in sp.Add.make_args(exponent):
                weights[weight * term] = weights.get(weight * term, S.Zero) + 1
        elif (
            part.is_Mul
            and sum(not domain.nonnegative(f) for f in part.args) < 2
            and not part.as_coeff_Mul()[0] < 0
        ):
            for factor in part.args:
                gather(factor, weight)
        elif exponent != 1 and (domain.nonnegative(base) or not exponent.is_even):
            gather(base, weight * exponent)
        elif part != 1:
            logarithm = sp.log(part, evaluate=False)
            weights[logarithm] = weights.get(logarithm, S.Zero) + weight

    constant, rest = expr.as_independent(*free(expr), as_Add=False) if free(expr) else (expr, S.One)
    gather(rest if constant > 0 else expr, S.One)
    if constant > 0 and constant != 1:
        root = (
            2
            if any(
                f.is_Pow and f.exp.is_Rational and f.exp.q == 2 for f in sp.Mul.make_args(constant)
            )
            else 1
        )
        way = 1 if domain.positive(constant - 1) else -1
        logarithm = sp.log(constant ** (way * root), evaluate=False)
        weights[logarithm] = weights.get(logarithm, S.Zero) + sp.Rational(way, root)
    return [
        sp.expand_mul(weight) * term
        for term, weight in weights.items()
        if sp.expand_mul(weight) != 0
    ]
