"""Euler's integrals for the hypergeometric functions, by quadrature, at parameters of any size.

Put w = eˢ for the odds of the variable, or for the variable itself on (0, ∞). Each function is then
a constant times ∫ exp(g(s)) ds over the line, and

    g'(s) = (first + middle · w - last · w²)/divisor(w),  with first, last and the divisor positive.

That quadratic has one positive root, so the integrand has one peak, of known place and width. It
is positive and analytic, so nothing cancels, and the trapezoid rule in s = peak + width · sinh τ
doubles its digits each time that the step is halved.

The same formulas serve FLINT's numbers, which are far quicker than mpmath's, and arrays of floats.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from symprior.special import in_scipy
from symprior.special.certified import NoValueError
from symprior.special.rounding import Array

_MOST_NODES = 100_000
_FARTHEST_BEND = 2**14  # in s. Past all its bends, g falls as a line with the slope of a shape.

# In floats.
_STEP = 1 / 12
_NODES = _STEP * np.arange(-72, 73)
_SETTLED = 1e-7  # the change from twice the step, whose square is about the error
_NEGLIGIBLE = 1e-17  # a term at the last node, beside the peak


class Arithmetic(NamedTuple):
    exp: Callable[[Any], Any]
    log: Callable[[Any], Any]
    softplus: Callable[[Any], Any]  # log(1 + eˢ)
    loggamma: Callable[[Any], Any]

    def log_beta(self, p: Any, q: Any) -> Any:
        return self.loggamma(p) + self.loggamma(q) - self.loggamma(p + q)


_BALLS = Arithmetic(arb.exp, arb.log, lambda s: s.exp().log1p(), arb.lgamma)
_FLOATS = Arithmetic(np.exp, np.log, lambda s: np.logaddexp(0, s), in_scipy.gammaln)


class Peaked(NamedTuple):
    """∫ exp(g(s) + log_constant) ds, with the terms of g' above."""

    g: Callable[[Any], Any]
    first: Any
    middle: Any
    last: Any
    divisor: Callable[[Any], Any]
    shapes: tuple[Any, ...]  # the slopes of its tails, which must be positive
    log_constant: Any


Integral = Callable[..., Peaked]  # (arithmetic, *args)


def kummer(on: Arithmetic, a: Any, b: Any, z: Any) -> Peaked:
    def g(s: Any) -> Any:
        log = on.softplus(s)
        return a * s - b * log + z * on.exp(s - log)

    shapes = (a, b - a)
    return Peaked(g, a, 2 * a - b + z, b - a, lambda w: (1 + w) ** 2, shapes, -on.log_beta(*shapes))


def tricomi(on: Arithmetic, a: Any, b: Any, z: Any) -> Peaked:
    def g(s: Any) -> Any:
        return a * s + (b - a - 1) * on.softplus(s) - z * on.exp(s)

    return Peaked(g, a, b - 1 - z, z, lambda w: 1 + w, (a,), -on.loggamma(a))


def gauss(on: Arithmetic, a: Any, b: Any, c: Any, z: Any) -> Peaked:
    y = 1 - z
    shift = on.log(y)

    def g(s: Any) -> Any:
        return b * s + (a - c) * on.softplus(s) - a * on.softplus(s + shift)

    def divisor(w: Any) -> Any:
        return (1 + w) * (1 + y * w)

    shapes = (b, c - b)
    return Peaked(g, b, b * y + b - c + a * z, (c - b) * y, divisor, shapes, -on.log_beta(*shapes))


def in_balls(integral: Integral, bits: int, *args: arb) -> arb:
    """To a relative error of 2^-bits. FLINT's precision must have room for the size of g too."""
    f = integral(_BALLS, *args)
    root = (f.middle * f.middle + 4 * f.last * f.first).sqrt()
    mode = (f.middle + root) / (2 * f.last) if f.middle > 0 else 2 * f.first / (root - f.middle)
    width = (f.divisor(mode) / (mode * root)).sqrt().min(arb(1)).mid()
    peak = mode.log().mid()
    top = f.g(peak).mid()
    tolerance = arb(2) ** -bits
    longest_tail = _FARTHEST_BEND * (1 + sum(1 / shape for shape in f.shapes))
    negligible = (tolerance * width / longest_tail).log()

    def beyond(start: float, step: float) -> arb:
        """The sum of the terms at τ = start, start + step, ..."""
        total = arb(0)
        for k in range(_MOST_NODES):
            sinh, cosh = arb(start + k * step).sinh_cosh()
            log = (f.g((peak + width * sinh).mid()) - top).mid()
            if log < negligible:
                return total
            total += log.exp() * cosh
        raise NoValueError("a hypergeometric function does not settle")

    step = 0.25
    estimate = step * (beyond(0, step) + beyond(-step, -step))
    while True:  # until it settles, or has too many nodes
        between = step * (beyond(step / 2, step) + beyond(-step / 2, -step))
        is_settled = abs(between - estimate).mid() < tolerance * estimate.mid()
        estimate = (estimate + between) / 2
        if is_settled:
            return (top + f.log_constant).exp() * width * estimate
        step /= 2


def log_in_floats(integral: Integral, *args: Array) -> Array:
    """The logarithm at each element of some columns, or NaN where one fixed rule does not serve.

    Its error is that of rounding g, so it grows with the parameters.
    """
    f = integral(_FLOATS, *args)
    root = np.sqrt(f.middle**2 + 4 * f.last * f.first)
    mode = np.where(f.middle > 0, (f.middle + root) / (2 * f.last), 2 * f.first / (root - f.middle))
    width = np.minimum(np.sqrt(f.divisor(mode) / (mode * root)), 1)
    peak = np.log(mode)
    top = f.g(peak)
    nodes = _NODES[:, None]
    terms = np.exp(f.g(peak + width * np.sinh(nodes)) - top) * np.cosh(nodes)
    total = terms.sum(axis=0)
    converges = np.min([f.last, *f.shapes], axis=0) > 0
    is_settled = np.abs(2 * terms[::2].sum(axis=0) - total) < _SETTLED * total
    has_no_tail = terms[0] + terms[-1] < _NEGLIGIBLE * np.min(f.shapes, axis=0).clip(max=1) * width
    log = top + f.log_constant + np.log(_STEP * width * total)
    return np.where(converges & is_settled & has_no_tail, log, np.nan)
