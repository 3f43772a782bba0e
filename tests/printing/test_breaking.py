import pytest
import sympy as sp

from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.nodes import Factors, Label
from symprior.core.symbols import symbol
from symprior.printing.breaking import Breaker
from symprior.printing.formula import Formula
from symprior.printing.styles import Text

a, b, c, d, x = map(symbol, "abcdx")
LONG = a + b + c + d + x
FORMULA = Formula(Text(), Domain(), PLAIN)


def lines(expr, room):
    return Breaker(FORMULA).lines(expr, room)


def test_what_fits_exactly_is_not_broken():
    product = a * sp.exp(-(LONG**2) / b)
    assert lines(product, len(FORMULA(product))) == [FORMULA(product)]


def test_a_break_falls_outside_an_exponential_if_it_can():
    exponential = sp.exp(a * b + b * c + c * d + d * x)
    whole = FORMULA(exponential)
    assert lines(Factors(x**a, exponential), len(whole) + 2) == ["x^a", f"× {whole}"]


@pytest.mark.parametrize(
    "expr",
    [
        Label.of("p", [a, b, c], [d, x], below=[sp.Integer(1)]),
        sp.besselk(2, LONG),
        sp.Abs(LONG),
        sp.factorial(LONG),
        sp.trigamma(LONG),
        sp.And(a > 1, sp.Or(b > 1, c > 1)),
    ],
)
def test_a_broken_formula_loses_nothing(expr):
    broken = lines(expr, 12)
    assert len(broken) > 1
    assert " ".join(broken) == FORMULA(expr)
