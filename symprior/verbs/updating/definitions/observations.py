"""The product of a density over the raw data, with no statistic in between."""

from functools import cached_property

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.core.expressions import subexpressions
from symprior.core.nodes import free
from symprior.data.observed import Data
from symprior.evaluation.floats.evaluator import Array, Floats
from symprior.evaluation.floats.ties import with_float_thresholds
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.quadrature import Estimate
from symprior.special.certified import NoValueError
from symprior.special.rounding import UNIT, Value

_EXACT = 12  # so many distinct observations go to mpmath, and more only if floats fail
_AFFORDABLE = 2000
_BLOCK = 32_768
_BLURRED = 0.45  # an error in the logarithm that still tells a likelihood from 0
_FAR = 1e5  # a logarithm of this size is not worth the time that mpmath takes


class _Rounded(Floats):
    """The inputs carry a rounding error, except in comparisons: 0.7 is meant to equal 7/10."""

    def __init__(self, inputs: dict[Symbol, Array]) -> None:
        super().__init__(inputs, {})
        self.values = {x: Value(v, np.abs(v)) for x, v in inputs.items()}
        self.holds = Floats(inputs, {}).holds  # type: ignore[method-assign]


class Observations:
    def __init__(self, density: Expr, data: Data) -> None:
        self.density, self.data = density, data
        self.symbols = free(density) - set(data.columns)

    @cached_property
    def _distinct(self) -> tuple[Array, Array] | None:
        """Where each distinct observation first stands, and its count, unless there are many."""
        columns = list(self.data.columns.values())
        if any(len(np.unique(column[: 10 * _AFFORDABLE])) > _AFFORDABLE for column in columns):
            return None
        table, axis = (np.column_stack(columns), 0) if columns[1:] else (columns[0], None)
        _, places, counts = np.unique(table, axis=axis, return_index=True, return_counts=True)
        return (places, counts) if len(counts) <= _AFFORDABLE else None

    @cached_property
    def _exact_rows(self) -> list[tuple[dict[Symbol, Expr], int]]:
        if self._distinct is None:
            raise NoValueError("floats cannot multiply these data out")
        return [(self.data.row(k), int(count)) for k, count in zip(*self._distinct, strict=True)]

    def likelihood(self, point: Point) -> Estimate:
        if self._distinct is None or len(self._distinct[1]) > _EXACT:
            log, error = self._log_in_floats(point)
            is_last_resort = self._distinct is None
            if log == -np.inf or error < (_BLURRED if is_last_resort else 0.1):
                value = point.ctx.exp(log)
                return Estimate(value, value, 0.0 if log == -np.inf else 2 * error)
            is_many = self._distinct is None or len(self._distinct[1]) > 100
            if np.isfinite(error) and is_many and abs(log) > _FAR:
                raise NoValueError("the likelihood is too small for floats")
        value = point.ctx.fprod(point.at(row)(self.density) ** k for row, k in self._exact_rows)
        return Estimate(value, value)

    def _log_in_floats(self, point: Point) -> tuple[float, float]:
        columns, counts = list(self.data.columns.values()), np.ones(len(self.data))
        if self._distinct is not None:
            places, counts = self._distinct
            columns = [column[places] for column in columns]
        inputs = {x: np.float64(point(x)) for x in self.symbols}
        density = with_float_thresholds(self.density)
        for node in subexpressions(density, sp.Integral, sp.Sum):
            if free(node) <= self.symbols:
                name = sp.Dummy(real=True)
                density, inputs[name] = density.xreplace({node: name}), np.float64(point(node))
        total, error = 0.0, 0.0
        with np.errstate(all="ignore"):
            for start in range(0, len(counts), _BLOCK):
                block = slice(start, start + _BLOCK)
                rows = {y: c[block] for y, c in zip(self.data.columns, columns, strict=True)}
                _, logs, errors = _Rounded(inputs | rows).log(density)
                total += np.sum(counts[block] * logs)
                error += UNIT * np.sum(counts[block] * (errors + 4 * np.abs(logs)))
        return total, error
