"""An integral over many steps of a floor or a ceiling, as a sum of one integral for each.

With u linear in x, ∫ f(x, ⌊u⌋) dx = Σ_k ∫ f(x, k) dx over k < u < k + 1. The inner integral is
found once, for a symbolic k. A part of a step at either end of the range is added by itself.
"""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import compare
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.integrals.kernels import Found, added
from symprior.calculus.integrals.methods import Rule
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import is_open, linear
from symprior.core.ranges import Range
from symprior.core.symbols import fresh

Integrator = Callable[[Expr, Symbol, Domain], Found | None]


def summed_over_steps(
    f: Expr, step: Expr, x: Symbol, domain: Domain, integral: Integrator
) -> Found | None:
    """∫ f over x's interval, for a step whose argument is linear in x."""
    (argument,) = step.args
    line = linear(argument, x)
    if line is None:
        return None
    intercept, slope = line
    if domain.positive(-slope):  # ⌊u⌋ = -⌈-u⌉
        opposite = sp.ceiling if isinstance(step, sp.floor) else sp.floor
        mirrored = opposite(-argument)
        return summed_over_steps(f.xreplace({step: -mirrored}), mirrored, x, domain, integral)
    if not domain.positive(slope) or not f.has(step):
        return None
    start, first = _and_rounded(domain[x].lower, line, sp.ceiling, domain)
    end, last = _and_rounded(domain[x].upper, line, sp.floor, domain)
    if compare(first, last, domain) > 0:
        return None

    def on_step(k: Expr, lower: Expr, upper: Expr, inner: Domain) -> Found | None:
        """Where the argument runs from lower to upper, within k to k + 1."""
        part = Range((lower - intercept) / slope, (upper - intercept) / slope)
        level = k if isinstance(step, sp.floor) else k + 1
        return integral(f.xreplace({step: level}), x, inner.with_ranges({x: part}))

    k = fresh("kjm", [*domain.ranges, *free(f)])
    steps = domain.with_ranges({k: Range(first, last - 1, integer=True)})
    term = on_step(k, k, k + 1, steps)
    if term is None or is_open(term.value) or not steps.truth(term.enough & term.needs):
        return None
    parts = [integral(term.value, k, steps)]
    if first != start:
        parts.append(on_step(first - 1, start, first, domain))
    if last != end:
        parts.append(on_step(last, last, end, domain))
    if not all(parts):
        return None
    whole = added([part for part in parts if part])
    # Within a step, parts of opposite sign may cancel, which a sum that converges does not show.
    if not domain.inside(x).nonnegative(f):
        whole = replace(whole, enough=S.false)
    return replace(whole, method=Rule.STEP_BY_STEP)


def _and_rounded(
    end: Expr, line: tuple[Expr, Expr], rounding: type, domain: Domain
) -> tuple[Expr, Expr]:
    """The value of a rising line at an end of the range, and that value rounded."""
    if end.is_infinite:
        return end, end
    intercept, slope = line
    value = normal(intercept + slope * end, domain)
    if value.is_infinite or domain.is_integer(value):
        return value, value
    return value, rounding(value)
