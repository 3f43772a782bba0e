"""Candidates for the zeros of a level in one symbol: by formula, or else by a scan and bisection.

They are only places to try. One that is missed or inexact weakens the search, but cannot lead to a
false refutation.
"""

from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn

import flint
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.equations.inverses import preimages
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import coefficients
from symprior.core.ranges import Range
from symprior.evaluation.balls.evaluator import Balls, UndefinedError, UnsureError
from symprior.evaluation.points.draws import Values

_DISTANCES = [S(3) ** k * 37 / 41 for k in range(-26, 45)]
_SHARES = [*_DISTANCES[:23], *(S(k) / 41 for k in range(1, 41)), 1 - S(10) ** -9]
_LARGEST_DISCRIMINANT = 10**18  # whose root SymPy takes quickly
_ROOT_BITS = 150
_SIGN_BITS = 400
_MOST_CHANGES = 6
_HALVINGS = 50
# A zero that is not tiny is moved to the nearest short fraction, which may be the exact one.
_TINY = 1e-3
_SHORT = 10**6


def grid_over(where: Range) -> list[Expr]:
    """Rising points of the range on all scales, for a scan where no formula gives the zeros."""
    if where.length.is_Rational:
        return [where.lower + where.length * share for share in _SHARES]
    if where.lower.is_Rational:
        return [where.lower + distance for distance in _DISTANCES]
    if where.upper.is_Rational:
        return [where.upper - distance for distance in reversed(_DISTANCES)]
    return [*(-distance for distance in reversed(_DISTANCES)), *_DISTANCES]


def zeros(level: Expr, x: Symbol, base: Values, grid: list[Expr]) -> list[Expr]:
    """With the turning points of a polynomial, where it may touch 0."""
    candidates: list[Expr] = []
    with suppress(UndecidedError):
        if x in free(level):
            candidates += _solutions(level, x, base, grid)
        if level.is_polynomial(x):
            slope = derivative(level, x)
            if x in free(slope):
                candidates += _solutions(slope, x, base, grid)
    return candidates


def _solutions(level: Expr, x: Symbol, base: Values, grid: list[Expr]) -> list[Expr]:
    terms = coefficients(level, x)
    if terms and len(terms) == 2:
        return [-terms[0] / terms[1]]
    if terms and all(term.is_Rational for term in terms):
        return _polynomial_roots(terms)
    with suppress(UndecidedError):
        formulas = preimages(level, x, S.Zero, Domain())
        if formulas is not None:
            return formulas
    return _sign_changes(level, x, base, grid)


def _polynomial_roots(terms: list[Expr]) -> list[Expr]:
    polynomial = flint.fmpq_poly([flint.fmpq(term.p, term.q) for term in terms])
    _, factors = polynomial.numer().factor()
    return [root for factor, _ in factors for root in _irreducible_roots(factor)]


def _irreducible_roots(polynomial: flint.fmpz_poly) -> list[Expr]:
    """The real ones. Exact up to the second degree, and beyond it rationals that are very near."""
    c = [sp.Integer(int(k)) for k in polynomial.coeffs()]
    if len(c) == 2:
        return [-c[0] / c[1]]
    if len(c) == 3:
        discriminant = c[1] ** 2 - 4 * c[0] * c[2]
        if 0 < discriminant < _LARGEST_DISCRIMINANT:
            return [(-c[1] + way * sp.sqrt(discriminant)) / (2 * c[2]) for way in (-1, 1)]
    with flint.ctx.workprec(_ROOT_BITS):
        roots: Any = polynomial.complex_roots()
        real = [z.real.mid().fmpq() for z, _ in roots if z.imag == 0]
    return [sp.Rational(int(root.p), int(root.q)) for root in real]


def _sign_changes(level: Expr, x: Symbol, base: Values, grid: list[Expr]) -> list[Expr]:
    def sign(place: Expr) -> int | None:
        return _sign(level, {**base, x: place})

    roots: list[Expr] = []
    for (low, first), (high, second) in pairwise((place, sign(place)) for place in grid):
        if first is None or second is None or first == second:
            continue
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if sign(middle) == first:
                low = middle
            else:
                high = middle
        if abs(high) > _TINY:
            high = high.limit_denominator(_SHORT)
        roots.append(high)
        if len(roots) == _MOST_CHANGES:
            break
    return roots


def _sign(level: Expr, values: Values) -> int | None:
    """None unless it is certain."""
    try:
        with flint.ctx.workprec(_SIGN_BITS):
            value = Balls(values, _no_quadrature, is_zero)(level)
    except (UndefinedError, UnsureError):
        return None
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    return None


def _no_quadrature(node: Expr, values: Values) -> NoReturn:
    raise UnsureError
