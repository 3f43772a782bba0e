import pytest
import sympy as sp

from symprior import (
    UndecidedError,
    identity,
)


@pytest.mark.parametrize(
    "equation",
    [
        "integral(x^(a - 1) exp(-x), x, 0, oo) = Gamma(a); a > 0",
        "sum(k, k, 1, n) = n (n + 1)/2; n in 1..oo",
        "sum(x^k, k, 0, oo) = 1/(1 - x); -1 < x < 1",
        "sum((-1)^(k + 1)/k, k, 1, oo) = log(2)",
        "diff(integral(exp(-t x^2), x, 0, oo), t) = -sqrt(pi)/(4 t^(3/2)); t > 0",
        "integral(x^-x, x, 0, 1) = sum(k^-k, k, 1, oo)",
        "integral(a exp(-a x), x, 0, oo) = sign(a); a >= 0",
        "diff(integral(exp(a x), x, 0, 1), a) = integral(x exp(a x), x, 0, 1); a in R",
        "diff(exp(-1/x), x) = exp(-1/x)/x^2; x > 0",
        "diff(exp(exp(x)), x) = exp(x + exp(x)); x in R",
        "diff(sin(x^2), x) = 2 x cos(x^2); x in R",
        "diff(integral(exp(-t^2), t, 0, x), x) = exp(-x^2); x in R",
    ],
)
def test_true_identities(equation):
    derived = identity(equation)
    assert (derived.result, derived.counterexample) == (sp.true, None)


@pytest.mark.parametrize(
    ("equation", "fails"),
    [
        ("sqrt(x^2) = x; x in R", lambda x: x < 0),
        ("|x - 1000| = 1000 - x; x > 0", lambda x: x > 1000),
        ("asin(sin(x)) = x; x > 0", lambda x: x > sp.pi / 2),
        ("integral(t^(x - 1), t, 0, 1) = 1/x; x in R", lambda x: x <= 0),
        ("integral((t - x)^-2, t, 0, 2) = 2/(x (x - 2)); x in R", lambda x: 0 <= x <= 2),
        ("sum(x^k, k, 0, oo) = 1/(1 - x); x > 0", lambda x: x >= 1),
        ("log(x^2) = 2 log(x); x in R", lambda x: x < 0),
    ],
)
def test_false_identities_have_a_counterexample(equation, fails):
    derived = identity(equation)
    assert derived.result == sp.false
    assert fails(derived.counterexample["x"])


@pytest.mark.parametrize(
    ("equation", "fails"),
    [
        # at a closed end
        ("sum(x^k, k, 0, oo) = 1/(1 - x); -1 <= x < 1", lambda x: x == -1),
        ("atan(tan(x)) = x; 0 <= x <= pi/2", lambda x: x == sp.pi / 2),
        ("diff(sqrt(x), x) = 1/(2 sqrt(x)); x >= 0", lambda x: x == 0),
        # at isolated points
        ("floor(x) = ceiling(x) - 1; 0 <= x <= 10", lambda x: x.is_Integer),
        ("floor(x^2) = ceiling(x^2) - 1; 1.1 < x < 1.5", lambda x: x**2 == 2),
        ("ceiling(x) = floor(x) + 1; 1234.5 < x < 1235.5", lambda x: x == 1235),
        ("diff(|x - 7|, x) = sign(x - 7); x in R", lambda x: x == 7),
        # where one side has no value
        ("(x - 17.3)/(x - 17.3) = 1; x > 0", lambda x: 10 * x == 173),
        ("integral(t^x, t, 1, 2) = (2^(x + 1) - 1)/(x + 1); x in R", lambda x: x == -1),
        ("sqrt(x)^2 = x; x in R", lambda x: x < 0),
        # far away, or in a narrow window
        ("sqrt(x^2 - 1000x + 250000) = 500 - x; x > 0", lambda x: x > 500),
        ("|log(x) - 100| = 100 - log(x); x > 0", lambda x: sp.log(x) > 100),
        ("asin(sin(x/10^20)) = x/10^20; x > 0", lambda x: x > 1.57e20),
        ("|x + log(x) - 10^15| = 10^15 - x - log(x); x > 0", lambda x: x + sp.log(x) > 10**15),
        ("|(x - 37)(x - 37.0001)| = (x - 37)(x - 37.0001); x > 0", lambda x: 37 < x < 37.0001),
    ],
)
def test_identities_that_fail_only_in_awkward_places(equation, fails):
    derived = identity(equation)
    assert (derived.result, derived.quantities["proved"]) == (sp.false, False)
    assert fails(derived.counterexample["x"])
    assert derived.work.audits and derived.check().passed


@pytest.mark.parametrize(
    "equation",
    [
        "sum(1/k!, k, 0, 50) = e",
        "sum(1/k^k, k, 1, 60) = sum(1/k^k, k, 1, oo)",
        "1 + exp(-10^9) = 1",
        "erf(1000) = 1",
        "log(1 + exp(-5000)) = exp(-5000)",
        "x + exp(-1000 - x^2) sin(x) = x; x in R",
        "atan(x) + atan(y) = atan((x + y)/(1 - x y)); 0 < x < 1; 0 < y < 1.0001",
    ],
)
def test_identities_that_are_very_nearly_true(equation):
    derived = identity(equation)
    assert derived.result == sp.false and derived.check().passed


@pytest.mark.parametrize(
    ("equation", "proved"),
    [
        ("sum(k, k, 1, n) = n (n + 1)/2; n in 1..oo", True),
        ("sin(2x) = 2 sin(x) cos(x); x in R", True),
        ("max(x, y) = (x + y + |x - y|)/2; x in R; y in R", True),
        ("floor(n/2) + ceiling(n/2) = n; n in 0..100", True),
        ("floor(n/2) + ceiling(n/2) = n; n in 0..oo", False),
        ("sum(r^k/k, k, 1, oo) = -log(1 - r); -1 <= r < 1", False),
    ],
)
def test_an_identity_says_whether_it_was_proved(equation, proved):
    derived = identity(equation)
    assert derived.result == sp.true and derived.quantities["proved"] is proved
    for page in (derived.text(), derived.text(brief=True)):
        assert "proved" in page and ("not proved" in page) != proved


def test_a_difference_out_of_reach_is_not_taken_for_agreement():
    with pytest.raises(UndecidedError):
        identity("cos(exp(-10^6)) = 1")


@pytest.mark.parametrize(
    "equation",
    [
        "min(log(x), x^0.05) = x^0.05; x > 4",
        "sign(abs(x^2 - 2 y^2 - 1)) = 1; x in 2..oo; y in 3..oo",
    ],
)
def test_a_counterexample_on_the_outskirts(equation):
    assert not identity(equation).result
