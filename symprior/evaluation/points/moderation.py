"""Moves points to where a formula is not too small or too large to be integrated or compared.

A likelihood far from its data can be exp(-1e20). Floats keep no decimal of such a logarithm, and
quadrature finds no peak, so a check at that point would say nothing. Such a point is pulled
towards a centre, at which the formulas are moderate, a decimal digit at a time.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.evaluation.points.draws import Values, admits
from symprior.evaluation.points.probes import numbers_in
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

_LARGEST_LOG = 1e9
_MOST_NUMBERS = 16
_SWEEPS = 2
_ROOM = 1e3  # by which the logarithm at a moved point may exceed that at the centre
_SHRINKAGES = (*range(1, 20), *range(20, 320, 5))


class Reach:
    def __init__(
        self,
        formulas: Iterable[Basic],
        domain: Domain,
        conditions: Boolean,
        numbers: Sequence[Any] = (),
        fixed: Values | None = None,
    ) -> None:
        self.formulas = sp.Tuple(*(f for f in formulas if isinstance(f, Expr) and not is_open(f)))
        self.domain = domain
        self.conditions = conditions
        self.fixed = fixed or {}
        self.numbers = [*map(S, numbers), *numbers_in(self.formulas)]
        self._centre: Values | None = None

    def each(self, stream: Iterable[Values]) -> Iterator[Values]:
        for values in stream:
            if self._size(values) > _LARGEST_LOG:
                yield self._pulled(values)
            else:
                yield values

    def _size(self, values: Values) -> float:
        """The sum of |log| over the formulas. It is NaN if one is 0, or has no value."""
        point = Point({**values, **self.fixed}, 12)
        try:
            sizes = [abs(point(formula)) for formula in self.formulas]
        except NoValueError:
            return math.nan
        if not all(sizes):
            return math.nan
        return sum(abs(point.ctx.ln(size)) for size in sizes)

    def _movable(self, values: Values) -> list[Symbol]:
        used = [x for x in values if x in free(self.formulas) and x not in self.domain.definitions]
        return [x for x in used if not (self.domain[x].integer or isinstance(values[x], tuple))]

    def _improved(self, values: Values, x: Symbol, places: Iterable[Expr]) -> Values:
        least = self._size(values)
        for place in places:
            moved = {**values, x: place}
            size = self._size(moved)
            if size < least and admits(self.domain, moved, self.conditions):
                values, least = moved, size
        return values

    def _pulled(self, values: Values) -> Values:
        """The point goes straight towards the centre, and stops short, so that points differ."""
        if self._centre is None:
            self._centre = self._descended(values)
        centre = self._centre
        enough = 2 * self._size(centre) + _ROOM
        movable = self._movable(values)
        for digits in _SHRINKAGES:
            near = {x: centre[x] + (values[x] - centre[x]) / 10**digits for x in movable}
            moved = {**values, **near}
            if self._size(moved) <= enough and admits(self.domain, moved, self.conditions):
                return moved
        return values

    def _descended(self, values: Values) -> Values:
        """One symbol at a time goes to the best of the input's own numbers."""
        numbers = list(dict.fromkeys(number for number in self.numbers if number != 0))
        places = [p for number in numbers[:_MOST_NUMBERS] for p in (number, -number, 1 / number)]
        movable = self._movable(values)
        for _ in range(_SWEEPS):
            for x in movable:
                values = self._improved(values, x, places)
        return values
