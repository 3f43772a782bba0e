"""A mean of logarithms as a book has it: p log(p/q), and not p log p - p log q."""

from itertools import combinations

import sympy as sp
from sympy import Expr

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.expectations import Expected, Linearity
from symprior.core.domain import Domain
from symprior.core.parts import multiply_out, size

_PAIRED = (sp.log, sp.polygamma)
_GAIN = 0.8


def as_in_a_book(expected: Expected) -> Expr:
    """The terms that linearity gave stay apart, unless their sum is clearly shorter."""
    route, domain = expected.route, expected.assumptions.domain
    together = paired(expected.value, domain)
    if not isinstance(route, Linearity) or route.rest != 0 or expected.value != expected.formula:
        return together
    apart = paired(sp.Add(*(tidy(term, domain) for term in route.products)), domain)
    return together if size(together) < _GAIN * size(apart) else apart


def paired(total: Expr, domain: Domain) -> Expr:
    """Two logarithms, or two digamma functions, whose weights are opposite become one term."""
    if total.is_Mul:
        return sp.Mul(*(paired(factor, domain) for factor in total.args))
    terms = list(sp.Add.make_args(total))
    for first, second in combinations(tuple(terms), 2):
        if first in terms and second in terms and (both := _pair(first, second, domain)):
            terms = [term for term in terms if term not in (first, second)] + [both]
    return sp.Add(*terms)


def _pair(first: Expr, second: Expr, domain: Domain) -> Expr | None:
    f, g = _head(first), _head(second)
    if f is None or g is None or f.func != g.func or multiply_out(first / f + second / g) != 0:
        return None
    weight = first / f
    is_negative = domain.positive(-weight) or (
        not domain.positive(weight) and weight.could_extract_minus_sign()
    )
    if is_negative:
        f, g, weight = g, f, second / g
    if not isinstance(f, sp.log):
        return sp.Mul(weight, f - g)
    above, below = f.args[0], g.args[0]
    if sp.Tuple(above, below).has(sp.gamma, sp.factorial):
        return None
    return weight * sp.log(above / below, evaluate=False)


def _head(term: Expr) -> Expr | None:
    heads = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, _PAIRED)]
    return heads[0] if len(heads) == 1 else None
