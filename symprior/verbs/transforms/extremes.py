"""The largest and the smallest of n independent values, with density f and distribution F.

The largest is at most m when all are, and the smallest is above m when all are:

    P(max ≤ m) = F(m)ⁿ        P(min > m) = (1 - F(m))ⁿ

On an interval the density is the derivative, n F(m)ⁿ⁻¹ f(m) for the largest. On whole numbers it is
the difference P(x ≤ m)ⁿ - P(x < m)ⁿ. The smallest u and the largest v together have the density

    n (n - 1) (F(v) - F(u))ⁿ⁻² f(u) f(v),  for u < v and n ≥ 2.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.assumptions import Assumptions
from symprior.core.building import power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.parts import size as ink
from symprior.core.ranges import Range
from symprior.core.records import record


@record
class Chance:
    """That of one observation lying in a range."""

    where: Range
    integral: Iterated | None  # None if it is left standing, or has two terms at most
    value: Expr


@record
class Extreme:
    term: Model
    size: Expr
    way: int  # 1 for the largest, -1 for the smallest
    reached: Chance  # of not passing m
    short: Chance | None  # of falling short of m, for whole numbers
    model: Model


@record
class BothExtremes:
    term: Model
    size: Expr
    between: Chance
    model: Model  # of the smallest, and then the largest
    assumptions: Assumptions


def extreme(term: Model, size: Expr, way: int, m: Symbol) -> Extreme:
    (x,) = term.variables
    where = _support(term)
    domain = term.domain.with_ranges({m: where})
    inside = domain.inside(m)
    if where.integer and where.length == 1:
        return _of_two_values(term, size, way, m, domain)
    reached = _chance(term, _up_to(where, m, way), inside)
    short = None
    if where.integer:
        short = _chance(term, _up_to(where, m - way, way), inside)
        density = _difference(reached.value, short.value, size, inside)
    else:
        at_m = substitute(term.density, {x: m})
        density = tidy(size * power(reached.value, size - 1) * at_m, inside)
    return Extreme(term, size, way, reached, short, Model.of([m], density, domain, normalised=True))


def _of_two_values(term: Model, size: Expr, way: int, m: Symbol, domain: Domain) -> Extreme:
    """The largest is the lower value only if all are. Each chance is then a line in m."""
    (x,) = term.variables
    where = domain[x]
    first = where.lower if way > 0 else where.upper
    of_first = tidy(substitute(term.density, {x: first}), domain)
    has_passed = way * (m - first)
    reached = Chance(_up_to(where, m, way), None, of_first + has_passed * (1 - of_first))
    short = Chance(_up_to(where, m - way, way), None, has_passed * of_first)
    of_all = power(of_first, size)
    density = power(1 - of_all, has_passed) * power(of_first, size * (1 - has_passed))
    return Extreme(term, size, way, reached, short, Model.of([m], density, domain, normalised=True))


def both_extremes(term: Model, size: Expr, u: Symbol, v: Symbol) -> BothExtremes:
    (x,) = term.variables
    where = _support(term).interior
    needs = simplest(sp.Ge(size, 2), term.domain)
    if where.integer or needs == sp.false:
        raise UndecidedError(
            "The largest and the smallest may coincide here. Their joint distribution is found "
            "only for two or more continuous observations."
        )
    domain = term.domain.with_ranges({u: where, v: replace(where, lower=u)})
    assumptions = Assumptions(domain).requiring(needs)
    between = _chance(term, Range(u, v), assumptions.domain)
    at_ends = substitute(term.density, {x: u}) * substitute(term.density, {x: v})
    density = size * (size - 1) * power(between.value, size - 2) * at_ends
    model = Model.of([u, v], tidy(density, assumptions.domain), assumptions.domain, normalised=True)
    return BothExtremes(term, size, between, model, assumptions)


def _support(term: Model) -> Range:
    (x,) = term.variables
    where = term.domain[x]
    if where.atoms:
        raise UndecidedError(
            "An extreme is not found for a variable that has both a density and point masses."
        )
    return where


def _up_to(where: Range, end: Expr, way: int) -> Range:
    if way > 0:
        return replace(where, upper=end)
    return replace(where, lower=end)


def _chance(term: Model, where: Range, domain: Domain) -> Chance:
    (x,) = term.variables
    integral = iterated(term.density, [x], domain.with_ranges({x: where}), exists=True)
    if integral.condition != sp.true or not integral.closed:
        return Chance(where, None, where.total(term.density, x))
    return Chance(where, integral, with_special_cases(integral.value, domain))


def _difference(reached: Expr, short: Expr, size: Expr, domain: Domain) -> Expr:
    """reachedⁿ - shortⁿ, with a common factor taken out if that is shorter."""
    options = [power(reached, size) - power(short, size)]
    if domain.positive(reached):
        ratio = tidy(short / reached, domain)
        options.append(tidy(power(reached, size), domain) * (1 - power(ratio, size)))
    return min(options, key=ink)
