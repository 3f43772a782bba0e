"""Propriety by orders of growth, in one unknown or in two.

With two, one is integrated out to within constants (`inner`), in a variable u that runs over the
positive numbers. What is left is locally bounded but for a few points, and Bertrand's test at each
of those gives a condition on the counts and the statistics of the sample.
"""

from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.elimination import Cube
from symprior.calculus.algebra.normal_form import flat
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.limits import ends
from symprior.calculus.asymptotics.means import observed_in
from symprior.calculus.asymptotics.orders import by_scale, direction
from symprior.calculus.equations.roots import between, roots
from symprior.calculus.integrals.convergence import Row, in_the_variable, is_integrable
from symprior.calculus.propriety.charts import Chart, charts
from symprior.calculus.propriety.groups import (
    Cases,
    Partition,
    Sample,
    first_partition,
    in_each_case,
)
from symprior.calculus.propriety.inner import Form, Growth, converges_in_u, form_of
from symprior.calculus.propriety.kernels import Kernel, Orders, Verdict
from symprior.calculus.propriety.open_parts import order_with_open_parts
from symprior.calculus.propriety.tallies import Tallies
from symprior.calculus.propriety.tame import as_formula
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import multiply_out, size
from symprior.core.ranges import Approach
from symprior.core.signs import NEGATIVE, POSITIVE

Outcome = tuple[tuple[Expr, ...], bool]  # the orders that add up, and whether they are integrable


def by_orders(kernel: Kernel, inner: Symbol | None = None) -> Verdict:
    """`inner` is the only unknown to try for that role, if it is given."""
    if kernel.weight:
        x, order = kernel.weight
        distance = x if kernel.domain.nonnegative(x) else build(sp.Abs, x)
        kernel = replace(kernel, prior=kernel.prior * power(distance, order), weight=None)
    problem = UndecidedError("No unknown has a gamma kernel, even to within powers.")
    candidates = []
    for chart in (each for each in charts(kernel) if inner in (None, each.inner)):
        try:
            forms = in_each_case(partial(_form_if_finite, chart), first_partition(chart.kernel))
        except UndecidedError:
            continue
        candidates.append((chart, forms))
    for chart, forms in sorted(candidates, key=lambda pair: _count_of_pieces(pair[1])):
        try:
            return _verdict(chart, forms)
        except UndecidedError as error:
            problem = error
    raise problem


def _form_if_finite(chart: Chart, sample: Sample) -> Form | None:
    form = form_of(sample, chart.u, chart.outer)
    if chart.u is None or converges_in_u(form, chart.outer, sample.domain):
        return form
    return None


def _count_of_pieces(forms: Cases[Form | None]) -> int:
    return max((len(form.pieces) for _, form in forms.leaves if form), default=0)


def _verdict(chart: Chart, forms: Cases[Form | None]) -> Verdict:
    kernel, s = chart.kernel, chart.outer
    tallies = Tallies(kernel)
    finite = [cube for cube, form in forms.leaves if form]
    infinite = [cube for cube, form in forms.leaves if not form]
    needs = tallies.condition(finite, infinite, forms.partition)
    rows: list[Row] = []
    conditions = [needs]
    doubt = None
    places = [(end, forms.partition) for end in ends(s, kernel.domain[s])] if finite else []
    try:
        places += _inner_places(chart, forms)
    except UndecidedError as error:
        doubt = error
    for approach, partition in places:
        try:
            outcomes = in_each_case(partial(_outcome, chart, approach), partition)
        except UndecidedError as error:
            doubt = error
            continue
        own, condition = _rows(approach, outcomes, tallies)
        rows += own
        conditions.append(condition)
    condition = tallies.shortest(sp.And(*conditions))
    if doubt and condition != S.false:
        raise doubt
    argument = Orders(s, tuple(rows), chart.inner, needs=tallies.shortest(needs))
    return Verdict(condition, _with_form(argument, chart, forms, tallies), tallies.statistics)


def _inner_places(chart: Chart, forms: Cases[Form | None]) -> list[tuple[Approach, Partition]]:
    """The poles of a factor, and the place where the rate vanishes if the data are all equal."""
    s, domain = chart.outer, chart.kernel.domain
    places = []
    for form in (form for _, form in forms.leaves if form):
        gaps = [*form.gaps, *([] if form.rate_zero is None else [form.rate_zero])]
        for gap in gaps:
            partition = forms.partition
            if observed_in(gap) and gap == form.rate_zero:
                points, partition = _where_tied(partition.original(gap), s, partition)
            elif observed_in(gap):
                raise UndecidedError("The kernel may have a pole at each observation.")
            else:
                points = between(roots(gap, s, partition.domain), domain[s], partition.domain)
            places += [(Approach(s, x, side), partition) for x in points for side in (-1, 1)]
    return list(dict.fromkeys(places))


def _where_tied(rate: Expr, s: Symbol, partition: Partition) -> tuple[list[Expr], Partition]:
    """The rate of the sample vanishes only if each observation's does, at the same s."""
    y, *others = observed_in(rate)
    domain = partition.domain
    points = between(roots(rate, s, domain), domain[s], domain)
    slopes = [domain.signs(derivative(point, y)) for point in points]
    if others or len(partition.groups) > 1 or slopes not in ([POSITIVE], [NEGATIVE]):
        raise UndecidedError("The rate may vanish for some data.")
    finer = partition.with_extreme(y, 1, watches_ties=True)
    assert finer.extreme is not None
    return [substitute(points[0], {y: finer.extreme.symbol})], finer


def _outcome(chart: Chart, approach: Approach, sample: Sample) -> Outcome | None:
    """None if the point needs no argument: the inner integral diverges, or has no pole here."""
    domain = sample.domain
    extreme = sample.partition.extreme
    is_of_ties = extreme and extreme.symbol in free(approach.point)
    if is_of_ties and sample.partition.watches_ties and not sample.is_tied:
        return (), True
    form = _form_if_finite(chart, sample)
    if form is None:
        return None
    growth = Growth(approach, domain)
    orders = [growth.order(form.constant)] if chart.u is None else growth.of_integral(form)
    if form.open_factor != 1:
        excess = order_with_open_parts(form.open_factor, growth)
        orders = [order + excess for order in orders]
    orders = _undominated([flat(domain.resolve(order), domain) for order in orders], domain)
    return tuple(orders), all(is_integrable(order, approach, domain) for order in orders)


def _undominated(orders: list[Expr], domain: Domain) -> list[Expr]:
    """Without asking for any sign."""

    def is_covered(order: Expr, others: list[Expr]) -> bool:
        for other in others:
            try:
                if direction(order - other, domain) <= 0:
                    return True
            except UnknownSignError:
                continue
        return False

    kept: list[Expr] = []
    for order in orders:
        if not is_covered(order, kept):
            kept = [*(k for k in kept if not is_covered(k, [order])), order]
    return kept


def _rows(
    approach: Approach, outcomes: Cases[Outcome | None], tallies: Tallies
) -> tuple[list[Row], Boolean]:
    """A row for each order, and the condition that they add up to."""
    partition = outcomes.partition
    leaves = [(cube, *outcome) for cube, outcome in outcomes.leaves if outcome]
    known = [orders for _, orders, _ in leaves]
    leaves = [(c, _most_general(orders, c, known, partition), met) for c, orders, met in leaves]
    rows = []
    for orders in filter(None, dict.fromkeys(orders for _, orders, _ in leaves)):
        own = [(cube, is_met) for cube, other, is_met in leaves if other == orders]
        others = [cube for cube, other, _ in leaves if other != orders]
        case = tallies.condition([cube for cube, _ in own], others, partition)
        met, unmet = ([cube for cube, is_met in own if is_met == truth] for truth in (True, False))
        needs = tallies.condition(met, unmet, partition)
        terms = (in_the_variable(_in_tallies(o, partition, tallies), approach) for o in orders)
        order = tallies.in_the_data(sp.Add(*terms))
        rows.append(Row(approach, tallies.shortest(case), order, tallies.shortest(needs)))
    met, unmet = ([cube for cube, _, is_met in leaves if is_met == t] for t in (True, False))
    return rows, tallies.condition(met, unmet, partition)


def _most_general(
    orders: tuple[Expr, ...], cube: Cube, known: list[tuple[Expr, ...]], partition: Partition
) -> tuple[Expr, ...]:
    """A formula from another case, if it comes to the same in this one."""
    domain = partition.domain
    for expr, signs in cube:
        domain = domain.restricted(expr, signs)
    for others in sorted(known, key=lambda each: -size(sp.Tuple(*each))):
        here = [multiply_out(domain.resolve(order)) for order in others]
        if here == list(map(multiply_out, orders)):
            return others
    return orders


def _in_tallies(order: Expr, partition: Partition, tallies: Tallies) -> Expr:
    weights = by_scale(order).items()
    return sp.Add(*(tallies.formula(multiply_out(c), partition) * scale for scale, c in weights))


def _with_form(
    argument: Orders, chart: Chart, forms: Cases[Form | None], tallies: Tallies
) -> Orders:
    """As it is where the most groups have members."""
    known = [form for _, form in forms.leaves if form]
    if chart.u is None or not known:
        return argument
    partition = forms.partition
    form = known[0]
    is_renamed = chart.formula == chart.u
    u = chart.inner if is_renamed else chart.u
    polynomials = (p.polynomial for own in known for p in own.pieces if len(p.polynomial) > 1)
    bends = [partition.original(as_formula(polynomial, u)) for polynomial in polynomials]
    shape, rate = (
        tallies.in_the_data(tallies.formula(multiply_out(part), partition))
        for part in (form.shape, form.rate)
    )
    if any((own.shape, own.rate) != (form.shape, form.rate) for own in known):
        shape = rate = None
    formula = None if is_renamed else tidy(chart.formula, chart.kernel.domain)
    return replace(
        argument, u=u, chart=formula, shape=shape, rate=rate, bends=tuple(dict.fromkeys(bends))
    )
