"""A density as a product of powers and one exponential.

A product over a sample becomes matrices where its exponent is a square:

    Σᵢ wᵢ (yᵢ - xᵢ'β)² = (y - Xβ)' diag(w) (y - Xβ)
    Σᵢ (yᵢ - μ)'W(yᵢ - μ) = tr(WS) + n (ȳ - μ)'W(ȳ - μ),  with S = Σᵢ (yᵢ - ȳ)(yᵢ - ȳ)'
"""

from collections.abc import Iterator
from dataclasses import field

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.matrices.algebra import minus, of, plus, times
from symprior.calculus.matrices.coefficients import common_factor, factored, summands
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import diagonal, quadratic, stacked, total, trace
from symprior.calculus.matrices.names import Names
from symprior.core.building import power
from symprior.core.matrices import Quadratic, Row, RowMean, Scatter, holds, measures_in
from symprior.core.nodes import Abbreviation, ProductOver
from symprior.core.parts import multiply_out, split
from symprior.core.records import record
from symprior.core.symbols import Index

Span = tuple[Index, Expr] | None  # of a product over an index, with its size
_LARGEST_FACTORED = 10**6


@record
class Kernel:
    """Each base with its exponent, and the terms of the exponential."""

    powers: dict[tuple[Span, Expr], Expr] = field(default_factory=dict)
    terms: tuple[Expr, ...] = ()

    def __mul__(self, other: "Kernel") -> "Kernel":
        powers = dict(self.powers)
        for key, exponent in other.powers.items():
            powers[key] = multiply_out(powers.get(key, S.Zero) + exponent)
        kept = {key: exponent for key, exponent in powers.items() if exponent != 0}
        return Kernel(kept, (*self.terms, *other.terms))

    def split(self, *symbols: Symbol) -> tuple["Kernel", "Kernel"]:
        """What is free of the symbols, and the rest."""
        sides: tuple[dict[tuple[Span, Expr], Expr], ...] = ({}, {})
        for key, exponent in self.powers.items():
            _, base = key
            sides[holds(sp.Tuple(base, exponent), *symbols)][key] = exponent
        constant = tuple(term for term in self.terms if not holds(term, *symbols))
        own = tuple(term for term in self.terms if holds(term, *symbols))
        return Kernel(sides[0], constant), Kernel(sides[1], own)

    @property
    def expr(self) -> Expr:
        bodies: dict[Span, Expr] = {}
        for (span, base), exponent in _with_two_pi(self.powers).items():
            bodies[span] = bodies.get(span, S.One) * power(base, exponent)
        factors = [
            ProductOver(body, *span, S.true) if span else body for span, body in bodies.items()
        ]
        return sp.Mul(*factors, sp.exp(gathered(self.terms)))

    @property
    def logarithm(self) -> Expr:
        terms = list(self.terms)
        for (span, base), exponent in _with_two_pi(self.powers).items():
            term = exponent if base is S.Exp1 else exponent * sp.log(base)
            terms.append(total(term, *span) if span else term)
        return sp.Add(*terms)


def _with_two_pi(powers: dict[tuple[Span, Expr], Expr]) -> dict[tuple[Span, Expr], Expr]:
    two, pi = (None, S(2)), (None, sp.pi)
    if two not in powers or powers[two] != powers.get(pi):
        return powers
    others = {key: exponent for key, exponent in powers.items() if key not in (two, pi)}
    return {(None, 2 * sp.pi): powers[two], **others}


def gathered(terms: tuple[Expr, ...] | list[Expr]) -> Expr:
    """Their sum, with its common factor in front: -(RSS + Q)/(2σ²)."""
    whole = sp.Add(*terms)
    if not whole.is_Add or not measures_in(whole):
        return whole
    common = common_factor([_coefficient(term) for term in whole.args]).as_coeff_Mul()[1]
    number = -S.Half if all(term.could_extract_minus_sign() for term in whole.args) else S.One
    inner = sp.Add(*(term / (number * common) for term in whole.args))
    return sp.Mul(number, common, inner)


def _coefficient(term: Expr) -> Expr:
    return sp.Mul(*(f for f in sp.Mul.make_args(term) if not measures_in(f)))


def terms_of(expr: Expr, *opened: Symbol) -> list[Expr]:
    """The terms of a sum of squares, also inside the names that hold these symbols."""
    terms = []
    for term in summands(expr, _has_squares):
        scalar, own = split(term, *opened)
        if isinstance(own, Abbreviation):
            terms += [scalar * inner for inner in terms_of(own.body, *opened)]
        elif term != 0:
            terms.append(term)
    return terms


def _has_squares(total: Expr) -> bool:
    factors = [factor for term in total.args for factor in sp.Mul.make_args(term)]
    return bool(measures_in(total)) or any(f.is_Pow and f.exp == 2 for f in factors)


def kernel_of(density: Expr, knowledge: Knowledge, names: Names) -> Kernel:
    kernel = Kernel()
    for base, exponent in _powers(density, S.One, knowledge):
        if base is S.Exp1:
            kernel *= Kernel({}, tuple(terms_of(exponent)))
        elif isinstance(base, ProductOver) and (exponent == 1 or knowledge.positive(base)):
            kernel *= _over_a_sample(base, exponent, knowledge, names)
        else:
            kernel *= Kernel({(None, base): exponent})
    return kernel


def _powers(expr: Expr, outer: Expr, knowledge: Knowledge) -> Iterator[tuple[Expr, Expr]]:
    """The bases and exponents of expr^outer. A power is spread only over positive factors."""
    factors = sp.Mul.make_args(expr)
    if len(factors) > 1 and not (outer.is_Integer or all(map(knowledge.positive, factors))):
        yield expr, outer
        return
    for factor in factors:
        base, exponent = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
        if isinstance(base, sp.Abs) and knowledge.positive(base.args[0]):
            base = base.args[0]
        if factor.is_Rational and 0 < factor.p * factor.q < _LARGEST_FACTORED:
            yield from ((S(p), count * outer) for p, count in sp.factorrat(factor).items())
        elif base == factor and base.is_Add and measures_in(base) and base.primitive()[0] != 1:
            for part in base.primitive():
                yield from _powers(part, outer, knowledge)
        elif base == factor:
            yield factor, outer
        elif base is S.Exp1:
            yield base, exponent * outer
        elif outer.is_Integer or knowledge.positive(base):
            yield from _powers(base, exponent * outer, knowledge)
        else:
            yield factor, outer


def _over_a_sample(node: ProductOver, outer: Expr, knowledge: Knowledge, names: Names) -> Kernel:
    index, size = node.index, node.size
    kernel = Kernel()
    for base, exponent in _powers(node.body, outer, knowledge):
        if base is S.Exp1:
            for term in summands(exponent, lambda part: holds(part, index)):
                kernel *= _summed(term, index, size, names)
        elif holds(base, index) or (holds(exponent, index) and not knowledge.positive(base)):
            kernel *= Kernel({((index, size), base): exponent})
        else:
            kernel *= Kernel({(None, base): total(exponent, index, size)})
    return kernel


def _summed(term: Expr, index: Index, size: Expr, names: Names) -> Kernel:
    """The product of exp(term) over the index."""
    scalar, varying = split(term, index)
    if varying == 1:
        return Kernel({}, (size * scalar,))
    if isinstance(varying, Quadratic) and (both := _about_the_mean(varying, index, names)):
        return Kernel({}, tuple(scalar * part for part in both))
    squares = [f for f in sp.Mul.make_args(varying) if f.is_Pow and f.exp == 2]
    if not squares:
        return Kernel({((index, size), S.Exp1): term})
    square = max(squares, key=lambda f: len(sp.Add.make_args(f.base)))
    weight = diagonal(factored(varying / square), index, size)
    return Kernel({}, (scalar * quadratic(stacked(square.base, index, size), weight),))


def _about_the_mean(form: Quadratic, index: Index, names: Names) -> tuple[Expr, Expr] | None:
    rows = form.matrix.atoms(Row)
    if len(rows) != 1 or holds(form.weight, index):
        return None
    (row,) = rows
    rest = minus(form.matrix, of(row))
    if holds(rest, index):
        return None
    size = row.letter.rows
    mean = names.matrix([f"{row.letter.symbol}bar"], of(RowMean(row, index, size, S.true)))
    scatter = names.matrix(["S", "C"], of(Scatter(minus(of(row), mean), index, size, S.true)))
    return trace(times(form.weight, scatter)), size * quadratic(plus(mean, rest), form.weight)
