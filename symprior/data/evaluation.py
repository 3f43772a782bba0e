"""A result at given values, as a float or an array."""

from collections.abc import Mapping, Sequence
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.expressions import is_open, substitute
from symprior.core.nodes import Aggregate, free
from symprior.core.ranges import Range
from symprior.core.symbols import is_index, is_indexed
from symprior.data.ranges import facts_on, pinned, require_all
from symprior.data.values import Values, names_of
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.precise.point import Point


def evaluated(
    result: Any,
    domain: Domain,
    variables: Sequence[Symbol],
    conditions: Any,
    keywords: Mapping[str, Any],
) -> Any:
    """`variables` are those of a density, which is 0 outside its support."""
    values = Values.read(keywords, domain, variables, result, at_points=True)
    parameters = {x: v for x, v in values.numbers.items() if x not in variables}
    needs = values.needs + require_all([*facts_on(domain, parameters), conditions], parameters)
    arrays = [x for x in values.arrays if x not in variables]
    needs = [test for test in needs if free(test) <= set(arrays)]
    if arrays:  # the result may not hold them all
        Function(S.One, pinned(domain, parameters), arrays, conditions=sp.And(*needs))(
            *(values.arrays[x] for x in arrays)
        )
    formulas = {x: value for x, value in values.numbers.items() if free(value)}
    result = substitute(values.summed(result, partly=True), formulas)
    fixed = {x: where.lower for x, where in domain.ranges.items() if where.is_point}
    numbers = fixed | values.numbers
    _require_enough(Function(result, domain, variables, density=True).symbols, numbers, values)
    entries = sp.Tuple(*result) if isinstance(result, sp.MatrixBase) else result
    if values.arrays or is_open(entries):
        return _in_floats(result, variables, numbers, values)
    function = Function(result, domain, variables, density=True, digits=17)
    value = function(*(_argument(x, numbers, values) for x in function.symbols))
    if isinstance(value, mpmath.matrix):
        return np.array(value.tolist(), dtype=float)
    return value if isinstance(value, bool) else float(value)


def _in_floats(
    result: Any, variables: Sequence[Symbol], numbers: dict[Symbol, Expr], values: Values
) -> Any:
    # A float may have too few digits for a statistic, as for the mean of timestamps.
    exact = {x: v for x, v in numbers.items() if x in values.domain.definitions}
    parameters = {x: v for x, v in numbers.items() if x not in variables}
    # The numbers are known to be in their ranges, which their floats may just miss.
    ranges = {
        x: Range(integer=where.integer) if x in parameters else where.substitute(exact)
        for x, where in values.domain.ranges.items()
        if not is_index(x)
    }
    function = Function(substitute(result, exact), Domain(ranges), variables, density=True)
    floats = {x: float(Point(numbers)(x)) for x in function.symbols if x in numbers}
    value = function(*(_argument(x, floats, values) for x in function.symbols))
    return value if np.ndim(value) else value.item()


def _argument(x: Symbol, numbers: Mapping[Symbol, Any], values: Values) -> Any:
    if values.data is not None and x in values.data.columns:
        return values.data.columns[x]
    return values.arrays[x] if x in values.arrays else numbers[x]


def _require_enough(symbols: list[Symbol], numbers: Mapping[Symbol, Expr], values: Values) -> None:
    columns = values.data.columns if values.data is not None else {}
    missing = [x for x in symbols if x not in {*numbers, *values.arrays, *columns}]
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
