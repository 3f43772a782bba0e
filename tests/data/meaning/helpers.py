import mpmath
import sympy as sp

from symprior import posterior

wide = mpmath.mp.clone()
wide.dps = 300


def params(*models, data):
    return list(posterior(*models, data=data, check=False).distribution.params.values())


def close(got, expected, tolerance=1e-13):
    return abs(wide.mpf(str(sp.N(got, 40))) - expected) <= tolerance * abs(expected)
