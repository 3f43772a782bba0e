import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb, fmpq

from symprior.calculus.algebra.decisions import is_zero
from symprior.core.symbols import symbol
from symprior.evaluation.balls.columns import BallColumns
from symprior.evaluation.balls.evaluator import Balls, UndefinedError, UnsureError
from symprior.special.certified import ball_precision

x = symbol("x")
R = sp.Rational
BITS = 200


def test_arithmetic_on_rationals_is_exact():
    expr = sp.floor(7 * x) / x**2 + sp.Max(x, 1 - x) * sp.Abs(x - 1)
    assert Balls({x: R(1, 3)})(expr) == fmpq(18) + fmpq(4, 9)


@pytest.mark.parametrize(("expr", "is_pole"), [(1 / (x + 1), True), (sp.sqrt(x), False)])
def test_what_is_certainly_undefined(expr, is_pole):
    with pytest.raises(UndefinedError) as caught:
        Balls({x: R(-1)})(expr)
    assert caught.value.is_pole == is_pole


def test_only_algebra_can_show_a_zero():
    with pytest.raises(UnsureError):
        Balls({x: sp.pi}).sign(sp.sin(x))
    assert Balls({x: sp.pi}, is_zero=is_zero).sign(sp.sin(x)) == 0


def test_a_series_at_zero_vanishes_only_if_its_terms_have_values():
    k = symbol("k")
    balls = Balls({x: R(0)}, is_zero=is_zero)
    assert balls(sp.Sum(x**k / k, (k, 1, sp.oo))) == 0
    with pytest.raises(UnsureError):
        balls(sp.Sum(x**k / x, (k, 1, sp.oo)))  # which tends to 1


@pytest.mark.parametrize("expr", [x, sp.Integral(sp.exp(-(x**3)), (x, 0, 1))])
def test_what_has_no_rule_is_unsure(expr):
    with pytest.raises(UnsureError):
        Balls({})(expr)


@pytest.mark.parametrize(
    ("expr", "peer"),
    [
        (sp.log(x) / (1 + x**2), lambda y: mpmath.log(y) / (1 + y**2)),
        (sp.floor(10 * x) * sp.log(2), lambda y: mpmath.nint(10 * y) * mpmath.log(2)),
        (sp.besselk(R(1, 3), 90 * x), lambda y: mpmath.besselk(mpmath.mpf(1) / 3, 90 * y)),
        (sp.sqrt(x - R(1, 10)), lambda y: mpmath.sqrt(y - mpmath.mpf(1) / 10)),  # 0 in one row
    ],
)
def test_a_sum_over_columns(expr, peer):
    tenths, counts = [1, 3, 7], np.array([2, 1, 5])
    with ball_precision(BITS), mpmath.workprec(2 * BITS):
        column = np.array([arb(k) / 10 for k in tenths])
        columns = BallColumns({x: column}, lambda y, k: R(tenths[k], 10), len(tenths), BITS)
        total = columns.folded(expr, np.add, counts)
        expected = mpmath.fdot(counts.tolist(), [peer(mpmath.mpf(k) / 10) for k in tenths])
        assert abs(total / arb(str(expected)) - 1) < 1e-50
