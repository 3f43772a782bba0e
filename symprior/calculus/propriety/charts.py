"""The variables u > 0 in which a kernel may be a gamma kernel."""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import flat, normal
from symprior.calculus.asymptotics.means import observed_in
from symprior.calculus.propriety.kernels import Kernel
from symprior.core.building import power, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import split, subexpressions
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.symbols import fresh


@record
class Chart:
    """The kernel with u in place of `inner`, if there is one."""

    kernel: Kernel
    outer: Symbol
    inner: Symbol | None = None
    u: Symbol | None = None
    formula: Expr | None = None  # `inner` in terms of u


def charts(kernel: Kernel) -> Iterator[Chart]:
    domain = kernel.domain
    if len(kernel.unknowns) == 1:
        yield Chart(kernel, *kernel.unknowns)
    if len(kernel.unknowns) != 2:
        return
    for inner, outer in permutations(kernel.unknowns):
        if outer in domain[inner].symbols or inner in domain[outer].symbols:
            continue
        yield from charts_of(kernel, inner, outer)


def charts_of(kernel: Kernel, inner: Symbol, outer: Symbol) -> Iterator[Chart]:
    """Onto the positive numbers, and then by each power that an exponent has of that variable."""
    u = fresh("uvw", kernel.domain.ranges)
    domain = kernel.domain.with_ranges({u: POSITIVE_REALS})
    plain = _onto_range(u, domain[inner])
    whole = substitute(kernel.prior * kernel.density, {inner: plain})
    for degree in _degrees_in_exponents(whole, u, domain):
        formula = plain.xreplace({u: power(u, 1 / degree)})
        slope = normal(derivative(formula, u), domain)
        if domain.signs(slope) not in (POSITIVE, NEGATIVE):
            continue
        prior = substitute(kernel.prior, {inner: formula}) * slope * domain.sign(slope)
        density = substitute(kernel.density, {inner: formula})
        charted = Kernel(prior, (u, outer), domain, density, kernel.size)
        yield Chart(charted, outer, inner, u, formula)


def _onto_range(u: Symbol, where: Range) -> Expr:
    if where.is_line:
        return sp.log(u)
    if where.upper.is_infinite:
        return where.lower + u
    if where.lower.is_infinite:
        return where.upper - u
    return (where.lower + where.upper * u) / (1 + u)


def _degrees_in_exponents(expr: Expr, u: Symbol, domain: Domain) -> list[Expr]:
    exponents = [node.exp for node in subexpressions(expr, sp.exp, sp.Pow) if u in free(node.exp)]
    degrees = []
    for term in (t for exponent in exponents for t in sp.Add.make_args(flat(exponent, domain))):
        base, degree = split(term, u)[1].as_base_exp()
        if base == u and not observed_in(degree):
            degrees.append(degree)
    return list(dict.fromkeys(degrees)) or [S.One, S.NegativeOne]
