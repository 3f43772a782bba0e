"""The integral over a period of a function of cos(x - μ) and sin(x - μ).

Any period gives the same integral, so μ is shifted away, and the masters are tried on (-π, π).
There, what is odd in the sine adds nothing, and what is even is a function of the cosine. If that
is rational, its partial fractions are masters. Last, t = tan(x/2) gives an integral over the line:

    cos x = (1 - t²)/(1 + t²)        sin x = 2t/(1 + t²)        dx = 2 dt/(1 + t²)
"""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.normal_form import normal, opened_angles, powers
from symprior.calculus.integrals.kernels import Found, combined
from symprior.calculus.integrals.methods import Rule
from symprior.calculus.integrals.rational import partial_fractions
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import linear, split, subexpressions
from symprior.core.ranges import Range

Search = Callable[[Expr, Symbol, Domain, int], Found | None]


def over_a_period(f: Expr, x: Symbol, domain: Domain, depth: int, search: Search) -> Found | None:
    shifted = _without_phase(f, x, domain[x])
    if shifted is None:
        return None
    cos, sin = sp.Dummy(real=True), sp.Dummy(real=True)
    algebraic = shifted.xreplace({sp.cos(x): cos, sp.sin(x): sin})
    if x in free(algebraic):
        return None
    period = domain.with_ranges({x: Range(-sp.pi, sp.pi)})
    if integral := search(shifted, x, period, 0):
        return integral
    even = _even_part(algebraic, cos, sin, domain)
    enough = _is_plainly_bounded(algebraic, cos, sin, domain)
    if even == 0:
        return Found(S.Zero, Rule.BY_SYMMETRY, enough)
    if even.is_rational_function(cos):
        fractions = [split(fraction, cos) for fraction in partial_fractions(even, cos)]
        tried = [
            (c, search(part.xreplace({cos: sp.cos(x)}), x, period, 0)) for c, part in fractions
        ]
        solved = [(c, integral) for c, integral in tried if integral]
        if len(solved) == len(tried):
            return replace(combined(solved), method=Rule.FRACTIONS_IN_THE_COSINE, enough=enough)
    t = sp.Dummy("t", real=True)
    in_tangent = substitute(algebraic, {cos: (1 - t**2) / (1 + t**2), sin: 2 * t / (1 + t**2)})
    integral = search(in_tangent * 2 / (1 + t**2), t, domain.with_ranges({t: Range()}), depth + 1)
    if integral is None:
        return None
    return replace(integral, method=Rule.HALF_ANGLE_SUBSTITUTION, via=None)


def _without_phase(f: Expr, x: Symbol, where: Range) -> Expr | None:
    """f, shifted so that its first wave has no phase, if the range is a period of that wave."""
    waves = [call for call in subexpressions(f, sp.sin, sp.cos) if x in free(call)]
    if not waves or where.length != 2 * sp.pi:
        return None
    (angle,) = waves[0].args
    line = linear(angle, x)
    if line is None:
        return None
    phase, frequency = line
    if not frequency.is_Integer:
        return None
    return opened_angles(substitute(f, {x: x - phase / frequency}))


def _even_part(f: Expr, cos: Symbol, sin: Symbol, domain: Domain) -> Expr:
    """The part that is even in the sine, in terms of the cosine."""
    upper_half = domain.with_ranges({cos: Range(-S.One, S.One), sin: Range(S.Zero, S.One)})
    even = normal((f + substitute(f, {sin: -sin})) / 2, upper_half)
    return normal(substitute(even, {sin: sp.sqrt(1 - cos**2)}), upper_half)


def _is_plainly_bounded(f: Expr, cos: Symbol, sin: Symbol, domain: Domain) -> Boolean:
    """Whether it is rational with no pole. A pole may hide in the odd part, which was dropped."""
    closed = Range(-S.One, S.One, lower_closed=True, upper_closed=True)
    square = domain.with_ranges({cos: closed, sin: closed})
    factors = powers(f, square).exponents
    has_no_pole = all(square.positive(b) or square.positive(e) for b, e in factors.items())
    return S(has_no_pole and f.is_rational_function(cos, sin) is True)
