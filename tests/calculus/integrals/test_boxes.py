"""Polynomials over a box, against Gauss-Legendre rules, which are exact for them."""

import random

import numpy as np
import pytest
import sympy as sp
from sympy import Rational as R

from symprior.calculus.integrals.iterated import iterated
from symprior.core.domain import Domain
from symprior.core.ranges import Range
from symprior.core.symbols import symbol

x, y, z, a = map(symbol, "xyza")


def by_gauss(f, box):
    nodes, weights = np.polynomial.legendre.leggauss(30)
    halves = [float(where.length) / 2 for where in box.values()]
    axes = [float(w.lower) + h * (1 + nodes) for w, h in zip(box.values(), halves, strict=True)]
    values = sp.lambdify(list(box), f)(*np.meshgrid(*axes, indexing="ij"))
    for half in halves:
        values = half * (values @ weights)
    return values


@pytest.mark.parametrize("seed", range(4))
def test_high_powers_in_three_variables(seed):
    rng = random.Random(seed)
    box = {s: Range(R(rng.randrange(-2, 1), 3), R(rng.randrange(1, 5), 3)) for s in (x, y, z)}
    f = (x * y + (1 - x) * z + R(1, 2)) ** rng.randrange(13, 25) * (2 - x * z) ** 9 * y**2 / 7
    integral = iterated(f, [x, y, z], Domain(box), compact=True)
    assert integral.value.is_Rational and integral.condition == sp.true
    assert float(integral.value) == pytest.approx(by_gauss(f, box), rel=1e-10)


def test_another_symbol_stays_in_the_value():
    box = dict.fromkeys((x, y), Range(R(0), R(1)))
    f = (a + x * y) ** 14
    value = iterated(f, [x, y], Domain({a: Range(), **box})).value
    assert float(value.subs(a, R(2, 3))) == pytest.approx(by_gauss(f.subs(a, R(2, 3)), box))
