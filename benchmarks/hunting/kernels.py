"""The parts of a plain model: a kernel in Z with the shape A, a map from x, and a shape in t."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

from hunting.judge import Curve


@dataclass(frozen=True)
class Kernel:
    text: str
    twin: Callable[[Any], Any]
    information: Curve  # about A, in closed form


@dataclass(frozen=True)
class Map:
    text: str  # Z in terms of x
    slope_text: str
    range_text: str
    to_x: Curve
    to_z: Curve
    slope: Curve  # |dZ/dx|


@dataclass(frozen=True)
class Shape:
    text: str
    of: Curve
    slope: Curve
    inverse: Curve


def trigamma(a: float) -> float:
    return float(special.polygamma(1, a))


def inverse_square(a: float) -> float:
    return a**-2


def student_information(a: float) -> float:
    return (trigamma(a / 2) - trigamma((a + 1) / 2)) / 4 - (a + 5) / (2 * a * (a + 1) * (a + 3))


def weibull_information(a: float) -> float:
    return ((1 - np.euler_gamma) ** 2 + math.pi**2 / 6) / a**2


KERNELS = {
    "positive": [
        Kernel("Z^(A - 1) exp(-Z)/Gamma(A)", stats.gamma, trigamma),
        Kernel("A Z^(A - 1) exp(-Z^A)", stats.weibull_min, weibull_information),
        Kernel("A (1 + Z)^(-A - 1)", stats.lomax, inverse_square),
        Kernel("A Z^(A - 1)/(1 + Z^A)^2", stats.fisk, lambda a: (3 + math.pi**2) / (9 * a**2)),
        Kernel("Z^(-A - 1) exp(-1/Z)/Gamma(A)", stats.invgamma, trigamma),
        Kernel("exp(-log(Z)^2/(2 A^2))/(Z A sqrt(2 pi))", stats.lognorm, lambda a: 2 / a**2),
        Kernel("A exp(-Z) (1 - exp(-Z))^(A - 1)", lambda a: stats.exponweib(a, 1), inverse_square),
        Kernel("2 A Z (1 + Z^2)^(-A - 1)", lambda a: stats.burr12(2, a), inverse_square),
        Kernel("exp(-(Z - A)^2/(2 A^2 Z))/sqrt(2 pi Z^3)", stats.invgauss, lambda a: a**-3),
    ],
    "unit": [
        Kernel("A Z^(A - 1)", stats.powerlaw, inverse_square),
        Kernel(
            "Z^(A - 1) (1 - Z)^(3/2)/B(A, 5/2)",
            lambda a: stats.beta(a, 2.5),
            lambda a: trigamma(a) - trigamma(a + 2.5),
        ),
        Kernel(
            "(Z (1 - Z))^(A - 1)/B(A, A)",
            lambda a: stats.beta(a, a),
            lambda a: 2 * trigamma(a) - 4 * trigamma(2 * a),
        ),
    ],
    "line": [
        Kernel("exp(-(Z - A)^2/2)/sqrt(2 pi)", stats.norm, lambda a: 1),
        Kernel("exp(-abs(Z - A))/2", stats.laplace, lambda a: 1),
        Kernel("A/(pi (A^2 + Z^2))", lambda a: stats.cauchy(0, a), lambda a: 1 / (2 * a**2)),
        Kernel("A exp(-Z)/(1 + exp(-Z))^(A + 1)", stats.genlogistic, inverse_square),
        Kernel("exp(A Z - exp(Z))/Gamma(A)", stats.loggamma, trigamma),
        Kernel(
            "Gamma((A + 1)/2)/(Gamma(A/2) sqrt(A pi)) * (1 + Z^2/A)^(-(A + 1)/2)",
            stats.t,
            student_information,
        ),
    ],
    "counts": [
        Kernel("A^Z exp(-A)/Z!", stats.poisson, lambda a: 1 / a),
        Kernel(
            "(Z + 1) (Z + 2)/2 * A^Z/(1 + A)^(Z + 3)",
            lambda a: stats.nbinom(3, 1 / (1 + a)),
            lambda a: 3 / (a * (1 + a)),
        ),
        Kernel(
            "A^Z/(1 + A)^(Z + 1)",
            lambda a: stats.nbinom(1, 1 / (1 + a)),
            lambda a: 1 / (a * (1 + a)),
        ),
    ],
}


def identity_map(range_text: str) -> Map:
    return Map("x", "1", range_text, lambda z: z, lambda x: x, lambda x: 1)


def reciprocal_map(range_text: str) -> Map:
    return Map("1/x", "1/x^2", range_text, lambda z: 1 / z, lambda x: 1 / x, lambda x: x**-2.0)


MAPS = {
    "positive": [
        identity_map("x > 0"),
        reciprocal_map("x > 0"),
        Map("3 x", "3", "x > 0", lambda z: z / 3, lambda x: 3 * x, lambda x: 3),
        Map("x^2", "2 x", "x > 0", np.sqrt, lambda x: x * abs(x), lambda x: 2 * x),
        Map("exp(x)", "exp(x)", "x in R", np.log, np.exp, np.exp),
        Map("2 - x", "1", "x < 2", lambda z: 2 - z, lambda x: 2 - x, lambda x: 1),
        Map(
            "x/(1 - x)",
            "1/(1 - x)^2",
            "0 < x < 1",
            lambda z: z / (1 + z),
            lambda x: x / (1 - x),
            lambda x: (1 - x) ** -2.0,
        ),
    ],
    "unit": [
        identity_map("0 < x < 1"),
        reciprocal_map("x > 1"),
        Map(
            "exp(-x)",
            "exp(-x)",
            "x > 0",
            lambda z: -np.log(z),
            lambda x: np.exp(-x),
            lambda x: np.exp(-x),
        ),
        Map(
            "(x + 1)/4",
            "1/4",
            "-1 < x < 3",
            lambda z: 4 * z - 1,
            lambda x: (x + 1) / 4,
            lambda x: 0.25,
        ),
    ],
    "line": [
        identity_map("x in R"),
        Map("1 - 2 x", "2", "x in R", lambda z: (1 - z) / 2, lambda x: 1 - 2 * x, lambda x: 2),
    ],
    "counts": [
        identity_map("x in 0..oo"),
        Map("x - 2", "1", "x in 2..oo", lambda z: z + 2, lambda x: x - 2, lambda x: 1),
    ],
}
SHAPES = [
    Shape("t", lambda t: t, lambda t: 1, lambda a: a),
    Shape("1 + t", lambda t: 1 + t, lambda t: 1, lambda a: a - 1),
    Shape("2/t", lambda t: 2 / t, lambda t: -2 / t**2, lambda a: 2 / a),
    Shape("t^2", np.square, lambda t: 2 * t, np.sqrt),
    Shape("sqrt(t)", np.sqrt, lambda t: 0.5 / np.sqrt(t), np.square),
    Shape(
        "exp(t/2)", lambda t: np.exp(t / 2), lambda t: np.exp(t / 2) / 2, lambda a: 2 * np.log(a)
    ),
]
