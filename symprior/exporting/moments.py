"""Polynomials in weighted sums over a sample, such as the determinant Σw Σwx² - (Σwx)².

The weights are divided by the largest, so that no sum overflows. If the polynomial is the same
wherever x is measured from, x is centred at its weighted mean, so that its terms do not cancel.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.nodes import DataSum, Largest, MaxOver, Over, bound
from symprior.core.parts import multiply_out
from symprior.exporting.lowering import Lowering
from symprior.exporting.sizes import SUMS, is_wide, spread


class _Moment(NamedTuple):
    """Σ monomial · weight."""

    node: Expr
    monomial: Expr
    weight: Expr

    def of(self, body: Expr) -> Expr:
        return self.node.func(body, *self.node.args[1:])


def scaled_sums(total: Expr, to: Lowering) -> Expr:
    """With names in place of the sums that have been scaled or centred."""
    nodes = dict.fromkeys(_sums_in(total))
    moments = {node: m for node in nodes if (m := _moment(node, to))}
    if not moments:
        return total
    weights = {m.weight: _scaled_weight(m, to) for m in moments.values()}
    first = next(iter(moments.values()))
    _, weight = weights[first.weight]
    centred = {}
    for x in to.domain.ordered(set().union(*(m.monomial.free_symbols for m in moments.values()))):
        if _is_invariant(total, moments, x):
            mean = to.value(first.of(x * weight)) / to.value(first.of(weight))
            centred[x] = x - to.scope.stand_in("centre", mean)
    names = {}
    for node, moment in moments.items():
        top, weight = weights[moment.weight]
        if centred or top != 0:
            scaled = to.value(moment.of(moment.monomial.xreplace(centred) * weight))
            names[node] = sp.exp(top) * to.scope.stand_in("total", scaled)
    if not names:
        return total
    terms = sp.Add.make_args(_replaced(total, names))
    return sp.Add(*(part for term in terms for part in spread(term, to.domain)))


def _sums_in(expr: Expr) -> list[Expr]:
    """Those that it is a polynomial in."""
    if expr.is_Add or expr.is_Mul or _is_whole_power(expr):
        return [node for part in expr.args for node in _sums_in(part)]
    return [expr] if isinstance(expr, SUMS) else []


def _replaced(expr: Expr, names: dict[Expr, Expr]) -> Expr:
    if expr.is_Add or expr.is_Mul or _is_whole_power(expr):
        return expr.func(*(_replaced(part, names) for part in expr.args))
    return names.get(expr, expr)


def _is_whole_power(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Integer and expr.exp > 0)


def _moment(node: Expr, to: Lowering) -> _Moment | None:
    """None unless there is sure to be a positive weight."""
    if isinstance(node, DataSum):
        node = to.over_columns(node)
    if isinstance(node, Over) and node.restriction != S.true:
        return None
    factors, elements = sp.Mul.make_args(node.body), bound(node)
    powers = [f for f in factors if (f.base if _is_whole_power(f) else f) in elements]
    weight = sp.Mul(*(f for f in factors if f not in powers))
    return _Moment(node, sp.Mul(*powers), weight) if to.domain.positive(weight) else None


def _scaled_weight(moment: _Moment, to: Lowering) -> tuple[Expr, Expr]:
    """The logarithm of the largest weight, and a weight as a share of that."""
    if not is_wide(moment.weight):
        return S.Zero, moment.weight
    log = sp.log(moment.weight, evaluate=False)
    largest = MaxOver if isinstance(moment.node, Over) else Largest
    top = to.scope.stand_in("top", to.value(largest(log, *moment.node.args[1:])))
    return top, sp.exp(log - top, evaluate=False)


def _is_invariant(total: Expr, moments: dict[Expr, _Moment], x: Symbol) -> bool:
    """As x is shifted, Σ xᵏw changes at the rate k Σ xᵏ⁻¹w."""
    names: dict[tuple[Expr, ...], Symbol] = {}

    def name(moment: _Moment, monomial: Expr) -> Symbol:
        return names.setdefault((monomial, moment.weight, *moment.node.args[1:]), sp.Dummy())

    if len({m.node.args[1:] for m in moments.values()}) > 1:
        return False
    polynomial = _replaced(total, {node: name(m, m.monomial) for node, m in moments.items()})
    rate = S.Zero
    for m in moments.values():
        if degree := m.monomial.as_powers_dict().get(x, 0):
            rate += degree * name(m, m.monomial / x) * polynomial.diff(name(m, m.monomial))
    return bool(multiply_out(rate) == 0)
