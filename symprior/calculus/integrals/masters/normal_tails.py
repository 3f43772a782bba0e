"""Master integrals of Φ, erf and erfc. Each of those is T(x) = m + s Φ(cx + d), for numbers m, s.

Against an exponential, T is integrated by parts, which leaves a Gaussian integral. Against a
Gaussian, the integral is the chance that normal variables fall in a half-plane or in a wedge.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.monomials import terms
from symprior.calculus.integrals.kernels import Found, Kernel
from symprior.calculus.integrals.masters.formulas import A, B, C, D, L, all_positive, differentiated
from symprior.calculus.integrals.masters.gaussian import (
    gaussian_integral,
    whole_mass,
    with_powers_of_x,
)
from symprior.calculus.integrals.methods import Rule
from symprior.core.building import build, substitute
from symprior.core.parts import linear
from symprior.special.additions import Phi
from symprior.special.table import record_of

_HIGHEST_DEGREE = 12  # power of x


class _Tail(NamedTuple):
    """base = m + s Φ(cx + d)."""

    base: Expr
    m: Expr
    s: Expr
    c: Expr
    d: Expr

    @property
    def middle(self) -> Expr:
        """Its value where Φ is 1/2."""
        return self.m + S.Half * self.s


def skew_gaussian_integral(k: Kernel) -> Found | None:
    """∫ e^(-ax² + bx) Φ(cx + d) over the line = M Φ((2ad + bc)/√(2a(2a + c²))).

    This is the chance that one normal variable exceeds another.
    """
    tails = _tails(k, [k.x, k.x**2])
    if len(tails) != 1 or not k.where.is_line or k.rate(k.x**2) == 0:
        return None
    (tail,) = tails
    share = Phi((2 * A * D + B * C) / (sp.sqrt(2) * sp.sqrt(A) * sp.sqrt(2 * A + C**2)))
    return with_powers_of_x(whole_mass() * (tail.m + tail.s * share), {C: tail.c, D: tail.d}, k)


def wedge_integral(k: Kernel) -> Found | None:
    """Of xⁿ e^(-ax²) with tails that have d = 0: two over the line, or one over (0, ∞).

    Each tail is its middle plus s times the odd function H(cx) = Φ(cx) - 1/2. Over (0, ∞),

        ∫ e^(-ax²) H(cx) = atan(c/√(2a))/(2√(πa))        ∫ x e^(-ax²) H(cx) = c/(4a √(2a + c²))
        ∫ e^(-ax²) H(cx) H(c'x) = asin(cc'/√((2a + c²)(2a + c'²)))/(4√(πa))

    and each -∂/∂a brings an x².
    """
    tails = _tails(k, [k.x**2])
    is_a_wedge = k.where.is_line if len(tails) == 2 else len(tails) == 1 and k.is_over_positives
    if not is_a_wedge or not k.rates or any(tail.d != 0 for tail in tails):
        return None
    pairs, is_odd = divmod(int(k.exponent(k.x)), 2)
    root = sp.sqrt(sp.pi) * sp.sqrt(A)
    if is_odd:
        plain = 1 / (2 * A)
        with_one = C / (4 * A * sp.sqrt(2 * A + C**2))
    else:
        plain = sp.pi / (2 * root)
        with_one = sp.atan(C / (sp.sqrt(2) * sp.sqrt(A))) / (2 * root)
    first, second = tails[0], tails[-1]
    if len(tails) == 1:
        formula = first.middle * plain + first.s * with_one
    elif is_odd:
        with_other = with_one.xreplace({C: D})
        formula = 2 * (second.middle * first.s * with_one + first.middle * second.s * with_other)
    else:
        with_two = sp.asin(C * D / (sp.sqrt(2 * A + C**2) * sp.sqrt(2 * A + D**2))) / (4 * root)
        formula = 2 * (first.middle * second.middle * plain + first.s * second.s * with_two)
    a = -k.rate(k.x**2)
    derived = (-1) ** pairs * differentiated(formula, {A: pairs})
    value = substitute(derived, {A: a, C: first.c, D: second.c})
    return Found(value, Rule.GAUSSIAN_INTEGRAL, needs=all_positive(a))


def tail_by_parts(k: Kernel) -> Found | None:
    """∫ G' T = [G T] - s c ∫ G φ(cx + d), where G' is xⁿ e^(bx).

    At an infinite end, T falls to 0 faster than any exponential, or else G has to.
    """
    tails = _tails(k, [k.x])
    if len(tails) != 1:
        return None
    ((base, m, s, c, d),) = tails
    x, n, b = k.x, int(k.exponent(k.x)), k.rate(k.x)
    if not k.domain.sign(c):
        return None
    if b == 0:
        primitive = x ** (n + 1) / (n + 1)
    else:
        primitive = substitute(differentiated(sp.exp(B * L) / B, {B: n}), {B: b, L: x})
    value = S.Zero
    decays = []
    for way, end in k.ends:
        if not end.is_infinite:
            value += way * substitute(primitive * base, {x: end})
        elif (m + s if k.domain.positive(way * c) else m) != 0:
            decays.append(-way * b)
    slope = s * c * build(sp.exp, -((c * x + d) ** 2) / 2) / sp.sqrt(2 * sp.pi)
    for monomial, weight in terms(primitive * slope, [x], k.domain).items():
        part = gaussian_integral(Kernel.of(monomial, x, k.domain))
        if part is None:
            return None
        value -= weight * part.value
    return Found(value.xreplace({Phi(0): S.Half}), Rule.BY_PARTS, needs=all_positive(*decays))


def _tails(k: Kernel, statistics: list[Expr]) -> list[_Tail]:
    """The tails, each as often as its power, if the rest is xⁿ and exponentials of these."""
    n = k.exponent(k.x)
    if not (n.is_Integer and 0 <= n <= _HIGHEST_DEGREE and k.only(k.bases, statistics, logs=False)):
        return []
    tails = []
    for base in k.bases:
        if base == k.x:
            continue
        tail = _as_tail(base, k.x)
        if tail is None or k.exponent(base) not in (1, 2):
            return []
        tails += [tail] * int(k.exponent(base))
    return tails


def _as_tail(base: Expr, x: Symbol) -> _Tail | None:
    """A sum such as 1 + erf x is one tail. Apart, its terms might each diverge."""
    number, varying = base.as_coeff_Add()
    weight, call = varying.as_coeff_Mul()
    record = record_of(call.func)
    if record is None or record.as_phi is None:
        return None
    line = linear(call.args[0], x)
    if line is None:
        return None
    m, s, scale = record.as_phi
    intercept, slope = line
    return _Tail(base, number + weight * m, weight * s, scale * slope, scale * intercept)
