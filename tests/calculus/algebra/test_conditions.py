"""Elimination and case analysis, against the truth of each condition on a grid."""

from itertools import product

import pytest
import sympy as sp

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.decisions import holds
from symprior.calculus.algebra.elimination import feasible
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.ranges import COUNTS, POSITIVE_REALS, Range
from symprior.core.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from symprior.core.symbols import symbol

a, b, n = map(symbol, "abn")
DOMAIN = Domain({a: POSITIVE_REALS, b: Range(), n: COUNTS})


@pytest.mark.parametrize(
    ("cube", "has_solution"),
    [
        (((b - a, POSITIVE), (b, NEGATIVE)), False),
        (((b - a, POSITIVE), (1 - b, POSITIVE)), True),
        (((b - a, NONNEGATIVE), (a - b, NONNEGATIVE)), True),
        (((b - a, NONNEGATIVE), (a - b, POSITIVE)), False),
        (((b - a, NONZERO), (2 * a - 2 * b, ZERO)), False),
        (((n - 1, POSITIVE), (n - 2, NEGATIVE)), False),  # no whole number lies between
        (((a - 1, POSITIVE), (a - 2, NEGATIVE)), True),
    ],
)
def test_elimination(cube, has_solution):
    assert feasible(cube, DOMAIN) is has_solution


@pytest.mark.parametrize(
    "condition",
    [
        a * b - a > 0,
        (a - 1) * (b - 1) >= 0,
        (a > 1) | (sp.Eq(a, 1) & (b > 1)),
        ~((a > 1) & (b > a)),
        sp.log(a) * b < 0,
        sp.ITE(a > 1, b > 0, b < 0),
    ],
    ids=str,
)
def test_the_simplest_form_is_true_at_the_same_points(condition):
    simple = simplest(condition, DOMAIN)
    for point in product((sp.S.Half, 1, 2), (-1, 0, 1, 2, 3)):
        values = dict(zip((a, b), point, strict=True))
        assert simple.subs(values) == condition.subs(values), values


def test_an_open_question_names_the_factor_that_it_rests_on():
    with pytest.raises(UnknownSignError) as question:
        holds(a * b - a > 0, DOMAIN)
    assert question.value.expr == b - 1
