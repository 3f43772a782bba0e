"""Maps that need a function's range."""

import math

import pytest
from scipy import stats

from symprior import UndecidedError, transform

NORMAL = "x ~ Normal(0, 1)"
EXPONENTIAL = "x ~ Exponential(1)"
POISSON = "x ~ Poisson(2)"
MASS = stats.poisson(2).pmf


def test_a_joint_map_keeps_to_the_range_of_its_functions():
    pair = f"{EXPONENTIAL}; y ~ Exponential(1)"
    density = transform(pair, "u = sqrt(x) + y; v = y", check=False).lambdify()
    assert density(u=2, v=1) == pytest.approx(2 * math.exp(-2))
    assert density(u=1, v=2) == 0
    density = transform(f"{NORMAL}; y ~ Normal(0, 1)", "u = atan(x); v = y", check=False).lambdify()
    assert density(u=2, v=0) == 0


def test_a_distant_fold_is_not_overlooked():
    with pytest.raises(UndecidedError, match="one to one"):
        transform(f"{EXPONENTIAL}; y ~ Exponential(1)", "u = (x - 100000)^2; v = y", check=False)


def test_a_jump_at_the_first_whole_number():
    mass = transform(POISSON, "y = sign(x)", check=False).lambdify()
    assert [mass(y=0), mass(y=1)] == pytest.approx([MASS(0), 1 - MASS(0)])


def test_a_map_that_crowds_its_mass_against_an_end():
    law = transform("x ~ Laplace(1, 2)", "y = tanh(x)").distribution
    for y in (-0.999999, 0.5, 0.999999):
        assert law.cdf(y) == pytest.approx(stats.laplace(1, 2).cdf(math.atanh(y)), rel=1e-8)
