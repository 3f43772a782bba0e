"""The functions of the notation: those that have records, and abbreviations of formulas."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from symprior.core.building import build, power
from symprior.core.nodes import free
from symprior.core.symbols import fresh
from symprior.special.additions import BetaRegularized
from symprior.special.record import Form, Record
from symprior.special.table import RECORDS


class Entry(NamedTuple):
    counts: tuple[int, ...]  # of its arguments
    formula: Callable[..., Expr]


def _harmonic(n: Expr, order: Expr = sp.S.One) -> Expr:
    if order == 1:
        return build(sp.harmonic, n)
    k = fresh("kjm", free(sp.Tuple(n, order)))
    return sp.Sum(power(k, -order), (k, 1, n))


def _gamma(a: Expr, x: Expr | None = None) -> Expr:
    if x is None:
        return build(sp.gamma, a)
    return build(sp.uppergamma, a, x)


def _logarithm(x: Expr, base: Expr = sp.E) -> Expr:
    return sp.log(x) / sp.log(base)


def _beta_between(a: Expr, b: Expr, low: Expr, high: Expr) -> Expr:
    return BetaRegularized(a, b, high) - BetaRegularized(a, b, low)


# With a second argument, these are other functions.
_EXTENDED = {sp.log: _logarithm, sp.gamma: _gamma, sp.harmonic: _harmonic}

_ABBREVIATIONS = {
    ("log2", "log_2"): Entry((1,), lambda x: _logarithm(x, 2)),
    ("log10", "log_10"): Entry((1,), lambda x: _logarithm(x, 10)),
    ("log1p",): Entry((1,), lambda x: sp.log(1 + x)),
    ("expm1",): Entry((1,), lambda x: build(sp.exp, x) - 1),
    ("logit",): Entry((1,), lambda p: sp.log(p / (1 - p))),
    ("expit", "invlogit", "inv_logit", "sigmoid"): Entry(
        (1,), lambda x: 1 / (1 + build(sp.exp, -x))
    ),
    ("sqrt",): Entry((1,), sp.sqrt),
    ("sech",): Entry((1,), lambda x: 1 / sp.cosh(x)),
    ("csch",): Entry((1,), lambda x: 1 / sp.sinh(x)),
    ("coth",): Entry((1,), lambda x: 1 / sp.tanh(x)),
    ("sec",): Entry((1,), lambda x: 1 / sp.cos(x)),
    ("csc",): Entry((1,), lambda x: 1 / sp.sin(x)),
    ("cot",): Entry((1,), lambda x: sp.cos(x) / sp.sin(x)),
    ("digamma", "psi"): Entry((1,), lambda x: build(sp.polygamma, sp.S.Zero, x)),
    ("trigamma",): Entry((1,), lambda x: build(sp.polygamma, sp.S.One, x)),
    ("rational",): Entry((2,), lambda p, q: p / q),
    ("betainc_regularized",): Entry((4,), _beta_between),
    ("probit",): Entry((1,), lambda p: sp.sqrt(2) * build(sp.erfinv, 2 * p - 1)),
    ("pow",): Entry((2,), power),
    ("mod",): Entry((2,), lambda x, m: x - m * build(sp.floor, x / m)),
}


def _entry(record: Record) -> Entry:
    if record.function in _EXTENDED:
        return Entry((1, 2), _EXTENDED[record.function])
    return Entry(record.counts, partial(build, record.function))


def _names(*forms: Form) -> list[str]:
    """Of the functions that are printed in these forms."""
    return [
        name for record in RECORDS.values() if record.printed.form in forms for name in record.names
    ]


FUNCTIONS: dict[str, Entry] = {
    **{name: _entry(record) for record in RECORDS.values() for name in record.names},
    **{name: entry for names, entry in _ABBREVIATIONS.items() for name in names},
}

# Calls whose arguments are not all plain formulas.
BINDERS = {
    "integral": (4, 2, 3, 5),
    "sum": (4, 2, 3, 5),
    "product": (2,),
    "diff": (2, 3),
    "derivative": (2, 3),
    "piecewise": tuple(range(1, 9)),
    "hyper": (3,),
    "eq": (2,),
    "ne": (2,),
}
# These may be written without brackets, as in "y log p".
BRACKETLESS = (
    *_names(Form.APPLIED, Form.EXPONENTIAL),
    "sqrt",
    "log2",
    "log10",
    "log_2",
    "log_10",
    "logit",
)
# These take the order of a derivative first.
PRIMED = _names(Form.PRIMED)
# A letter with its order below it, as in I₀(x).
WITH_ORDER = {
    record.printed.word: record.names[0]
    for record in RECORDS.values()
    if record.printed.form is Form.FIRST_BELOW
}


def function_name(name: str) -> str | None:
    """The key of a function. Letter case matters only for B, C, Ei and Phi."""
    for key in (name, name.lower()):
        if key in FUNCTIONS or key in BINDERS:
            return key
    return None


def with_order(text: str) -> tuple[str, str] | None:
    """The function and the order that I0, I_0 or K_nu names. E_x is left for an expectation."""
    parts = re.fullmatch(r"([A-Za-z]+)(?:_?([0-9]+)|_(\w+))", text)
    if parts is None:
        return None
    letter, number, name = parts.groups()
    if letter not in WITH_ORDER or (name and letter == "E"):
        return None
    return WITH_ORDER[letter], number or name


def counts(name: str) -> tuple[int, ...]:
    """The numbers of arguments that a function takes, the usual one first."""
    return BINDERS.get(name) or FUNCTIONS[name].counts
