"""A moment is refused where a far tail does not allow it."""

import pytest

from symprior import ImproperError, UndecidedError, predictive, transform


@pytest.mark.parametrize(
    ("derive", "moment"),
    [
        (lambda: predictive("y ~ LogNormal(m, s)", "(m, s) ~ 1/s", data=[1, 2, 3, 5] * 25), "mean"),
        (lambda: predictive("y ~ LogNormal(0, s)", "s ~ Exponential(10)"), "mean"),
        (lambda: predictive("y ~ Poisson(exp(t))", "t ~ StudentT(30, 0, 0.2)"), "mean"),
        (lambda: transform("x ~ Gamma(5, 1); y ~ Logistic(50, 1)", "u = x/y"), "mean"),
        (lambda: transform("x ~ T(40, 10, 1); y ~ T(40, 50, 1)", "u = x/y"), "sd"),
    ],
)
@pytest.mark.slow
def test_a_faint_tail_can_leave_no_moment(derive, moment):
    law = derive().distribution
    with pytest.raises((ImproperError, UndecidedError), match="not exist"):
        getattr(law, moment)()
