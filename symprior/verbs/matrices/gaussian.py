"""The Gaussian integral in the form that leaves another unknown's square whole.

If x has mean m and precision P, and one more square (c - Ax)'W(c - Ax) holds a later unknown, then

    ∫ exp(-((x - m)'P(x - m) + (c - Ax)'W(c - Ax))/2) dx
        = (2π)^(k/2) (det P det W det C)^(-1/2) exp(-(c - Am)'C⁻¹(c - Am)/2),   C = W⁻¹ + AP⁻¹A'.

That is how a prediction's covariance is the sum of the noise and of the doubt about x.
"""

from collections.abc import Collection

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import minus, plus, times, turned
from symprior.calculus.matrices.kernels import Kernel, terms_of
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import det, inverted, quadratic
from symprior.calculus.matrices.names import Names
from symprior.calculus.matrices.squares import Square, completed, squares_in
from symprior.core.building import power
from symprior.core.matrices import Letter, holds
from symprior.families.matrices.masters import gaussian_mass


def through_a_square(
    kernel: Kernel, x: Letter, knowledge: Knowledge, names: Names, leaves: Collection[Symbol]
) -> tuple[Expr, Boolean] | None:
    """The integral and its condition, unless the general completion serves better."""
    terms = terms_of(-2 * sp.Add(*kernel.terms), x.symbol)
    is_real = knowledge.space.domain[x.symbol].is_line
    if kernel.powers or not is_real or not all(holds(term, x.symbol) for term in terms):
        return None
    squares = squares_in(terms, x, knowledge)
    last = _last(squares or [], knowledge, leaves)
    if squares is None or last is None:
        return None
    before = completed([square for square in squares if square is not last], x, knowledge, names)
    doubt = times(last.design, inverted(before.precision), turned(last.design))
    covariance = plus(inverted(last.weight), doubt)
    residual = minus(last.target, times(last.design, before.mean))
    if not last.target.terms:
        residual = times(last.design, before.mean)
    exponent = -(before.remainder + quadratic(residual, inverted(covariance))) / 2
    scales = power(det(last.weight), -S.Half) * power(det(covariance), -S.Half)
    return gaussian_mass(before.precision) * scales * sp.exp(exponent), before.condition


def _last(squares: list[Square], knowledge: Knowledge, leaves: Collection[Symbol]) -> Square | None:
    """The others must be proper together wherever the whole integral is finite.

    They are if one of them is a prior for x, or if the last is that of a leaf, whose mass is 1.
    """
    moving = [square for square in squares if holds(square.target, *knowledge.moving)]
    if len(squares) < 2 or not moving:
        return None
    if len(moving) == 1 and holds(moving[0].target, *leaves):
        return moving[0]
    if len(squares) == 2 and all(square.is_direct for square in squares):
        return moving[0]
    if len(squares) == 2 and any(square.is_direct for square in squares):
        return next(square for square in squares if not square.is_direct)
    return None
