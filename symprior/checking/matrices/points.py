"""Seeded values for the symbols of a model with matrices.

Each is a multiple of 1/64, so that floats hold it exactly, and chances add up to exactly 1.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import permutations, product
from typing import Any, TypeVar

import numpy as np
import sympy as sp
from sympy import S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import RELATIONS
from symprior.core.matrices import DefiniteLetter
from symprior.core.matrix_model import Space
from symprior.core.nodes import free
from symprior.core.parts import conjuncts
from symprior.core.ranges import Range
from symprior.evaluation.floats.matrices import Arrays
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.evaluation.precise.matrix_formulas import MatrixFormulas
from symprior.special.certified import NoValueError

DIGITS = 30
_GRAIN = 64
_MOST_SIZES = 60  # choices of them that are tried
_TRIES = 4  # for each choice
_MOST_MOVES = 200
_MOST_LIFTS = 100  # of a size by 1

Point = TypeVar("Point", SmallMatrices, Arrays)


class Points:
    """`largest` is how far a size may lie above its least value."""

    def __init__(self, space: Space, conditions: Boolean, count: int, largest: int = 5) -> None:
        self.space = space
        self._count = count
        self._largest = largest
        facts = (RELATIONS[signs](fact, 0) for fact, signs in space.domain.facts)
        self._conditions = sp.And(space.premises, conditions, *facts)
        self._random = np.random.default_rng(0)

    @cached_property
    def each(self) -> list[SmallMatrices]:
        """One with sizes that all differ, one with a size of 1, and then others."""
        found: list[SmallMatrices] = []
        choices = self._choices_of_sizes({})
        for has_a_one in [False, True, False, True][: self._count]:
            ranked = sorted(choices, key=lambda sizes: (1 in sizes.values()) != has_a_one)
            for sizes in ranked[:_MOST_SIZES]:
                point = self._first_inside(SmallMatrices(sizes, DIGITS), self._others, _TRIES)
                if point is not None:
                    found.append(point)
                    choices = [other for other in choices if other != sizes] or choices
                    break
        return found

    def around(self, given: Arrays) -> list[Arrays]:
        """Points in floats, which keep the given values and draw the others."""
        fixed = {x: given.values[x] for x in self.space.size_symbols if x in given.values}
        others = [x for x in self._others if x not in given.values]
        choices = self._choices_of_sizes(fixed)[:_MOST_SIZES]
        found: list[Arrays] = []
        for sizes in choices:
            free_sizes = {x: size for x, size in sizes.items() if x not in fixed}
            point = self._first_inside(given.at(free_sizes), others, _TRIES)
            found += [] if point is None else [point]
            if len(found) == self._count:
                break
        return found

    @cached_property
    def _others(self) -> list[Symbol]:
        space = self.space
        return [x for x in space.symbols_of(*space.domain.ranges) if x not in space.size_symbols]

    def _choices_of_sizes(self, fixed: dict[Symbol, Any]) -> list[dict[Symbol, Any]]:
        symbols = self.space.size_symbols
        domain = self.space.domain
        tests = [
            *conjuncts(self._conditions),
            *(t for x in symbols for t in domain[x].conditions(x)),
        ]
        tests = [test for test in tests if test.is_Relational and free(test) <= set(symbols)]
        equations = [test for test in tests if isinstance(test, sp.Eq) and test.rhs.is_Integer]
        fixed = {test.lhs: test.rhs for test in equations} | fixed
        steps = range(max(self._largest, len(symbols) + 1))
        unequal = sorted(permutations(steps, len(symbols)), key=sum)
        choices = []
        for offsets in [*unequal, *product(steps[:3], repeat=len(symbols))]:
            sizes: dict[Symbol, Any] = {}
            for x, offset in sorted(zip(symbols, offsets, strict=True), key=self._depth):
                lowest = domain[x].lower.xreplace(sizes)
                sizes[x] = fixed.get(x, (lowest if lowest.is_Integer else S.One) + offset)
            choices.append(sizes)
        if all(_first_unmet(tests, sizes) is not None for sizes in choices):
            choices = [_lifted(sizes, tests, fixed) for sizes in choices[:_MOST_SIZES]]
        return [sizes for sizes in choices if _first_unmet(tests, sizes) is None]

    def _depth(self, pair: tuple[Symbol, Any]) -> int:
        return len(self.space.domain.ancestors(pair[0]))

    def moved(self, point: Point, symbols: Iterable[Symbol]) -> Point | None:
        return self._first_inside(point, list(symbols), _MOST_MOVES)

    def _first_inside(self, point: Point, symbols: list[Symbol], tries: int) -> Point | None:
        domain = self.space.domain
        ordered = sorted(symbols, key=lambda x: (x in self.space.totals, len(domain.ancestors(x))))
        for attempt in range(tries):
            drawn = point
            try:
                for x in ordered:
                    drawn = drawn.at({x: self._value(x, drawn, attempt)})
                if drawn.failing(self._conditions) is None:
                    return drawn
            except NoValueError:
                continue
        return None

    def _value(self, x: Symbol, point: MatrixFormulas, attempt: int) -> Any:
        """Odd attempts take large positive values, which meet most conditions."""
        letter = self.space.letters.get(x)
        where = self.space.domain[x]
        if letter is None:
            return sp.Rational(self._within(where, point, (), attempt).item())
        shape = tuple(map(point.size, letter.shape))
        if isinstance(letter, DefiniteLetter):
            root = self._random.integers(-8, 9, shape) / 8
            return root @ root.T + np.eye(len(root)) / 2
        if x not in self.space.totals:
            return self._within(where, point, shape, attempt)
        even = np.full(shape[0], 1 / shape[0])
        if where.integer:
            return self._random.multinomial(point.size(self.space.totals[x]), even)[:, None] / 1
        return (2 + self._random.multinomial(_GRAIN - 2 * shape[0], even)[:, None]) / _GRAIN

    def _within(
        self, where: Range, point: MatrixFormulas, shape: tuple[int, ...], attempt: int
    ) -> np.ndarray:
        lower, upper = (self._end(end, point) for end in (where.lower, where.upper))
        reach = (6 if attempt % 2 else 3) if not shape or where.integer else 2
        if where.is_line:
            lower = 0.0 if attempt % 2 else -1.5
        elif where.lower.is_infinite:
            lower = upper - reach
        if where.upper.is_infinite:
            upper = lower + reach + where.is_line
        if np.any(upper < lower):
            raise NoValueError("a range is empty")
        if where.integer:
            return self._random.integers(np.ceil(lower), np.floor(upper) + 1, shape) / 1
        return np.asarray(
            lower + (upper - lower) * self._random.integers(8, _GRAIN - 4, shape) / _GRAIN
        )

    def _end(self, end: sp.Expr, point: MatrixFormulas) -> Any:
        """An end that is another vector holds for each entry."""
        symbols = sorted(free(end), key=str)
        if not symbols:
            return float(end)
        if any(x not in point.values for x in symbols):
            raise NoValueError("a range depends on a later symbol")
        return sp.lambdify(symbols, end)(*(np.asarray(point.values[x], float) for x in symbols))


def _first_unmet(tests: list[Boolean], sizes: dict[Symbol, Any]) -> Boolean | None:
    return next((test for test in tests if test.xreplace(sizes) == S.false), None)


def _lifted(
    sizes: dict[Symbol, Any], tests: list[Boolean], fixed: dict[Symbol, Any]
) -> dict[Symbol, Any]:
    """With the greater side of each unmet inequality raised, as n is for n > k + 4."""
    sizes = dict(sizes)
    for _ in range(_MOST_LIFTS):
        test = _first_unmet(tests, sizes)
        if test is None or isinstance(test, sp.Eq | sp.Ne):
            break
        margin = test.gts - test.lts
        rising = [x for x in sizes if x not in fixed and margin.diff(x).is_positive]
        if not rising:
            break
        sizes[rising[0]] += 1
    return sizes
