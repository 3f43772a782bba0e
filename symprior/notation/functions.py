"""The functions of the notation: name → (the numbers of arguments, the SymPy function)."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Expr

from symprior.core.expressions import build, power
from symprior.core.nodes import free
from symprior.core.symbols import fresh
from symprior.special.additions import BetaRegularized, Phi

Entry = tuple[tuple[int, ...], Callable[..., Any]]


def _calls(function: Any, *counts: int) -> Entry:
    return counts, lambda *args: build(function, *args)


_ONE = """exp sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc erfi erfinv
    loggamma factorial sign floor ceiling"""
_TWO = "beta binomial polygamma besseli besselj besselk uppergamma lowergamma expint polylog"


def _harmonic(n: Expr, order: Expr = sp.S.One) -> Expr:
    if order == 1:
        return build(sp.harmonic, n)
    k = fresh("kjm", free(sp.Tuple(n, order)))
    return sp.Sum(power(k, -order), (k, 1, n))


def _gamma(a: Expr, x: Expr | None = None) -> Expr:
    return build(sp.gamma, a) if x is None else build(sp.uppergamma, a, x)


FUNCTIONS: dict[str, Entry] = {
    **{name: _calls(getattr(sp, name), 1) for name in _ONE.split()},
    **{name: _calls(getattr(sp, name), 2) for name in _TWO.split()},
    "log": ((1, 2), lambda x, base=sp.E: sp.log(x) / sp.log(base)),
    "log2": ((1,), lambda x: sp.log(x) / sp.log(2)),
    "log10": ((1,), lambda x: sp.log(x) / sp.log(10)),
    "log1p": ((1,), lambda x: sp.log(1 + x)),
    "expm1": ((1,), lambda x: build(sp.exp, x) - 1),
    "logit": ((1,), lambda p: sp.log(p / (1 - p))),
    "expit": ((1,), lambda x: 1 / (1 + build(sp.exp, -x))),
    "sqrt": ((1,), sp.sqrt),
    "abs": _calls(sp.Abs, 1),
    "zeta": _calls(sp.zeta, 1, 2),
    "max": _calls(sp.Max, *range(1, 9)),
    "min": _calls(sp.Min, *range(1, 9)),
    "sech": ((1,), lambda x: 1 / sp.cosh(x)),
    "csch": ((1,), lambda x: 1 / sp.sinh(x)),
    "coth": ((1,), lambda x: 1 / sp.tanh(x)),
    "sec": ((1,), lambda x: 1 / sp.cos(x)),
    "csc": ((1,), lambda x: 1 / sp.sin(x)),
    "cot": ((1,), lambda x: sp.cos(x) / sp.sin(x)),
    "digamma": ((1,), lambda x: build(sp.polygamma, sp.S.Zero, x)),
    "trigamma": ((1,), lambda x: build(sp.polygamma, sp.S.One, x)),
    "rational": ((2,), lambda p, q: p / q),
    "betainc_regularized": (
        (4,),
        lambda a, b, low, high: BetaRegularized(a, b, high) - BetaRegularized(a, b, low),
    ),
    "Phi": _calls(Phi, 1),
    "probit": ((1,), lambda p: sp.sqrt(2) * build(sp.erfinv, 2 * p - 1)),
    "Ei": _calls(sp.Ei, 1),
    "gamma": ((1, 2), _gamma),
    "harmonic": ((1, 2), _harmonic),
    "pow": ((2,), power),
    "mod": ((2,), lambda x, m: x - m * build(sp.floor, x / m)),
}
FUNCTIONS |= {
    alias: FUNCTIONS[name]
    for name, aliases in {
        "log": "ln", "beta": "B", "binomial": "choose binom comb C", "loggamma": "lgamma gammaln",
        "asin": "arcsin", "acos": "arccos", "atan": "arctan", "asinh": "arcsinh arsinh",
        "acosh": "arccosh arcosh",
        "atanh": "arctanh artanh", "expit": "invlogit inv_logit sigmoid", "digamma": "psi",
        "sign": "sgn", "ceiling": "ceil", "log2": "log_2", "log10": "log_10",
    }.items()
    for alias in aliases.split()
}  # fmt: skip

# Calls whose arguments are not all plain formulas.
BINDERS = {
    "integral": (4, 2, 3, 5),
    "sum": (4, 2, 3, 5),
    "product": (2,),
    "diff": (2, 3),
    "derivative": (2, 3),
    "piecewise": tuple(range(1, 9)),
    "eq": (2,),
    "ne": (2,),
}
# These may be written without brackets, as in "y log p".
BRACKETLESS = ("log", "ln", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sqrt", "log2",
               "log10", "log_2", "log_10", "logit")  # fmt: skip
# A letter with its order below it, as in I₀(x).
WITH_ORDER = {"I": "besseli", "K": "besselk", "E": "expint"}


def function_name(name: str) -> str | None:
    """The key of a function. Letter case matters only for B, C, Ei and Phi."""
    return next((n for n in (name, name.lower()) if n in FUNCTIONS or n in BINDERS), None)


def counts(name: str) -> tuple[int, ...]:
    return BINDERS.get(name) or FUNCTIONS[name][0]
