import pytest
import sympy as sp

from symprior import (
    NotationError,
    fisher,
    probability,
    propriety,
)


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


def test_a_comparison_says_whether_it_was_proved():
    derived = fisher("y ~ Bernoulli(p)")
    assert derived.compare("1/p + 1/(1 - p)").proved
    found = derived.compare("4 (atan(p) + atan(1/p))/(2 pi p (1 - p))")
    assert (found.verdict, found.proved, "not proved" in found.message) == ("equal", False, True)
    assert not derived.compare("1/p").proved
