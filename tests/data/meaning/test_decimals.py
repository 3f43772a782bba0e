"""The number that a float means."""

from fractions import Fraction

import numpy as np
import sympy as sp

from symprior.data.meaning.decimals import Decimals, exact


def test_what_a_float_means():
    assert exact(0.1) == sp.Rational(1, 10)
    assert exact(-2 / 3) == sp.Rational(-2, 3)
    assert exact(1e-100) == sp.Rational(1, 10**100)
    for k in range(1000):  # so far out, a decimal is not taken for a fraction that is near it
        text = f"1000000000000.{k:03}"
        assert exact(float(text)) == sp.Rational(text)


def test_an_array_means_what_its_floats_do():
    rng = np.random.default_rng(0)
    for values in [
        rng.normal(size=500),
        np.round(1.7e9 + rng.normal(size=500), 3),
        rng.integers(0, 2**63 - 2**53, 500).view(float),
        rng.integers(-9999, 9999, 500) / rng.integers(1, 1200, 500),
        1.7e9 + np.arange(500) / 256,
        1.7e18 + rng.integers(0, 10**9, 500),
        np.append(2.0 ** np.arange(-1074, 1023, 7), 0),
        np.nextafter(10.0 ** np.arange(-300, 300, 3), 0),
    ]:
        multiples, unit = Decimals.of(values).as_multiples()
        assert [k * unit for k in multiples] == [Fraction(v.p, v.q) for v in map(exact, values)]
