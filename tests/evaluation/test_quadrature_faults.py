import mpmath
import pytest
import sympy as sp

from symprior.core.symbols import symbol
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

x = symbol("x")
R = sp.Rational


def normal(mean):
    return sp.exp(-((x - mean) ** 2) / 2) / sp.sqrt(2 * sp.pi)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (sp.Integral(x ** R(-99, 100), (x, 0, 1)), 100),
        (sp.Integral((1 - x) ** R(-9, 10), (x, 0, 1)), 10),
        (
            sp.Integral(x**49 * (1 - x) ** 599, (x, 0, 1)),
            sp.factorial(49) * sp.factorial(599) / sp.factorial(649),
        ),
        (sp.Integral(normal(30), (x, -sp.oo, sp.oo)), 1),
        (sp.Integral(normal(30) + normal(500), (x, -sp.oo, sp.oo)), 2),
        (sp.Integral(sp.exp(x - sp.exp(x)), (x, -sp.oo, sp.oo)), 1),
        (sp.Integral(sp.Abs(3 * x - 1) ** R(-1, 2), (x, 0, 1)), 2 * (1 + sp.sqrt(2)) / 3),
        (sp.Sum(50**x * sp.exp(-50) / sp.factorial(x), (x, 0, sp.oo)), 1),
        (sp.Sum(x ** R(-11, 10), (x, 1, sp.oo)), sp.zeta(R(11, 10))),
        (sp.Sum((-1) ** x / (x + 1), (x, 0, sp.oo)), sp.log(2)),
    ],
)
def test_quadrature_where_mpmath_alone_is_wrong(node, expected):
    with mpmath.workdps(30):
        assert abs(mpmath.mpf(Point({}, 22)(node)) / mpmath.mpf(sp.N(expected, 30)) - 1) < 1e-20


@pytest.mark.parametrize(
    "node",
    [
        sp.Integral(1 / x, (x, 0, 1)),
        sp.Integral(normal(10) / x, (x, 0, sp.oo)),
        sp.Integral(x / (1 + x**2), (x, -sp.oo, sp.oo)),
        sp.Integral((x - 1) ** -2, (x, 0, 2)),
        sp.Sum(x ** R(-1, 2), (x, 1, sp.oo)),
        sp.Sum((-1) ** x, (x, 0, sp.oo)),
    ],
)
def test_quadrature_gives_no_number_for_what_diverges(node):
    with pytest.raises(NoValueError):
        Point({}, 22)(node)
