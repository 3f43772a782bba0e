"""Special functions, in terms of those that a language has.

`Formulas` lowers the arguments. What has no spelling gives way to its record's definition.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import build
from symprior.core.symbols import Index
from symprior.exporting.lowering import Lowering
from symprior.exporting.program import Exprel, Log1pRatio, call, loop
from symprior.exporting.sizes import BESSELS, GAMMAS, INTEGRALS, WIDE
from symprior.special.additions import (
    BetaRegularized,
    Hyp1F1,
    Hyp2F1,
    HyperU,
    Phi,
    Pochhammer,
    ZetaDerivative,
)
from symprior.special.table import record_of

_LOW_ORDER = 10  # up to which a Bessel function is a float at any moderate argument
_ZETA_TERMS = 40  # that are added before the Euler-Maclaurin formula takes over
_ZETA_CORRECTIONS = 2


def special_value(node: Expr, to: Lowering) -> Expr:
    language, record = to.scope.language, record_of(node.func)
    if isinstance(node, Exprel):
        return call("exp", special_log(node, to))
    if isinstance(node, Log1pRatio):
        return call("log1p_ratio", to.value(node.args[0]))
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
    if isinstance(node, INTEGRALS) and (log := _by_its_integral(node, to)) is not None:
        return call("exp", log)
    if language.has(name):
        return call(name, *map(to.value, arguments))
    if language.has(f"whole_{name}") and arguments[0].is_Integer:
        return call(f"whole_{name}", *map(to.value, arguments))
    if isinstance(node, INTEGRALS):
        raise language.lacks(f"the function {name} at such parameters")
    if isinstance(node, WIDE) and (to.domain.nonnegative(node) or not isinstance(node, GAMMAS)):
        return call("exp", to.log(node))
    if isinstance(node, sp.loggamma):
        return call("log_gamma", to.value(arguments[0]))
    if record.definition:
        return to.value(record.definition.formula(build, *arguments))
    raise language.lacks(f"the function {name}")


def special_log(node: Expr, to: Lowering) -> Expr:
    """The logarithm of the size of one of `WIDE`."""
    language, record = to.scope.language, record_of(node.func)
    *parameters, z = node.args
    if isinstance(node, Exprel):
        return call("log_exprel", to.value(z))
    assert record is not None
    if isinstance(node, BetaRegularized):
        return call("log_beta_p", *map(to.value, node.args))
    if isinstance(node, INTEGRALS):
        return _log_of_hypergeometric(node, to)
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
        return _log_of_scaled_bessel(node, to) + BESSELS[node.func] * to.value(z)
    (shape,) = parameters
    if not to.domain.positive(shape):
        if isinstance(node, sp.uppergamma) and to.domain.positive(z):
            tricomi = call("log_hyperu", 1, to.value(1 + shape), to.value(z))
            return tricomi + to.value(shape) * to.log(z) - to.value(z)
        raise language.lacks("an incomplete gamma function whose shape may not be positive")
    share = "log_gamma_q" if isinstance(node, sp.uppergamma) else "log_gamma_p"
    return call(share, to.value(shape), to.value(z)) + _log_gamma(shape, to)


def _log_gamma(z: Expr, to: Lowering) -> Expr:
    return to.value(sp.loggamma(z, evaluate=False))


def _log_of_hypergeometric(node: Expr, to: Lowering) -> Expr:
    log = _by_its_integral(node, to)
    if log is not None:
        return log
    if isinstance(node, Hyp1F1) and to.domain.positive(node.args[2]):
        a, b, z = node.args  # by Kummer's transformation, which takes out the exponential
        rest = special_value(Hyp1F1(b - a, b, -z, evaluate=False), to)
        return to.value(z) + call("log", call("abs", rest))
    return call("log", call("abs", special_value(node, to)))


def _by_its_integral(node: Expr, to: Lowering) -> Expr | None:
    """Its logarithm, if the parameters are known to make Euler's or Laplace's integral finite."""

    def are_positive(*quantities: Expr) -> bool:
        return all(map(to.domain.positive, quantities))

    *parameters, z = node.args
    if isinstance(node, sp.expint) and are_positive(z):
        return call("log_hyperu", 1, to.value(2 - parameters[0]), to.value(z)) - to.value(z)
    if isinstance(node, HyperU) and are_positive(parameters[0]):
        return call("log_hyperu", *map(to.value, node.args))
    if isinstance(node, Hyp1F1) and are_positive(parameters[0], parameters[1] - parameters[0]):
        return call("log_hyp1f1", *map(to.value, node.args))
    if isinstance(node, Hyp2F1):
        first, second, c = parameters
        for a, b in ((first, second), (second, first)):
            if are_positive(b, c - b, 1 - z):
                return call("log_hyp2f1", *map(to.value, (a, b, c, z)))
    return None


def has_low_order(bessel: Expr) -> bool:
    order = bessel.args[0]
    return bool(order.is_Rational and abs(order) <= _LOW_ORDER)


def scaled_bessel(node: Expr, to: Lowering) -> Expr:
    """Without its exponential."""
    name, arguments = _bessel_call(node, to)
    if has_low_order(node) and to.scope.language.has(name):
        return call(name, *arguments)
    return call("exp", call(f"log_{name}", *arguments))


def _log_of_scaled_bessel(node: Expr, to: Lowering) -> Expr:
    name, arguments = _bessel_call(node, to)
    if has_low_order(node) and to.scope.language.has(name):
        return call("log", call(name, *arguments))
    return call(f"log_{name}", *arguments)


def _bessel_call(node: Expr, to: Lowering) -> tuple[str, list[Expr]]:
    language, (order, z) = to.scope.language, node.args
    name = node.func.__name__
    if not to.domain.nonnegative(z):
        raise language.lacks(f"the function {name} at what may be negative")
    if name == "besseli" and not to.domain.positive(order + 1):
        if not to.domain.is_integer(order):
            raise language.lacks("the function besseli of an order that may be below -1")
        order = sp.Abs(order)  # I₋ₙ = Iₙ
    return f"{name}_scaled", [to.value(order), to.value(z)]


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
