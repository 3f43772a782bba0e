"""The normal form under the recurrences of special functions, and the signs that it shows."""

from collections.abc import Collection
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import (
    AS_GAMMAS,
    Powers,
    gamma,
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


def simplified(expr: Expr, domain: Domain, shift: int = 0) -> Powers:
    """The normal form, after the recurrences of Γ, ψ and the Bessel functions have been used.

    `shift` moves the argument of ψ, or the order of a Bessel function, that the others are put in.
    """
    return _simplified(expr, shift, domain)


@per_domain
def _simplified(expr: Expr, shift: int, domain: Domain) -> Powers:
    if expr.has(sp.gamma, sp.polygamma, sp.besseli, sp.besselk, *AS_GAMMAS):
        expr = _aligned(expr, domain, shift)
    return powers(expr, domain)


def _aligned(expr: Expr, domain: Domain, shift: int) -> Expr:
    """Γ(a + 2) beside Γ(a) becomes a(a + 1)Γ(a), and likewise for the others."""
    kinds = (sp.gamma, sp.polygamma, sp.besseli, sp.besselk)
    hidden = {node: sp.Dummy() for node in subexpressions(expr, sp.Integral, sp.Sum, sp.Piecewise)}
    expr = expr.xreplace(hidden)
    expr = rewrite(expr, lambda e: normal(e, domain) if e.func in (*kinds, *AS_GAMMAS) else e)
    classes: dict[Any, dict[Expr, Expr]] = {}
    for call in subexpressions(expr, *kinds):
        bessel = isinstance(call, sp.besseli | sp.besselk)
        offset, rest = bare(call.args[0 if bessel else -1]).as_coeff_Add()
        classes.setdefault((call.func, rest, offset % 1, call.args[1] if bessel else None), {})[
            call
        ] = offset
    changes: dict[Expr, Expr] = {}
    for (kind, rest, fraction, argument), calls in classes.items():
        offsets = sorted(calls.values())
        usable = [c for c in offsets if argument is not None or domain.positive(rest + c)]
        home = (usable or offsets)[0]
        if kind is sp.polygamma and rest == 0 and fraction == S.Half:
            home = S.Half
        elif kind is sp.besseli and rest == 0 and fraction == S.Half:
            home = -S.Half
        elif kind is not sp.gamma and rest != 0:
            home = (
                fraction if argument is not None or domain.positive(rest + fraction) else home
            ) + shift * (1 if argument is None else -1)
        reach = 8 if rest != 0 else 100
        changes |= {
            call: _shifted(call, int(c - home))
            for call, c in calls.items()
            if abs(c - home) <= reach
        }
    return expr.xreplace(changes).xreplace({dummy: node for node, dummy in hidden.items()})


def _shifted(call: Expr, steps: int) -> Expr:
    """The call in terms of the one whose argument (or order) is less by `steps`."""
    if isinstance(call, sp.besseli | sp.besselk):
        if steps in (0, 1):
            return _elementary(call)
        (order, z), toward = call.args, -1 if steps > 0 else 1
        way = toward * (1 if isinstance(call, sp.besseli) else -1)
        far, near = (_shifted(call.func(order + k * toward, z), steps + k * toward) for k in (2, 1))
        return far + way * 2 * (order + toward) / z * near
    home = bare(call.args[-1]) - steps
    between, way = [home + k for k in range(min(steps, 0), max(steps, 0))], sp.sign(steps)
    if isinstance(call, sp.gamma):
        return gamma(home) * sp.Mul(*between) ** way
    n = call.args[0]
    start = (
        (-1) ** (n + 1) * sp.factorial(n) * (2 ** (n + 1) - 1) * sp.zeta(n + 1)
        if home == S.Half and n
        else build(sp.polygamma, n, home)
    )
    return start + way * (-1) ** n * sp.factorial(n) * sp.Add(*(z ** (-n - 1) for z in between))


def _elementary(bessel: Expr) -> Expr:
    order, z = bessel.args
    function = {S.Half: sp.sinh, -S.Half: sp.cosh}.get(order)
    if function is None or not isinstance(bessel, sp.besseli):
        return bessel
    return sp.sqrt(2 / sp.pi) * function(z) / sp.sqrt(z)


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
