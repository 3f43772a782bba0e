"""Observed values: holding them to the support, and summing over them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.bayes.columns import read_columns
from symprior.bayes.samples import stem
from symprior.calculus.tidy import tidy
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import build, is_open, power, size, substitute
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, Largest, Product, Series, Smallest, free
from symprior.notation.ranging import described
from symprior.numeric.floats import UNIT, Floats
from symprior.numeric.function import Function
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError

_EXACT = 40  # with at most this many distinct observations, no sum is taken in floats
_DIGITS = 40  # of an irrational statistic: more than twice a float's, so that no spread is lost


def exact(value: float) -> sp.Rational:
    """The shortest decimal that rounds to this float, or a simple fraction that does."""
    simple = Fraction(value).limit_denominator(1000)
    found = simple if float(simple) == value else Fraction(repr(float(value)))
    return sp.Rational(found.numerator, found.denominator)


def as_decimal(value: Expr) -> Expr:
    """An irrational number in closed form, to more digits than any check looks at."""
    if value.is_Rational or free(value) or is_open(value):
        return value
    try:
        number = Point({}, _DIGITS)(value)
    except NoValueError:
        return value
    fits = 1e-100 < abs(number) < 1e100
    return sp.Rational(number.context.nstr(number, _DIGITS)) if fits else value


@dataclass
class Data:
    columns: dict[Symbol, Any]

    @staticmethod
    def read(
        given: Any, variables: list[Symbol], covariates: list[Symbol], whole: Expr | None = None
    ) -> "Data":
        """`whole` is the total of a joint variable whose last part is implied, and may be given."""
        symbols = [*variables, *covariates]
        columns = read_columns(given, list(map(stem, symbols)), not covariates, whole)
        data = Data(dict(zip(symbols, columns, strict=True)))
        for s, column in data.columns.items():
            data._require(
                s, np.isfinite(column), "not a finite number. Remove missing values first"
            )
        return data

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def _require(self, y: Symbol, holds: Any, problem: str) -> None:
        if not np.all(holds):
            k = int(np.argmin(holds))
            raise NotationError(
                f"Observation {k + 1} (index {k}) has {stem(y)} = {self.columns[y][k]:.15g}, "
                f"which is {problem}."
            )

    def require_support(self, domain: Domain, model: Model) -> None:
        for y, column in self.columns.items():
            problem = "outside the support, " + re.sub(r"\[\w\]", "", described(y, domain[y]))
            self._require(y, (column == np.rint(column)) | (not domain[y].integer), problem)
            for test in (c for c in domain[y].conditions(y) if free(c) <= set(self.columns)):
                self._require(y, self._each(test), problem)
        if model.positive_part != model.density:
            positive = sp.Piecewise(*((int(f != 0), test) for f, test in model.density.args))
            self._require(model.variables[0], self._each(positive) > 0, "in a gap of the support")

    def _each(self, expr: Any) -> Any:
        symbols = list(self.columns)
        return Function(expr, Domain(), symbols)(*self.columns.values())

    @cached_property
    def _counts(self) -> list[tuple[dict[Symbol, Expr], int]] | None:
        """The distinct observations with their counts, unless there are too many."""
        columns = list(self.columns.values())
        if any(len(np.unique(c[:20_000])) > limits.DISTINCT_VALUES for c in columns):
            return None
        rows, counts = (
            np.unique(np.column_stack(columns), axis=0, return_counts=True)
            if columns[1:]
            else np.unique(columns[0], return_counts=True)
        )
        if len(counts) > limits.DISTINCT_VALUES:
            return None
        return [
            (dict(zip(self.columns, map(exact, np.atleast_1d(row)), strict=True)), int(count))
            for row, count in zip(rows, counts, strict=True)
        ]

    def evaluate(self, expr: Expr, known: Mapping[Symbol, Expr]) -> Expr:
        """expr, with these values for its symbols and each sum over the sample carried out."""
        if isinstance(expr, Aggregate):
            return self._aggregate(expr, substitute(expr.args[0], known))
        if not expr.has(Aggregate):
            return substitute(expr, known)
        return build(
            sp.Add if isinstance(expr, Series) else expr.func,
            *(self.evaluate(a, known) for a in expr.args),
        )

    def statistic(self, definition: Expr, known: Mapping[Symbol, Expr]) -> Expr:
        """As `evaluate`, but a long irrational value such as Σ log yᵢ becomes a decimal.

        With one or two distinct values it stays exact, as propriety may turn on a tie.
        """
        value = self.evaluate(definition, known)
        if len(self._counts or ()) < 3 or (size(value) < 60 and size(tidy(value, Domain())) <= 7):
            return value
        return as_decimal(value)

    def _aggregate(self, node: Aggregate, body: Expr) -> Expr:
        if isinstance(node, Largest | Smallest):
            return exact((np.max if isinstance(node, Largest) else np.min)(self.columns[body]))
        symbolic = not free(body) <= set(self.columns)
        if self._counts is not None and (symbolic or len(self._counts) <= _EXACT):
            parts = [(substitute(body, row), count) for row, count in self._counts]
            if isinstance(node, Product):
                return sp.Mul(*(power(value, count) for value, count in parts))
            return sp.Add(*(count * value for value, count in parts))
        if symbolic:
            raise UndecidedError(
                "This likelihood has no sufficient statistics, so each value is a factor of its "
                "own. "
                f"The limit is {limits.DISTINCT_VALUES} distinct values: round the data, or use "
                "a sampler."
            )
        if isinstance(node, Product):
            return build(
                sp.exp,
                exact(
                    np.sum(
                        Function(body, Domain(), list(self.columns), log=True)(
                            *self.columns.values()
                        )
                    )
                ),
            )
        with np.errstate(
            all="ignore"
        ):  # single terms may cancel, so long as the sum keeps its digits
            values, errors = np.broadcast_arrays(*Floats(self.columns, {}).value(body))
        return exact(
            np.sum(
                values if UNIT * errors.sum() < 1e-9 * np.abs(values).sum() else self._each(body)
            )
        )
