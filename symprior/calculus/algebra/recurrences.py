"""The normal form, under the recurrences of special functions.

To the normal form, Γ(a) and Γ(a + 2) are unrelated bases. But calls whose arguments, or orders,
differ by whole numbers are tied by a recurrence, which the function's record gives:

    Γ(z + 1) = z Γ(z)        ψ(z + 1) = ψ(z) + 1/z        K_(ν+1)(z) = K_(ν-1)(z) + 2ν K_ν(z)/z

Such calls form a ladder. One rung of it is chosen as its home, and each call is written in terms
of the calls there, with rational coefficients. What is left of the relations between them is then
plain algebra, which the normal form does: Γ(a + 2)/Γ(a) becomes a(a + 1).

The home is a rung whose argument is positive, if there is one, so that no step crosses a pole.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, FunctionClass, S

from symprior.calculus.algebra.normal_form import AS_GAMMAS, normal, powers
from symprior.calculus.algebra.products import Powers
from symprior.core.building import bare, build, rewrite
from symprior.core.domain import Domain, per_domain
from symprior.core.parts import subexpressions
from symprior.special.record import Recurrence
from symprior.special.table import RECORDS

RECURRENCES: dict[FunctionClass, Recurrence] = {
    function: record.recurrence for function, record in RECORDS.items() if record.recurrence
}

# The most steps that a call is moved by.
_SYMBOLIC_REACH = 8
_NUMERICAL_REACH = 100


def simplified(expr: Expr, domain: Domain, shift: int = 0) -> Powers:
    """The normal form, after the recurrences of Γ, ψ and the Bessel functions have been used.

    `shift` moves the argument of ψ, or the order of a Bessel function, that the others are put in.
    """
    return _simplified(expr, shift, domain)


@per_domain
def _simplified(expr: Expr, shift: int, domain: Domain) -> Powers:
    if expr.has(*RECURRENCES, *AS_GAMMAS):
        expr = _aligned(expr, domain, shift)
    return powers(expr, domain)


class _Ladder(NamedTuple):
    """The calls whose argument, or order, is rest + fraction + a whole number."""

    function: FunctionClass
    rest: Expr
    fraction: Expr
    argument: Expr | None  # that they share, if they differ in their order


def _aligned(expr: Expr, domain: Domain, shift: int) -> Expr:
    """expr with each call put in terms of the home of its ladder."""
    # Inside these, symbols are bound or have narrower ranges than the domain gives.
    hidden = {node: sp.Dummy() for node in subexpressions(expr, sp.Integral, sp.Sum, sp.Piecewise)}
    expr = expr.xreplace(hidden)
    kinds = (*RECURRENCES, *AS_GAMMAS)
    expr = rewrite(expr, lambda e: normal(e, domain) if e.func in kinds else e)
    changes: dict[Expr, Expr] = {}
    for ladder, offsets in _ladders(expr).items():
        home = _home(ladder, sorted(offsets.values()), shift, domain)
        reach = _NUMERICAL_REACH if ladder.rest == 0 else _SYMBOLIC_REACH
        shifted = RECURRENCES[ladder.function].shifted
        for call, offset in offsets.items():
            if abs(offset - home) <= reach:
                changes[call] = shifted(build, int(offset - home), *map(bare, call.args))
    return expr.xreplace(changes).xreplace({dummy: node for node, dummy in hidden.items()})


def _ladders(expr: Expr) -> dict[_Ladder, dict[Expr, Expr]]:
    """The calls on each, with their offsets from its `rest`."""
    ladders: dict[_Ladder, dict[Expr, Expr]] = {}
    for call in subexpressions(expr, *RECURRENCES):
        recurrence = RECURRENCES[call.func]
        offset, rest = bare(call.args[recurrence.position]).as_coeff_Add()
        argument = call.args[-1] if recurrence.in_order else None
        ladders.setdefault(_Ladder(call.func, rest, offset % 1, argument), {})[call] = offset
    return ladders


def _home(ladder: _Ladder, offsets: list[Expr], shift: int, domain: Domain) -> Expr:
    """The offset of the call that the others are put in terms of."""
    recurrence = RECURRENCES[ladder.function]

    def is_off_poles(offset: Expr) -> bool:
        return recurrence.in_order or domain.positive(ladder.rest + offset)

    lowest = next(filter(is_off_poles, offsets), offsets[0])
    if ladder.rest == 0:
        if ladder.fraction == S.Half and recurrence.home_of_halves is not None:
            return recurrence.home_of_halves
        return lowest
    if not recurrence.is_movable:
        return lowest
    home = ladder.fraction if is_off_poles(ladder.fraction) else lowest
    if recurrence.in_order:
        return home - shift
    return home + shift
