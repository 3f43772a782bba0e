"""Numbers for symbols: held to their ranges, and put into a domain."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import RangeError
from symprior.core.nodes import free
from symprior.core.parts import multiply_out
from symprior.core.ranges import Range
from symprior.core.symbols import is_index, is_indexed
from symprior.core.typed_form import typed
from symprior.data.meaning.decimals import exact
from symprior.evaluation.points.draws import describe
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

Numbers = Mapping[Symbol, Expr]


def exact_value(name: str, value: Any) -> Expr:
    """A float stands for what it does in data."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, float | np.floating | Decimal):
        if not np.isfinite(float(value)):
            raise RangeError(f"{name} must be a finite number, not {value}.")
        if isinstance(value, Decimal):
            return sp.Rational(str(value))
        return exact(float(value))
    number = _in_sympy(value)
    if not isinstance(number, Expr) or number.is_real is False or number is S.NaN:
        raise RangeError(f"{name} must be a single number, not {value!r:.40}.")
    return number


def _in_sympy(value: Any) -> Basic | None:
    if isinstance(value, np.timedelta64):  # an integer to NumPy, but in some unit
        return None
    try:
        return sp.sympify(value, strict=True)
    except sp.SympifyError:
        return None


def facts_on(domain: Domain, symbols: Collection[Symbol]) -> list[Boolean]:
    """The constraints beyond the ranges that involve any of these symbols."""
    return [
        RELATIONS[signs](fact, 0, evaluate=False)
        for fact, signs in domain.facts
        if not free(fact).isdisjoint(symbols)
    ]


def require_ranges(numbers: Numbers, domain: Domain) -> list[Boolean]:
    """Raise a RangeError, or return what the numbers ask of the other symbols."""
    for x, value in numbers.items():
        if domain[x].integer and not domain.is_integer(value):
            raise RangeError(f"{x} must be a whole number, not {typed(value)}.")
    require_no_cause(numbers, domain)
    tests = []
    for x in numbers:
        where = domain[x]
        if where.is_point:
            tests.append(sp.Eq(x, where.lower))
        else:
            tests += where.conditions(x)
    return require_all(tests, numbers)


def require_no_cause(numbers: Numbers, domain: Domain) -> None:
    """Raise a RangeError that says what is wrong with the data, where the domain can tell."""
    for x, cause in domain.causes.items():
        if x not in numbers or domain[x].is_point or numbers[x].is_negative:
            continue
        try:
            require_all(domain[x].conditions(x), numbers)
        except RangeError as error:
            raise RangeError(f"{error} The result does not hold, as {cause}.") from None


def require_all(tests: list[Boolean], numbers: Numbers) -> list[Boolean]:
    """Raise a RangeError, or return the tests that other symbols have a part in."""
    undecided = []
    for test in tests:
        if any(map(is_indexed, free(test))):
            continue
        rest = substitute(test, numbers)
        if free(rest):
            undecided.append(rest)
        elif not _is_true(rest):
            place = describe({x: v for x, v in numbers.items() if x in free(test)})
            raise RangeError(f"The values lie outside their ranges: {typed(test)} fails{place}.")
    return undecided


def _is_true(test: Boolean) -> bool:
    """Of a test that holds only numbers."""
    try:
        return Point({}).holds(test)
    except NoValueError:
        return False


def pinned(domain: Domain, numbers: Numbers) -> Domain:
    """Each of these symbols keeps a range of one point, so that a second value is a conflict."""
    ranges = dict(domain.ranges)
    for x, where in domain.ranges.items():
        if x in numbers:
            ranges[x] = Range.point(numbers[x], where.integer)
        elif not is_index(x):  # which keeps its n, for a later sample to be held to
            ranges[x] = where.substitute(numbers)
    facts = [(multiply_out(substitute(fact, numbers)), signs) for fact, signs in domain.facts]
    still_open = tuple((fact, signs) for fact, signs in facts if free(fact))
    return replace(domain, ranges=ranges, facts=still_open)


def pinned_numbers(domain: Domain) -> dict[Symbol, Expr]:
    return {x: where.lower for x, where in domain.ranges.items() if where.is_point}
