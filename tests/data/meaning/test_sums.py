"""Statistics of data at any offset and scale."""

import math

import numpy as np
import pytest
import sympy as sp

from symprior.core.nodes import Product, Total
from symprior.core.symbols import Index, Indexed
from symprior.data.meaning.observations import Data
from tests.data.meaning.helpers import close, params, wide

x, y = Indexed("x", Index("i")), Indexed("y", Index("i"))
PLACES = [(10, 1), (1.7e9, 1e-3), (1e-100, 1e-112), (1e100, 1e88)]
PAIRED = "; i in 1..n; x[i] > 0"


def meant(values):
    return [wide.mpf(repr(float(v))) for v in values]


def paired(n, offset, spread):
    first, second = np.random.default_rng(n).normal(size=(2, n))
    return {"x": offset + spread * first, "y": offset + spread * (first + second / 10)}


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
