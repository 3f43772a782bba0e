"""Values of the symbols at which a closed form is 0/0, as (1 - e^-a)/a is at a = 0.

An integral is continuous in its parameters there, so its value is the formula's limit.
"""

from collections.abc import Collection, Iterator, Mapping

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import negation
from symprior.calculus.algebra.decisions import is_undefined, is_zero
from symprior.calculus.algebra.elimination import feasible
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.limits import finite_limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.inverses import preimages
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open, subexpressions
from symprior.core.ranges import Approach, Range
from symprior.core.signs import ZERO
from symprior.core.typed_form import typed


def with_special_cases(expr: Expr, domain: Domain, variables: Collection[Symbol] = ()) -> Expr:
    """expr with a case of its own for each such value of the symbols other than `variables`."""
    if is_open(expr):
        return expr
    if isinstance(expr, sp.Piecewise):
        rows = []
        rest = domain
        for value, test in expr.args:
            rows.append((with_special_cases(value, rest.assuming(test), variables), test))
            rest = rest.assuming(negation(test))
        return sp.Piecewise(*rows)
    rows = []
    for x, place in dict.fromkeys(_zeros_of_divisors(expr, domain, variables)):
        value = _limit(expr, x, place, domain)
        if value is not None:
            there = domain.restricted(x - place, ZERO)
            rows.append((with_special_cases(tidy(value, there), there, variables), sp.Eq(x, place)))
    if not rows:
        return expr
    return sp.Piecewise(*rows, (expr, True))


def at_values(expr: Expr, values: Mapping[Symbol, Expr], domain: Domain) -> Expr:
    """expr with numbers for some symbols, by its limit where it is 0/0 there."""
    direct = substitute(expr, values)
    if not is_undefined(direct):
        return direct
    for x, value in values.items():
        there = substitute(expr, {x: value})
        if is_undefined(there):
            there = _limit(expr, x, value, domain)
        if there is None:
            raise UndecidedError(f"The formula has no value at {x} = {typed(value)}.")
        expr = there
        domain = domain.with_ranges({x: Range.point(value)})
    return expr


def _zeros_of_divisors(
    expr: Expr, domain: Domain, variables: Collection[Symbol]
) -> Iterator[tuple[Symbol, Expr]]:
    divisors = [p.base for p in subexpressions(expr, sp.Pow) if p.exp.is_negative and free(p.base)]
    for divisor in (d for d in divisors if domain.signs(d) & ZERO):
        for base in powers(divisor, domain).exponents:
            if not free(base) or free(base) & {*variables} or not domain.signs(base) & ZERO:
                continue
            x = min(reversed(domain.ordered(free(base))), key=lambda s: domain[s].integer)
            for zero in preimages(base, x, S.Zero, domain) or []:
                place = normal(zero, domain)
                whole = domain.is_integer(place) or not domain[x].integer
                if whole and feasible(((x - place, ZERO),), domain):
                    yield x, place


def _limit(expr: Expr, x: Symbol, place: Expr, domain: Domain) -> Expr | None:
    """The limit from within x's range, if it is finite and the same from each side."""
    sides = [side for side, end in ((1, domain[x].upper), (-1, domain[x].lower)) if end != place]
    there = domain.restricted(x - place, ZERO)
    try:
        values = [finite_limit(expr, Approach(x, place, side), domain) for side in sides]
    except (UndecidedError, ZeroSeriesError):
        return None
    finite = [value for value in values if value is not None and not is_undefined(value)]
    if not finite or len(finite) < len(sides):
        return None
    first, *others = finite
    if all(is_zero(value - first, there) for value in others):
        return first
    return None
