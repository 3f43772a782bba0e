"""How special functions behave where Taylor's theorem does not apply.

Each rule gives (formula in z, the order of what it leaves out), or None.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.recurrences import decide
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import bare, typed
from symprior.special.additions import BetaRegularized, Phi, ZetaDerivative

Expansion = tuple[Expr, Expr] | None

HYPERBOLIC: dict[Any, Callable[[Expr], Expr]] = {
    sp.cosh: lambda z: (sp.exp(z) + sp.exp(-z)) / 2,
    sp.sinh: lambda z: (sp.exp(z) - sp.exp(-z)) / 2,
    sp.tanh: lambda z: (sp.exp(2 * z) - 1) / (sp.exp(2 * z) + 1),
    sp.tan: lambda z: sp.sin(z) / sp.cos(z),
}

_RESPELT: dict[Any, Callable[..., Expr]] = {
    **HYPERBOLIC,
    sp.factorial: lambda n: sp.gamma(n + 1),
    sp.binomial: lambda n, k: sp.gamma(n + 1) / (sp.gamma(k + 1) * sp.gamma(n - k + 1)),
    sp.beta: lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b),
    sp.loggamma: lambda z: sp.log(sp.gamma(z)),
    sp.harmonic: lambda n: sp.polygamma(0, n + 1) + sp.EulerGamma,
    sp.asinh: lambda z: sp.log(z + sp.sqrt(z**2 + 1)),
    sp.acosh: lambda z: sp.log(z + sp.sqrt(z**2 - 1)),
    sp.atanh: lambda z: sp.log((1 + z) / (1 - z)) / 2,
    sp.asin: lambda z: 2 * sp.atan(z / (1 + sp.sqrt(1 - z**2))),
    sp.acos: lambda z: sp.pi / 2 - sp.asin(z),
    sp.erf: lambda z: 1 - sp.erfc(z, evaluate=False),
    sp.expint: lambda n, z: z ** (n - 1) * sp.uppergamma(1 - n, z, evaluate=False),
    Phi: lambda z: sp.erfc(-z / sp.sqrt(2), evaluate=False) / 2,
}


def respelt(call: Expr) -> Expr | None:
    """The function in terms of more basic ones."""
    return _RESPELT[call.func](*call.args) if call.func in _RESPELT else None


def _stirling(z: Symbol, depth: int) -> Expr:
    """log Γ(z), up to O(z^(1 - 2 depth))."""
    tail = (sp.bernoulli(2 * k) / (2 * k * (2 * k - 1) * z ** (2 * k - 1)) for k in range(1, depth))
    return (z - S.Half) * sp.log(z) - z + sp.log(2 * sp.pi) / 2 + sp.Add(*tail)


def _scaled(head: Expr, weight: Callable[[int], Expr], step: Expr, depth: int) -> Expansion:
    return head * sp.Add(*(weight(k) * step**k for k in range(depth))), head * step**depth


def at_infinity(call: Expr, z: Symbol, sign: int, depth: int) -> Expansion:
    kind, first = call.func, bare(call.args[0])
    if kind is sp.atan:
        return sign * sp.pi / 2 - sp.Add(
            *((-1) ** k / ((2 * k + 1) * z ** (2 * k + 1)) for k in range(depth))
        ), z ** (-2 * depth - 1)
    if kind in (sp.sin, sp.cos):
        return S.Zero, S.One
    if kind in (sp.floor, sp.ceiling):
        return z, S.One
    if kind is sp.erfc:
        tail = _scaled(
            sp.exp(-(z**2)) / (z * sp.sqrt(sp.pi)), lambda k: sp.rf(S.Half, k), -1 / z**2, depth
        )
        return tail and (1 - sign + tail[0], tail[1])
    if sign < 0 or (len(call.args) > 1 and first == z):
        return None
    if kind is sp.gamma:
        head = sp.exp(_stirling(z, depth), evaluate=False)
        return head, sp.Mul(head, z ** (1 - 2 * depth), evaluate=False)
    if kind is sp.polygamma:
        return sp.expand(_stirling(z, depth).diff(z, first + 1)), z ** (-2 * depth - first)
    if kind is sp.zeta:
        return sp.Add(*(sp.Integer(k) ** -z for k in range(1, depth + 1))), sp.Integer(
            depth + 1
        ) ** -z
    if kind is ZetaDerivative:
        return sp.Add(
            *((-sp.log(k)) ** first * sp.Integer(k) ** -z for k in range(2, depth + 2))
        ), sp.Integer(depth + 2) ** -z
    if kind in (sp.besseli, sp.besselk):
        way = 1 if kind is sp.besseli else -1
        head = sp.exp(way * z) / sp.sqrt(2 * z * sp.pi**way)
        return _scaled(
            head,
            lambda k: sp.rf(S.Half - first, k) * sp.rf(S.Half + first, k) / sp.factorial(k),
            way / (2 * z),
            depth,
        )
    if kind in (sp.uppergamma, sp.lowergamma):
        tail = _scaled(z ** (first - 1) * sp.exp(-z), lambda k: sp.ff(first - 1, k), 1 / z, depth)
        return (
            tail
            if kind is sp.uppergamma or not tail
            else (sp.gamma(call.args[0]) - tail[0], tail[1])
        )
    return None


def near_singularity(call: Expr, z: Symbol, centre: Expr, depth: int, domain: Domain) -> Expansion:
    """The rule at a finite point, or None where the function is analytic."""
    kind, first = call.func, bare(call.args[0])
    if kind in (sp.gamma, sp.polygamma):
        if decide(centre, domain) > 0:
            return None
        if not centre.is_Rational and decide(centre, domain) < 0:
            raise UndecidedError(f"The gamma function may have a pole at {typed(centre)}.")
        if kind is sp.gamma:
            return sp.gamma(z + 1) / z, S.Zero
        return sp.polygamma(first, z + 1) - (-1) ** first * sp.factorial(first) / z ** (
            first + 1
        ), S.Zero
    if kind in (sp.zeta, ZetaDerivative) and decide(centre - 1, domain) == 0:
        laurent = 1 / (z - 1) + sp.EulerGamma
        return (laurent, z - 1) if kind is sp.zeta else (laurent.diff(z, first), S.One)
    if kind in (sp.floor, sp.ceiling):
        raise UndecidedError("A rounded quantity has no expansion.")
    if first == z or kind not in (
        sp.besseli,
        sp.besselk,
        sp.lowergamma,
        sp.uppergamma,
        BetaRegularized,
    ):
        return None
    if kind is BetaRegularized and decide(centre - 1, domain) == 0:
        return 1 - BetaRegularized(call.args[1], first, 1 - z), S.Zero
    if decide(centre, domain):
        return None
    if kind is sp.besseli:
        return _scaled(
            (z / 2) ** first,
            lambda k: 1 / (sp.factorial(k) * sp.gamma(first + k + 1)),
            z**2 / 4,
            depth,
        )
    if kind is sp.besselk:
        order = decide(first, domain) * first
        if order == 0:
            return -sp.log(z / 2) - sp.EulerGamma, z
        return sp.gamma(order) / 2 * (2 / z) ** order, z**-order * (z + z**order)
    if kind is BetaRegularized:
        b = call.args[1]
        return _scaled(
            z**first / sp.beta(first, b),
            lambda k: sp.rf(1 - b, k) / (sp.factorial(k) * (first + k)),
            z,
            depth,
        )
    if kind is sp.uppergamma and decide(first, domain) <= 0:
        return (
            (-sp.log(z) - sp.EulerGamma, z)
            if decide(first, domain) == 0
            else (-(z**first) / first, z ** (first + 1) * sp.log(z) + 1)
        )
    lower = _scaled(z**first, lambda k: 1 / (sp.factorial(k) * (first + k)), -z, depth)
    return (
        lower
        if kind is sp.lowergamma or not lower
        else (sp.gamma(call.args[0]) - lower[0], lower[1])
    )
