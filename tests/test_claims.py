import pytest
import sympy as sp

from symprior import NotationError, fisher, identity, jeffreys, posterior, probability, propriety


def test_formulas():
    derived = fisher("y ~ Bernoulli(p)")
    assert derived.compare("1/p + 1/(1 - p)").verdict == "equal"
    assert derived.compare(1 / (sp.Symbol("p") - sp.Symbol("p") ** 2))
    doubled = derived.compare("2/(p(1 - p))")
    assert (doubled.verdict, doubled.factor, bool(doubled)) == ("proportional", 2, False)
    wrong = derived.compare("1/p")
    p = float(wrong.point["p"])
    assert (wrong.verdict, wrong.derived, wrong.claimed) == (
        "different",
        pytest.approx(1 / (p - p * p)),
        pytest.approx(1 / p),
    )
    with pytest.raises(NotationError, match="q has no range"):
        derived.compare("1/q")


def test_a_kernel_is_enough_for_a_density():
    derived = jeffreys("y ~ Bernoulli(p)")
    found = derived.compare("(p(1 - p))^(-1/2)")
    assert (found.verdict, found.factor, bool(found)) == ("proportional", sp.pi, True)
    assert not derived.compare("-(p(1 - p))^(-1/2)")
    assert posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)").compare(
        "p^(a + y - 1) (1 - p)^(b + n - y - 1)"
    )


def test_families():
    derived = jeffreys("y ~ Bernoulli(p)")
    assert [
        bool(derived.compare(c))
        for c in ("Beta(0.5, 0.5)", "p ~ beta(1/2, 1/2)", "Beta(1, 1)", "Gamma(1/2, 1)")
    ] == [True, True, False, False]


def test_matrices_name_the_entry():
    derived = fisher("x ~ Normal(m, s)")
    assert derived.compare("[[1/s^2, 0], [0, 2/s^2]]") and derived.compare(derived.result)
    assert derived.compare([["1/s^2", 0], [0, "1/(2 s^2)"]]).entry == (2, 2)


def test_conditions_differ_even_on_a_boundary():
    derived = propriety("x ~ x^-a; x > 1; a in R")
    assert derived.compare("2a > 2")
    assert derived.compare("a >= 1").point == {"a": 1}


def test_a_decimal_holds_if_it_is_the_value_rounded():
    derived = probability("y <= 5", "y ~ BetaBinomial(20, 1.41, 10.15)")
    assert all(derived.compare(claim) for claim in ("0.892", 0.89, "0.891733", "89%", "8.9e-1"))
    assert not derived.compare("0.891")
    assert "0.892" in derived.compare("0.934").message


@pytest.mark.parametrize(
    "equation",
    [
        "integral(x^(a - 1) exp(-x), x, 0, oo) = Gamma(a); a > 0",
        "sum(k, k, 1, n) = n (n + 1)/2; n in 1..oo",
        "sum(x^k, k, 0, oo) = 1/(1 - x); -1 < x < 1",
        "sum((-1)^(k + 1)/k, k, 1, oo) = log(2)",
        "diff(integral(exp(-t x^2), x, 0, oo), t) = -sqrt(pi)/(4 t^(3/2)); t > 0",
        "integral(x^-x, x, 0, 1) = sum(k^-k, k, 1, oo)",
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
