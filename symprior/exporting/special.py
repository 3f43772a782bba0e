"""Special functions, in terms of those that a language has.

`Formulas` lowers the arguments. What has no spelling gives way to its record's definition.
"""

from typing import Protocol

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.symbols import Index
from symprior.exporting.program import call, loop
from symprior.exporting.scope import Scope
from symprior.special.additions import Phi, Pochhammer, ZetaDerivative
from symprior.special.table import record_of

GAMMAS = (sp.gamma, sp.factorial, sp.binomial, sp.beta, Pochhammer)
BESSELS = {sp.besseli: 1, sp.besselk: -1}  # the power of eᶻ with which each grows
# These can leave the range of a float, and each has a logarithm of its own.
WIDE = (*GAMMAS, *BESSELS, sp.erfc, Phi, sp.uppergamma, sp.lowergamma, sp.cosh, sp.sinh)

_ZETA_TERMS = 40  # that are added before the Euler-Maclaurin formula takes over
_ZETA_CORRECTIONS = 2


class Lowering(Protocol):
    scope: Scope
    domain: Domain

    def value(self, expr: Expr) -> Expr: ...

    def log(self, expr: Expr) -> Expr: ...


def special_value(node: Expr, to: Lowering) -> Expr:
    language, record = to.scope.language, record_of(node.func)
    if record is None:
        raise language.lacks(type(node).__name__)
    name, arguments = next(iter(record.names), node.func.__name__), list(node.args)
    if isinstance(node, sp.Max | sp.Min):
        first, *others = map(to.value, arguments)
        for other in others:
            first = call(name, first, other)
        return first
    if isinstance(node, sp.polygamma) and arguments[0] in (0, 1):
        return call("trigamma" if arguments[0] else "digamma", to.value(arguments[1]))
    if isinstance(node, ZetaDerivative):
        return _zeta(int(arguments[0]), arguments[1], S.One, to)
    if isinstance(node, sp.zeta):
        arguments = [*arguments, S.One][:2]
        if not language.has(name):
            return _zeta(0, arguments[0], arguments[1], to)
    if language.has(name):
        return call(name, *map(to.value, arguments))
    if language.has(f"whole_{name}") and arguments[0].is_Integer:
        return call(f"whole_{name}", *map(to.value, arguments))
    if isinstance(node, WIDE) and (to.domain.nonnegative(node) or not isinstance(node, GAMMAS)):
        return call("exp", to.log(node))
    if isinstance(node, sp.loggamma):
        return call("log_gamma", to.value(arguments[0]))
    if record.definition and not isinstance(node, sp.expint):
        return to.value(record.definition.formula(build, *arguments))
    raise language.lacks(f"the function {name}")


def special_log(node: Expr, to: Lowering) -> Expr:
    """The logarithm of the size of one of `WIDE`."""
    language, record = to.scope.language, record_of(node.func)
    assert record is not None
    *parameters, z = node.args
    if isinstance(node, sp.beta) and language.has("log_beta"):
        return call("log_beta", *map(to.value, node.args))
    if isinstance(node, Pochhammer):
        return to.log(sp.gamma(parameters[0] + z)) - to.log(sp.gamma(parameters[0]))
    if record.gamma_factors:
        pairs = record.gamma_factors(*node.args)
        return sp.Add(*(way * _log_gamma(argument, to) for argument, way in pairs))
    if isinstance(node, Phi):
        return call("log_Phi", to.value(z))
    if isinstance(node, sp.erfc):
        return to.log(S(2)) + call("log_Phi", to.value(-sp.sqrt(2) * z))
    if isinstance(node, sp.cosh | sp.sinh):
        size = to.value(z if to.domain.nonnegative(z) else sp.Abs(z))
        near_one = "log1p_exp" if isinstance(node, sp.cosh) else "log1m_exp"
        return size + call(near_one, -2 * size) - to.log(S(2))
    if node.func in BESSELS:
        return call("log", scaled_bessel(node, to)) + BESSELS[node.func] * to.value(z)
    (shape,) = parameters
    if not to.domain.positive(shape):
        raise language.lacks("an incomplete gamma function whose shape may not be positive")
    share = "log_gamma_q" if isinstance(node, sp.uppergamma) else "log_gamma_p"
    return call(share, to.value(shape), to.value(z)) + _log_gamma(shape, to)


def _log_gamma(z: Expr, to: Lowering) -> Expr:
    return to.value(sp.loggamma(z, evaluate=False))


def scaled_bessel(node: Expr, to: Lowering) -> Expr:
    """Without its exponential."""
    language, (order, z) = to.scope.language, node.args
    name = node.func.__name__
    if not to.domain.nonnegative(z):
        raise language.lacks(f"the function {name} at what may be negative")
    if language.has(f"{name}_scaled") and (name == "besselk" or to.domain.positive(order + 1)):
        return call(f"{name}_scaled", to.value(order), to.value(z))
    if language.has(f"whole_{name}") and order.is_Integer:
        return call(f"whole_{name}", order, to.value(z)) * call("exp", to.value(z))
    raise language.lacks(f"the function {name} of this order")


def _zeta(order: int, s: Expr, shift: Expr, to: Lowering) -> Expr:
    """A derivative of Σ (k + shift)⁻ˢ over k ≥ 0, as the first terms and a formula for the rest."""
    t, end = Symbol("t"), shift + _ZETA_TERMS
    rest = end / (t - 1) + S.Half
    for k in range(2, 2 * _ZETA_CORRECTIONS + 1, 2):
        rising = sp.Mul(*(t + j for j in range(k - 1)))
        rest += sp.bernoulli(k) / sp.factorial(k) * sp.expand(rising) / end ** (k - 1)
    for _ in range(order):
        rest = rest.diff(t) - sp.log(end) * rest
    exponent = to.value(s)
    with to.scope.looping(Index("k")) as k:
        base = k + to.value(shift - 1)
        head = loop("sum", (-call("log", base)) ** order * base**-exponent, k, S(_ZETA_TERMS))
    tail = to.value(sp.expand(rest, deep=True, multinomial=False).subs(t, s))
    return to.scope.named(f"zeta{order or ''}", head + tail * to.value(end) ** -exponent)
