"""The order of a formula that holds sums or integrals with no closed form.

Each is the integral of a kernel in one variable, so `inner` gives its order, and it is that order
times a positive factor c that stays bounded. The formula's order is known if it is the same for
every c.

A sum first gives up a few terms as they are, in case those cancel with the rest of the formula.
What remains has the order of its first term or of its integral, provided that its tame factors
change by only a bounded ratio from one term to the next.
"""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.integrals.convergence import in_the_variable
from symprior.calculus.propriety.charts import charts_of
from symprior.calculus.propriety.groups import Partition, Sample
from symprior.calculus.propriety.inner import Form, Growth, converges_in_u, form_of
from symprior.calculus.propriety.kernels import Kernel
from symprior.core.building import substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.typed_form import typed

_EXACT_TERMS = (1, 3)


def order_with_open_parts(expr: Expr, growth: Growth) -> Expr:
    s = growth.approach.variable
    nodes = [node for node in expr.atoms(sp.Sum, sp.Integral) if s in free(node)]
    factors = {node: sp.Dummy("c", real=True) for node in nodes}
    domain = growth.domain.with_ranges(dict.fromkeys(factors.values(), POSITIVE_REALS))
    for terms in _EXACT_TERMS:
        bounded = {node: _bounded(node, c, terms, growth) for node, c in factors.items()}
        try:
            order = Growth(growth.approach, domain).order(expr.xreplace(bounded))
        except UnknownSignError as error:
            if free(error.expr).isdisjoint(factors.values()):
                raise
            continue
        if free(order).isdisjoint(factors.values()):
            return order
    raise UndecidedError("A sum or an integral with no closed form cancels with other terms.")


def _bounded(node: Expr, c: Symbol, terms: int, growth: Growth) -> Expr:
    """The node, for some positive c that stays bounded."""
    (y, lower, upper), *others = node.limits
    s = growth.approach.variable
    if others or is_open(node.function) or s in free(sp.Tuple(lower, upper)):
        raise UndecidedError(f"The growth of {typed(node)} is not known.")
    f = node.function
    if isinstance(node, sp.Integral):
        return c * _size_of_rest(f, y, Range(lower, upper), growth)
    if lower.is_infinite or upper != sp.oo:
        raise UndecidedError(f"The growth of {typed(node)} is not known.")
    exact = sp.Add(*(substitute(f, {y: lower + k}) for k in range(terms)))
    rest = substitute(f, {y: y + lower + terms})
    return exact + c * _size_of_rest(rest, y, POSITIVE_REALS, growth, is_sum=True)


def _size_of_rest(f: Expr, y: Symbol, where: Range, growth: Growth, is_sum: bool = False) -> Expr:
    """With its sign. A sum runs from 0."""
    s = growth.approach.variable
    domain = growth.domain.with_ranges({y: where})
    signs = domain.signs(normal(f, domain))
    if signs not in (POSITIVE, NEGATIVE):
        raise UndecidedError(f"The sign of {typed(f)} is not known.")
    sign = 1 if signs == POSITIVE else -1
    for u, form, inside in _forms(sign * f, y, s, domain):
        own = Growth(growth.approach, inside)
        if is_sum and not (u.is_Symbol and own.changes_slowly(form)):
            continue
        orders = own.of_integral(form)
        if is_sum:
            orders.append(own.order(substitute(f, {y: S.Zero})))
        largest = -own.least([-order for order in orders])
        return sign * in_the_variable(largest, growth.approach)
    raise UndecidedError(f"{typed(f)} has no simple bounds.")


def _forms(f: Expr, y: Symbol, s: Symbol, domain: Domain) -> Iterator[tuple[Expr, Form, Domain]]:
    """Each with y in its own variable. The integral of each is continuous in s."""
    for chart in charts_of(Kernel(f, (y, s), domain), y, s):
        assert chart.formula is not None
        inside = chart.kernel.domain
        try:
            form = form_of(Sample(Partition(chart.kernel), {}, inside), chart.u, s)
        except UnknownSignError:
            raise
        except UndecidedError:
            continue
        if not form.gaps and form.rate_zero is None and converges_in_u(form, s, inside):
            yield chart.formula, form, inside
