"""The product of a density over the raw data, with no statistic in between."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.data.meaning.observations import Data
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.floats.ties import with_float_thresholds
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.special.rounding import UNIT, Array, Value

_EXACT = 12  # so many distinct observations go to mpmath, and more only if floats fail
_MANY = 100
_AFFORDABLE = 2000
_BLOCK = 32_768
_SHARP = 0.1  # an error in the logarithm that mpmath is not asked to better
_BLURRED = 0.45  # an error in the logarithm that still tells a likelihood from 0
_FAR = 1e5  # a logarithm of this size is not worth the time that mpmath takes on many


class _Rounded(Floats):
    """The inputs carry a rounding error, except in comparisons: 0.7 is meant to equal 7/10."""

    def __init__(self, inputs: dict[Symbol, Array]) -> None:
        super().__init__(inputs, {})
        self.values = {x: Value(v, np.abs(v)) for x, v in inputs.items()}
        self.holds = Floats(inputs, {}).holds  # type: ignore[method-assign]


class _Distinct(NamedTuple):
    places: Array  # where each distinct observation first stands
    counts: Array


class Observations:
    def __init__(self, density: Expr, data: Data) -> None:
        self.density, self.data = density, data
        self.symbols = free(density) - set(data.columns)

    @cached_property
    def _distinct(self) -> _Distinct | None:
        """None if there are too many for mpmath."""
        columns = list(self.data.columns.values())
        if any(len(np.unique(column[: 10 * _AFFORDABLE])) > _AFFORDABLE for column in columns):
            return None
        if len(columns) == 1:
            _, places, counts = np.unique(columns[0], return_index=True, return_counts=True)
        else:
            table = np.column_stack(columns)
            _, places, counts = np.unique(table, axis=0, return_index=True, return_counts=True)
        if len(counts) > _AFFORDABLE:
            return None
        return _Distinct(places, counts)

    @cached_property
    def _exact_rows(self) -> list[tuple[dict[Symbol, Expr], int]]:
        if self._distinct is None:
            raise NoValueError("floats cannot multiply these data out")
        return [(self.data.row(k), int(count)) for k, count in zip(*self._distinct, strict=True)]

    def scales(self) -> list[float]:
        """Numbers near which a location, a scale or a rate is likely to lie."""
        numbers = []
        with np.errstate(all="ignore"):
            for column in self.data.columns.values():
                mean, variance = np.mean(column), np.var(column)
                numbers += [column.min(), column.max(), mean, 1 / mean]
                numbers += [variance, 1 / variance, variance**0.5]
        return [number for number in numbers if np.isfinite(number)]

    def likelihood(self, point: Point) -> Estimate:
        distinct = np.inf if self._distinct is None else len(self._distinct.counts)
        if distinct > _EXACT:
            log, error = self._log_in_floats(point)
            if log == -np.inf:
                return Estimate(point.ctx.zero, point.ctx.zero)
            is_last_resort = self._distinct is None
            if error < (_BLURRED if is_last_resort else _SHARP):
                value = point.ctx.exp(log)
                return Estimate(value, value, 2 * error)
            if np.isfinite(error) and distinct > _MANY and abs(log) > _FAR:
                raise NoValueError("the likelihood is too small for floats")
        value = point.ctx.fprod(point.at(row)(self.density) ** k for row, k in self._exact_rows)
        return Estimate(value, value)

    def _log_in_floats(self, point: Point) -> tuple[float, float]:
        """The log-likelihood, and a bound on its error."""
        columns = list(self.data.columns.values())
        counts = np.ones(len(self.data))
        if self._distinct is not None:
            places, counts = self._distinct
            columns = [column[places] for column in columns]
        inputs = {x: np.float64(point(x)) for x in self.symbols}
        density = with_float_thresholds(self.density)
        for node in subexpressions(density, sp.Integral, sp.Sum):
            if free(node) <= self.symbols:
                name = sp.Dummy(real=True)
                density = density.xreplace({node: name})
                inputs[name] = np.float64(point(node))
        total, error = 0.0, 0.0
        with np.errstate(all="ignore"):
            for start in range(0, len(counts), _BLOCK):
                block = slice(start, start + _BLOCK)
                rows = {y: c[block] for y, c in zip(self.data.columns, columns, strict=True)}
                _, logs, errors = _Rounded(inputs | rows).log(density)
                total += np.sum(counts[block] * logs)
                error += UNIT * np.sum(counts[block] * (errors + 4 * np.abs(logs)))
        return total, error
