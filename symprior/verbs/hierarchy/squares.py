"""Completes the square of a kernel exp(a x² + b x + c), with names for its long coefficients.

Within a sum of squares, the square is completed about the sum's own centre x̂ = -b/(2a):

    Σ qᵢ(x) = Σ qᵢ(x̂) + a (x - x̂)².

The remainder Σ qᵢ(x̂) is then a sum of squares too, such as Σ (yᵢ - ȳ)², and cannot cancel.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.index_sums import exposed, unopened_product, without_switch
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import separate
from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import build, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Abbreviation, Over, SumOver, indices_in
from symprior.core.parts import size
from symprior.core.signs import ANY, NONNEGATIVE, POSITIVE, ZERO
from symprior.core.symbols import is_indexed, stem
from symprior.verbs.hierarchy.kernels import reduced, where_positive
from symprior.verbs.hierarchy.letters import Letters, accented
from symprior.verbs.hierarchy.pieces import Piece

_SHORT = 3  # the size of a coefficient that needs no name


class _Quadratic(NamedTuple):
    a: Expr
    b: Expr


@dataclass(frozen=True)
class Square:
    """The kernel is exp(-(x - mean)²/(2 variance)), if the condition holds."""

    mean: Expr
    variance: Expr
    condition: Boolean

    def kernel(self, x: Symbol) -> Expr:
        return build(sp.exp, -((x - self.mean) ** 2) / (2 * self.variance))


def _quadratic(kernel: Expr, x: Symbol, domain: Domain) -> _Quadratic | None:
    _, varying = separate(powers(kernel, domain), [x])
    if list(varying.exponents) != [S.Exp1]:
        return None
    by_power = terms(varying.exponents[S.Exp1], [x], domain)
    if x**2 not in by_power or not set(by_power) <= {x, x**2}:
        return None
    return _Quadratic(by_power[x**2], by_power.get(x, S.Zero))


def square_of(
    factors: Sequence[Expr], x: Symbol, domain: Domain, letters: Letters, by_precision: bool
) -> Square | None:
    """Each factor's share of the precision and of the mean stays apart, as a book has them."""
    whole = _quadratic(sp.Mul(*factors), x, domain)
    if whole is None or not domain.nonnegative(-whole.a):
        return None
    shares = [_coefficients(factor, x, domain) for factor in factors]
    precision = sp.Add(*(tidy(-2 * share.a, domain) for share in shares))
    weighted = sp.Add(*(tidy(share.b, domain) for share in shares))
    condition = _is_positive(precision, domain)
    if len(sp.Add.make_args(precision)) == 1:
        variance = 1 / precision
    elif by_precision:
        variance = 1 / letters.abbreviation(_names("P", x, precision), precision, POSITIVE)
    else:
        variance = letters.abbreviation(_names("V", x, precision), 1 / precision, POSITIVE)
    mean = weighted * variance
    if not variance.has(Abbreviation):
        mean = tidy(mean, domain)
    if size(mean) > _SHORT:
        mean = letters.abbreviation(_names("m", x, mean), mean, ANY)
    return Square(mean, variance, condition)


def _names(letter: str, x: Symbol, value: Expr) -> list[str]:
    """Vⱼ, or V with the variable below it."""
    own = f"{letter}_{stem(x)}"
    return [letter, own] if indices_in(value) else [own]


def _coefficients(factor: Expr, x: Symbol, domain: Domain) -> _Quadratic:
    exponent = powers(factor, domain).exponents.get(S.Exp1, S.Zero)
    by_power = terms(exponent, [x], domain)
    return _Quadratic(by_power.get(x**2, S.Zero), by_power.get(x, S.Zero))


def _is_positive(precision: Expr, domain: Domain) -> Boolean:
    """For a quantity that is not negative."""
    if domain.positive(precision):
        return S.true
    doubtful = [f for f in sp.Mul.make_args(tidy(precision, domain)) if not domain.positive(f)]
    return sp.Gt(sp.Mul(*doubtful), 0)


def centred(piece: Piece, x: Symbol, domain: Domain, letters: Letters) -> tuple[Expr, Expr]:
    """The piece as a factor that is set aside, and one to integrate: about its centre, if it is a
    sum of squares."""
    if not piece.spans:
        piece = replace(piece, density=without_switch(piece.density, [x], domain))
    whole = reduced(piece, [x], domain)
    inside = where_positive(piece, domain)
    quadratic = _quadratic(whole, x, inside)
    if quadratic is None or not piece.spans or piece.guard != S.true:
        return S.One, whole
    density = exposed(piece.density, [x], inside)
    curvature = tidy(-2 * quadratic.a, inside)
    if inside.positive(curvature):
        centre = tidy(quadratic.b / curvature, inside)
    elif _is_sum_of_squares(density, x, inside):
        centre = _ratio_or_zero(quadratic.b, curvature, inside)
    else:
        return S.One, whole
    if centre.has(Over):
        centre = letters.abbreviation(_names_of_centre(centre, x), centre, ANY)
    at_centre = substitute(unopened_product(density, piece.spans, [x], inside), {x: centre})
    return at_centre, build(sp.exp, -curvature * (x - centre) ** 2 / 2)


def _is_sum_of_squares(density: Expr, x: Symbol, domain: Domain) -> bool:
    """Whether each term loses its slope together with its curvature, so that any centre will do."""
    term = _quadratic(density, x, domain)
    if term is None or not domain.nonnegative(-term.a):
        return False
    ratio = powers(term.b**2 / term.a, domain).exponents
    return all(domain.positive(e) or not domain.signs(base) & ZERO for base, e in ratio.items())


def _ratio_or_zero(slope: Expr, curvature: Expr, domain: Domain) -> Expr:
    """The mean of an empty group is taken to be 0."""
    known, doubtful = sp.sift(sp.Mul.make_args(curvature), domain.positive, binary=True)
    divisor = sp.Mul(*doubtful)
    value = sp.Piecewise((0, sp.Eq(divisor, 0)), (1 / divisor, True))
    reciprocal = Abbreviation(1 / divisor, value, S(NONNEGATIVE))
    return tidy(slope / sp.Mul(*known), domain) * reciprocal


def _names_of_centre(centre: Expr, x: Symbol) -> list[str]:
    """ȳ for a plain mean of the yᵢ, and otherwise x̂."""
    sums = [node for node in sp.Mul.make_args(centre) if isinstance(node, SumOver)]
    names = [accented(x, "hat"), accented(x, "tilde")]
    body = sums[0].body if len(sums) == 1 else None
    while isinstance(body, SumOver):
        body = body.body
    if body is not None and is_indexed(body):
        return [accented(body, "bar"), *names]
    return names
