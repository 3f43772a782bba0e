"""Which formulas may leave the range of a float, so that only their logarithms can be trusted."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import permutations

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.matrices import Atom, Det
from symprior.core.nodes import (
    Abbreviation,
    Aggregate,
    DataSum,
    Factors,
    Over,
    Product,
    ProductOver,
    Raised,
    Series,
    Shown,
    SumOver,
    Total,
    free,
)
from symprior.core.parts import conjuncts, multiply_out
from symprior.evaluation.precise.point import Point
from symprior.exporting.program import Exprel
from symprior.special.additions import BetaRegularized, Hyp1F1, Hyp2F1, HyperU, Phi, Pochhammer

GAMMAS = (sp.gamma, sp.factorial, sp.binomial, sp.beta, Pochhammer)
BESSELS = {sp.besseli: 1, sp.besselk: -1}  # the power of eᶻ with which each grows
INTEGRALS = (Hyp1F1, Hyp2F1, HyperU, sp.expint)
_NEVER_NEGATIVE = (sp.erfc, Phi, BetaRegularized, sp.cosh, Exprel)
# Each of these has a logarithm of its own.
WIDE = (*GAMMAS, *BESSELS, *INTEGRALS, *_NEVER_NEGATIVE, sp.uppergamma, sp.lowergamma, sp.sinh)
SUMS = (Total, SumOver, DataSum)

_INEQUALITIES = (sp.Lt, sp.Le, sp.Gt, sp.Ge)
_HIGHEST_POWER = 16
_LARGEST_LOG = 100  # of a number: a product of a few such still fits


def plain(expr: Expr) -> Expr:
    """Without the nodes that only steer the printing."""
    if isinstance(expr, Shown):
        return plain(expr.body)
    for node, kind in ((Series, sp.Add), (Factors, sp.Mul), (Raised, sp.Pow)):
        if isinstance(expr, node):
            return build(kind, *map(plain, expr.args))
    return expr


def is_number(expr: Basic) -> bool:
    return not free(expr) and not expr.has(Aggregate, DataSum, Atom, Over, sp.Integral, sp.Sum)


def number_and_rest(product: Expr) -> tuple[Expr, list[Expr]]:
    factors = sp.Mul.make_args(product)
    return sp.Mul(*filter(is_number, factors)), [f for f in factors if not is_number(f)]


@lru_cache(maxsize=1000)
def sign_and_log(number: Expr) -> tuple[int, float]:
    """Its sign, and the logarithm of its size."""
    if number.is_infinite:
        return (1 if number > 0 else -1), math.inf
    if isinstance(number, sp.exp):
        return 1, float(Point({}, 17)(number.exp))
    value = Point({}, 17)(number)
    if not value:
        return 0, -math.inf
    return (1 if value > 0 else -1), float(value.context.log(abs(value)))


def is_wide(expr: Expr) -> bool:
    """Whether it may leave the range of a float at moderate values of its symbols."""
    expr = plain(expr)
    if is_number(expr):
        return _LARGEST_LOG < abs(sign_and_log(expr)[1]) < math.inf
    if expr.is_Pow:
        return not expr.exp.is_Rational or abs(expr.exp) > _HIGHEST_POWER or is_wide(expr.base)
    if expr.is_Mul:
        number, rest = number_and_rest(expr)
        return any(map(is_wide, (number, *rest)))
    if expr.is_Add or isinstance(expr, sp.Abs):
        return any(map(is_wide, expr.args))
    if isinstance(expr, sp.Piecewise):
        return any(is_wide(formula) for formula, _ in expr.args)
    if isinstance(expr, (Abbreviation, *SUMS)):
        return is_wide(expr.body)
    return isinstance(expr, (*WIDE, sp.exp, Product, ProductOver, Det))


def in_the_case(test: Boolean, domain: Domain) -> Domain:
    """Inequalities tell the signs of a case's factors."""
    inequalities = [each for each in conjuncts(test) if isinstance(each, _INEQUALITIES)]
    return domain.assuming(sp.And(*inequalities))


def in_each_case(cases: Expr, domain: Domain, change: Callable[[Expr, Domain], Expr]) -> Expr:
    rows = []
    for formula, test in cases.args:
        rows.append((change(formula, in_the_case(test, domain)), test))
        domain = in_the_case(~test, domain)
    return sp.Piecewise(*rows, evaluate=False)


def never_negative(expr: Expr, domain: Domain) -> bool:
    if is_number(expr):
        return sign_and_log(expr)[0] >= 0
    if expr.is_Mul and all(never_negative(factor, domain) for factor in expr.args):
        return True
    if isinstance(expr, sp.Piecewise):
        return all(never_negative(f, in_the_case(test, domain)) for f, test in expr.args)
    base = expr.base if expr.is_Pow else expr
    if isinstance(base, sp.expint):
        return domain.nonnegative(base.args[1])
    return isinstance(base, _NEVER_NEGATIVE) or _is_a_mass(base, domain) or domain.nonnegative(expr)


def _is_a_mass(total: Expr, domain: Domain) -> bool:
    """Whether it is Φ(b) - Φ(a), with a ≤ b."""
    if not total.is_Add or len(total.args) != 2:
        return False
    for upper, lower in permutations(total.args):
        if isinstance(upper, Phi) and isinstance(-lower, Phi):
            return domain.nonnegative(multiply_out(upper.args[0] - (-lower).args[0]))
    return False


def _upright(factor: Expr, domain: Domain) -> tuple[int, Expr]:
    """A sign, and a wide sum or a power of one that is known not to be negative."""
    base, exponent = factor.as_base_exp()
    if base.is_Add and exponent.is_Integer and is_wide(base) and never_negative(-base, domain):
        return (-1) ** int(exponent % 2), (-base) ** exponent
    return 1, factor


def wide_and_rest(product: Expr, domain: Domain) -> tuple[list[Expr], Expr]:
    """The factors that are best taken as logarithms, and the product of the others."""
    number, factors = number_and_rest(product)
    turned = [_upright(factor, domain) for factor in factors]
    number, factors = number * math.prod(s for s, _ in turned), [f for _, f in turned]
    wide = [f for f in factors if is_wide(f) and never_negative(f, domain)]
    if is_wide(number):
        sign, _ = sign_and_log(number)
        wide = [f for f in factors if never_negative(f, domain)]
        return [sign * number, *wide], sp.Mul(sign, *(f for f in factors if f not in wide))
    return wide, sp.Mul(number, *(f for f in factors if f not in wide))


def spread(product: Expr, domain: Domain) -> list[Expr]:
    """Its terms, if a factor is a wide sum of unknown sign: e⁻ˣ (eˣ - 2) is 1 - 2e⁻ˣ."""
    factors = sp.Mul.make_args(product)
    for total in factors:
        is_mixed = total.is_Add and not is_number(total) and not never_negative(total, domain)
        if is_mixed and is_wide(total):
            rest = sp.Mul(*(f for f in factors if f != total))
            return [part for term in total.args for part in spread(rest * term, domain)]
    return [product]
