"""Adds formulas that each hold on an interval into one piecewise formula."""

from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import has_kink
from symprior.calculus.algebra.recurrences import compare, is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.solving import between, smooth_pieces
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import bare, build, size, split, substitute
from symprior.core.ranges import Range

_SMOOTH = 4  # from this power on, what rounding does at an end has no weight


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
    is_smooth = all(e.is_Rational and (e >= _SMOOTH or (e.is_Integer and e > 0)) for e in exponents)
    return is_smooth and not has_kink(formula.xreplace({integrals[0]: integrand}), y)


def joined(parts: list[tuple[Range, Expr]], y: Symbol, domain: Domain) -> tuple[Range, Expr]:
    """The least interval that holds the parts, and their sum on it."""
    if len(parts) == 1 and _is_one_integral(parts[0][1], y):
        return parts[0][0].interior, parts[0][1]
    smooth = []
    for where, formula in parts:
        try:
            smooth += smooth_pieces(formula, y, domain.with_ranges({y: where}))
        except UndecidedError:
            smooth.append((where, formula))
    ends = [end for where, _ in smooth for end in (where.lower, where.upper)]
    cuts = (
        [-sp.oo] * (-sp.oo in ends)
        + between([e for e in ends if not e.is_infinite], Range(), domain)
        + [sp.oo] * (sp.oo in ends)
    )
    rows: list[tuple[Expr, Expr, Expr]] = []
    for a, b in pairwise(cuts):
        covering = [
            f
            for where, f in smooth
            if compare(where.lower, a, domain) <= 0 <= compare(where.upper, b, domain)
        ]
        total = sp.Add(*covering)
        if rows and is_zero(total - rows[-1][2], domain.with_ranges({y: Range(rows[-1][0], b)})):
            a = rows.pop()[0]
        rows.append((a, b, total))
    if len(rows) == 2 and not rows[1][2].has(sp.Abs):  # mirror images are one formula in |y - c|
        (a, c, left), (_, b, right) = rows
        if is_zero(substitute(left, {y: 2 * c - y}) - right, domain.with_ranges({y: Range(c, b)})):
            folded = substitute(
                tidy(right, domain.with_ranges({y: Range(c, b)})), {y: c + build(sp.Abs, y - c)}
            )
            return Range(a, b), tidy(folded, domain.with_ranges({y: Range(a, b)}))
    values = []
    for a, b, total in rows:  # the branches stay apart, unless adding them up gains something
        inside = domain.with_ranges({y: Range(a, b)})
        apart = sp.Add(*(tidy(term, inside) for term in sp.Add.make_args(total)))
        together = tidy(total, inside)
        alike = len({split(term, y)[1] for term in sp.Add.make_args(apart)}) == 1
        values.append(together if alike or size(together) < 0.6 * size(apart) else apart)
    pieces = [(value, y < b) for value, (_, b, _) in zip(values[:-1], rows, strict=False)]
    return Range(cuts[0], cuts[-1]), sp.Piecewise(*pieces, (values[-1], S.true))
