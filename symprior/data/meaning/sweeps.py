"""Arrays of values for a distribution's symbols, as in a sensitivity analysis."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.symbols import is_indexed, stem
from symprior.data.meaning.decimals import Array
from symprior.data.meaning.keywords import Values
from symprior.data.reading.names import meant
from symprior.evaluation.floats.lambdified import Function


def arrays_among(values: Mapping[str, Any], domain: Domain) -> dict[str, Array]:
    """The keywords that give several values to one symbol, and are not a sample."""
    columns = {stem(y) for y in domain.ranges if is_indexed(y)}
    singles = {x.name for x in domain.ranges} - columns
    arrays = {}
    for name, value in values.items():
        is_array = not isinstance(value, str) and np.ndim(value) > 0
        if is_array and meant(name, singles | columns) in singles:
            arrays[name] = np.asarray(value)
    return arrays


def swept_through(formula: Expr, model: Model, arrays: Mapping[str, Array]) -> Array:
    """The formula at each combination of the values. It is NaN where it has no case."""
    given = Values.read(arrays, model.domain, (), formula, at_points=True).arrays
    value, condition = _value_and_condition(formula)
    function = Function(value, model.domain, list(given))
    if missing := function.symbols[len(given) :]:
        raise NotationError(f"Beside arrays, {missing[0]} needs a value too.")
    columns = np.broadcast_arrays(*given.values())
    holds = Function(condition, model.domain, list(given))
    exists = np.broadcast_to(holds(*columns), columns[0].shape)
    swept = np.full(exists.shape, np.nan)
    swept[exists] = function(*(column[exists] for column in columns))
    return swept


def _value_and_condition(formula: Expr) -> tuple[Expr, Boolean]:
    """Of a formula that is one value under a condition, and NaN otherwise."""
    if formula.is_Piecewise and formula.args[-1].expr is S.NaN:
        first = formula.args[0]
        return first.expr, first.cond
    return formula, S.true
