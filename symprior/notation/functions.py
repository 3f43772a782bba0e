"""The functions of the notation: name → (the numbers of arguments, the SymPy function)."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from symprior.core.expressions import build
from symprior.core.nodes import BetaRegularized, Phi

Entry = tuple[tuple[int, ...], Callable[..., Any]]


def _calls(function: Any, *counts: int) -> Entry:
    return counts, lambda *args: build(function, *args)


_ONE = """exp sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc erfinv gamma
    loggamma factorial sign floor ceiling harmonic"""
_TWO = "beta binomial polygamma besseli besselk uppergamma lowergamma expint"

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
    "max": _calls(sp.Max, 2, 3, 4),
    "min": _calls(sp.Min, 2, 3, 4),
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
}
FUNCTIONS |= {
    alias: FUNCTIONS[name]
    for name, aliases in {
        "log": "ln", "beta": "B", "binomial": "choose binom comb C", "loggamma": "lgamma gammaln",
        "asin": "arcsin", "acos": "arccos", "atan": "arctan", "asinh": "arcsinh",
        "acosh": "arccosh",
        "atanh": "arctanh", "expit": "invlogit inv_logit sigmoid", "digamma": "psi", "sign": "sgn",
        "ceiling": "ceil",
    }.items()
    for alias in aliases.split()
}  # fmt: skip

# Calls whose arguments are not all plain formulas.
BINDERS = {
    "integral": (4,),
    "sum": (4,),
    "diff": (2, 3),
    "piecewise": tuple(range(1, 9)),
    "eq": (2,),
    "ne": (2,),
}
# These may be written without brackets, as in "y log p".
BRACKETLESS = ("log", "ln", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sqrt")


def function_name(name: str) -> str | None:
    """The key of a function. Letter case matters only for B, C and Phi."""
    return next((n for n in (name, name.lower()) if n in FUNCTIONS or n in BINDERS), None)


def counts(name: str) -> tuple[int, ...]:
    return BINDERS.get(name) or FUNCTIONS[name][0]
