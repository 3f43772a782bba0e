"""Whether two sides differ at one point.

They do if a ball around their difference leaves out 0, however narrowly, or if one has no value
where it ought to. They agree if that ball is tight, and the precision is well beyond the largest
and smallest terms on the way. Short of either, the precision rises, and in the end the point is
left undecided. Agreement at a point proves nothing about any other.
"""

from contextlib import suppress

import flint
import mpmath
import sympy as sp
from flint import arb, fmpq
from sympy import Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.evaluation.balls.evaluator import Ball, Balls, UndefinedError, UnsureError, magnitude
from symprior.evaluation.points.draws import Values, describe, with_numbers
from symprior.results.claims.proof import gap, joined
from symprior.results.claims.quadrature import Quadrature
from symprior.results.claims.sides import Outcome, Side, outcome
from symprior.special.table import ELEMENTARY

# Bits to start with and at most, by whether the formulas hold symbols and special functions.
_BITS = {
    (False, False): (20_000, 400_000),
    (False, True): (4000, 20_000),
    (True, False): (1200, 16_000),
    (True, True): (300, 2000),
}
_ELEMENTARY = (*ELEMENTARY, sp.Piecewise)
_TIGHT_DIGITS = 40
_HIDDEN = 4  # a term of size 2^-span can hide a difference of this many times as many bits
# In words: the digits of a side, and the most shared digits that are written out.
_SHOWN_DIGITS = 6
_MOST_SHARED = 20


@record
class Counterexample:
    """The sides at a point. `Judge.refutes` says whether it really is one."""

    values: Values
    left: Outcome
    right: Outcome
    apart: Ball | None = None  # left - right, if that is certainly not 0

    @property
    def is_known(self) -> bool:
        return self.left is not None and self.right is not None

    @property
    def undefined(self) -> list[UndefinedError]:
        return [side for side in (self.left, self.right) if isinstance(side, UndefinedError)]

    @property
    def has_values(self) -> bool:
        return self.is_known and not self.undefined

    def in_words(self, first: str, second: str) -> str:
        digits = _SHOWN_DIGITS
        remainder = ""
        if self.apart is not None and not (self.left == 0 or self.right == 0):
            scale = max(magnitude(self.left), magnitude(self.right))
            shared = (scale - magnitude(self.apart)) * 3 // 10  # from bits to digits
            if shared > _MOST_SHARED:
                remainder = f", but they differ by {decimal(abs(self.apart), 3)}"
            else:
                digits = max(digits, shared + 3)
        left, right = (decimal(value, digits) for value in (self.left, self.right))
        return (
            f"the {first} is {left} and the {second} is {right}{describe(self.values)}{remainder}."
        )


def decimal(value: Outcome, digits: int) -> str:
    if isinstance(value, UndefinedError):
        return str(value)
    with flint.ctx.workprec(200):
        ball = arb(value)
        if ball.contains(0):
            return "0.0"
        mantissa, exponent = (+ball).mid().man_exp()
    return str(mpmath.libmp.to_str(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)), digits))


class Judge:
    """Compares the sides at one point after another. For `total`, see `search`."""

    def __init__(self, left: Side, right: Side, domain: Domain, total: bool) -> None:
        self.sides = (left, right)
        self.domain = domain
        self.total = total
        self.everything = _everything(left, right, domain)
        self.quadrature = Quadrature(self.everything, domain)
        self.gap = gap(left.value, right.value, domain)
        self.remainder = None
        if left.typed is not None and right.typed is not None:
            self.remainder = joined(left.typed, right.typed)
        calls = self.everything.atoms(sp.Function)
        is_special = not all(isinstance(call, _ELEMENTARY) for call in calls)
        self.bits, self.most_bits = _BITS[bool(free(self.everything)), is_special]
        _, self.next_most_bits = _BITS[False, is_special]  # the first point can afford more

    def __call__(self, values: Values, may_integrate: bool) -> Counterexample:
        self.quadrature.is_allowed = may_integrate
        seen = self._closely(values)
        if seen.apart is not None and self.quadrature.was_used:
            with self.quadrature.careful():
                return self._closely(values)
        return seen

    def refutes(self, seen: Counterexample) -> bool:
        if seen.apart is not None:
            return True
        if not seen.is_known or not seen.undefined:
            return False
        if not self.total:
            return not isinstance(seen.left, UndefinedError) and not seen.right.is_pole
        if len(seen.undefined) == 1:
            return True
        # A pole that both share is passed over, unless a range was closed so as to take it in.
        at_ends = {x for x in seen.values if self._is_at_end(x, seen.values)}
        return any(not error.is_pole or free(error.culprit) & at_ends for error in seen.undefined)

    def _is_at_end(self, x: Symbol, values: Values) -> bool:
        where = self.domain[x]
        return values[x] in (with_numbers(where.lower, values), with_numbers(where.upper, values))

    def _closely(self, values: Values) -> Counterexample:
        bits = self.bits
        most_bits = self.next_most_bits
        self.next_most_bits = self.most_bits
        while True:
            with flint.ctx.workprec(bits):
                balls = Balls(values, self.quadrature, is_zero)
                if seen := self._at_precision(balls, bits):
                    return seen
            if bits == most_bits or balls.span > most_bits:
                return Counterexample(values, None, None)
            bits = min(max(4 * bits, _HIDDEN * balls.span), most_bits)

    def _at_precision(self, balls: Balls, bits: int) -> Counterexample | None:
        """None if more bits might tell."""
        left, right = (outcome(side, balls) for side in self.sides)
        seen = Counterexample(balls.values, left, right)
        if seen.undefined:
            return seen
        if not seen.is_known:
            return None
        if (apart := self._apart(left, right, balls)) is not None:
            return Counterexample(balls.values, left, right, apart)
        if self.gap != 0 and balls.is_blurred:
            return Counterexample(balls.values, None, None)
        is_enough = self.gap == 0 or bits >= _HIDDEN * balls.span
        if is_enough and self._is_tight(left, right):
            return seen
        return None

    def _apart(self, left: Ball, right: Ball, balls: Balls) -> Ball | None:
        """The difference, if it is certainly not 0, from the first form of it that shows that."""
        difference = left - right
        if difference != 0:
            return difference
        if isinstance(difference, fmpq):
            return None
        for form in (self.gap, self.remainder):
            with suppress(UndefinedError, UnsureError):
                if form is not None and balls(form) != 0:
                    return balls(form)
        return None

    def _is_tight(self, left: Ball, right: Ball) -> bool:
        digits = _TIGHT_DIGITS
        if self.quadrature.was_used:
            digits = self.quadrature.digits // 2
        scale = max(arb(left).abs_lower(), arb(right).abs_lower())
        if not scale > 0:
            scale = arb(1)
        return bool(arb(left - right).rad() <= scale * arb(10) ** -digits)


def _everything(left: Side, right: Side, domain: Domain) -> sp.Tuple:
    """All that has to have a value at a point."""
    held = []
    for side in (left, right):
        held += [side.value, *side.parts, *(sp.Tuple(*slope) for slope in side.slopes)]
    typed = sp.Tuple(*(side.typed for side in (left, right) if side.typed is not None))
    return sp.Tuple(*held, *domain.ordered(free(typed)))
