"""Adds formulas that each hold on an interval into one piecewise formula.

Each formula is cut where it has a kink. The ends of all the parts then cut the line into pieces,
and the value on a piece is the sum of the parts that cover it. Neighbours with one value are
merged, and two pieces that mirror each other about c become one formula in |y - c|.
"""

from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import has_kink
from symprior.calculus.algebra.decisions import compare, is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.pieces import smooth_pieces
from symprior.calculus.equations.roots import between
from symprior.core.building import bare, build, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.parts import size, split
from symprior.core.ranges import Range

Part = tuple[Range, Expr]  # a formula, and where it holds

_SMOOTH = 4  # from this power on, what rounding does at an end has no weight
_GAIN = 0.6  # terms are added up if that shrinks them to this share of their size


class _Piece(NamedTuple):
    lower: Expr
    upper: Expr
    value: Expr

    def domain(self, y: Symbol, whole: Domain) -> Domain:
        return whole.with_ranges({y: Range(self.lower, self.upper)})


def joined(parts: list[Part], y: Symbol, domain: Domain) -> Part:
    """The least interval that holds the parts, and their sum on it."""
    if len(parts) == 1:
        ((where, formula),) = parts
        if _is_one_integral(formula, y):
            return where.interior, formula
    smooth = [piece for part in parts for piece in _without_kinks(part, y, domain)]
    pieces = _summed(smooth, y, domain)
    whole = Range(pieces[0].lower, pieces[-1].upper)
    folded = _folded(pieces, y, domain)
    if folded is not None:
        return whole, tidy(folded, domain.with_ranges({y: whole}))
    *first, last = pieces
    cases = [(_spelt(piece, y, domain), y < piece.upper) for piece in first]
    return whole, sp.Piecewise(*cases, (_spelt(last, y, domain), S.true))


def _is_one_integral(formula: Expr, y: Symbol) -> bool:
    """Whether the formula is better left with max and min in its limits than put in cases.

    It is shorter so, but floats then place the ends only to within rounding. That would spoil a
    low or fractional power that vanishes at one.
    """
    integrals = [f for f in sp.Mul.make_args(formula) if isinstance(f, sp.Integral)]
    if len(integrals) != 1:
        return False
    integrand = integrals[0].function
    exponents = [bare(factor.exp) for factor in sp.Mul.make_args(integrand) if factor.is_Pow]
    if not all(map(_is_smooth_power, exponents)):
        return False
    return not has_kink(formula.xreplace({integrals[0]: integrand}), y)


def _is_smooth_power(exponent: Expr) -> bool:
    if exponent.is_Integer:
        return bool(exponent > 0)
    return bool(exponent.is_Rational and exponent >= _SMOOTH)


def _without_kinks(part: Part, y: Symbol, domain: Domain) -> list[Part]:
    where, formula = part
    try:
        return list(smooth_pieces(formula, y, domain.with_ranges({y: where})))
    except UndecidedError:
        return [part]


def _summed(parts: list[Part], y: Symbol, domain: Domain) -> list[_Piece]:
    """The sum of the parts between each two of their ends, with equal neighbours merged."""
    pieces: list[_Piece] = []
    for a, b in pairwise(_cuts(parts, domain)):
        covering = [
            formula
            for where, formula in parts
            if compare(where.lower, a, domain) <= 0 <= compare(where.upper, b, domain)
        ]
        piece = _Piece(a, b, sp.Add(*covering))
        if pieces:
            merged = piece._replace(lower=pieces[-1].lower)
            if is_zero(piece.value - pieces[-1].value, merged.domain(y, domain)):
                pieces[-1] = merged
                continue
        pieces.append(piece)
    return pieces


def _cuts(parts: list[Part], domain: Domain) -> list[Expr]:
    """The ends of the parts, in order."""
    ends = [end for where, _ in parts for end in (where.lower, where.upper)]
    cuts = list(between([end for end in ends if not end.is_infinite], Range(), domain))
    if -sp.oo in ends:
        cuts.insert(0, -sp.oo)
    if sp.oo in ends:
        cuts.append(sp.oo)
    return cuts


def _folded(pieces: list[_Piece], y: Symbol, domain: Domain) -> Expr | None:
    """Two pieces that are mirror images about c, as one formula in |y - c|."""
    if len(pieces) != 2:
        return None
    left, right = pieces
    c = right.lower
    inside = right.domain(y, domain)
    if right.value.has(sp.Abs):
        return None
    if not is_zero(substitute(left.value, {y: 2 * c - y}) - right.value, inside):
        return None
    return substitute(tidy(right.value, inside), {y: c + build(sp.Abs, y - c)})


def _spelt(piece: _Piece, y: Symbol, domain: Domain) -> Expr:
    """The terms of a piece stay apart, unless adding them up gains something."""
    inside = piece.domain(y, domain)
    apart = sp.Add(*(tidy(term, inside) for term in sp.Add.make_args(piece.value)))
    together = tidy(piece.value, inside)
    are_alike = len({split(term, y)[1] for term in sp.Add.make_args(apart)}) == 1
    if are_alike or size(together) < _GAIN * size(apart):
        return together
    return apart
