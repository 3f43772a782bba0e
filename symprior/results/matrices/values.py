"""A formula with matrices at numbers and arrays, and as a function of them."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.errors import ImproperError, RangeError, UndecidedError, guarded
from symprior.core.matrices import Atom, Letter
from symprior.core.nodes import free
from symprior.core.pickling import Picklable
from symprior.core.records import record
from symprior.data.meaning.matrix_labels import Labels, with_labels
from symprior.data.meaning.matrix_values import KnownMatrices, OutsideError
from symprior.data.reading.columns import column_of
from symprior.evaluation.floats.lambdified import argument_name

Array = np.ndarray


@record
class Formula:
    """A density is 0 where its `variables` are outside their spaces."""

    value: Expr
    conditions: Boolean
    known: KnownMatrices
    variables: tuple[Symbol, ...] = ()
    is_density: bool = False

    def at(self, given: Mapping[Symbol, Any], log: bool = False) -> Any:
        """Scalars and variables may come several at a time, on leading axes that broadcast."""
        swept = {x: a for x, v in given.items() if (a := self._several(x, v)) is not None}
        own = [x for x in given if x in swept or (self.is_density and x in self.variables)]
        known = self.known.with_values({x: v for x, v in given.items() if x not in own})
        shapes = {x: a.shape[: a.ndim - self._axes(x)] for x, a in swept.items()}
        shape = np.broadcast_shapes(*shapes.values())
        results = []
        for place in np.ndindex(shape):
            point = {x: given[x] for x in own}
            for x, array in swept.items():
                point[x] = np.broadcast_to(array, shape + array.shape[len(shapes[x]) :])[place]
            results.append(self._at_one(known, point, log))
        if not shape:
            return results[0]
        return np.reshape(results, shape + np.shape(results[0]) if results else shape)

    def _axes(self, x: Symbol) -> int:
        letter = self.known.space.letters.get(x)
        return 0 if letter is None else 1 if letter.columns == 1 else 2

    def _several(self, x: Symbol, value: Any) -> Array | None:
        letter = self.known.space.letters.get(x)
        if np.isscalar(value) or isinstance(value, Expr) or (letter and x not in self.variables):
            return None
        array = column_of(value, x.name) if np.ndim(value) else np.asarray(value)
        is_column = letter and array.shape[1:] == (1,) and self.known.values.get(letter.rows) != 1
        if array.ndim <= self._axes(x) or is_column:
            return None
        if letter and hasattr(value, "columns"):  # a frame with one point in each row
            with_labels(self.known.labels, [(letter.rows, Labels.of(x.name, value.columns))])
        return array

    def _at_one(self, known: KnownMatrices, point: Mapping[Symbol, Any], log: bool) -> Any:
        try:
            here = known.with_values(point)
        except OutsideError as error:
            if not self.is_density or set(self.variables).isdisjoint(error.symbols):
                raise
            return -np.inf if log else 0.0
        here.require(self.value, self.conditions if not self.is_density else sp.true)
        require_conditions(here, self.conditions, self.is_density)
        result = value_of(self.value, here, log)
        known.arrays.share(here.arrays, {x: None for x in here.values if x not in known.values})
        return result

    @property
    def arguments(self) -> list[Symbol]:
        """Its variables, and then the symbols that it lacks, but for sizes that arrays give."""
        space = self.known.space
        symbols = list(
            dict.fromkeys([*self.variables, *self.known.lacks(self.value, self.conditions)])
        )
        letters: list[Letter] = [space.letters[x] for x in symbols if x in space.letters]
        implied = free(sp.Tuple(*(size for letter in letters for size in letter.shape)))
        return [x for x in symbols if x not in implied]


def require_conditions(known: KnownMatrices, conditions: Boolean, is_density: bool) -> None:
    test = known.failing(conditions)
    if test is not None and is_density:
        raise ImproperError(
            f"There is no such density here. It requires that {known.why_not(test)}"
        )
    if test is not None:
        raise RangeError(f"The result requires that {known.why_not(test)}")


def value_of(value: Expr, known: KnownMatrices, log: bool = False) -> Any:
    """A float, a flat vector or a matrix."""
    arrays = known.arrays
    if not isinstance(value, Atom):
        number = arrays.number(value)
        return float(arrays.context.log(number) if log else number)
    with np.errstate(over="ignore", invalid="ignore"):
        dense = np.array(arrays(value)[:, 0] if value.columns == 1 else arrays(value))
    if not np.isfinite(dense).all():
        raise RangeError(
            "Some entries have no value in floats. If they overflow, change the units."
        )
    return np.log(dense) if log else dense


class MatrixFunction(Picklable):
    """Call it with a number for each scalar, and an array for each vector or matrix."""

    def __init__(self, formula: Formula, *, log: bool, digits: int | None) -> None:
        if digits is not None:
            raise UndecidedError("A result with matrices is evaluated in floats. Leave out digits.")
        self._formula = formula
        self._log = log
        self._symbols = formula.arguments
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        names = map(argument_name, self._symbols)
        self.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def __repr__(self) -> str:
        return f"<symprior function{self.__signature__}>"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        given = self.__signature__.bind(*args, **keywords).arguments.values()
        return guarded(self._formula.at)(dict(zip(self._symbols, given, strict=True)), self._log)
