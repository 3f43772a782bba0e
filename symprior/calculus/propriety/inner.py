"""The integral over u > 0 of a kernel in u and s, to within constants, as s nears a point.

The kernel must be C(s) u^(p - 1) e^(-uT) times tame factors. On the scale of log u it then runs
straight between a few bends: where two terms of a polynomial balance, and at u = 1/T, beyond which
it is negligible. So its mass is that of the bends, each a height times a width. A stretch of slope
q has the width 1/|q|, or its own length if that is less.

Two cases have an exponent that grows with s:

    p → ∞                 the mass is Γ(p) T^(-p) times the tame factors at u = p/T
    (a + bu)^E, E → -∞    is a^E, up to the bend u = a/(b|E|), and negligible beyond
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cmp_to_key
from itertools import combinations, pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import breaks
from symprior.calculus.algebra.decisions import decide, holds
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.algebra.products import Pair
from symprior.calculus.asymptotics.limits import ends, limit, order_of
from symprior.calculus.asymptotics.means import observed_in
from symprior.calculus.asymptotics.orders import direction
from symprior.calculus.integrals.convergence import in_the_variable
from symprior.calculus.propriety.groups import Group, Sample
from symprior.calculus.propriety.tame import Piece, Polynomial, tame_pieces
from symprior.core.building import build, power, rewrite
from symprior.core.domain import Domain, per_domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open, linear, multiply_out
from symprior.core.ranges import Approach, Range
from symprior.core.records import record
from symprior.core.signs import NONNEGATIVE, POSITIVE, ZERO
from symprior.core.typed_form import typed
from symprior.special.table import WAVES


@record
class Form:
    """constant · u^(shape - 1) · e^(-u rate) · the pieces. With no u, it is only the constant."""

    constant: Expr
    shape: Expr
    rate: Expr
    pieces: tuple[Piece, ...]
    gaps: tuple[Expr, ...]  # at whose zeros in s it may be infinite
    rate_zero: Expr | None  # one observation's rate, if that can vanish for all of them at once
    open_factor: Expr = S.One  # of the prior, in s: it holds a sum or an integral


def form_of(sample: Sample, u: Symbol | None, s: Symbol) -> Form:
    constant, shape, open_factor = S.One, S.One, S.One
    rates: dict[Group | None, Expr] = {}
    pieces: dict[Polynomial, Piece] = {}
    gaps: list[Expr] = []
    signs: dict[Group | None, int] = {}
    for group, part in sample.of_each_part(_part_of, u, s):
        for piece in part.pieces:
            piece = replace(piece, exponent=sample.total(piece.exponent, group))
            if piece.polynomial == ((1, 1),) and piece.is_exact:
                shape += piece.exponent
            else:
                pieces[piece.polynomial] = _merged(piece, pieces.get(piece.polynomial))
        gaps += part.gaps
        rates[group] = part.rate
        signs[group] = part.signs or _signs_of_rate(part.rate, s, sample)
        constant *= _product([pair for pair in part.fixed if not is_open(pair[0])], group, sample)
        open_factor *= sp.Mul(*(power(*pair) for pair in part.fixed if is_open(pair[0])))
    rate, rate_zero = _rate(rates, signs, sample)
    kept = tuple(piece for piece in pieces.values() if piece.exponent != 0 or piece.may_vanish)
    gaps = list(dict.fromkeys(gaps))
    return Form(constant, multiply_out(shape), rate, kept, tuple(gaps), rate_zero, open_factor)


class _Part(NamedTuple):
    """Of the prior, or of one observation."""

    fixed: list[Pair]
    rate: Expr
    signs: int | None  # of the rate, if it is plainly positive or zero
    pieces: list[Piece]
    gaps: list[Expr]


@per_domain
def _part_of(density: Expr, u: Symbol | None, s: Symbol, domain: Domain) -> _Part:
    fixed, rate, tame = _sorted_factors(density, u, s, domain)
    pieces = tame_pieces(tame, u, s, domain) if tame else []
    formulas = [*(power(*pair) for pair in fixed), rate, *(piece.exponent for piece in pieces)]
    formulas += [c for piece in pieces for _, c in piece.polynomial]
    gaps = [gap for formula in formulas for gap in _gaps(formula, s, domain)]
    signs = domain.signs(rate) & domain.signs(normal(rate, domain))
    return _Part(fixed, rate, signs if signs in (POSITIVE, ZERO) else None, pieces, gaps)


def _gaps(formula: Expr, s: Symbol, domain: Domain) -> list[Expr]:
    """A sum or an integral is shown to be continuous where its order is found."""
    c = sp.Dummy("c", real=True)
    hidden = formula.xreplace(dict.fromkeys(formula.atoms(sp.Sum, sp.Integral), c * s))
    gaps = breaks(hidden, s, domain.with_ranges({c: Range()}) if c in free(hidden) else domain)
    if any(c in free(gap) for gap in gaps):
        raise UndecidedError("A divisor has no closed form.")
    if any(gap.has(*WAVES) for gap in gaps):
        raise UndecidedError("The kernel may have a row of poles.")
    return gaps


def _sorted_factors(
    density: Expr, u: Symbol | None, s: Symbol, domain: Domain
) -> tuple[list[Pair], Expr, list[Pair]]:
    """Those that hold only s, the rate of e^(-u rate), and those whose base holds u."""
    fixed, tame = [], []
    rate = S.Zero
    for base, exponent in powers(
        with_chosen_cases(density, {u, s}, domain), domain
    ).exponents.items():
        line = linear(exponent, u) if u in free(exponent) else (exponent, S.Zero)
        if line is None or (u in free(base) and line[1] != 0):
            raise UndecidedError(f"{typed(power(base, exponent))} is no part of a gamma kernel.")
        if u in free(base):
            tame.append((base, exponent))
            continue
        rate -= line[1] * sp.log(base)
        if s in free(power(base, line[0])):
            fixed.append((base, line[0]))
    return fixed, rate, tame


def with_chosen_cases(density: Expr, unknowns: set[Symbol | None], domain: Domain) -> Expr:
    """With the case that the observation picks, in each formula that has several."""

    def pick(node: sp.Basic) -> sp.Basic:
        if not isinstance(node, sp.Piecewise) or any(free(c.cond) & unknowns for c in node.args):
            return node
        return next(value for value, test in node.args if holds(test, domain))

    chosen = rewrite(density, pick)
    if chosen == 0:
        raise UndecidedError("The density is zero for some observations.")
    return chosen


def _merged(piece: Piece, earlier: Piece | None) -> Piece:
    if earlier is None:
        return piece
    return Piece(
        piece.polynomial,
        multiply_out(piece.exponent + earlier.exponent),
        piece.is_exact and earlier.is_exact,
        piece.may_vanish or earlier.may_vanish,
    )


def _product(factors: list[Pair], group: Group | None, sample: Sample) -> Expr:
    domain = sample.domain
    product = S.One
    for base, exponent in factors:
        if group is None or not observed_in(base):
            product *= power(base, sample.total(exponent, group))
        else:
            size = base if domain.nonnegative(base) else build(sp.Abs, base)
            product *= sp.exp(sample.total(exponent * sp.log(size), group), evaluate=False)
    return product


def _rate(
    rates: dict[Group | None, Expr], signs: dict[Group | None, int], sample: Sample
) -> tuple[Expr, Expr | None]:
    """It must be positive or zero. If it may only touch zero, one observation's comes with it."""
    domain = sample.domain
    counts = {g: S.One if g is None else sample.counts[g] for g in rates}
    total = sp.Add(*(sample.total(rates[g], g) for g in rates if signs[g] != ZERO))
    if decide(sp.Add(*(counts[g] for g in rates if signs[g] == POSITIVE)), domain):
        return total, None
    touching = [g for g in rates if signs[g] == NONNEGATIVE and decide(counts[g], domain)]
    if not touching:
        return S.Zero, None
    return total, rates[touching[0]]


def _signs_of_rate(rate: Expr, s: Symbol, sample: Sample) -> int:
    domain, partition = sample.domain, sample.partition
    general = partition.original(rate)
    if partition.extreme and partition.extreme.symbol not in free(partition.kernel.prior):
        general = general.xreplace({partition.extreme.symbol: partition.extreme.y})
    if _rises_from_zero(general, s, partition.domain):
        return POSITIVE
    signs = domain.signs(rate) & domain.signs(normal(rate, domain))
    if signs in (POSITIVE, ZERO):
        return signs
    if signs != NONNEGATIVE:
        raise UndecidedError(f"The sign of {typed(general)} is not known.")
    factors = sp.Mul.make_args(normal(rate, domain))
    decide(sp.Mul(*(factor for factor in factors if s not in free(factor))), domain)
    return signs


@per_domain
def _rises_from_zero(rate: Expr, s: Symbol, domain: Domain) -> bool:
    """From an open end of the range of one of its symbols."""
    for x in (*observed_in(rate), s):
        where = domain[x]
        slope = normal(derivative(rate, x), domain)
        are_closed = where.lower_closed, where.upper_closed
        for end, is_closed in zip(ends(x, where), are_closed, strict=True):
            is_rising = not is_closed and domain.positive(end.side * slope)
            if is_rising and limit(rate, end, domain) == 0:
                return True
    return False


def _slope(form: Form, degrees: list[Expr]) -> Expr:
    """Of the logarithm of u times the kernel, where each polynomial has a term of this degree."""
    own = (degree * piece.exponent for degree, piece in zip(degrees, form.pieces, strict=True))
    return multiply_out(form.shape + sp.Add(*own))


def _end_slope(form: Form, end: int) -> Expr:
    return _slope(form, [piece.polynomial[end][0] for piece in form.pieces])


def converges_in_u(form: Form, s: Symbol, domain: Domain) -> bool:
    """For every s. If not, it diverges for all s in some interval."""
    if not _is_always_positive(_end_slope(form, 0), s, domain):
        return False
    return form.rate != 0 or _is_always_positive(-_end_slope(form, -1), s, domain)


def _is_always_positive(expr: Expr, s: Symbol, domain: Domain) -> bool:
    if s not in free(expr):
        return holds(expr > 0, domain)
    if domain.positive(normal(expr, domain)):
        return True
    numerator, denominator = sp.fraction(sp.together(expr))
    if (linear(numerator, s) is None and s in free(numerator)) or not domain.positive(denominator):
        raise UndecidedError(f"The sign of {typed(expr)} is not known.")
    limits = [limit(numerator, end, domain) for end in ends(s, domain[s])]
    signs = [int(sp.sign(x)) if x.is_infinite else decide(x, domain) for x in limits]
    return min(signs) >= 0 and max(signs) > 0


@record
class Growth:
    """Orders of growth as s nears one point."""

    approach: Approach
    domain: Domain

    def order(self, expr: Expr) -> Expr:
        order = order_of(expr, self.approach, self.domain)
        if order is None or observed_in(order):
            raise UndecidedError(f"The order of {typed(expr)} is not the same for all data.")
        return order

    def compare(self, first: Expr, second: Expr) -> int:
        return direction(first - second, self.domain)

    def least(self, orders: list[Expr]) -> Expr:
        return min(orders, key=cmp_to_key(self.compare))

    def is_zero(self, expr: Expr) -> bool:
        is_constant = self.approach.variable not in free(expr)
        return is_constant and decide(expr, self.domain) == 0

    def is_bounded(self, expr: Expr) -> bool:
        order = order_of(expr, self.approach, self.domain)
        return order is None or direction(order, self.domain) <= 0

    def raised(self, order: Expr, exponent: Expr) -> Expr:
        if order == 0 or self.approach.variable not in free(exponent):
            return multiply_out(order * exponent)
        return self.order(power(in_the_variable(order, self.approach), exponent))

    def leading(self, polynomial: Polynomial, place: Expr) -> tuple[Expr, Expr]:
        """The degree and the order of its largest term, where u has the order `place`."""
        terms = [(degree, self.order(c) + degree * place) for degree, c in polynomial]
        by_order = cmp_to_key(self.compare)
        return max(terms, key=lambda term: by_order(term[1]))

    def tame_height(self, form: Form, place: Expr) -> Expr:
        heights = [(self.leading(p.polynomial, place)[1], p.exponent) for p in form.pieces]
        return sp.Add(*(self.raised(*height) for height in heights))

    def of_integral(self, form: Form) -> list[Expr]:
        """Orders whose sum is that of the integral."""
        form, cuts = self._without_growing_exponents(form)
        if form.rate != 0:
            cuts.append(-self.order(form.rate))
        if self.is_bounded(form.shape):
            cut = self.least(cuts) if cuts else None
            return [self.order(form.constant) + mass for mass in self._masses(form, cut)]
        if form.rate == 0 or len(cuts) > 1:
            raise UndecidedError("Two exponents grow together.")
        centre = self.order(form.shape) - self.order(form.rate)
        if any(piece.may_vanish for piece in form.pieces) and self._is_at_a_bend(centre, form):
            raise UndecidedError("A factor may vanish where the mass gathers.")
        whole = [form.constant, build(sp.gamma, form.shape), power(form.rate, -form.shape)]
        return [sp.Add(*map(self.order, whole), self.tame_height(form, centre))]

    def changes_slowly(self, form: Form) -> bool:
        """Whether its tame factors change by only a bounded ratio as u ≥ 0 gains 1."""
        are_bounded = all(self.is_bounded(piece.exponent) for piece in form.pieces)
        are_level = all(p.polynomial[0][0] == 0 or p.exponent == 0 for p in form.pieces)
        are_late = all(self.compare(bend, S.Zero) >= 0 for bend in self._bends(form))
        return form.shape == 1 and are_bounded and are_level and are_late

    def _is_at_a_bend(self, place: Expr, form: Form) -> bool:
        return any(self.compare(place, bend) == 0 for bend in self._bends(form))

    def _without_growing_exponents(self, form: Form) -> tuple[Form, list[Expr]]:
        """With the bends at which such factors cut the kernel off."""
        cuts = []
        for piece in form.pieces:
            if self.is_bounded(piece.exponent):
                continue
            (lowest, a), *others = piece.polynomial
            is_falling = limit(piece.exponent, self.approach, self.domain) is S.NegativeInfinity
            if lowest != 0 or not (piece.is_exact and is_falling) or observed_in(a):
                raise UndecidedError(f"The exponent {typed(piece.exponent)} grows.")
            cuts += [self.order(a / (b * piece.exponent)) / degree for degree, b in others]
            rest = tuple(other for other in form.pieces if other != piece)
            form = replace(form, constant=form.constant * power(a, piece.exponent), pieces=rest)
        return form, cuts

    def _bends(self, form: Form) -> Iterator[Expr]:
        for piece in form.pieces:
            for (low, a), (high, b) in combinations(piece.polynomial, 2):
                yield multiply_out((self.order(a) - self.order(b)) / (high - low))

    def _masses(self, form: Form, cut: Expr | None) -> list[Expr]:
        places: list[Expr] = [] if cut is None else [cut]
        for bend in self._bends(form):
            is_reached = cut is None or self.compare(bend, cut) < 0
            if is_reached and all(self.compare(bend, other) for other in places):
                places.append(bend)
        places.sort(key=cmp_to_key(self.compare))
        last = S.Zero if cut is not None else -self.order(_end_slope(form, -1))
        widths = [-self.order(_end_slope(form, 0))]
        widths += [self._width(form, *stretch) for stretch in pairwise(places)]
        masses = []
        for place, sides in zip(places, pairwise([*widths, last]), strict=True):
            height = self.raised(place, form.shape) + self.tame_height(form, place)
            masses.append(height - self.least([-side for side in sides]))
        return masses

    def _width(self, form: Form, start: Expr, end: Expr) -> Expr:
        middle = (start + end) / 2
        slope = _slope(form, [self.leading(piece.polynomial, middle)[0] for piece in form.pieces])
        ratio = in_the_variable(multiply_out(end - start), self.approach)
        length = self.order(sp.log(ratio, evaluate=False))
        if self.is_zero(slope):
            return length
        return self.least([length, -self.order(slope)])
