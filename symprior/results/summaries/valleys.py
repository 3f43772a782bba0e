"""Quantiles in a valley, where the distribution function is flat to within its own error.

The table cannot tell a gap of the support from a valley that holds a mass of 1e-30, nor place a
quantile in that valley. The formula can, in two cases, and each is proved from it:

- Where the density is 0 on an interval, the least x is the left end of that gap.
- A density that is symmetric about c, and positive just below c, has the median c.
"""

from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import sympy as sp
from sympy import Expr

from symprior.calculus.algebra.normal_form import normal
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import DataSum
from symprior.core.parts import is_open
from symprior.evaluation.precise.cuts import by_formula, in_order
from symprior.evaluation.precise.point import Point
from symprior.special.rounding import Array

_LARGEST_DENOMINATOR = 10**6  # of a centre that is guessed from its float


class ValleyError(UndecidedError):
    """A quantile is not determined. `rough` has values that are right in probability alone."""

    rough: Array


class Valleys:
    def __init__(self, model: Model, kernel: Expr) -> None:
        (self.x,) = model.variables
        self.domain = model.domain
        self.where = model.domain[self.x]
        self.kernel = kernel
        self._point = Point({}, 20)

    def start_of_gap(self, low: float, high: float) -> float | None:
        """Where the mass ends before a gap, if just one gap lies between low and high."""
        starts = [start for start, end in self._gaps if low < end and start < high]
        return starts[0] if len(starts) == 1 else None

    def centre(self, guess: float, error: float) -> float | None:
        """The median, if the density is symmetric about a plain number near the guess."""
        where = self.where
        if where.integer or where.atoms or is_open(self.kernel) or self.kernel.has(DataSum):
            return None
        if where.lower.is_infinite != where.upper.is_infinite:
            return None
        if where.lower.is_infinite:
            centre = _plain_number(guess, error)
        else:
            centre = (where.lower + where.upper) / 2
        place = float(self._point(centre))
        if abs(place - guess) > error:
            return None
        before = [cut for cut in self._cuts if float(self._point(cut)) < place][-1]
        just_below = self._between(before, centre)
        is_positive = just_below.positive
        if not (is_positive(self.kernel) or is_positive(normal(self.kernel, just_below))):
            return None
        mirrored = substitute(self.kernel, {self.x: 2 * centre - self.x})
        return place if normal(self.kernel - mirrored, self.domain) == 0 else None

    @cached_property
    def _cuts(self) -> list[Expr]:
        """The ends, and the places between them at which the formula may change."""
        where = self.where
        cuts = [*by_formula(self._point, self.kernel, self.x), *where.atoms]
        return in_order(self._point, cuts, where.lower, where.upper)

    @cached_property
    def _gaps(self) -> list[tuple[float, float]]:
        gaps: list[tuple[float, float]] = []
        for a, b in pairwise(self._cuts):
            start, end = float(self._point(a)), float(self._point(b))
            if self.where.integer:
                if int(self._point.ctx.floor(start)) + 1 >= end:  # no whole number lies between
                    continue
                start = start // 1
            if normal(self.kernel, self._between(a, b)) != 0:
                continue
            if self.where.integer and not self._has_mass_at(start):
                start -= 1
            if gaps and start <= gaps[-1][1] and not self._has_mass_at(gaps[-1][1]):
                start, _ = gaps.pop()
            gaps.append((start, end))
        return gaps

    def _has_mass_at(self, place: float) -> bool:
        if self.where.integer:
            return bool(self._point.at({self.x: int(place)})(self.kernel))
        return any(float(self._point(atom)) == place for atom in self.where.atoms)

    def _between(self, a: Expr, b: Expr) -> Domain:
        return self.domain.assuming(sp.And(self.x > a, self.x < b))


def _plain_number(guess: float, error: float) -> Expr:
    """The fraction with about the fewest digits that lies within the error."""
    denominator = 1
    while True:
        near = Fraction(guess).limit_denominator(denominator)
        if abs(near - guess) <= error or denominator >= _LARGEST_DENOMINATOR:
            return sp.Rational(near.numerator, near.denominator)
        denominator *= 10
