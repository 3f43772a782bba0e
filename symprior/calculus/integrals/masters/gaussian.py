"""Master integrals against e^(-ax² + bx).

Over the line this has the mass M = √(π/a) exp(b²/4a), and is M times the density of a normal X with
mean b/2a and variance 1/2a. So each integral is M times an expectation, and xⁿ comes from ∂ⁿ/∂bⁿ.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.integrals.kernels import Found, Kernel
from symprior.calculus.integrals.masters.formulas import (
    A,
    B,
    C,
    D,
    L,
    U,
    all_positive,
    differentiated,
)
from symprior.calculus.integrals.methods import Rule
from symprior.core.building import substitute
from symprior.special.additions import Phi


def whole_mass() -> Expr:
    """M, the integral over the line."""
    return sp.sqrt(sp.pi) / sp.sqrt(A) * sp.exp(B**2 / (4 * A))


def gaussian_integral(k: Kernel) -> Found | None:
    """∫ e^(-ax² + bx) over (l, u) = M (Φ(z(u)) - Φ(z(l))), with z(x) = √(2a) (x - b/2a)."""
    degree = k.degree()
    a = -k.rate(k.x**2)
    if degree is None or a == 0 or not k.only([k.x], [k.x, k.x**2]):
        return None
    if k.rate(k.x) == 0 and k.is_over_positives:
        shape = sp.Rational(degree + 1, 2)
        value = sp.gamma(shape) / (2 * a**shape)
        return Found(value, Rule.GAUSSIAN_INTEGRAL, needs=all_positive(a))
    return with_powers_of_x(whole_mass() * _share_of_range(k), {L: k.lower, U: k.upper}, k)


def _share_of_range(k: Kernel) -> Expr:
    below, above = ((end - B / (2 * A)) * sp.sqrt(2) * sp.sqrt(A) for end in (L, U))
    if k.lower == -sp.oo and k.upper == sp.oo:
        return S.One
    if k.lower == -sp.oo:
        return Phi(above)
    if k.upper == sp.oo:
        return Phi(-below)
    return Phi(above) - Phi(below)


def gaussian_wave_integral(k: Kernel) -> Found | None:
    """∫ e^(-ax² + bx) cos(wx + φ) over the line = M exp(-w²/4a) cos(φ + bw/2a), and so for sin."""
    factor = k.call_of_a_line(sp.cos, sp.sin)
    if factor is None or not _is_moment_of(factor.base, k):
        return None
    wave, phase, w = factor
    amplitude = sp.sqrt(sp.pi / A) * sp.exp((B**2 - C**2) / (4 * A))
    return with_powers_of_x(amplitude * wave.func(D + B * C / (2 * A)), {C: w, D: phase}, k)


def half_gaussian_wave_integral(k: Kernel) -> Found | None:
    """Over (0, ∞), ∫ e^(-ax²) cos wx = M exp(-w²/4a)/2, and the sine has erfi(w/2√a) times that.

    Each ∂/∂w brings an x, and moves the phase on by a quarter of a turn.
    """
    factor = k.call_of_a_line(sp.cos, sp.sin)
    if factor is None or not k.is_over_positives or not k.rates:
        return None
    wave, phase, w = factor
    n = k.exponent(k.x)
    if not (n.is_Integer and n >= 0 and k.only([k.x, wave], [k.x**2], logs=False)):
        return None
    phase -= n * sp.pi / 2
    of_cosine = sp.sqrt(sp.pi) / (2 * sp.sqrt(A)) * sp.exp(-(C**2) / (4 * A))
    of_sine = of_cosine * sp.erfi(C / (2 * sp.sqrt(A)))
    even, odd = (differentiated(formula, {C: int(n)}) for formula in (of_cosine, of_sine))
    a = -k.rate(k.x**2)
    value = wave.func(phase) * even + wave.func(phase + sp.pi / 2) * odd
    return Found(substitute(value, {A: a, C: w}), Rule.GAUSSIAN_INTEGRAL, needs=all_positive(a))


def _is_moment_of(call: Expr, k: Kernel) -> bool:
    """Whether the kernel is xⁿ · call · e^(-ax² + bx) over the line."""
    n = k.exponent(k.x)
    if not (n.is_Integer and n >= 0 and k.where.is_line and k.rate(k.x**2) != 0):
        return False
    return k.only([k.x, call], [k.x, k.x**2], logs=False)


def with_powers_of_x(formula: Expr, others: dict[Symbol, Expr], k: Kernel) -> Found:
    a = -k.rate(k.x**2)
    derived = differentiated(formula, {B: int(k.exponent(k.x))})
    value = substitute(derived, {A: a, B: k.rate(k.x), **others})
    return Found(value.xreplace({Phi(0): S.Half}), Rule.GAUSSIAN_INTEGRAL, needs=all_positive(a))
