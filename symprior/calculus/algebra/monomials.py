"""An expression as a sum of monomials in some variables, with coefficients free of them."""

from collections.abc import Callable, Collection, Iterator

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import Powers, merged_terms, separate, settled
from symprior.core.domain import Domain
from symprior.core.nodes import free

_HIGHEST_EXPANDED = 40  # power of a sum


def terms(
    expr: Expr, variables: Collection[Symbol], domain: Domain, keep: Collection[Expr] = ()
) -> dict[Expr, Expr]:
    """expr as {monomial in the variables: coefficient}. Bases in `keep` are not expanded."""

    def opens(base: Expr) -> bool:
        return bool(base.is_Add and base not in keep and not free(base).isdisjoint(variables))

    coefficients: dict[Expr, list[Expr]] = {}
    for term in _distributed(expr, opens):
        if free(term).isdisjoint(variables):
            coefficients.setdefault(S.One, []).append(term)
            continue
        for product in _expanded(powers(term, domain), opens, domain):
            constant, varying = separate(settled(product), variables)
            coefficients.setdefault(varying.expr, []).append(constant.expr)
    totals = {monomial: sp.Add(*parts) for monomial, parts in coefficients.items()}
    kept = [m for m, c in totals.items() if c != 0 and not (c.is_Add and is_zero(c, domain))]
    return {m: totals[m] for m in sorted(kept, key=sp.default_sort_key)}


def _distributed(expr: Expr, opens: Callable[[Expr], bool]) -> Iterator[Expr]:
    """The terms as spelt. The normal form of the whole would put them over one denominator."""
    waiting = [expr]
    while waiting:
        term = waiting.pop()
        factors = sp.Mul.make_args(term)
        total = next(filter(opens, factors), None)
        if total is None:
            yield term
        else:
            rest = sp.Mul(*(f for f in factors if f is not total))
            waiting += [rest * part for part in total.args]


def _expanded(whole: Powers, opens: Callable[[Expr], bool], domain: Domain) -> Iterator[Powers]:
    """The terms, once each whole power of a sum that opens is multiplied out."""

    def is_expanded(base: Expr, exponent: Expr) -> bool:
        return bool(opens(base) and exponent.is_Integer and 0 < exponent <= _HIGHEST_EXPANDED)

    waiting = [whole]
    while waiting:
        product = waiting.pop()
        total = next((b for b, e in product.exponents.items() if is_expanded(b, e)), None)
        if total is None:
            yield product
        else:
            rest = product.over(total)
            waiting = merged_terms([*(rest * powers(t, domain) for t in total.args), *waiting])
