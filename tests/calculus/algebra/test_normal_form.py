"""Rewriting must keep a formula's value, which SymPy's own arithmetic gives."""

import random

import pytest
import sympy as sp

from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.public_form import public
from symprior.core.ranges import POSITIVE_REALS, UNIT_INTERVAL, Range
from symprior.core.symbols import symbol

x, p, t = map(symbol, "xpt")
DOMAIN = Domain({x: Range(), p: UNIT_INTERVAL, t: POSITIVE_REALS})
POINTS = [{"x": "-7/5", "p": "2/7", "t": "3/11"}, {"x": "4/9", "p": "9/11", "t": "12/5"}]
LEAVES = [x, p, t, 1 - p, x - 1, 3 - sp.sqrt(1 + 4 * p), t - x, *map(sp.Rational, (2, -3, "0.03"))]
POWERS = [2, -1, 3, -2, sp.Rational(1, 2), sp.Rational(-3, 2), t, t + 1, -t]
FUNCTIONS = [sp.exp, sp.log, sp.Abs, sp.Abs, sp.gamma, sp.sin, sp.cosh]


def formula(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    first, kind = formula(rng, depth - 1), rng.choice("++**^^f")
    if kind == "^":
        return build(sp.Pow, first, sp.S(rng.choice(POWERS)))
    if kind == "f":
        return build(rng.choice(FUNCTIONS), first)
    second = formula(rng, rng.randrange(depth))
    return first + second if kind == "+" else first * second


def number(expr, point):
    """None unless every part of the formula is a real number of ordinary size there."""
    values = {sp.Symbol(name): sp.Float(sp.Rational(v), 50) for name, v in point.items()}
    for part in sp.postorder_traversal(public(expr)):
        found = part.xreplace(values).evalf(40)
        if not (found.is_Number and found.is_finite and abs(found) < 1e60):
            return None
    return found


def assert_kept(expr):
    for point in POINTS:
        if (expected := number(expr, point)) is not None:
            for rewrite in (normal, tidy):
                values = {
                    sp.Symbol(name): sp.Float(sp.Rational(v), 90) for name, v in point.items()
                }
                found = complex(public(rewrite(expr, DOMAIN)).xreplace(values).evalf(60))
                assert found == pytest.approx(complex(expected), rel=1e-9, abs=1e-20), expr


@pytest.mark.parametrize(
    "expr",
    [
        build(sp.Abs, x * build(sp.Abs, x) ** 3),
        1 / (1 + ((3 - sp.sqrt(1 + sp.log(1 + t))) / 2) ** (1 + t)) ** 2,
    ],
)
def test_a_base_that_comes_twice_keeps_both_exponents(expr):
    assert_kept(expr)


@pytest.mark.parametrize("seed", range(6))
def test_random_formulas_keep_their_value(seed):
    rng = random.Random(seed)
    for _ in range(25):
        assert_kept(formula(rng, 3))
