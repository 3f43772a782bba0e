"""Cases for the single places at which a density is still 0/0, 0 · ∞ or ∞ - ∞.

Those are the closed end of a range or of a case, and the zero of a polynomial factor, such as
b = s in a quotient by b² - s². The case has the limit.
"""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_undefined, is_zero
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.roots import between, roots
from symprior.core.building import substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.ranges import Approach
from symprior.core.signs import ZERO
from symprior.exporting.bridges import bridges
from symprior.exporting.program import Exprel, Log1pRatio
from symprior.exporting.removable import limit_in_cases, without_poles
from symprior.exporting.sizes import in_each_case

_NO_LIMIT = (UndecidedError, UnknownSignError, ZeroSeriesError)


def without_gaps(density: Expr, scalars: list[Symbol], domain: Domain) -> Expr:
    """`scalars` are the variables, whose ends are looked at."""
    if isinstance(density, sp.Piecewise):
        if any(isinstance(test, sp.Eq) for _, test in density.args):
            return density
        return in_each_case(density, domain, lambda f, own: without_gaps(f, scalars, own))
    if is_open(density) or density.has(sp.Piecewise):
        return density
    rows = []
    for x, place in dict.fromkeys([*_ends(scalars, domain), *_zeros(density, domain)]):
        with suppress(*_NO_LIMIT):
            limit = _limit(density, x, place, domain)
            if limit is not None and not limit.has(sp.oo):
                others = [y for y in scalars if y != x]
                limit = without_gaps(without_poles(limit, domain), others, domain)
                rows.append((limit, sp.Eq(x, place)))
    return sp.Piecewise(*rows, (density, True), evaluate=False) if rows else density


def _limit(density: Expr, x: Symbol, place: Expr, domain: Domain) -> Expr | None:
    """None where the formula needs no help. Factors that are plain there keep out of the limit."""
    factors = sp.Mul.make_args(density)
    if not any(_has_no_value(factor, x, place) for factor in factors):
        return None
    doubtful = [f for f in factors if _has_no_value(f, x, place) or _may_vanish(f, x, place)]
    if _is_bridged(density, x, domain):
        return None
    spelt = sp.Mul(*doubtful).replace(Exprel, lambda u: (sp.exp(u) - 1) / u)
    spelt = spelt.replace(Log1pRatio, lambda u: sp.log(1 + u) / u)
    sides = [side for side, end in ((1, domain[x].upper), (-1, domain[x].lower)) if end != place]
    limit, *others = {limit_in_cases(spelt, Approach(x, place, side), domain) for side in sides}
    limit = _as_one_formula(limit, domain)
    rest = (substitute(f, {x: place}) for f in factors if f not in doubtful)
    return None if others or is_undefined(limit) else limit * sp.Mul(*rest)


def _as_one_formula(limit: Expr, domain: Domain) -> Expr:
    """If its cases agree but at a further tie, which then gets its own limit in turn."""
    if not isinstance(limit, sp.Piecewise):
        return limit
    formulas = [formula for formula, _ in limit.args if not is_undefined(formula)]
    if formulas and all(is_zero(formula - formulas[0], domain) for formula in formulas):
        return formulas[0]
    return limit


def _has_no_value(factor: Expr, x: Symbol, place: Expr) -> bool:
    """Two infinite calls would cancel once their arguments are alike, so each is looked at."""
    has_pole = any(substitute(call.args[1], {x: place}) == 0 for call in factor.atoms(sp.expint))
    return has_pole or is_undefined(substitute(factor, {x: place}))


def _may_vanish(factor: Expr, x: Symbol, place: Expr) -> bool:
    base = factor.base if factor.is_Pow and factor.exp.is_Integer else factor
    return x in free(base) and (base.is_Add or substitute(factor, {x: place}) == 0)


def _ends(scalars: list[Symbol], domain: Domain) -> Iterator[tuple[Symbol, Expr]]:
    for x in (x for x in scalars if not domain[x].integer):
        where = domain[x]
        for end, is_closed in (
            (where.lower, where.lower_closed),
            (where.upper, where.upper_closed),
        ):
            if is_closed:
                yield x, end


def _zeros(density: Expr, domain: Domain) -> Iterator[tuple[Symbol, Expr]]:
    for factor in sp.Mul.make_args(density):
        base = factor.base if factor.is_Pow and factor.exp.is_Integer else factor
        real = [x for x in domain.ordered(free(base)) if not domain[x].integer]
        if real and base.is_polynomial(*free(base)) and domain.signs(base) & ZERO:
            x = real[-1]
            with suppress(*_NO_LIMIT):
                for place in between(roots(base, x, domain), domain[x], domain):
                    yield x, S(place)


def _is_bridged(density: Expr, x: Symbol, domain: Domain) -> bool:
    own = sp.Mul(*(f for f in sp.Mul.make_args(density) if x in free(f) and f.func != sp.exp))
    return free(own) == {x} and bool(bridges(own, x, domain))
