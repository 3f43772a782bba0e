"""Sets of signs, and the signs that a domain gives."""

from itertools import product

import pytest
import sympy as sp

from symprior.core.domain import Domain
from symprior.core.ranges import COUNTS, POSITIVE_REALS, UNIT_INTERVAL, Range
from symprior.core.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    as_mask,
    negated,
    plus,
    times,
)
from symprior.core.symbols import symbol

x, p, t, k = map(symbol, "xptk")
DOMAIN = Domain({x: Range(), p: UNIT_INTERVAL, t: POSITIVE_REALS, k: COUNTS})


def members(signs):
    return [n for n in range(-2, 3) if signs & as_mask(int(sp.sign(n)))]


def mask(numbers):
    return sum({as_mask(int(sp.sign(n))) for n in numbers})


def test_the_arithmetic_of_signs_is_that_of_numbers():
    for a, b in product(range(1, ANY + 1), repeat=2):
        pairs = list(product(members(a), members(b)))
        assert plus(a, b) == mask(m + n for m, n in pairs)
        assert times(a, b) == mask(m * n for m, n in pairs)
        assert negated(a) == mask(-m for m in members(a))


@pytest.mark.parametrize(
    ("expr", "signs"),
    [
        (p - p**2, POSITIVE),
        (x**2 - 2 * x + 1, NONNEGATIVE),
        (sp.exp(t) - 1 - t, POSITIVE),
        (sp.log(p) - sp.log(1 + t), NEGATIVE),
        (sp.sqrt(1 + t**2) - t, POSITIVE),
        (t * sp.polygamma(1, t) - 1, POSITIVE),
        (sp.acos(p) - sp.pi / 2, NEGATIVE),
        (sp.floor(p), ZERO),
        (t - p, ANY),
    ],
)
def test_known_signs(expr, signs):
    assert DOMAIN.signs(expr) == signs


def test_a_restriction_cuts_a_range_and_keeps_it_from_being_empty():
    assert DOMAIN.assuming(2 * k > 4)[k] == Range(sp.Integer(3), integer=True)
    below = DOMAIN.assuming(t < x)
    assert below[t] == Range(sp.S.Zero, x)
    assert below.positive(x)
