"""Faults planted in a change of variables, which its definition must show without the steps."""

import pickle
from dataclasses import replace
from itertools import count

import pytest
import sympy as sp

from symprior import transform
from symprior.checking.definitions import check_definitions
from symprior.verbs.transforms import one_variable

NEARLY_ONE = 1 + sp.Rational(1, 10**5)
MARGIN = sp.Rational(1, 100)

FOLDED = ("x ~ Uniform(-1, 2)", "y = x^2")
IMPROPER = ("x ~ 1; x in R", "y = x^2")
IMPROPER_ONTO_AN_INTERVAL = ("x ~ x^a; x > 0; a in R", "y = 1/(1 + x)")
CENSORED = ("x ~ Censored(Exponential(1), upper=3)", "y = sqrt(x)")
IN_SEVEN_CASES = ("x ~ Uniform(a, b)", "y = x^2")  # with a = 0, b = 0 and a = -b among them


def verdicts(derivation):
    (define,) = derivation.definitions
    return (finding.verdict for finding in check_definitions(define(derivation)))


def is_refuted(density, mapping):
    return "failed" in verdicts(transform(density, mapping, check=False))


def plant(monkeypatch, name, fault):
    """Pass each result of one of the functions that `one_variable` calls through the fault."""
    function = getattr(one_variable, name)
    monkeypatch.setattr(one_variable, name, lambda *arguments: fault(function(*arguments)))


@pytest.mark.parametrize(
    "problem", [FOLDED, IMPROPER, IMPROPER_ONTO_AN_INTERVAL, CENSORED, IN_SEVEN_CASES]
)
def test_a_right_result_passes(problem):
    assert set(verdicts(transform(*problem, check=False))) == {"passed"}


@pytest.mark.parametrize("problem", [FOLDED, IMPROPER, IMPROPER_ONTO_AN_INTERVAL, CENSORED])
def test_a_wrong_jacobian(monkeypatch, problem):
    plant(monkeypatch, "derivative", lambda slope: NEARLY_ONE * slope)
    assert is_refuted(*problem)


@pytest.mark.parametrize("problem", [FOLDED, IMPROPER, ("x ~ Normal(9, 2)", "y = |x|")])
def test_a_dropped_branch(monkeypatch, problem):
    plant(monkeypatch, "branches", lambda pieces: pieces[1:])
    assert is_refuted(*problem)


@pytest.mark.parametrize(
    ("problem", "end"),
    [
        (FOLDED, "lower"),
        (FOLDED, "upper"),
        (CENSORED, "lower"),
        (CENSORED, "upper"),
        (IMPROPER_ONTO_AN_INTERVAL, "upper"),
    ],
)
def test_a_wrong_support(monkeypatch, problem, end):
    def moved(part):
        support, density = part
        return replace(support, **{end: getattr(support, end) + MARGIN}), density

    plant(monkeypatch, "joined", moved)
    assert is_refuted(*problem)


@pytest.mark.parametrize(
    ("problem", "case"),
    [(IN_SEVEN_CASES, k) for k in range(7)]
    + [(("x ~ Uniform(-1, 2)", "y = |x - c|; c in R"), k) for k in (1, 3, 5)]  # c = 2, 1/2, -1
    + [(("x ~ 1; x > a; a in R", "y = x^2"), k) for k in range(3)],
)
@pytest.mark.slow
def test_one_wrong_case_of_the_parameters(monkeypatch, problem, case):
    calls = count()

    def scaled_once(part):
        support, density = part
        if next(calls) == case:
            density *= NEARLY_ONE
        return support, density

    plant(monkeypatch, "joined", scaled_once)
    assert is_refuted(*problem)


@pytest.mark.parametrize(
    "problem",
    [
        ("x ~ Poisson(r)", "y = x + 2"),
        ("x ~ Binomial(4, p)", "y = (x - 1)^2"),
        ("x ~ Poisson(2)", "y = |x - 3|"),
        ("x ~ Poisson(2)", "y = (x - 2)^2"),
        ("x ~ 1/x; x in 1..oo", "y = 2x"),
    ],
)
def test_a_wrong_mass_of_a_whole_number(problem):
    derivation = transform(*problem, check=False)
    derivation.value *= NEARLY_ONE
    assert "failed" in verdicts(derivation)


def test_the_cases_survive_pickling():
    twin = pickle.loads(pickle.dumps(transform("x ~ 1; x > a; a in R", "y = x^2", check=False)))
    assert list(verdicts(twin)) == ["passed"] * 4
