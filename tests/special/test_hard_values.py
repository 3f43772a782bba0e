"""Special functions where mpmath's or SciPy's own are silently wrong.

The expected values come from defining integrals, series and recurrences.
"""

import math
import random
from fractions import Fraction

import flint
import mpmath
import pytest
import sympy as sp

from symprior import expect
from symprior.core.domain import Domain
from symprior.core.symbols import symbol
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.precise.base import context
from symprior.special.additions import Polylog
from symprior.special.certified import NoValueError
from symprior.special.table import RECORDS

ctx = context(80)
wide = mpmath.mp.clone()
wide.dps = 30


def value(function, *args):
    return wide.mpf(RECORDS[function].mpmath.value(ctx, *map(ctx.mpf, args)))


def close(got, expected, tolerance=1e-20):
    return abs(got - expected) <= tolerance * abs(expected)


def expint_by_integral(order, x):
    rate = wide.mpf(x) + order
    body = wide.quad(
        lambda u: wide.exp(-x * u / rate) * (1 + u / rate) ** -order, [0, 10, wide.inf]
    )
    return wide.exp(-x) * body / rate


@pytest.mark.parametrize(
    ("order", "x"), [(65, 120), (61, 111), (250, 180), (470.25, 558), (3_000_000, 3_100_000)]
)
def test_expint_and_the_gamma_tail_at_large_orders(order, x):
    expected = expint_by_integral(order, x)
    assert close(value(sp.expint, order, x), expected)
    assert close(value(sp.uppergamma, 1 - order, x), expected * wide.mpf(x) ** (1 - order))


@pytest.mark.parametrize(("s", "shift"), [(20, 200), (32, 360), (25, 210.5), (3000, 2)])
def test_hurwitz_zeta(s, shift):
    series = wide.fsum((wide.mpf(shift) + k) ** -s for k in range(4000))
    assert close(value(sp.zeta, s, shift), series)


@pytest.mark.parametrize(("n", "x"), [(220, 151), (3575, 3157), (2605, 2920)])
def test_besselk_at_a_large_half_order(n, x):
    term = total = Fraction(1)
    for k in range(1, n + 1):
        term *= Fraction((n + k) * (n - k + 1), 2 * x * k)
        total += term
    expected = wide.sqrt(wide.pi / (2 * x)) * wide.exp(-x) * total.numerator / total.denominator
    assert close(value(sp.besselk, -n - 0.5, x), expected)


def test_arguments_of_very_different_sizes():
    tiny = wide.ldexp(1, -120)
    assert close(value(sp.harmonic, tiny), tiny * wide.pi**2 / 6)
    assert close(value(sp.beta, 2**200, 3), 2 / wide.mpf(2**600))
    assert close(value(sp.binomial, tiny, 65), tiny / 65)
    assert close(value(Polylog, -72.5, tiny), tiny + 2 ** wide.mpf(72.5) * tiny**2)
    assert close(value(sp.polygamma, 2, 2**300), -wide.ldexp(1, -600))
    assert value(sp.binomial, 3, 5) == 0


def test_a_polylogarithm_below_minus_one_is_real():
    fermi = wide.quad(lambda t: t**1.5 / (wide.exp(t) / 300 + 1), [0, 6, 20, wide.inf])
    assert close(value(Polylog, 2.5, -300), -fermi / wide.gamma(2.5))


def test_the_incomplete_gammas_obey_their_recurrences():
    rng = random.Random(0)
    for _ in range(100):
        a = round(10 ** rng.uniform(0, 6)) / 4
        x = a * rng.choice([rng.uniform(0.9, 1.1), 10 ** rng.uniform(-3, 1)])
        step = wide.mpf(x) ** a * wide.exp(-x)
        assert close(value(sp.uppergamma, a + 1, x), a * value(sp.uppergamma, a, x) + step)
        assert close(a * value(sp.lowergamma, a, x), value(sp.lowergamma, a + 1, x) + step)


def test_an_order_beyond_reach_is_refused_and_flint_is_left_as_found():
    before = flint.ctx.prec
    for function, x in [(Polylog, 0.5), (sp.besselk, 50), (sp.expint, 50), (sp.zeta, 3)]:
        with pytest.raises(NoValueError):
            value(function, -1e30, x)
    value(sp.expint, 65, 120)
    assert flint.ctx.prec == before


def test_besseli_in_floats():
    a, z = symbol("a"), symbol("z")
    ratio = Function(sp.besseli(1, z) / sp.besseli(0, z), Domain(), [z])
    assert ratio(4e8) == pytest.approx(1 - 1 / 8e8, rel=1e-12)
    order, x = -3.999999999997581, wide.mpf(3.5e-6)
    series = sum(
        (x / 2) ** (2 * k + wide.mpf(order))
        * wide.rgamma(k + 1 + wide.mpf(order))
        / math.factorial(k)
        for k in range(9)
    )
    assert close(Function(sp.besseli(a, z), Domain(), [a, z])(order, float(x)), series, 1e-9)


def test_the_laplace_transform_of_a_pareto():
    function = expect("exp(-t x); t > 0", "x ~ Pareto(scale=1, shape=a)").lambdify(digits=15)
    assert close(function(a=64, t=120), 64 * expint_by_integral(65, 120), 1e-14)
