"""A density that is cut off to 0 where a line a + b x is negative, as one formula on one range.

The cut is at x = -a/b. It is a lower end if b > 0 and an upper one if b < 0, and if b = 0 there is
none. A range cannot hold all three, so while the sign of b is open the density keeps its cases:

    Piecewise((f₀, ξ = 0), (f, 1 + ξ x > 0), (0, True))

Here ξ is the shape, and f₀ the limit of f as it goes to 0.
"""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.decisions import compare, decide, is_undefined, is_zero
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.asymptotics.limits import finite_limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.core.building import substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import linear, multiply_out
from symprior.core.ranges import Approach, Range


class Form(NamedTuple):
    formula: Expr
    support: Range


def cut_off_in(density: Expr, x: Symbol) -> Boolean | None:
    """The one test on x, if it is that of a line, and the density is 0 where it fails."""
    if not isinstance(density, sp.Piecewise):
        return None
    *earlier, last = density.args
    if not earlier or last.expr != 0 or any(x in free(row.cond) for row in earlier[:-1]):
        return None
    test = earlier[-1].cond
    return test if _line(test, x) else None


def open_shape(test: Boolean, x: Symbol, domain: Domain) -> Expr | None:
    """The quantity whose sign is open, and decides from which side the test bounds x."""
    line = _line(test, x)
    if line is None:
        return None
    _, slope = line
    try:
        decide(slope, domain)
    except UnknownSignError as question:
        return question.expr
    return None


def trimmed(density: Expr, x: Symbol, domain: Domain) -> Form:
    """With its cut-off as an end of the range. Raises UnknownSignError if that needs a sign."""
    where = domain[x]
    density = without_kinks(density, domain)
    test = cut_off_in(density, x)
    if test is None or len(density.args) > 2:
        return Form(density, where)
    formula = density.args[0].expr
    line = _line(test, x)
    assert line is not None
    intercept, slope = line
    way = decide(slope, domain)
    if way == 0:
        return Form(formula if decide(intercept, domain) > 0 else S.Zero, where)
    end = multiply_out(normal(-intercept / slope, domain))
    if way > 0 and compare(end, where.lower, domain) > 0:
        where = replace(where, lower=end, lower_closed=False)
    if way < 0 and compare(end, where.upper, domain) < 0:
        where = replace(where, upper=end, upper_closed=False)
    return Form(formula, where)


def open_shapes(model: Model) -> list[Expr]:
    """The `open_shape` of each factor that has one."""
    shapes = []
    for factor in model.factors:
        x = factor.variables[0]
        if (test := cut_off_in(factor.density, x)) is not None:
            shapes.append(open_shape(test, x, model.domain))
    return [shape for shape in dict.fromkeys(shapes) if shape is not None]


def trimmed_model(model: Model, domain: Domain) -> Model:
    """On this domain. A cut-off stays in its density if it may lie outside the range."""
    factors = []
    for factor in model.factors:
        x, *others = factor.variables
        is_interval = not (others or domain[x].integer or domain[x].atoms)
        if is_interval and cut_off_in(factor.density, x) is not None:
            try:
                formula, support = trimmed(factor.density, x, domain)
            except UnknownSignError:
                formula, support = factor.density, domain[x]
            factor = replace(factor, density=domain.resolve(formula))
            domain = domain.with_ranges({x: support})
        factors.append(factor)
    return replace(model, factors=tuple(factors), domain=domain)


def with_cut_off(formula: Expr, test: Boolean, x: Symbol, domain: Domain) -> Expr:
    """The formula where the test holds, with its limit if it has no value at a shape of 0."""
    rows = [(formula, test), (S.Zero, S.true)]
    shape = open_shape(test, x, domain)
    if shape is not None and shape.is_Symbol and is_undefined(substitute(formula, {shape: S.Zero})):
        limit = limit_at_zero(formula, shape, domain)
        if limit is not None:
            rows.insert(0, (limit, sp.Eq(shape, 0)))
    return sp.Piecewise(*rows)


def limit_at_zero(expr: Expr, shape: Symbol, domain: Domain) -> Expr | None:
    """The limit from within the shape's range, if it is finite and the same from each side."""
    where = domain[shape]
    sides = [side for side, end in ((1, where.upper), (-1, where.lower)) if end != 0]
    try:
        first, *others = (finite_limit(expr, Approach(shape, S.Zero, s), domain) for s in sides)
    except (UndecidedError, ZeroSeriesError):
        return None
    if first is None or None in others or is_undefined(first):
        return None
    return first if all(is_zero(other - first, domain) for other in others) else None


def _line(test: Boolean, x: Symbol) -> tuple[Expr, Expr] | None:
    """a and b, if the test is a + b x > 0."""
    if not isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge) or x not in free(test):
        return None
    return linear(test.gts - test.lts, x)
