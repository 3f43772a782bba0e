"""The scalars that multiply words or measures."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import sympy as sp
from sympy import Expr, S

from symprior.core.matrices import measures_in

_HIGHEST_OPENED = 8  # power of a sum


def masked(expr: Expr) -> tuple[Expr, dict[sp.Dummy, Expr]]:
    """With a plain symbol for each measure, and what those mean."""
    masks = {node: sp.Dummy(real=True) for node in measures_in(expr)}
    return expr.xreplace(masks), {mask: node for node, mask in masks.items()}


@lru_cache(maxsize=20_000)
def factored(expr: Expr) -> Expr:
    """So that σ² + gσ² shows its σ²."""
    if not expr.has(sp.Add):
        return expr
    plain, meanings = masked(expr)
    if not plain.is_rational_function():
        return sp.factor_terms(plain).xreplace(meanings)
    return _without_minus(sp.factor(plain)).xreplace(meanings)


def _without_minus(product: Expr) -> Expr:
    """1/(n - k), and not -1/(k - n)."""
    factors = sp.Mul.make_args(product)
    for factor in factors if product.as_coeff_Mul()[0] < 0 else ():
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_odd and any(t.could_extract_minus_sign() for t in base.args):
            return sp.Mul(-1, (-base) ** exponent, *(other for other in factors if other != factor))
    return product


def common_factor(coefficients: Sequence[Expr]) -> Expr:
    """The powers that they all have: 1/σ² for 1/σ² and 1/(gσ²)."""
    if len(set(coefficients)) == 1:
        return coefficients[0]
    each = [dict(f.as_base_exp() for f in sp.Mul.make_args(c)) for c in coefficients]
    common = S.One
    for base in each[0]:
        exponents = [powers.get(base, S.Zero) for powers in each]
        if base.is_number or not all(exponent.is_Rational for exponent in exponents):
            continue
        if min(exponents) > 0 or max(exponents) < 0:
            common *= base ** min(exponents, key=abs)
    return common


def summands(expr: Expr, opens: Callable[[Expr], bool], powers: bool = False) -> list[Expr]:
    """Its terms, with those sums multiplied out that `opens` picks, and perhaps their powers."""
    if expr.is_Add:
        return [part for term in expr.args for part in summands(term, opens, powers)]
    terms = [S.One]
    for factor in sp.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        is_whole = exponent.is_Integer and 0 < exponent <= (_HIGHEST_OPENED if powers else 1)
        if not (base.is_Add and is_whole and opens(base)):
            terms = [term * factor for term in terms]
            continue
        for _ in range(exponent):
            terms = [term * part for term in terms for part in summands(base, opens, powers)]
    return terms
