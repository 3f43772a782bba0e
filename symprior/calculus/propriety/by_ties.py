"""Propriety for a location and a scale: Π r g(r (uᵢ - μ)), integrated over μ.

As r → 0 the factors merge, and the integral is of the order rⁿ/r under a flat prior for μ, or rⁿ
under a proper one. As r → ∞ the mass gathers within 1/r of each value that was observed. If k
observations share it, and g falls as |z|^(-ν), the others leave rⁿ r^(-ν(n - k))/r. So the largest
k decides. With tails that fall faster than any power, only k = n counts.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import is_continuous
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.asymptotics.limits import ends, order_of
from symprior.calculus.asymptotics.means import observed_in
from symprior.calculus.asymptotics.orders import Scale, by_scale, direction
from symprior.calculus.integrals.bounded import is_bounded
from symprior.calculus.integrals.convergence import (
    Row,
    convergence,
    needs_of,
    rows_at,
)
from symprior.calculus.propriety.kernels import Fall, Kernel, Ties, Verdict
from symprior.calculus.propriety.predictors import Linearised
from symprior.calculus.propriety.tallies import Tallies
from symprior.core.building import power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import split
from symprior.core.ranges import POSITIVE_REALS, Approach
from symprior.core.signs import NEGATIVE, POSITIVE


def by_ties(kernel: Kernel, form: Linearised) -> Verdict:
    predictor, r, n = form.predictor, form.r, kernel.size
    y = _observed(form)
    assert r is not None
    (mu,) = (x for x in kernel.unknowns if x != predictor.scale)
    of_scale, of_location = split(form.prior, mu)
    is_flat = of_location == 1
    if r in free(of_location) or not (
        is_flat or _is_smooth_and_proper(of_location, mu, form.domain)
    ):
        raise UndecidedError("The prior of the location is neither flat nor plainly proper.")
    spread, weight = moment_factors(kernel, form)
    if spread != 0 and not is_flat:
        raise UndecidedError("The moments of the location depend on the tails of its prior.")
    if not is_continuous(of_scale, r, form.domain):
        raise UndecidedError("The prior of the scale may have a pole.")
    of_scale *= weight
    tallies = Tallies(kernel, form.domain)
    small, large = ends(r, POSITIVE_REALS)
    merged = of_scale * power(r, n - int(is_flat) - spread)
    rows = rows_at(merged, small, S.true, tallies.domain)
    conditions = []
    first, last = predictor.tails
    if first.fall is last.fall is Fall.FAST:
        _require_no_fast_growth(of_scale, large, form.domain)
        are_equal = sp.Eq(tallies.unequal(y), 0)
        rows += rows_at(of_scale * power(r, n - 1), large, are_equal, tallies.domain)
    else:
        degree = _degree_of_tails(form)
        gathered = power(r, n - 1 - degree * (n - tallies.most_ties(y)))
        rows += rows_at(of_scale * gathered, large, S.true, tallies.domain)
        conditions.append(degree * n - spread > 1)
    condition = tallies.shortest(sp.And(*conditions, needs_of(rows)))
    argument = Ties(predictor, tuple(in_the_scale(row, form, tallies) for row in rows))
    return Verdict(condition, argument, tallies.statistics)


def _observed(form: Linearised) -> Symbol:
    """The column whose ties count."""
    predictor = form.predictor
    if not predictor.is_scaled or len(predictor.slopes) != 2 or len(predictor.tails) != 2:
        raise UndecidedError("It has no single location and scale.")
    slope, offset = predictor.slopes
    ((_, exponent, g),) = predictor.branches
    observed = observed_in(offset)
    if exponent != 1 or observed_in(sp.Tuple(g, slope)) or len(observed) != 1:
        raise UndecidedError("The observations do not share one law.")
    (y,) = observed
    if form.domain.signs(normal(derivative(offset, y), form.domain)) not in (POSITIVE, NEGATIVE):
        raise UndecidedError("Two values may fall on one place.")
    return y


def _is_smooth_and_proper(prior: Expr, mu: Symbol, domain: Domain) -> bool:
    is_smooth = domain.positive(prior) and is_continuous(prior, mu, domain)
    if not (is_smooth and is_bounded(prior, [mu], domain)):
        return False
    return bool(convergence(prior, mu, domain).condition == S.true)


def moment_factors(kernel: Kernel, form: Linearised) -> tuple[Expr, Expr]:
    """The order of a moment of a location, and the factor in r of a moment of the scale."""
    if kernel.weight is None:
        return S.Zero, S.One
    x, order = kernel.weight
    predictor = form.predictor
    if x in predictor.locations:
        return order, S.One
    if x != predictor.scale:
        raise UndecidedError(f"The moments of {x} depend on how fast the tails fall.")
    _, degree = predictor.r.as_base_exp()
    return S.Zero, power(form.r, order / degree)


def _degree_of_tails(form: Linearised) -> Expr:
    first, last = form.predictor.tails
    mirrored = first.order.xreplace({form.predictor.z: -form.predictor.z})
    if last.fall is not Fall.POWER or normal(mirrored / last.order, _above_zero(form)) != 1:
        raise UndecidedError("The two tails fall in different ways.")
    _, exponent = normal(last.order, _above_zero(form)).as_base_exp()
    return -exponent


def _above_zero(form: Linearised) -> Domain:
    return form.domain.with_ranges({form.predictor.z: POSITIVE_REALS})


def _require_no_fast_growth(expr: Expr, approach: Approach, domain: Domain) -> None:
    weights = by_scale(order_of(expr, approach, domain))
    if direction(sp.Add(*(c * s for s, c in weights.items() if isinstance(s, Scale))), domain) > 0:
        raise UndecidedError("The prior grows faster than any power.")


def in_the_scale(row: Row, form: Linearised, tallies: Tallies) -> Row:
    """A row on r, as one on the user's own parameter."""
    scale, meaning = form.predictor.scale, form.predictor.r
    _, degree = meaning.as_base_exp()
    order = substitute(row.order, {form.r: meaning}) * power(scale, degree - 1)
    small, large = ends(scale, POSITIVE_REALS)
    approach = small if (row.approach.point == 0) == (degree > 0) else large
    order = tallies.in_the_data(normal(order, tallies.domain))
    return Row(approach, tallies.shortest(row.case), order, tallies.shortest(row.condition))
