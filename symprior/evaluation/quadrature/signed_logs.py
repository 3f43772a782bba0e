"""Real numbers as (sign, log|x|), which hold exp(-10⁶) as well as they hold 1.

With |a| ≥ |b| and d = log|b| - log|a| ≤ 0,

    log|a + b| = log|a| + log1p(eᵈ)        if their signs agree,
               = log|a| + log1p(-eᵈ)       if not, and eᵈ ≤ 1/2,
               = log|a| + log(-expm1(d))   otherwise.

Each form keeps all its digits where it is used.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from symprior.special.rounding import Array

LOG_OF_SLIGHT = -37  # of a w so small that log(1 + w) and exp(w) - 1 are w


class Log(NamedTuple):
    sign: Array
    log: Array  # of the size

    @staticmethod
    def of(value: Array) -> "Log":
        return Log(np.sign(value), np.log(np.abs(value)))

    def exp(self) -> Array:
        return self.sign * np.exp(self.log)

    def at(self, places: Array) -> "Log":
        return Log(gathered(self.sign, places), gathered(self.log, places))


def gathered(values: Array, places: Array) -> Array:
    """values[places], where a lone number stands for all."""
    if np.ndim(values):
        return values[places]
    return values


def times(a: Array, b: Array) -> Array:
    """a · b, where 0 · ∞ is 0, as in the logarithm of 0⁰."""
    product = a * b
    if np.isnan(product).any():
        return np.where((a == 0) | (b == 0), 0.0, product)
    return product


def added(a: Log, b: Log) -> Log:
    top = np.maximum(a.log, b.log)
    gap = np.where(np.isinf(top), -np.inf, -np.abs(a.log - b.log))
    agreement = a.sign * b.sign
    share = np.exp(gap)
    if np.all(agreement > 0):
        return Log(a.sign, top + np.log1p(share))
    cancels = (agreement < 0) & (share > 0.5)
    change = np.asarray(np.log1p(agreement * share))
    change[cancels] = np.log(-np.expm1(np.broadcast_to(gap, cancels.shape)[cancels]))
    return Log(np.where(a.log >= b.log, a.sign, b.sign), top + change)


def multiplied(factors: list[Log]) -> Log:
    sign = reduce(np.multiply, (factor.sign for factor in factors))
    log = reduce(np.add, (factor.log for factor in factors))
    if np.isnan(log).any():  # outside the support, the other factors need not be real
        zero = reduce(np.logical_or, (factor.log == -np.inf for factor in factors))
        pole = reduce(np.logical_or, (factor.log == np.inf for factor in factors))
        return Log(np.where(zero, 1.0, sign), np.where(zero & ~pole, -np.inf, log))
    return Log(sign, log)


def raised(base: Log, exponent: Array) -> Log:
    log = times(exponent, base.log)
    if np.all(base.sign >= 0):
        return Log(1.0, log)
    sign = np.where(base.sign < 0, (-1.0) ** exponent, 1.0)
    return Log(sign, np.where(np.isnan(sign), np.nan, log))
