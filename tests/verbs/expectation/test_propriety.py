import random
from fractions import Fraction
from itertools import product

import pytest

from symprior import UndecidedError, propriety
from tests.helpers import value

GRID = [Fraction(k, 2) for k in range(-4, 7)]


@pytest.mark.parametrize(
    ("density", "truth"),
    [
        ("x ~ 1/(x^a log(x)^b); x > e", lambda a, b: a > 1 or (a == 1 and b > 1)),
        ("x ~ x^a (-log(x))^b; 0 < x < 1", lambda a, b: a > -1 and b > -1),
        ("x ~ 1/(x^a + x^b); x > 0", lambda a, b: min(a, b) < 1 < max(a, b)),
        ("x ~ |x - b|^(-a); 0 < x < 1", lambda a, b: a < 1 or b < 0 or b > 1),
        ("x ~ x^a exp(-x^b); x > 0", lambda a, b: (b > 0 and a > -1) or (b < 0 and a < -1)),
        ("x ~ (exp(x) - 1 - x)^a exp(b x); x > 0", lambda a, b: a > -0.5 and a + b < 0),
        ("x ~ x^a (trigamma(x) - 1/x)^b; x > 1", lambda a, b: a - 2 * b < -1),
        ("x ~ sin(x)^a cos(x)^b; 0 < x < pi/2", lambda a, b: a > -1 and b > -1),
        ("k ~ exp(a k) k^b; k in 1..oo", lambda a, b: a < 0 or (a == 0 and b < -1)),
        ("k ~ (Gamma(k + 1/2)/k!)^a k^b; k in 1..oo", lambda a, b: b - a / 2 < -1),
        ("(x, y) ~ x^a y^b; 0 < x < 1; 0 < y < x", lambda a, b: b > -1 and a + b > -2),
        ("(x, y) ~ exp(-x^2 + a x y - y^2) exp(b x); x in R; y in R", lambda a, b: abs(a) < 2),
    ],
)
def test_the_condition_is_exact(density, truth):
    derived = propriety(f"{density}; a in R; b in R")
    assert derived.verdict == "passed"
    for a, b in product(GRID, GRID):
        assert value(derived.result, a=a, b=b) == truth(a, b), (a, b)


@pytest.mark.parametrize(
    ("density", "proper"),
    [
        ("x ~ exp(-(x - 10)^2/2)/x; x > 0", False),
        ("p ~ p^-0.999 (1 - p)^-0.9; 0 < p < 1", True),
        ("k ~ 1/k^2; k in 0..oo", False),
        ("x ~ 1/(x log(x) log(log(x))); x > 20", False),
        ("x ~ exp(x - exp(x)); x in R", True),
        ("(k, s) ~ k^2 s^(-3k - 1) 6^k exp(-(1 + 2^k + 3^k)/s^k); k > 0; s > 0", True),
        ("(k, s) ~ k^2 s^(-3k - 1) 8^k exp(-3 * 2^k/s^k); k > 0; s > 0", False),
    ],
)
def test_kernels_without_symbols(density, proper):
    assert bool(propriety(density).result) is proper


def test_conditions_read_naturally():
    derived = propriety("p ~ p^(y - 1) (1 - p)^(n - y - 1); 0 < p < 1; n in 1..oo; y in 0..n")
    assert "if and only if 1 ≤ y ≤ n - 1" in str(derived)
    assert [step.reason for step in derived.steps[1:3]] == [
        "as p → 0: needs y ≥ 1",
        "as p → 1: needs y ≤ n - 1",
    ]


def test_a_slow_approach_to_the_order_does_not_fail_the_check():
    derived = propriety("(x, y) ~ 1/(x^a + y^b); x > 1; y > 1; a > 0; b > 0")
    assert [value(derived.result, a=3, b=b) for b in (1.5, 1.6)] == [False, True]
    assert derived.check().passed


def test_a_huge_multiple_of_a_logarithm_is_not_worked_out_as_a_power():
    condition = propriety("x ~ exp(-x (10^12 log(3) + a)); x > 0; a in R").result
    assert (value(condition, a=-(10**12)), value(condition, a=-2 * 10**12)) == (True, False)


def test_what_cannot_be_decided_names_the_point():
    with pytest.raises(UndecidedError, match=r"x → oo.*oscillates"):
        propriety("x ~ sin(x)^2/x; x > 1")


# Each factor with its powers of x at 0 and at infinity.
FACTORS = [("x", 1, 1), ("1 + x", 0, 1), ("1 - exp(-x)", 1, 0), ("x^2 + x^3", 2, 3),
    ("atan(x)", 1, 0),
           ("Gamma(x + 1/2)/Gamma(x)", 1, Fraction(1, 2)), ("trigamma(x) - 1/x", -2, -2),
           ("sqrt(1 + x) - 1", 1, Fraction(1, 2))]  # fmt: skip


@pytest.mark.parametrize("seed", range(12))
def test_kernels_built_from_factors_of_known_order(seed):
    rng = random.Random(seed)
    chosen = [
        (factor, rng.choice([-2, -1, Fraction(1, 2), 1, 2])) for factor in rng.sample(FACTORS, 3)
    ]
    near, far = (sum(factor[k] * power for factor, power in chosen) for k in (1, 2))
    kernel = " ".join(f"({factor[0]})^({power})" for factor, power in chosen)
    condition = propriety(f"x ~ x^a (2 + x)^b {kernel}; x > 0; a in R; b in R").result
    for da, db in product((Fraction(-1, 8), 0, Fraction(1, 8)), repeat=2):
        a = -1 - near + da
        assert value(condition, a=a, b=-1 - far - a + db) == (da > 0 > db)


@pytest.mark.parametrize(
    ("density", "truth"),
    [
        ("(x, y) ~ (x^2 + y^2)^(-a); 0 < x < 1; 0 < y < 1", lambda a: a < 1),
        ("(x, y) ~ (x + y)^(-a) B(x + 1, y + 1)/B(x, y); x > 0; y > 0", lambda a: 2 < a < 3),
        # The inner integral diverges at x = 0 alone.
        ("(x, y) ~ y^(-a) exp(-x^2/y^2)/(1 + x^2); x in R; y > 0", lambda a: 1 < a < 2),
    ],
)
def test_two_variables_that_come_apart_in_others(density, truth):
    condition = propriety(f"{density}; a in R").result
    assert [value(condition, a=a) for a in GRID] == [truth(a) for a in GRID]
