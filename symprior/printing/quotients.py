"""A product as a sign, and the factors that stand above and below the line."""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symprior.core import nodes
from symprior.core.building import bare
from symprior.core.conventions import Conventions
from symprior.core.nodes import free
from symprior.printing.decimals import as_decimal
from symprior.printing.ordering import Order, coefficient, has_minus, without_coefficient


class Quotient(NamedTuple):
    is_negative: bool
    top: list[Expr]
    bottom: list[Expr]


def as_quotient(product: Expr, order: Order, conventions: Conventions) -> Quotient:
    """Each side is in the order in which it is written."""
    number, rest = product.as_coeff_Mul()
    factors = []
    for factor in sp.Mul.make_args(rest):
        content, primitive = _with_content_out(factor, order)
        number *= content
        factors.append(primitive)
    top, bottom = _sides_of_number(number, conventions)
    for factor in factors:
        base, exponent = factor.as_base_exp()
        if _goes_below(factor, order):
            bottom.append(reciprocal(base, bare(exponent)))
        else:
            top.append(factor)
    _lower_roots(top, bottom, conventions)
    top, bottom = (_under_one_root(side, order, conventions) for side in (top, bottom))
    return Quotient(bool(number < 0), order.factors(top), order.factors(bottom))


def reciprocal(base: Expr, exponent: Expr) -> Expr:
    """base^-exponent. With a Numeral left in its base, `bare` would multiply the power out."""
    return sp.Pow(bare(base), -exponent, evaluate=exponent == -1)


def _with_content_out(factor: Expr, order: Order) -> tuple[Expr, Expr]:
    """A whole number, and what it multiplies: -2(x - μ), not (2μ - 2x)."""
    sign = S.One
    if factor.is_Add and all(map(has_minus, factor.args)):
        sign = S.NegativeOne
        factor = -factor
    if not factor.is_Add or not all(without_coefficient(term).is_Atom for term in factor.args):
        return sign, factor
    weights = [coefficient(term) for term in factor.args]
    content = S.One
    if len(set(map(abs, weights))) == 1:
        content = sp.gcd_list(weights)
    is_backwards = order.reads_backwards(factor) and order.has_variable(factor)
    if is_backwards and not order.domain.nonnegative(factor):
        content = -content
    if not content.is_Integer:
        content = sp.sign(content)
    return sign * content, factor / content


def _sides_of_number(number: Expr, conventions: Conventions) -> tuple[list[Expr], list[Expr]]:
    if not number.is_Rational:
        return [abs(number)], []
    numerator, denominator = abs(number).as_numer_denom()
    if as_decimal(number, conventions.decimals and number.q % 5 == 0 and numerator > 1):
        return [abs(number)], []
    return _unless_one(numerator), _unless_one(denominator)


def _unless_one(factor: Expr) -> list[Expr]:
    if factor == 1:
        return []
    return [factor]


def _goes_below(factor: Expr, order: Order) -> bool:
    """A negative power does, unless it belongs to a kernel, as x^(-a - 1) does."""
    if not factor.is_Pow:
        return False
    base, exponent = factor.as_base_exp()
    exponent = bare(exponent)
    deciding = [term for term in sp.Add.make_args(exponent) if free(term) or not free(exponent)]
    if not all(map(has_minus, deciding)):
        return False
    if exponent.is_Rational or not order.has_variable(factor):
        return True
    return not exponent.is_Add and not order.has_variable(base)


def _is_root(factor: Expr, conventions: Conventions) -> bool:
    """Whether it is set with a root sign, as √(σ²) is not."""
    return bool(factor.is_Pow and factor.exp == S.Half and factor.base not in conventions.squares)


def _lower_roots(top: list[Expr], bottom: list[Expr], conventions: Conventions) -> None:
    """√2/6 as 1/(3√2)."""
    for root in [f for f in top if _is_root(f, conventions) and f.base.is_Integer]:
        if bottom and bottom[0].is_Integer and bottom[0] % root.base == 0:
            top.remove(root)
            bottom[:1] = [*_unless_one(bottom[0] / root.base), root]


def _under_one_root(side: list[Expr], order: Order, conventions: Conventions) -> list[Expr]:
    """√2 √π as √(2π)."""
    radicands = [f.base for f in side if _is_root(f, conventions)]
    if len(radicands) < 2:
        return side
    root = sp.Pow(nodes.Factors(*order.factors(radicands)), S.Half, evaluate=False)
    return [*(f for f in side if not _is_root(f, conventions)), root]
