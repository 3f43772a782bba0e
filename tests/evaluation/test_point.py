import pytest
import sympy as sp

from symprior.core.symbols import symbol
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NotRealError, NoValueError, TooLargeError

x = symbol("x")


@pytest.mark.parametrize(
    ("expr", "value", "kind"),
    [
        (sp.exp(sp.exp(x)), 10**5, TooLargeError),
        (1 + sp.sqrt(sp.erfc(x)), 10**200, TooLargeError),
        (2 + sp.sqrt(x), -1, NotRealError),
        (sp.log(x), -1, NotRealError),
        (1 / x, 0, NoValueError),
    ],
)
def test_the_exception_says_why_there_is_no_value(expr, value, kind):
    with pytest.raises(NoValueError) as caught:
        Point({x: sp.Integer(value)}).at({})(expr)
    assert caught.type is kind


def test_a_remembered_failure_keeps_its_kind():
    point = Point({})
    point.memo[x] = TooLargeError("overflow")
    with pytest.raises(TooLargeError):
        point(x + 1)


def test_a_logarithm_has_a_value_where_its_argument_overflows():
    point = Point({x: sp.Integer(10**5)})
    assert point.log(sp.exp(sp.exp(x))) == point.ctx.exp(10**5)
