"""The mean of a series over a group of observations, as a series.

A term whose order is the same for all of them is averaged by itself. One whose order depends on the
observation y, as e^(-ty) does, is ruled by an extreme y. The observations at the sample's extreme
then have to be a group of their own. In every other group such a term is only an error, and its y
stands for the observation of that group that is nearest to the extreme.
"""

from collections.abc import Iterable, Mapping

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.asymptotics.orders import Scale, by_scale, direction, level
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Aggregate, free
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed

_SLOWEST = level(5)


class Mean(Aggregate):
    """Mean(g, group, way). `way` is 1 below the largest observation, -1 above the least, or 0."""

    @property
    def group(self) -> Symbol:
        return self.args[1]

    @property
    def way(self) -> int:
        return int(self.args[2])


class ExtremeNeededError(Exception):
    """The largest y must be a group of its own if `way` is 1, and the least if it is -1."""

    def __init__(self, y: Symbol, way: int) -> None:
        self.y = y
        self.way = way


def observed_in(expr: sp.Basic) -> list[Symbol]:
    return sorted(filter(is_indexed, free(expr)), key=str)


def mean_of(body: Expr, group: Symbol, way: int, domain: Domain) -> Expr:
    """With what is the same for all observations outside, so that equal means are seen to be."""
    observed = observed_in(body)
    if not observed:
        return body
    parts = terms(body, observed, domain).items()
    return sp.Add(*(c if t == 1 else c * Mean(t, group, S(way)) for t, c in parts))


def averaged(
    node: Mean, own_terms: Mapping[Expr, Expr], errors: Iterable[Expr], domain: Domain
) -> tuple[dict[Expr, Expr], tuple[Expr, ...]]:
    """The terms and the errors of the mean, from those of its body."""
    alike = {order: c for order, c in own_terms.items() if not observed_in(order)}
    unlike = [order for order in own_terms if order not in alike]
    means = {order: mean_of(c, node.group, node.way, domain) for order, c in alike.items()}
    return means, tuple(_as_error(order, node, domain) for order in (*unlike, *errors))


def _as_error(order: Expr, node: Mean, domain: Domain) -> Expr:
    if not observed_in(order):
        return order
    y, *others = observed_in(order)
    slope = 0 if others else _slope(order, y, domain)
    if slope and not node.way:
        raise ExtremeNeededError(y, slope)
    if slope and slope == node.way and domain[y].symbols:
        return order
    if direction(order + _SLOWEST, domain) < 0:
        return -_SLOWEST
    raise UndecidedError(f"The terms of the sum of {typed(node.body)} grow in different ways.")


def _slope(order: Expr, y: Symbol, domain: Domain) -> int:
    """1 if the order rises with y, -1 if it falls, and 0 if that is not plain."""
    weights = by_scale(order)
    moving = {scale: c for scale, c in weights.items() if y in free(scale)}
    if not moving:
        return direction(sp.Add(*(derivative(c, y) * s for s, c in weights.items())), domain)
    if len(moving) < len(weights):
        return 0
    slopes = {
        direction(c * scale, domain) * _slope(scale.order, y, domain)
        for scale, c in moving.items()
        if isinstance(scale, Scale)
    }
    return slopes.pop() if len(slopes) == 1 else 0
