"""A result at given values, as a float or an array."""

from collections.abc import Mapping, Sequence
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import Aggregate, free
from symprior.core.parts import is_open
from symprior.core.ranges import Range
from symprior.core.symbols import is_index, is_indexed
from symprior.data.meaning.fixed_numbers import facts_on, pinned, pinned_numbers, require_all
from symprior.data.meaning.keywords import Values, names_of
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.precise.point import Point

_FLOAT_DIGITS = 17


def evaluated(
    result: Basic,
    domain: Domain,
    variables: Sequence[Symbol],
    conditions: Boolean,
    keywords: Mapping[str, Any],
) -> Any:
    """`variables` are those of a density, which is 0 outside its support."""
    values = Values.read(keywords, domain, variables, result, at_points=True)
    _require_conditions(values, variables, conditions)
    formulas = {x: value for x, value in values.numbers.items() if free(value)}
    result = substitute(values.summed(result, partly=True), formulas)
    numbers = pinned_numbers(domain) | values.numbers
    _require_enough(Function(result, domain, variables, density=True).symbols, numbers, values)
    entries = sp.Tuple(*result) if isinstance(result, sp.MatrixBase) else result
    if values.arrays or is_open(entries):
        return _in_floats(result, variables, numbers, values)
    return _in_mpmath(result, variables, numbers, values)


def _require_conditions(values: Values, variables: Sequence[Symbol], conditions: Boolean) -> None:
    """The parameters must meet the conditions, even those that the result does not hold."""
    numbers = values.numbers_beside(variables)
    needs = values.needs + require_all([*facts_on(values.domain, numbers), conditions], numbers)
    arrays = {x: array for x, array in values.arrays.items() if x not in variables}
    if not arrays:
        return
    tests = sp.And(*(test for test in needs if free(test) <= set(arrays)))
    # A Function refuses arguments that break the ranges or the conditions.
    constant = Function(S.One, pinned(values.domain, numbers), list(arrays), conditions=tests)
    constant(*arrays.values())


def _in_mpmath(
    result: Basic, variables: Sequence[Symbol], numbers: dict[Symbol, Expr], values: Values
) -> Any:
    function = Function(result, values.domain, variables, density=True, digits=_FLOAT_DIGITS)
    value = function(*(_argument(x, numbers, values) for x in function.symbols))
    if isinstance(value, mpmath.matrix):
        return np.array(value.tolist(), dtype=float)
    if isinstance(value, bool):
        return value
    return float(value)


def _in_floats(
    result: Basic, variables: Sequence[Symbol], numbers: dict[Symbol, Expr], values: Values
) -> Any:
    # A float may have too few digits for a statistic, as for the mean of timestamps.
    exact = {x: v for x, v in numbers.items() if x in values.domain.definitions}
    ranges = {}
    for x, where in values.domain.ranges.items():
        if is_index(x):
            continue
        if x in numbers and x not in variables:
            # The numbers are known to be in their ranges, which their floats may just miss.
            ranges[x] = Range(integer=where.integer)
        else:
            ranges[x] = where.substitute(exact)
    function = Function(substitute(result, exact), Domain(ranges), variables, density=True)
    floats = {x: float(Point(numbers)(x)) for x in function.symbols if x in numbers}
    value = function(*(_argument(x, floats, values) for x in function.symbols))
    if np.ndim(value) == 0:
        return value.item()
    return value


def _argument(x: Symbol, numbers: Mapping[Symbol, Any], values: Values) -> Any:
    if values.data is not None and x in values.data.columns:
        return values.data.columns[x]
    if x in values.arrays:
        return values.arrays[x]
    return numbers[x]


def _require_enough(symbols: list[Symbol], numbers: Mapping[Symbol, Expr], values: Values) -> None:
    given = {*numbers, *values.arrays}
    if values.data is not None:
        given.update(values.data.columns)
    missing = [x for x in symbols if x not in given]
    if missing:
        raise NotationError(f"Give a value for: {wanted(missing, values.domain)}.")


def wanted(symbols: Sequence[Symbol], domain: Domain) -> str:
    """The keywords for these symbols, and the columns that may stand for their statistics."""
    names = {x: name for name, x in names_of(domain).items()}
    text = ", ".join(names.get(x, x.name) for x in symbols)
    definitions = [domain.definitions[x] for x in symbols if x in domain.definitions]
    sums = [node for definition in definitions for node in definition.atoms(Aggregate)]
    columns = domain.ordered(y for node in sums for y in node.atoms(Symbol) if is_indexed(y))
    if not columns:
        return text
    observations = " and ".join(names.get(y, y.name) for y in columns)
    return f"{text} (or the observations, as {observations}, in place of their statistics)"
