"""Propriety and signs, where they rest on a record's poles and expansions."""

import pytest
import sympy as sp

from symprior import UndecidedError, propriety
from symprior.core.domain import Domain
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE
from symprior.core.symbols import symbol


@pytest.mark.parametrize(
    ("model", "is_proper"),
    [
        ("x ~ zeta(3, x); x > 1", True),  # like 1/(2x²)
        ("x ~ zeta(2, x); x > 1", False),  # like 1/x
        ("x ~ zeta(3, x); 1/2 < x < 2", True),  # continuous
        ("x ~ zeta(3, x); 0 < x < 1", False),  # like 1/x³
        ("x ~ zeta(x, 2)^2; 1/2 < x < 2", False),  # like 1/(x - 1)²
    ],
)
def test_the_shift_of_zeta_is_not_its_exponent(model, is_proper):
    assert bool(propriety(model, check=False).result) is is_proper


@pytest.mark.parametrize("name", ["factorial", "harmonic"])
def test_a_pole_at_minus_one_is_not_passed_over(name):
    with pytest.raises(UndecidedError, match="may have poles"):
        propriety(f"x ~ {name}(x)^2; -3/2 < x < 0", check=False)


def test_signs_beyond_the_first_pole():
    x = symbol("x")
    domain = Domain({x: Range(sp.Rational(-2, 5), sp.Rational(-1, 10))})
    assert domain.signs(sp.zeta(3, x)) & NEGATIVE  # its first term, 1/x³, is below -15
    assert domain.signs(sp.binomial(3, x - 1)) & NEGATIVE  # Γ(x) is negative
