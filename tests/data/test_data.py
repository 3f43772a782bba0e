"""Statistics of data at any offset and scale, and values that lie on a limit."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

from symprior import NotationError, posterior
from symprior.core.nodes import Product, Total
from symprior.core.symbols import Index, Indexed
from symprior.data.decimals import Decimals, exact
from symprior.data.observed import Data

wide = mpmath.mp.clone()
wide.dps = 300
x, y = Indexed("x", Index("i")), Indexed("y", Index("i"))
PLACES = [(10, 1), (1.7e9, 1e-3), (1e-100, 1e-112), (1e100, 1e88)]
PAIRED = "; i in 1..n; x[i] > 0"


def meant(values):
    return [wide.mpf(repr(float(v))) for v in values]


def paired(n, offset, spread):
    first, second = np.random.default_rng(n).normal(size=(2, n))
    return {"x": offset + spread * first, "y": offset + spread * (first + second / 10)}


def params(*models, data):
    return list(posterior(*models, data=data, check=False).distribution.params.values())


def close(got, expected, tolerance=1e-13):
    return abs(wide.mpf(str(sp.N(got, 40))) - expected) <= tolerance * abs(expected)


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


@pytest.mark.parametrize("n", [7, 90])
@pytest.mark.parametrize(("offset", "spread"), PLACES)
@pytest.mark.parametrize(
    ("family", "term"),
    [
        ("Normal(x[i], var=v)", lambda a, b: (b - a) ** 2 / 2),
        ("LogNormal(log(x[i]), sqrt(v))", lambda a, b: wide.log(b / a) ** 2 / 2),
        ("InverseGaussian(x[i], 1/v)", lambda a, b: (b - a) ** 2 / (2 * a**2 * b)),
        ("Laplace(x[i], v)", lambda a, b: abs(b - a)),
    ],
)
def test_residuals_keep_their_digits(family, term, offset, spread, n):
    data = paired(n, offset, spread)
    scale = params(f"y[i] ~ {family}{PAIRED}; v > 0", "v ~ 1/v", data=data)[1]
    assert close(scale, wide.fsum(map(term, meant(data["x"]), meant(data["y"]))))


@pytest.mark.parametrize(("offset", "spread"), PLACES)
def test_the_gap_in_jensens_inequality_keeps_its_digits(offset, spread):
    values = paired(20_000, offset, spread)["y"]
    data, n = Data({y: values}), sp.Integer(len(values))
    total, logs = (wide.mpf(data.statistic(Total(g, n), {}).n(99)) for g in (y, sp.log(y)))
    with wide.workdps(60):
        numbers = meant(values)
        gap = -wide.log(wide.fprod(numbers) / (wide.fsum(numbers) / len(values)) ** len(values))
    assert abs((len(values) * wide.log(total / len(values)) - logs) / gap - 1) < 1e-13


def test_tiny_data_inside_a_function():
    values = paired(50, 1e-100, 1e-101)["y"]
    statistic = Total(sp.cos(y), sp.Integer(50))
    found = Data({y: values}).for_statistics([statistic]).statistic(statistic, {})
    assert close(50 - found, wide.fsum(v**2 / 2 for v in meant(values)))


@pytest.mark.parametrize(
    "body",
    [
        sp.Max(x, y) * sp.sign(y - 3),
        sp.Piecewise((y, sp.Eq(x + sp.Rational(1, 10), y)), (0, True)),
        sp.sqrt(y - sp.Rational(1, 10)) + sp.floor(10 * y) * sp.log(y),
        sp.loggamma(y) + sp.polygamma(0, y) + sp.pi * y / (1 + x**2),
    ],
)
@pytest.mark.parametrize("repeats", [1, 3])
def test_many_observations_give_what_each_gives(body, repeats):
    tenths = [(k - k % 3, k + 1) for k in range(60)]
    columns = np.repeat(np.array(tenths) / 10, repeats, axis=0).T
    found = Data({x: columns[0], y: columns[1]}).evaluate(Total(body, sp.Integer(60)), {})
    rows = [{x: sp.Rational(a, 10), y: sp.Rational(b, 10)} for a, b in tenths]
    assert abs(found.n(40) / sum(repeats * body.subs(row).n(40) for row in rows) - 1) < 1e-30


def test_a_product_over_counts():
    counts = np.tile(np.arange(60.0), 4)
    found = Data({y: counts}).evaluate(Product(1 / sp.factorial(y), sp.Integer(240)), {})
    assert close(found, 1 / wide.mpf(math.prod(map(math.factorial, range(60)))) ** 4)


@pytest.mark.parametrize("others", [[0.25], list(np.arange(1, 61) / 256)])
@pytest.mark.parametrize(
    ("limit", "value", "convert"),
    [
        ("0.7", 0.7, np.float32),
        ("0.7", 0.7, lambda values: np.float32(values).tolist()),
        ("0.3", 0.1 + 0.2, list),
        ("0.3", 0.7 - 0.4, list),
        ("2/3", 2 / 3, np.float32),
        ("log(2)", math.log(2), list),
    ],
)
def test_a_value_at_its_limit_but_for_rounding_is_censored(limit, value, convert, others):
    model = f"y ~ Censored(Exponential(r), upper={limit})"
    shape, rate = params(model, "r ~ Gamma(1, 1)", data=convert([*others, value, value]))
    assert shape == 1 + len(others)
    assert close(rate, 1 + sum(others) + 2 * value)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("0.7", 0.699999999999999), ("0.7", 0.6999999), ("1700000000000000", 1699999999999999)],
)
def test_a_value_that_is_merely_near_its_limit_is_not(limit, value):
    model = f"y ~ Censored(Exponential(r), upper={limit})"
    assert params(model, "r ~ Gamma(1, 1)", data=[0.5, value])[0] == 3


@pytest.mark.parametrize("n", [6, 120])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_each_observation_may_have_its_own_limit(n, kind):
    entry = np.arange(1, n + 1) / 7
    times = np.where(np.arange(n) % 2, 36.5 - entry, 1.5)
    model = "y[i] ~ Censored(Exponential(r), upper=36.5 - x[i]); i in 1..n; 0 < x[i] < 30"
    shape, rate = params(model, "r ~ Gamma(1, 1)", data={"x": kind(entry), "y": kind(times)})
    assert shape == 1 + n // 2
    assert close(rate, 1 + times.sum(), 1e-7)


def test_closed_ends_point_masses_and_whole_numbers():
    shifted = "y ~ r exp(-r (y - 0.7)); y >= 0.7; r > 0"
    assert close(params(shifted, "r ~ Gamma(1, 1)", data=np.float32([0.7, 1.5]))[1], 1.8)
    inflated = "y ~ Mixture(p, Point(0.3), 1 - p, Normal(0, 1))"
    assert params(inflated, "p ~ Beta(1, 1)", data=[0.1 + 0.2, 0.3, 0.31]) == [3, 2]
    assert params("y ~ Poisson(r)", "r ~ Gamma(1, 1)", data=[0.1 * 3 * 10]) == [4, 2]
    with pytest.raises(NotationError, match="outside the support"):
        params(shifted, "r ~ Gamma(1, 1)", data=[0.6999999, 1.5])
