import numpy as np
import pytest

from symprior.evaluation.quadrature.signed_logs import Log, added, multiplied


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def test_addition_with_every_pair_of_signs():
    a, b = (grid.ravel() for grid in np.meshgrid([-5.0, -2, 0, 2, 3], [-3.0, -2, 0, 1, 2]))
    assert added(Log.of(a), Log.of(b)).exp() == pytest.approx(a + b, rel=1e-14)


def test_addition_keeps_the_digits_next_to_one():
    one = Log.of(np.array([1.0]))
    assert added(one, Log(1.0, np.array([-100.0]))).log == pytest.approx(np.exp(-100), abs=0)
    sign, log = added(one, Log(-1.0, np.array([1e-30])))
    assert sign == -1
    assert log == pytest.approx(np.log(1e-30))


def test_zero_times_what_has_no_value_is_zero_unless_that_is_a_pole():
    zero = Log.of(np.zeros(2))
    product = multiplied([zero, Log.of(np.array([np.nan, np.inf]))]).exp()
    assert product[0] == 0
    assert np.isnan(product[1])
