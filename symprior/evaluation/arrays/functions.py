"""SciPy's version of each function that an integrand can hold, and of its logarithm."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from scipy import special

from symprior.special.additions import BetaRegularized, Phi

Array = Any

_SMALLEST = 1e-290  # below this SciPy's tails lose digits, so their leading terms stand in


def _log_upper_gamma(a: Array, x: Array) -> Array:
    share = special.gammaincc(a, x)
    tail = a * np.log(x) - x - np.log(x + 1 - a)
    return np.where(share < _SMALLEST, tail, np.log(share) + special.gammaln(a))


def _log_lower_gamma(a: Array, x: Array) -> Array:
    share = special.gammainc(a, x)
    tail = a * np.log(x) - x - np.log(a - a * x / (a + 1))
    return np.where(share < _SMALLEST, tail, np.log(share) + special.gammaln(a))


def _log_beta_regularized(a: Array, b: Array, x: Array) -> Array:
    share = special.betainc(a, b, x)
    front = a * np.log(x) + b * np.log1p(-x) - special.betaln(a, b)
    tail = front - np.log(a - a * x * (a + b) / (a + 1))
    return np.where(share < _SMALLEST, tail, np.log(share))


def _expint(order: Array, x: Array) -> Array:
    by_gamma = x ** (order - 1) * special.gammaincc(1 - order, x) * special.gamma(1 - order)
    whole = (order == np.rint(order)) & (order > 0)
    return np.where(whole, special.expn(np.rint(order), x), by_gamma)


def _polygamma(order: Array, x: Array) -> Array:
    return special.psi(x) if np.all(order == 0) else special.polygamma(np.rint(order), x)


# log|f|, for the functions whose values leave the range of a float.
LOGARITHMS: dict[Any, Callable[..., Array]] = {
    sp.gamma: special.gammaln,
    Phi: special.log_ndtr,
    sp.erfc: lambda z: special.log_ndtr(-np.sqrt(2) * z) + np.log(2),
    sp.cosh: lambda z: np.logaddexp(z, -z) - np.log(2),
    sp.sinh: lambda z: np.abs(z) + np.log(-np.expm1(-2 * np.abs(z)) / 2),
    sp.besseli: lambda order, z: np.log(special.ive(order, z)) + np.abs(z),
    sp.besselk: lambda order, z: np.log(special.kve(order, z)) - z,
    sp.uppergamma: _log_upper_gamma,
    sp.lowergamma: _log_lower_gamma,
    BetaRegularized: _log_beta_regularized,
}

# The others of these are positive.
SIGNS: dict[Any, Callable[..., Array]] = {
    sp.gamma: lambda z: np.where(special.gammasgn(z) < 0, -1.0, 1.0),
    sp.sinh: np.sign,
}

VALUES: dict[Any, Callable[..., Array]] = {
    sp.sin: np.sin,
    sp.cos: np.cos,
    sp.tan: np.tan,
    sp.asin: np.arcsin,
    sp.acos: np.arccos,
    sp.atan: np.arctan,
    sp.tanh: np.tanh,
    sp.asinh: np.arcsinh,
    sp.acosh: np.arccosh,
    sp.atanh: np.arctanh,
    sp.sign: np.sign,
    sp.floor: np.floor,
    sp.ceiling: np.ceil,
    sp.erf: special.erf,
    sp.erfi: special.erfi,
    sp.erfinv: special.erfinv,
    sp.Ei: special.expi,
    sp.loggamma: special.gammaln,
    sp.polygamma: _polygamma,
    sp.harmonic: lambda n: special.psi(n + 1) + np.euler_gamma,
    sp.zeta: lambda s, a=1.0: special.zeta(s, a),
    sp.expint: _expint,
}

# A function, and its slope, are monotone in each argument on both sides of this point, or of 0.
TURNING_POINTS: dict[Any, float] = dict.fromkeys((sp.gamma, sp.loggamma), 1.4616321449683623)
