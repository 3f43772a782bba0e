"""Proofs that two formulas are equal, and that they have values.

Equality is proved if the normal form of the difference is 0 in every case of the signs that the
formulas turn on. That holds only where both have values, and `doubts` lists what this still needs.
Nothing here refutes: False only means "not proved".
"""

from collections.abc import Hashable
from contextlib import suppress
from typing import TypeAlias

import sympy as sp
from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest, when
from symprior.calculus.algebra.decisions import decide, is_zero
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.normal_form import opened_angles
from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.equations.pieces import switches
from symprior.core.building import build, by_definition, rewrite, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import multiply_out, size, subexpressions
from symprior.core.ranges import Range
from symprior.special.record import Opened
from symprior.special.table import opened, record_of

Need: TypeAlias = Boolean | Expr  # a condition, or a part for which no rule gives one

_MOST_SWITCHES = 8
_LARGEST = 600  # a formula whose normal form is worth the time
# For the addition formulas: the terms in all the angles, and the multiple of one angle.
_MOST_ANGLES = 12
_MOST_MULTIPLE = 8

_OPENED = opened(Opened.IN_INTEGRALS)


def gap(left: Expr, right: Expr, domain: Domain) -> Expr:
    """left - right, with as much cancelled as algebra can, so that a tiny remainder shows."""
    names = _names_for_totals(sp.Tuple(left, right))
    difference = left.xreplace(names) - right.xreplace(names)
    if size(difference) <= _LARGEST:
        difference = _cancelled(difference, domain)
    return difference.xreplace({name: total for total, name in reversed(names.items())})


def _names_for_totals(expr: Basic) -> dict[Expr, Expr]:
    """One for each integral or sum, whatever its variable is called. SymPy would add them up."""
    names: dict[Expr, Expr] = {}
    variable = sp.Dummy(real=True)
    forms: dict[Hashable, Expr] = {}
    for total in subexpressions(expr, sp.Integral, sp.Sum):
        x = total.limits[-1][0]
        form = (total.func, *sp.Tuple(*total.args).xreplace({x: variable}), free(total))
        names[total] = forms.setdefault(form, sp.Dummy(real=True))
    return names


def _cancelled(difference: Expr, domain: Domain) -> Expr:
    with suppress(UndecidedError):
        if is_zero(difference, domain):
            return S.Zero
        return simplified(rewrite(difference, _by_remainder), domain).expr
    return difference


def _by_remainder(node: Expr) -> Expr:
    """A function that tends to a constant, as that constant and the small remainder."""
    if node.func in _OPENED:
        return by_definition(node)
    record = record_of(node.func)
    if record and record.by_remainder:
        return record.by_remainder(build, *node.args)
    return node


def joined(left: Expr, right: Expr) -> Expr | None:
    """Two integrals or sums of one function from one start, as the part that only one covers."""
    if left.func != right.func or left.func not in (sp.Integral, sp.Sum):
        return None
    if len(left.limits) != 1 or len(right.limits) != 1:
        return None
    x, start, left_end = left.limits[0]
    y, right_start, right_end = right.limits[0]
    if start != right_start or free(sp.Tuple(start, left_end, right_end)) or x in free(right):
        return None
    near, far = sorted((left_end, right_end))
    if left.function != substitute(right.function, {y: x}) or not start <= near < far:
        return None
    if left.func is sp.Sum:
        near += 1
    rest = left.func(left.function, (x, near, far))
    if left_end == far:
        return rest
    return -rest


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
    except UndecidedError:
        return False


def _vanishes_on_the_circle(expr: Expr, domain: Domain) -> bool:
    """By the addition formulas and sin² = 1 - cos²."""
    calls = subexpressions(expr, sp.sin, sp.cos)
    terms = [t for call in calls for t in sp.Add.make_args(multiply_out(call.args[0]))]
    multiples = [abs(term.as_coeff_Mul()[0]) for term in terms]
    if not calls or len(terms) > _MOST_ANGLES or max(multiples) > _MOST_MULTIPLE:
        return False
    numerator, _ = sp.fraction(sp.together(opened_angles(expr)))
    return is_zero(multiply_out(rewrite(multiply_out(numerator), _without_sine_squared)), domain)


def _without_sine_squared(node: Expr) -> Expr:
    is_power_of_sine = node.is_Pow and isinstance(node.base, sp.sin)
    if not (is_power_of_sine and node.exp.is_Integer and node.exp > 1):
        return node
    square = 1 - sp.cos(*node.base.args) ** 2
    return square ** (node.exp // 2) * node.base ** (node.exp % 2)


def doubts(expr: Basic, domain: Domain) -> set[Need]:
    """What expr needs for a real value and is not proved.

    A need that only keeps it off a pole is a `Ne`.
    """
    if isinstance(expr, sp.Piecewise):
        return _doubts_of_cases(expr, domain)
    if isinstance(expr, sp.Sum) and len(expr.limits) == 1:
        k, lower, upper = expr.limits[0]
        if not (lower.is_infinite or upper.is_infinite):
            return doubts(expr.function, domain.with_ranges({k: Range(lower, upper, True)}))
    if isinstance(expr, sp.Integral | sp.Sum):
        return {expr}
    unproved = {need for part in expr.args for need in doubts(part, domain)}
    if expr.args and isinstance(expr, Expr) and not isinstance(expr, sp.Add | sp.Mul):
        unproved |= {need for need in _needs(expr, domain) if not _is_certain(need, domain)}
    return unproved


def _doubts_of_cases(cases: sp.Piecewise, domain: Domain) -> set[Need]:
    """Each value has to exist only where its case is reached."""
    unproved: set[Need] = set()
    reached = S.true
    for value, test in cases.args:
        unproved |= doubts(value, domain.assuming(reached & test)) | doubts(test, domain)
        reached &= sp.to_nnf(~test, simplify=False)
    return unproved


def _needs(node: Expr, domain: Domain) -> list[Need]:
    if node.is_Pow:
        needs = []
        if not domain.is_integer(node.exp):
            needs.append(node.base >= 0)
        if not domain.nonnegative(node.exp):
            needs.append(sp.Ne(node.base, 0))
        return needs
    record = record_of(node.func)
    if record is None:
        return [node]
    return record.needs(*node.args)


def _is_certain(need: Need, domain: Domain) -> bool:
    if isinstance(need, Expr):
        return False
    try:
        return bool(domain.truth(need) or simplest(need, domain) == S.true)
    except UndecidedError:
        return False
