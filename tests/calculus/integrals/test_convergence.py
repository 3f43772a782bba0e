"""Conditions for convergence that are known from calculus."""

import pytest

from symprior import UndecidedError, propriety
from tests.helpers import value


def test_bertrands_integral():
    condition = propriety("x ~ x^(-a) log(x)^(-b); x > 2; a in R; b in R", check=False).result
    for a in (0.5, 1, 2):
        for b in (-1, 1, 2):
            assert bool(value(condition, a=a, b=b)) is ((a, b) > (1, 1))


@pytest.mark.parametrize(
    ("model", "is_proper"),
    [
        ("x ~ zeta(2, x); -1 < x < -1/2", False),  # like 1/(x + 1)²
        ("x ~ zeta(2, x)^(1/4); -1 < x < 0", True),  # like 1/√(x + 1) and 1/√(-x)
        ("x ~ zeta(2, x); -3/4 < x < -1/4", True),  # continuous
        ("x ~ zeta(2, x); -1/2 < x < 1/2", False),  # like 1/x²
    ],
)
def test_the_poles_of_zeta_in_its_shift(model, is_proper):
    assert bool(propriety(model, check=False).result) is is_proper


@pytest.mark.parametrize(
    "model",
    [
        "x ~ zeta(3, x)^2; -3/2 < x < -1/2",
        "x ~ zeta(2, x); -7/2 < x < -5/2",
        "x ~ zeta(2, 3 - x); 0 < x < 9/2",
        "x ~ zeta(2, x); x in -3..-1",
    ],
)
def test_a_range_among_the_poles_of_zeta_is_refused(model):
    with pytest.raises(UndecidedError, match="may have poles"):
        propriety(model, check=False)
