"""Values for the symbols of a model with matrices, and the sizes that their shapes fix."""

from collections.abc import Collection, Mapping
from dataclasses import field, replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.conventions import PLAIN
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import NotationError, RangeError
from symprior.core.matrices import DefiniteLetter, FullRank, Letter, RowsLetter, Transposed, holds
from symprior.core.matrix_model import Space
from symprior.core.nodes import free
from symprior.core.parts import conjuncts, linear
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.data.meaning.fixed_numbers import exact_value
from symprior.data.meaning.matrix_labels import Labels, labels_of, with_labels
from symprior.data.meaning.matrix_tables import arrays_in_table, with_columns_joined
from symprior.data.reading import sources
from symprior.data.reading.columns import column_of
from symprior.data.reading.names import meant, suggestion
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.floats.matrices import Arrays
from symprior.evaluation.floats.matrix_factors import definite_triangle
from symprior.printing.formula import Formula
from symprior.printing.styles import Text

Array = np.ndarray
_TYPED_DIGITS = 1e-9  # to which a matrix must be symmetric, and chances must add up


class OutsideError(RangeError):
    """A value has the right shape, but is not in its symbol's space."""

    def __init__(self, message: str, symbols: Collection[Symbol] = ()) -> None:
        super().__init__(message)
        self.symbols = symbols


@record
class KnownMatrices:
    space: Space
    arrays: Arrays
    labels: Mapping[Expr, Labels] = field(default_factory=dict)  # along each size

    @staticmethod
    def of(space: Space) -> "KnownMatrices":
        known = KnownMatrices(space, Arrays(dict(space.sizes)))
        known._require_premises(None)
        return known

    @property
    def values(self) -> Mapping[Symbol, Any]:
        return self.arrays.values

    @property
    def sizes(self) -> dict[Symbol, Expr]:
        return {x: self.values[x] for x in self.space.size_symbols if x in self.values}

    @property
    def names(self) -> dict[str, Symbol]:
        domain = self.space.domain
        return {x.name: x for x in domain.ranges if x not in domain.indices}

    def symbol_meant(self, keyword: str) -> Symbol:
        """X is also the array of the rows x[i], as the page prints it."""
        names = self.names
        name = meant(keyword, names)
        if name is None and isinstance(
            self.space.letters.get(names.get(keyword.lower())), RowsLetter
        ):
            name = keyword.lower()
        if name is None:
            raise NotationError(
                f"The model has no symbol {keyword}.{suggestion(keyword, names)} It has: "
                f"{', '.join(names)}."
            )
        return names[name]

    def by_symbol(self, keywords: Mapping[str, Any]) -> dict[Symbol, Any]:
        values = {self.symbol_meant(str(name)): value for name, value in keywords.items()}
        if len(values) < len(keywords):
            raise NotationError("A symbol is given twice.")
        return values

    def lacks(self, *formulas: Basic) -> list[Symbol]:
        return [x for x in self.space.symbols_of(*formulas) if x not in self.values]

    def require(self, *formulas: Basic) -> None:
        missing = self.lacks(*formulas)
        letters = [self.space.letters[x] for x in missing if x in self.space.letters]
        implied = free(sp.Tuple(*(size for letter in letters for size in letter.shape)))
        if missing:
            names = ", ".join(x.name for x in missing if x not in implied)
            raise NotationError(f"Give a value for: {names}.")

    def with_values(self, given: Mapping[Symbol, Any]) -> "KnownMatrices":
        """With more values, once they are seen to fit the model and the earlier ones."""
        if not given:
            return self
        space = self.space
        values = dict(self.values)
        labels = self.labels
        # Matrices of two axes come before those whose one axis may be a row or a column.
        for x in sorted(given, key=lambda x: _order(space.letters.get(x), given[x])):
            if x in space.letters:
                _add_array(space.letters[x], given[x], values)
                labels = with_labels(labels, labels_of(space.letters[x], given[x], values[x].shape))
            else:
                _add_number(x, exact_value(x.name, given[x]), values, "it is given as")
        for x, whole in space.totals.items():
            if whole.is_Symbol and whole not in values and np.ndim(values.get(x, 0)):
                values[whole] = exact_value(whole.name, float(values[x].sum()))
        new = {x: value for x, value in values.items() if x not in self.values}
        known = replace(self, arrays=self.arrays.at(new), labels=labels)
        known._require_ranges(new)
        known._require_premises(new)
        return known

    def _require_ranges(self, new: Mapping[Symbol, Any]) -> None:
        domain = self.space.domain
        for x, value in new.items():
            if domain[x].integer and np.any(np.asarray(value, dtype=float) % 1):
                raise OutsideError(f"{x} must be whole.", [x])
            if isinstance(self.space.letters.get(x), DefiniteLetter):
                _require_definite(x, value)
        tests = [test for x in self.values for test in domain[x].conditions(x)]
        tests += [RELATIONS[signs](fact, 0) for fact, signs in domain.facts]
        for test in tests:
            if holds(test, *new) and not self.lacks(test) and not self._holds_throughout(test):
                words = f"The values lie outside their ranges: {typed(test)} fails."
                raise OutsideError(words, free(test))
        for x, whole in self.space.totals.items():
            both = sp.Tuple(self.space.letters[x], whole)
            if holds(both, *new) and not self.lacks(both):
                found = self.arrays(self.space.letters[x]).sum()
                if abs(found - float(self.arrays.number(whole))) > _TYPED_DIGITS:
                    words = (
                        f"The entries of {x} add up to {found:.15g}, and must add up to {whole}."
                    )
                    raise OutsideError(words, [x])

    def _holds_throughout(self, test: Boolean) -> bool:
        if not holds(test, *self.space.letters):
            return bool(test.xreplace({x: self.values[x] for x in free(test)}))
        function = Function(test, Domain())
        return bool(
            np.all(function(*(np.asarray(self.values[x], float) for x in function.symbols)))
        )

    def _require_premises(self, new: Collection[Symbol] | None) -> None:
        tests = [t for t in conjuncts(self.space.premises) if new is None or holds(t, *new)]
        if (test := self.failing(sp.And(*tests))) is not None:
            raise OutsideError(f"The model requires that {self.why_not(test)}", free(test))

    def failing(self, condition: Boolean) -> Boolean | None:
        """The first of its parts that has all its values, and does not hold."""
        return self.arrays.failing(sp.And(*(t for t in conjuncts(condition) if not self.lacks(t))))

    def unsettled(self, condition: Boolean) -> Boolean:
        """What is left of a condition at these values."""
        if self.failing(condition) is not None:
            return S.false
        return sp.And(*(test for test in conjuncts(condition) if self.lacks(test)))

    def why_not(self, test: Boolean) -> str:
        """The test in words, and how it fails."""
        words = Formula(Text(), self.space.domain, PLAIN).inline(test)
        if isinstance(test, FullRank):
            rows, columns = map(self.arrays.size, test.matrix.shape)
            if columns > 1 and rows >= columns:
                return f"{words}, but it is collinear, or too nearly so for floats."
            if rows >= columns:
                return f"{words}."
            if isinstance(test.matrix.atom, Transposed):
                rows, columns = columns, rows
            return f"{words}, but it is {rows} by {columns}."
        sides = [side for side in test.args if test.is_Relational and free(side)]
        if not sides:
            return f"{words}, and here that fails."
        setter = Formula(Text(), self.space.domain, PLAIN).inline
        found = [f"{setter(side)} = {float(self.arrays.number(side)):.6g}" for side in sides]
        return f"{words}, but {' and '.join(found)}."

    def of_data(
        self, data: Any, observed: Collection[Symbol], designs: Collection[Symbol]
    ) -> dict[Symbol, Any]:
        """Arrays by name. A bare array is observed.

        `designs` are the matrices that must bring their own intercept, if there is to be one.
        """
        letters = {x.name: letter for x, letter in self.space.letters.items()}
        if isinstance(data, Mapping):
            return self.by_symbol(with_columns_joined(data, self.names, letters))
        table = sources.read(data, list(self.names))
        if isinstance(table, np.ndarray):
            if len(observed) != 1:
                raise NotationError("Name the data, as in {'y': ..., 'X': ...}.")
            return dict.fromkeys(observed, data if hasattr(data, "iloc") else table)
        rows = data.index if hasattr(data, "iloc") else None
        values = arrays_in_table(table, self.names, letters, [x.name for x in designs], rows)
        if not values:
            raise NotationError(
                f"The data name no symbol of the model. It has: {', '.join(self.names)}."
            )
        return self.by_symbol(values)


def _order(letter: Letter | None, value: Any) -> bool:
    return letter is not None and letter.columns != 1 and len(getattr(value, "shape", "")) != 2


def _add_number(x: Expr, value: Expr, values: dict[Symbol, Any], source: str) -> None:
    """`x` may be a size such as k + 1."""
    unknown = [s for s in free(x) if s not in values]
    stated = x.xreplace({s: values[s] for s in free(x) if s in values})
    if not unknown and stated != value:
        subject = typed(x) if free(x) else "The size"
        raise RangeError(f"{subject} is {typed(stated)}, but {source} {typed(value)}.")
    if not unknown:
        return
    line = linear(stated, unknown[0]) if len(unknown) == 1 else None
    if line is None:
        raise NotationError(f"Give a value for: {', '.join(sorted(map(str, unknown)))}.")
    intercept, slope = line
    values[unknown[0]] = (value - intercept) / slope


def _add_array(letter: Letter, value: Any, values: dict[Symbol, Any]) -> None:
    x = letter.symbol
    is_number = np.isscalar(value) and not isinstance(value, str)
    if is_number or (isinstance(value, Expr) and not value.is_Matrix):
        if letter.columns != 1:
            raise RangeError(f"{x} is a matrix, so it needs a list of rows.")
        array = np.array(float(exact_value(x.name, value)))
    else:
        array = _with_two_axes(letter, column_of(value, x.name).astype(float, copy=False), values)
        for size, length, axis in zip(letter.shape, array.shape, ("rows", "columns"), strict=True):
            count = "a length of" if letter.columns == 1 else f"a number of {axis} that is"
            _add_number(size, S(length), values, f"the shapes disagree: {x} has {count}")
    if x in values and not np.array_equal(values[x], array):
        raise RangeError(f"{x} has other values already.")
    values[x] = array


def _with_two_axes(letter: Letter, array: Array, values: Mapping[Symbol, Any]) -> Array:
    x = letter.symbol
    if not array.size or not np.all(np.isfinite(array)):
        raise RangeError(f"{x} needs values that are all finite numbers.")
    is_flat = array.ndim == 1 or (array.ndim == 2 and 1 in array.shape)
    if array.ndim > 2 or (letter.columns == 1 and not is_flat):
        kind = "a vector" if letter.columns == 1 else "a matrix"
        raise RangeError(f"{x} is {kind}, but is given with the shape {array.shape}.")
    if letter.columns == 1:
        return array.reshape(-1, 1)
    if array.ndim == 2:
        return array
    is_row = values.get(letter.columns, letter.columns) == len(array) > 1
    return array[None, :] if is_row else array[:, None]


def _require_definite(x: Symbol, matrix: Array) -> None:
    scales = np.sqrt(np.abs(np.outer(np.diag(matrix), np.diag(matrix))))
    if np.any(np.abs(matrix - matrix.T) > _TYPED_DIGITS * scales):
        raise OutsideError(f"{x} must be symmetric, and is not.", [x])
    if definite_triangle(matrix) is None:
        raise OutsideError(f"{x} must be positive definite, and is not.", [x])
