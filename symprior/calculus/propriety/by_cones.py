"""Propriety for a linear predictor: Π g(zᵢ), where each g is continuous and positive.

At each end, let g near a constant or fall faster than any power. Along a direction d of the
coordinates the kernel then falls that fast, unless no zᵢ moves towards an end at which its g falls.
In that case it stays above a constant on a tube of infinite volume. So the mass is finite exactly
when there is no such d ≠ 0: when the data are not separated.

A scale adds the coordinate r > 0, and a power of r, which must also be integrable as r → 0.
"""

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation, simplest
from symprior.calculus.algebra.continuity import is_continuous
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.asymptotics.limits import ends, order_of
from symprior.calculus.asymptotics.means import observed_in
from symprior.calculus.asymptotics.orders import by_scale, direction, level
from symprior.calculus.integrals.convergence import Row, needs_of, rows_at
from symprior.calculus.propriety.by_ties import in_the_scale, moment_factors
from symprior.calculus.propriety.kernels import Cone, Fall, Kernel, Verdict
from symprior.calculus.propriety.predictors import Linearised, fall_of
from symprior.calculus.propriety.tallies import Tallies
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Overlap, free
from symprior.core.parts import split
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.symbols import is_indexed

_WITH_A_SCALE = 3  # barriers: the two ends of z, and r = 0

Barrier = tuple[Boolean, list[Expr]]  # where the test holds, the kernel falls if row · d > 0


def by_cones(kernel: Kernel, form: Linearised) -> Verdict:
    predictor, domain, r = form.predictor, form.domain, form.r
    if any(tail.fall is Fall.POWER for tail in predictor.tails):
        raise UndecidedError("A tail falls only as a power.")
    below, above = (_where_lost(form, end.side) for end in ends(predictor.z, Range()))
    slopes = list(predictor.slopes)
    if not all(map(is_indexed, free(sp.Tuple(below, above, *slopes)))):
        raise UndecidedError("The directions depend on a symbol that is no observation.")
    barriers = [(above, slopes), (below, [-slope for slope in slopes])]
    locations = [x for x in kernel.unknowns if x != predictor.scale]
    prior = form.prior
    for k, x in enumerate(locations):
        prior, own = split(prior, x)
        barriers += _of_prior(own, x, _axis(k, len(slopes)), form)
    spread, weight = moment_factors(kernel, form)
    tallies = Tallies(kernel, domain)
    rows: list[Row] = []
    is_exact = True
    if r is not None:
        last = _axis(len(locations), len(slopes))
        barriers.append((S.true, [-entry for entry in last]))
        count = sp.Add(*(_total(e, case, tallies) for case, e, _ in predictor.branches))
        of_r = prior * power(r, count - len(locations) * int(predictor.is_scaled))
        small, large = ends(r, POSITIVE_REALS)
        rows = rows_at(
            of_r * weight / power(r, spread * int(predictor.is_scaled)),
            small,
            S.true,
            tallies.domain,
        )
        if not is_continuous(prior, r, domain) or not domain.positive(prior):
            raise UndecidedError("The prior of the scale may have a zero or a pole.")
        degree = _degree(order_of(of_r, large, tallies.domain), tallies.domain)
        if degree is None:
            barriers.append((S.true, last))
        else:
            is_met = needs_of(rows_at(of_r, small, S.true, tallies.domain))
            is_exact = simplest(negation(is_met) | (degree >= -1), tallies.domain) == S.true
    overlap = _overlap(barriers, kernel, tallies)
    if len(barriers) == _WITH_A_SCALE and predictor.is_scaled:
        plainer = _about_one_location(above, below, slopes, tallies)
        overlap = overlap if plainer is None else plainer
    condition = tallies.shortest(needs_of(rows) & overlap)
    shown = tuple(in_the_scale(row, form, tallies) for row in rows)
    argument = Cone(predictor, above, below, shown, len(barriers) > 2 + (r is not None))
    return Verdict(condition, argument, tallies.statistics, is_exact)


def _where_lost(form: Linearised, side: int) -> Boolean:
    tails = [tail for tail in form.predictor.tails if tail.approach.side == side]
    return simplest(sp.Or(*(tail.case for tail in tails if tail.fall is Fall.FAST)), form.domain)


def _axis(k: int, size: int) -> list[Expr]:
    return [S(int(j == k)) for j in range(size)]


def _of_prior(prior: Expr, x: Symbol, axis: list[Expr], form: Linearised) -> list[Barrier]:
    """A location's own prior counts as one more observation."""
    domain = form.domain
    if prior == 1:
        return []
    others = free(prior).intersection([form.r, *free(sp.Tuple(*form.predictor.locations))]) - {x}
    if others or form.predictor.is_scaled or not domain.positive(prior):
        raise UndecidedError(f"The prior of {x} is not flat.")
    barriers = []
    for end in ends(x, Range()):
        fall = fall_of(order_of(prior, end, domain), domain)
        if fall is Fall.POWER or not is_continuous(prior, x, domain):
            raise UndecidedError(f"The prior of {x} falls only as a power.")
        if fall is Fall.FAST:
            barriers.append((S.true, [-end.side * entry for entry in axis]))
    return barriers


def _total(exponent: Expr, case: Boolean, tallies: Tallies) -> Expr:
    if not observed_in(exponent):
        return exponent * tallies.count_where(case)
    if not exponent.is_Symbol or tallies.domain[exponent] != Range(S.Zero, S.One, integer=True):
        raise UndecidedError("The power of the scale is no count.")
    return tallies.count_where(simplest(case & sp.Eq(exponent, 1), tallies.domain))


def _degree(order: Expr | None, domain: Domain) -> Expr | None:
    """Of a power, or None if it falls faster than any."""
    assert order is not None
    degree = by_scale(order).get(level(1), S.Zero)
    if direction(order - degree * level(1), domain) == 0:
        return degree
    fall_of(order, domain)
    return None


def _about_one_location(
    above: Boolean, below: Boolean, slopes: list[Expr], tallies: Tallies
) -> Boolean | None:
    """If all are lost at one end, as under censoring, one of the others must be off the edge."""
    slope, offset, *others = slopes
    observed = observed_in(offset)
    if others or free(slope) or len(observed) != 1 or S.true not in (above, below):
        return None
    (y,) = observed
    rises = tallies.domain.signs(derivative(offset, y))
    if rises not in (POSITIVE, NEGATIVE):
        return None
    test, way = (above, -1) if below == S.true else (below, 1)
    way *= 1 if rises == POSITIVE else -1
    inside = sp.Lt if way > 0 else sp.Gt
    return tallies.count_where(test & inside(y, tallies.extreme(y, way))) > 0


def _overlap(barriers: list[Barrier], kernel: Kernel, tallies: Tallies) -> Boolean:
    """In one dimension, with no covariate, it is a matter of counts."""
    rows = [row for _, row in barriers]
    if all(len(row) == 1 and row[0].is_number for row in rows):
        sides = [sp.Or(*(t for t, (c,) in barriers if way * c > 0)) for way in (1, -1)]
        return sp.And(*(tallies.count_where(test) > 0 for test in sides))
    table = sp.Tuple(*(sp.Tuple(test, *row) for test, row in barriers if test != S.false))
    return tallies.overlap(Overlap(table, kernel.size)) > 0
