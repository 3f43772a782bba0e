"""Limits that are known from calculus."""

import pytest
import sympy as sp

from symprior.calculus.asymptotics.limits import finite_part, limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.core.domain import Domain
from symprior.core.errors import undecided
from symprior.core.ranges import Approach
from symprior.core.symbols import symbol

x = symbol("x")
TO_ZERO, TO_INFINITY = Approach(x, sp.S.Zero, 1), Approach(x, sp.oo, -1)


@pytest.mark.parametrize(
    ("expr", "approach", "expected"),
    [
        ((sp.sin(x) - x) / x**3, TO_ZERO, -sp.Rational(1, 6)),
        (x**x, TO_ZERO, 1),
        (sp.gamma(x) - 1 / x, TO_ZERO, -sp.EulerGamma),
        ((1 + 1 / x) ** x, TO_INFINITY, sp.E),
        (sp.sqrt(x**2 + x) - x, TO_INFINITY, sp.S.Half),
        (sp.exp(sp.sqrt(sp.log(x))) / x, TO_INFINITY, 0),
        (x - sp.log(x) ** 9, TO_INFINITY, sp.oo),
        (sp.floor(x) / x, TO_INFINITY, 1),
    ],
)
def test_limits(expr, approach, expected):
    assert limit(expr, approach, Domain()) == expected


def test_a_negated_conjunction_chooses_its_branch():
    outside = sp.Piecewise((1, ~((x > 1) & (x < 2))), (0, True))
    assert limit(outside, Approach(x, sp.S.One, 1), Domain()) == 0
    assert limit(outside, Approach(x, sp.S.One, -1), Domain()) == 1


def test_the_finite_part_at_a_pole():
    assert finite_part(sp.exp(x) / x**2, x, Domain()) == sp.S.Half


def test_a_divisor_that_is_zero_throughout():
    with pytest.raises(ZeroSeriesError) as caught:
        limit(1 / (sp.Abs(x) - x), TO_ZERO, Domain())
    assert "a division by zero arose" in str(undecided(caught.value))
