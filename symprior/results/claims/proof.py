"""Proofs that two formulas are equal, and that they have values. False only means "not proved"."""

from contextlib import suppress
from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.conditions import simplest, when
from symprior.calculus.algebra.decisions import decide, is_zero
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.normal_form import opened_angles
from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.equations.pieces import switches
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import (
    build,
    by_definition,
    multiply_out,
    rewrite,
    size,
    subexpressions,
    substitute,
)
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.special.record import Opened
from symprior.special.table import opened, record_of

_MOST_SWITCHES = 8
_LARGEST = 600  # a formula whose normal form is worth the time
_NO_METHOD = (UndecidedError, ArithmeticError, sp.polys.polyerrors.BasePolynomialError)

_OPENED = opened(Opened.IN_INTEGRALS)


def gap(left: Expr, right: Expr, domain: Domain) -> Expr:
    """left - right, with as much cancelled as algebra can, so that a tiny remainder shows."""
    names = _names_for_totals(sp.Tuple(left, right))
    difference = left.xreplace(names) - right.xreplace(names)
    if size(difference) <= _LARGEST:
        difference = _cancelled(difference, domain)
    return difference.xreplace({name: total for total, name in reversed(names.items())})


def _names_for_totals(expr: sp.Basic) -> dict[Expr, Expr]:
    """One for each integral or sum, whatever its variable is called. SymPy would add them up."""
    names: dict[Expr, Expr] = {}
    variable = sp.Dummy(real=True)
    forms: dict[Any, Expr] = {}
    for total in subexpressions(expr, sp.Integral, sp.Sum):
        x = total.limits[-1][0]
        form = (total.func, *sp.Tuple(*total.args).xreplace({x: variable}), free(total))
        names[total] = forms.setdefault(form, sp.Dummy(real=True))
    return names


def _cancelled(difference: Expr, domain: Domain) -> Expr:
    with suppress(*_NO_METHOD):
        if is_zero(difference, domain):
            return S.Zero
        return simplified(rewrite(difference, _by_remainder), domain).expr
    return difference


def _by_remainder(node: Any) -> Any:
    """A function that tends to a constant, as that constant and the small remainder."""
    if node.func in _OPENED:
        return by_definition(node)
    record = record_of(node.func)
    if record and record.by_remainder:
        return record.by_remainder(build, *node.args)
    return node


def joined(left: Any, right: Any) -> Expr | None:
    """Two integrals or sums of one function from one start, as the part that only one covers."""
    if left.func != right.func or left.func not in (sp.Integral, sp.Sum):
        return None
    if len(left.limits) != 1 or len(right.limits) != 1:
        return None
    (x, start, first), (y, same, second) = left.limits[0], right.limits[0]
    if start != same or free(sp.Tuple(start, first, second)) or x in free(right):
        return None
    near, far = sorted((first, second))
    if left.function != substitute(right.function, {y: x}) or not start <= near < far:
        return None
    rest = left.func(left.function, (x, near + int(left.func is sp.Sum), far))
    return rest if first == far else -rest


def proves_equal(left: Expr, right: Expr, domain: Domain) -> bool:
    """Whether algebra shows that they are equal wherever both have values."""

    def vanishes(inner: Domain) -> bool:
        sides = [without_kinks(inner.resolve(side), inner) for side in (left, right)]
        if any(side.has(S.NaN, S.ComplexInfinity) for side in sides):
            raise UndecidedError("A side is undefined in this case.")
        rest = gap(sides[0], sides[1], inner)
        if rest == 0 or _vanishes_on_the_circle(rest, inner):
            return True
        kinks = {s: None for x in inner.ordered(free(rest)) for s in switches(rest, x)}
        if len(kinks) <= _MOST_SWITCHES:
            for kink in kinks:
                decide(kink, inner)  # forks, if the sign is open
        raise UndecidedError("The difference does not vanish in this case.")

    try:
        return bool(when(vanishes, domain) == S.true)
    except _NO_METHOD:
        return False


def _vanishes_on_the_circle(expr: Expr, domain: Domain) -> bool:
    """By the addition formulas and sin² = 1 - cos²."""
    calls = subexpressions(expr, sp.sin, sp.cos)
    terms = [t for call in calls for t in sp.Add.make_args(multiply_out(call.args[0]))]
    if not calls or len(terms) > 12 or any(abs(t.as_coeff_Mul()[0]) > 8 for t in terms):
        return False
    top = multiply_out(sp.fraction(sp.together(opened_angles(expr)))[0])

    def lowered(node: Any) -> Any:
        if node.is_Pow and isinstance(node.base, sp.sin) and node.exp.is_Integer and node.exp > 1:
            square = 1 - sp.cos(node.base.args[0]) ** 2
            return square ** (node.exp // 2) * node.base ** (node.exp % 2)
        return node

    return is_zero(multiply_out(rewrite(top, lowered)), domain)


def doubts(expr: Any, domain: Domain) -> set[Any]:
    """What expr needs for a real value and is not proved: conditions, or parts with no rule.

    A need that only keeps it off a pole is a `Ne`.
    """
    found: set[Any] = set()
    if isinstance(expr, sp.Piecewise):
        reached = S.true
        for value, test in expr.args:
            found |= doubts(value, domain.assuming(reached & test)) | doubts(test, domain)
            reached &= sp.to_nnf(~test, simplify=False)
        return found
    if isinstance(expr, sp.Sum) and len(expr.limits) == 1:
        k, lower, upper = expr.limits[0]
        if not (lower.is_infinite or upper.is_infinite):
            return doubts(expr.function, domain.with_ranges({k: Range(lower, upper, True)}))
    if isinstance(expr, sp.Integral | sp.Sum):
        return {expr}
    for part in expr.args:
        found |= doubts(part, domain)
    if expr.args and isinstance(expr, Expr) and not isinstance(expr, sp.Add | sp.Mul):
        found |= {need for need in _needs(expr, domain) if not _is_certain(need, domain)}
    return found


def _needs(node: Expr, domain: Domain) -> list[Any]:
    if node.is_Pow:
        needs = [] if domain.is_integer(node.exp) else [node.base >= 0]
        return needs if domain.nonnegative(node.exp) else [*needs, sp.Ne(node.base, 0)]
    record = record_of(node.func)
    return record.needs(*node.args) if record else [node]


def _is_certain(need: Any, domain: Domain) -> bool:
    if isinstance(need, Expr):
        return False
    try:
        return bool(domain.truth(need) or simplest(need, domain) == S.true)
    except _NO_METHOD:
        return False
