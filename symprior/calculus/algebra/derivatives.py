"""Logarithms and derivatives of real functions, kept close to the form that was typed.

SymPy's `diff` takes |x| and its kin for complex functions, and does not know our nodes. Here a
derivative is that of the formula in force at x, so it holds away from kinks and jumps.
"""

from functools import lru_cache

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.core.function import ArgumentIndexError
from sympy.logic.boolalg import Boolean

from symprior.core.building import power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Shown, Total, free
from symprior.core.typed_form import typed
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
        return _of_power(expr, x)
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((derivative(value, x), test) for value, test in args))
    if isinstance(expr, sp.Max | sp.Min):
        rows = [(derivative(a, x), _is_extreme(a, expr)) for a in args[:-1]]
        return sp.Piecewise(*rows, (derivative(args[-1], x), True))
    if isinstance(expr, Shown):
        return derivative(expr.body, x)
    if isinstance(expr, Total):
        return Total(derivative(expr.body, x), expr.size)
    if isinstance(expr, sp.Integral | sp.Sum):
        return _under_the_integral(expr, x)
    return sp.Add(
        *(_partial(expr, k) * derivative(a, x) for k, a in enumerate(args) if x in free(a))
    )


def _of_power(expr: Expr, x: Symbol) -> Expr:
    base, exponent = expr.args
    lowered = expr / base if base.is_Mul else power(base, exponent - 1)
    by_base = exponent * lowered * derivative(base, x)
    growth = derivative(exponent, x)
    if growth == 0:
        return by_base
    return by_base + growth * expr * sp.log(base)


def _is_extreme(candidate: Expr, among: Expr) -> Boolean:
    # With symbols on both sides, SymPy's Piecewise can turn a comparison round for ever.
    leads = [candidate - other for other in among.args]
    if isinstance(among, sp.Max):
        return sp.And(*(lead >= 0 for lead in leads))
    return sp.And(*(lead <= 0 for lead in leads))


def _under_the_integral(expr: Expr, x: Symbol) -> Expr:
    """Leibniz's rule."""
    *inner, (t, lower, upper) = expr.limits
    body = expr.func(expr.function, *inner) if inner else expr.function
    parts = [
        way * derivative(end, x) * substitute(body, {t: end})
        for way, end in ((-1, lower), (1, upper))
        if x in free(end)
    ]
    slope = derivative(body, x)
    if slope != 0:
        parts.append(expr.func(slope, (t, lower, upper)))
    return sp.Add(*parts)


def _partial(call: Expr, k: int) -> Expr:
    """The derivative of a call in its argument k."""
    record = record_of(call.func)
    if record and record.derivative:
        own = record.derivative(k, *call.args)
        if own is not None:
            return own
    slope = _sympy_partial(call, k)
    if slope is None or slope.has(sp.Derivative, sp.Subs, sp.meijerg):
        raise UndecidedError(
            f"No formula is known for the derivative of {typed(call)} in {typed(call.args[k])}."
        )
    return slope


def _sympy_partial(call: Expr, k: int) -> Expr | None:
    if not hasattr(call, "fdiff"):
        return None
    try:
        return call.fdiff(k + 1)
    except ArgumentIndexError:
        return None


def log_terms(expr: Expr, domain: Domain) -> list[Expr]:
    """The terms of log(expr), one for each base that is positive on the domain."""
    constant, rest = expr, S.One
    if free(expr):
        constant, rest = expr.as_independent(*free(expr), as_Add=False)
    if not constant > 0:
        constant, rest = S.One, expr
    pairs = _weighted_logarithms(rest, S.One, domain)
    if constant.as_base_exp()[0] is S.Exp1:
        pairs.append((constant.as_base_exp()[1], S.One))
    elif constant != 1:
        pairs.append(_log_of_constant(constant, domain))
    weights: dict[Expr, Expr] = {}
    for weight, term in pairs:
        weights[term] = weights.get(term, S.Zero) + weight
    weights = {term: sp.expand_mul(weight) for term, weight in weights.items()}
    return [weight * term for term, weight in weights.items() if weight != 0]


def _weighted_logarithms(expr: Expr, weight: Expr, domain: Domain) -> list[tuple[Expr, Expr]]:
    """weight · log(expr), as pairs of a weight and a term."""
    base, exponent = expr.as_base_exp()
    if isinstance(expr, sp.exp):
        return [(S.One, weight * term) for term in sp.Add.make_args(exponent)]
    if expr.is_Mul and _has_positive_factors(expr, domain):
        return [pair for f in expr.args for pair in _weighted_logarithms(f, weight, domain)]
    if exponent != 1 and (domain.nonnegative(base) or not exponent.is_even):
        return _weighted_logarithms(base, weight * exponent, domain)
    if expr == 1:
        return []
    return [(weight, sp.log(expr, evaluate=False))]


def _has_positive_factors(product: Expr, domain: Domain) -> bool:
    """The product is positive, so one factor of unknown sign must be positive too."""
    unknown = [factor for factor in product.args if not domain.nonnegative(factor)]
    number, _ = product.as_coeff_Mul()
    return len(unknown) < 2 and not number < 0


def _log_of_constant(constant: Expr, domain: Domain) -> tuple[Expr, Expr]:
    """log(1/√(2π)) as the weight -1/2 and the term log 2π."""
    factors = sp.Mul.make_args(constant)
    has_root = any(f.is_Pow and f.exp.is_Rational and f.exp.q == 2 for f in factors)
    root = 2 if has_root else 1
    if not domain.positive(constant - 1):
        root = -root
    return sp.Rational(1, root), sp.log(constant**root, evaluate=False)
