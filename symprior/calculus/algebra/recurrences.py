"""The normal form under the recurrences of special functions, and the signs that it shows."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import (
    AS_GAMMAS,
    Powers,
    merged_terms,
    normal,
    powers,
    separate,
    settled,
)
from symprior.core.domain import Domain, UnknownSignError, per_domain
from symprior.core.expressions import bare, build, rewrite, subexpressions
from symprior.core.nodes import free
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from symprior.special.record import Recurrence
from symprior.special.table import RECORDS

RECURRENCES: dict[Any, Recurrence] = {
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

    function: Any
    rest: Expr
    fraction: Expr
    argument: Expr | None  # that they share, if they differ in their order


def _aligned(expr: Expr, domain: Domain, shift: int) -> Expr:
    """Γ(a + 2) beside Γ(a) becomes a(a + 1)Γ(a), and likewise for the others."""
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
    return home - shift if recurrence.in_order else home + shift


def is_zero(expr: Expr, domain: Domain) -> bool:
    return bool(simplified(expr, domain).number == 0)


def decide(expr: Expr, domain: Domain) -> int:
    """The sign of expr. UnknownSignError names the irreducible factor that leaves it open."""
    expr = domain.resolve(expr)
    if expr.is_Rational:
        return int(sp.sign(expr))
    product = simplified(expr, domain)
    sign = domain.sign(product.number)
    for base, exponent in product.exponents.items():
        signs = domain.signs(base)
        if not domain.positive(exponent):
            signs &= NONZERO
        if signs == ZERO:
            return 0
        if not (exponent.is_Integer and exponent.is_odd):
            signs = POSITIVE | signs & ZERO
        if signs not in (NEGATIVE, POSITIVE):
            raise UnknownSignError(base.args[0] if isinstance(base, sp.Abs) else base)
        sign *= -1 if signs == NEGATIVE else 1
    return sign


def compare(a: Expr, b: Expr, domain: Domain) -> int:
    """The sign of a - b, where either may be infinite."""
    if a == b:
        return 0
    return decide(a if a.is_infinite else -b if b.is_infinite else a - b, domain)


def terms(
    expr: Expr, variables: Collection[Symbol], domain: Domain, keep: Collection[Expr] = ()
) -> dict[Expr, Expr]:
    """expr as {monomial in the variables: coefficient}. Bases in `keep` are not expanded."""

    def opens(base: Expr) -> bool:
        return bool(base.is_Add and base not in keep and not free(base).isdisjoint(variables))

    found: dict[Expr, list[Expr]] = {}
    waiting = [expr]
    while waiting:
        term = waiting.pop()
        factors = sp.Mul.make_args(term)
        if (inner := next(filter(opens, factors), None)) is not None:
            rest = sp.Mul(*(f for f in factors if f is not inner))
            waiting += [rest * part for part in inner.args]
            continue
        if free(term).isdisjoint(variables):
            found.setdefault(S.One, []).append(term)
            continue
        products, pending = [], [powers(term, domain)]
        while pending:
            product = pending.pop()
            base = next(
                (
                    b
                    for b, e in product.exponents.items()
                    if opens(b) and e.is_Integer and 0 < e <= 40
                ),
                None,
            )
            if base is None:
                products.append(product)
            else:
                lower = product * Powers(S.One, {base: S.NegativeOne})
                pending = merged_terms(
                    [*(lower * powers(part, domain) for part in base.args), *pending]
                )
        for product in products:
            constant, varying = separate(settled(product), variables)
            found.setdefault(varying.expr, []).append(constant.expr)
    totals = {monomial: sp.Add(*parts) for monomial, parts in found.items()}
    kept = [m for m, c in totals.items() if c != 0 and not (c.is_Add and is_zero(c, domain))]
    return {m: totals[m] for m in sorted(kept, key=sp.default_sort_key)}
