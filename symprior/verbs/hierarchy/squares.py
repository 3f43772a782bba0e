"""Normal kernels, as exp(-Q/2) with Q a weighted sum of squares of lines in x:

    Q(x) = Σₖ wₖ (rₖ - sₖ x)² = Q(x̂) + P (x - x̂)²,    P = Σₖ wₖ sₖ²,    x̂ = Σₖ wₖ sₖ rₖ / P.

No square is ever multiplied out. So what is left after an integral is again a sum of squares, such
as Σ (yᵢ - ȳ)², which cannot cancel, and which serves the next variable in the same way. For two
squares, Lagrange's identity gives Q(x̂) = w₁ w₂ (r₁ s₂ - r₂ s₁)² / P.

    normal_kernel   some pieces in this form, if they have it
    completed       the mean and the variance
    integrated      ∫ exp(-Q/2) dx = √(2π/P) exp(-Q(x̂)/2)
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.index_sums import (
    raised_singly,
    sum_of,
    unopened_product,
    without_switch,
)
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.nodes import Abbreviation, Over, SumOver, free, indicator, indices_in
from symprior.core.parts import size, split
from symprior.core.records import record
from symprior.core.signs import ANY, NONNEGATIVE, POSITIVE
from symprior.core.spans import Span
from symprior.core.symbols import is_indexed, stem
from symprior.verbs.hierarchy.kernels import as_typed, where_positive
from symprior.verbs.hierarchy.letters import Letters, accented
from symprior.verbs.hierarchy.pieces import Piece

_SHORT = 3  # the size of a mean that needs no name
_SHORT_COEFFICIENT = 16


class Line(NamedTuple):
    """intercept - slope · x."""

    intercept: Expr
    slope: Expr


@record
class WeightedSquare:
    """Σ weight · line², over the spans."""

    weight: Expr
    line: Line
    spans: tuple[Span, ...] = ()

    def summed(self, body: Expr, domain: Domain) -> Expr:
        """Σ weight · body."""
        total = self.weight * body
        for span in reversed(self.spans):
            total = sum_of(total, span, domain)
        return total

    def curvature(self, domain: Domain) -> Expr:
        return self.summed(self.line.slope**2, domain)

    def pull(self, domain: Domain) -> Expr:
        return self.summed(self.line.slope * self.line.intercept, domain)

    def at(self, x: Expr, domain: Domain) -> Expr:
        return self.summed((self.line.intercept - self.line.slope * x) ** 2, domain)


@record
class NormalKernel:
    """constant · exp(-Σ squares/2)."""

    x: Symbol
    constant: Expr
    squares: tuple[WeightedSquare, ...]
    shown: Expr  # the exponential, with its squares as they were typed
    domain: Domain


@record
class Square:
    """The kernel is exp(-(x - mean)²/(2 variance)), if the condition holds."""

    mean: Expr
    variance: Expr
    condition: Boolean

    def kernel(self, x: Symbol) -> Expr:
        return build(sp.exp, -((x - self.mean) ** 2) / (2 * self.variance))


class _NotNormalError(Exception):
    pass


def normal_kernel(
    pieces: Sequence[Piece], x: Symbol, domain: Domain, letters: Letters
) -> NormalKernel | None:
    if domain[x].integer or domain[x].atoms:
        return None
    constants = []
    exponents = []
    for factor in (factor for piece in pieces for factor in _factors(piece, x, domain)):
        if x not in free(factor):
            constants.append(factor)
        elif isinstance(factor, sp.exp):
            for term in sp.Add.make_args(factor.exp):
                if x in free(term):
                    exponents.append(term)
                else:
                    constants.append(build(sp.exp, term))
        else:
            return None
    try:
        squares = [_as_square(-2 * term, x, domain, letters) for term in exponents]
    except _NotNormalError:
        return None
    if not squares or not all(domain.nonnegative(square.weight) for square in squares):
        return None
    shown = letters.with_named_counts(build(sp.exp, sp.Add(*exponents)))
    return NormalKernel(x, sp.Mul(*constants), tuple(squares), shown, domain)


def _factors(piece: Piece, x: Symbol, domain: Domain) -> tuple[Expr, ...]:
    density = piece.density
    if not piece.spans:
        density = without_switch(density, [x], domain)
    whole = unopened_product(density, piece.spans, [x], where_positive(piece, domain))
    if piece.guard != S.true:
        whole = raised_singly(whole, indicator(piece.guard))
    return tuple(sp.Mul.make_args(as_typed(whole, piece)))


def _as_square(term: Expr, x: Symbol, domain: Domain, letters: Letters) -> WeightedSquare:
    weight, rest = split(term, x)
    if isinstance(rest, SumOver) and x not in free(rest.restriction):
        if rest.index in indices_in(weight):
            raise _NotNormalError
        inner = _as_square(rest.body, x, domain, letters)
        return WeightedSquare(weight * inner.weight, inner.line, (Span.of(rest), *inner.spans))
    if not (rest.is_Pow and rest.exp == 2):
        raise _NotNormalError
    intercept, slope = _line(rest.base, x, domain, letters)
    if slope.could_extract_minus_sign():
        intercept, slope = -intercept, -slope
    return WeightedSquare(weight, Line(intercept, slope))


def _line(expr: Expr, x: Symbol, domain: Domain, letters: Letters) -> Line:
    if x not in free(expr):
        return Line(expr, S.Zero)
    if expr == x:
        return Line(S.Zero, S.NegativeOne)
    if expr.is_Add:
        lines = [_line(term, x, domain, letters) for term in expr.args]
        return Line(*(sp.Add(*parts) for parts in zip(*lines, strict=True)))
    constant, rest = split(expr, x)
    if constant != 1:
        return Line(*(constant * part for part in _line(rest, x, domain, letters)))
    if isinstance(expr, SumOver) and x not in free(expr.restriction):
        line = _line(expr.body, x, domain, letters)
        return Line(*(sum_of(part, Span.of(expr), domain) for part in line))
    if isinstance(expr, Abbreviation):
        line = _line(expr.body, x, domain, letters)
        return Line(*(_named_centre(part, "c", letters) for part in line))
    raise _NotNormalError


def _named_centre(centre: Expr, name: str, letters: Letters) -> Expr:
    """ȳ for a plain mean of the yᵢ, and otherwise this name."""
    if not centre.has(Over) and size(centre) <= _SHORT_COEFFICIENT:
        return centre
    if centre.could_extract_minus_sign() and centre.is_Mul:
        return -_named_centre(-centre, name, letters)
    sums = [node for node in sp.Mul.make_args(centre) if isinstance(node, SumOver)]
    body = sums[0].body if len(sums) == 1 and len(centre.args) == 2 else None
    while isinstance(body, SumOver):
        body = body.body
    is_mean = body is not None and is_indexed(body)
    names = [accented(body, "bar"), name] if is_mean else [name]
    return letters.abbreviation(names, letters.with_named_counts(centre), ANY)


def completed(kernel: NormalKernel, letters: Letters, by_precision: bool) -> Square:
    """Each square's share of the precision and of the mean stays apart, as a book has them."""
    x, domain = kernel.x, kernel.domain
    precision, weighted = (letters.with_named_counts(total) for total in _totals(kernel))
    if not precision.is_Add:
        variance = 1 / precision
    elif by_precision:
        variance = 1 / letters.abbreviation(_names("P", x, precision), precision, POSITIVE)
    else:
        variance = letters.abbreviation(_names("V", x, precision), 1 / precision, POSITIVE)
    mean = weighted * variance
    if size(mean) > _SHORT:
        mean = letters.abbreviation(_names("m", x, mean), mean, ANY)
    return Square(mean, variance, _is_positive(precision, domain))


def _totals(kernel: NormalKernel) -> tuple[Expr, Expr]:
    """P, and P x̂."""
    precision = sp.Add(*(square.curvature(kernel.domain) for square in kernel.squares))
    return precision, sp.Add(*(square.pull(kernel.domain) for square in kernel.squares))


def _names(letter: str, x: Symbol, value: Expr) -> list[str]:
    """Vⱼ, or V with the variable below it."""
    own = f"{letter}_{stem(x)}"
    return [letter, own] if indices_in(value) else [own]


def _is_positive(precision: Expr, domain: Domain) -> Boolean:
    """For a quantity that is not negative."""
    doubtful = _doubtful(precision, domain)
    return S.true if domain.positive(doubtful) else sp.Gt(doubtful, 0)


def _doubtful(quantity: Expr, domain: Domain) -> Expr:
    """A plainer quantity that vanishes exactly when this one does."""
    if domain.positive(quantity):
        return S.One
    if quantity.is_Add or quantity.is_Mul:
        if not all(map(domain.nonnegative, quantity.args)):
            return quantity
        return quantity.func(*(_doubtful(part, domain) for part in quantity.args))
    if isinstance(quantity, Abbreviation) and quantity.name.is_Symbol:
        body = _doubtful(quantity.body, domain)
        return quantity if body == quantity.body else body
    if not (isinstance(quantity, SumOver) and domain.nonnegative(quantity.body)):
        return quantity
    body = _doubtful(quantity.body, domain)
    if _counts_each_group(quantity, body):
        return S.One
    return quantity.of(body)


def _counts_each_group(total: SumOver, body: Expr) -> bool:
    """Σⱼ nⱼ is n, as each i is in some group."""
    size = body.body if isinstance(body, Abbreviation) else body
    is_size = isinstance(size, SumOver) and size.body == 1 and isinstance(size.restriction, sp.Eq)
    return is_size and total.restriction == S.true and total.index in size.restriction.args


def integrated(kernel: NormalKernel, letters: Letters) -> tuple[Expr, Boolean]:
    """Over the whole line, with the condition for that to be finite."""
    x, domain = kernel.x, kernel.domain
    precision, weighted = (letters.with_named_counts(total) for total in _totals(kernel))
    condition = _is_positive(precision, domain)
    domain = domain.with_fact(precision)
    squares = list(kernel.squares)
    if len(squares) > 2 or sum(bool(square.spans) for square in squares) > 1:
        precision = letters.abbreviation(_names("P", x, precision), precision, POSITIVE)
        centre = _named_centre(weighted / precision, accented(x, "hat"), letters)
        left = [square.at(centre, domain) for square in squares]
    else:
        centred = [_centred(square, x, domain, letters) for square in squares]
        left = [remainder for remainder, _ in centred]
        left.append(_between([single for _, single in centred], precision, domain, letters))
    exponentials, others = sp.sift(sp.Mul.make_args(kernel.constant), _is_exponential, binary=True)
    constant = letters.with_named_counts(sp.Mul(*others))
    factor = spelt(powers(constant * sp.sqrt(2 * sp.pi / precision), domain), domain)
    exponent = sp.Add(*(part.exp for part in exponentials), *(-square / 2 for square in left))
    return factor * build(sp.exp, letters.with_named_counts(exponent)), condition


def _is_exponential(factor: Expr) -> bool:
    return isinstance(factor, sp.exp)


def _centred(
    square: WeightedSquare, x: Symbol, domain: Domain, letters: Letters
) -> tuple[Expr, WeightedSquare]:
    """A sum of squares as what is left at its own centre, and one square about that."""
    if not square.spans:
        return S.Zero, square
    curvature = letters.with_named_counts(square.curvature(domain))
    known, doubtful = sp.sift(sp.Mul.make_args(curvature), domain.positive, binary=True)
    mean = square.pull(domain) / sp.Mul(*known) * _reciprocal(sp.Mul(*doubtful), square, domain)
    centre = _named_centre(mean, accented(x, "hat"), letters)
    return square.at(centre, domain), WeightedSquare(curvature, Line(centre, S.One))


def _reciprocal(divisor: Expr, square: WeightedSquare, domain: Domain) -> Expr:
    """Where a sum has no curvature, as in an empty group, any centre will do, and 0 is taken."""
    if divisor == 1:
        return S.One
    vanishing = divisor
    if domain.positive(square.weight * square.line.slope**2):
        vanishing = replace(square, weight=S.One).summed(S.One, domain)
    value = sp.Piecewise((0, sp.Eq(vanishing, 0)), (1 / divisor, True))
    return Abbreviation(1 / divisor, value, S(NONNEGATIVE))


def _between(
    squares: Sequence[WeightedSquare], precision: Expr, domain: Domain, letters: Letters
) -> Expr:
    """What one or two single squares leave."""
    if len(squares) == 1:
        return S.Zero
    first, second = squares
    weight = tidy(first.weight * second.weight / precision, domain)
    if size(weight) > _SHORT_COEFFICIENT:
        weight = letters.abbreviation(["w", "W"], weight, domain.signs(weight))
    gap = first.line.intercept * second.line.slope - second.line.intercept * first.line.slope
    return weight * gap**2
