"""An integral over many steps of a floor or a ceiling, as a sum of one integral for each."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.recurrences import compare
from symprior.calculus.integrals.kernels import Found
from symprior.calculus.integrals.methods import Rule
from symprior.calculus.integrals.sums import combined
from symprior.core.domain import Domain
from symprior.core.expressions import is_open, linear
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.symbols import fresh

Integrator = Callable[[Expr, Symbol, Domain], Found | None]


def summed_over_steps(
    f: Expr, step: Expr, x: Symbol, domain: Domain, integral: Integrator
) -> Found | None:
    """∫ f over x's interval, for a step whose argument is linear in x."""
    line, where = linear(step.args[0], x), domain[x]
    if line and domain.positive(-line[1]):
        mirrored = (sp.ceiling if isinstance(step, sp.floor) else sp.floor)(-step.args[0])
        return summed_over_steps(f.xreplace({step: -mirrored}), mirrored, x, domain, integral)
    if not line or not domain.positive(line[1]) or not f.has(step):
        return None
    intercept, slope = line
    start, end = (
        e if e.is_infinite else normal(intercept + slope * e, domain)
        for e in (where.lower, where.upper)
    )
    first = start if start.is_infinite or domain.is_integer(start) else sp.ceiling(start)
    last = end if end.is_infinite or domain.is_integer(end) else sp.floor(end)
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
    found = combined([(S.One, part) for part in parts if part])
    # Within a step, parts of opposite sign may cancel, which a sum that converges does not show.
    enough = found.enough if domain.inside(x).nonnegative(f) else S.false
    return replace(found, method=Rule.STEP_BY_STEP, enough=enough)
