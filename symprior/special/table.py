"""Every function's record, and the kinds of function that follow from their fields."""

from collections.abc import Callable
from typing import Any

from sympy import S

from symprior.special import (
    bessel,
    cases,
    elementary,
    error_function,
    gamma,
    hypergeometric,
    incomplete,
    zeta,
)
from symprior.special.record import Form, Opened, Record

RECORDS: dict[Any, Record] = {
    record.function: record
    for kin in (elementary, cases, gamma, error_function, zeta, bessel, incomplete, hypergeometric)
    for record in kin.RECORDS
}

# The record of a SymPy class, or None for any other node.
record_of: Callable[[Any], Record | None] = RECORDS.get


def kinds(test: Callable[[Record], object]) -> tuple[Any, ...]:
    """The SymPy classes whose records pass a test, as `isinstance` takes them."""
    return tuple(function for function, record in RECORDS.items() if test(record))


def printed_as(form: Form) -> tuple[Any, ...]:
    return kinds(lambda record: record.printed.form is form)


def opened(where: Opened) -> tuple[Any, ...]:
    """The functions that first give way to their definitions there."""
    return kinds(lambda record: record.definition and record.definition.opened is where)


def _is_shifted_gamma(record: Record) -> bool:
    if record.gamma_factors is None or record.counts != (1,):
        return False
    return record.gamma_factors(S.Zero) == [(-(record.first_pole or 0), 1)]


ELEMENTARY = kinds(lambda record: record.is_elementary)
PERIODIC = kinds(lambda record: record.period is not None)
WAVES = kinds(lambda record: record.phase is not None)
KINKED = kinds(lambda record: record.has_kinks)
STEPPED = kinds(lambda record: record.has_jumps)
LAST_RESORTS = kinds(lambda record: record.is_last_resort)
SHIFTED_GAMMAS = kinds(_is_shifted_gamma)  # Γ(z - first pole), whose reciprocal has no poles
