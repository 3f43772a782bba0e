import mpmath
import pytest
import sympy as sp

from symprior import UndecidedError
from symprior.calculus.equations.one_sign import SignChangeError, _bound, one_sign
from symprior.core.domain import Domain
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.symbols import symbol

x = symbol("x")
DOMAIN = Domain({x: POSITIVE_REALS})


@pytest.mark.parametrize(
    ("formula", "sign"),
    [
        (sp.polygamma(1, x) - 1 / x, 1),
        (sp.polygamma(0, x) - sp.log(x), -1),
        (sp.exp(x) - 1 - x - x**2 / 2, 1),
        (sp.log(1 + x) - x, -1),
    ],
)
def test_known_inequalities(formula, sign):
    assert one_sign(formula, x, DOMAIN) == sign


@pytest.mark.parametrize(
    "formula", [sp.polygamma(1, x) - 1, sp.exp(x) - 2 - x, sp.polygamma(1, x) - 1 / x - 1 / x**3]
)
def test_what_changes_its_sign_is_refused(formula):
    with pytest.raises(UndecidedError):
        one_sign(formula, x, DOMAIN)


def test_the_place_of_a_change_is_named():
    with pytest.raises(SignChangeError, match="at 2"):
        one_sign(x**2 - 4, x, DOMAIN)


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("place", [sp.Rational(1, 100), sp.S.One, sp.Integer(50)])
def test_the_bounds_hold_each_polygamma_function(order, place):
    low, high = (_bound(sp.polygamma(order, x), side).subs(x, place) for side in (-1, 1))
    with mpmath.workdps(60):
        value = mpmath.psi(order, mpmath.mpf(place.p) / place.q)
        assert mpmath.mpf(low.p) / low.q < value < mpmath.mpf(high.p) / high.q
