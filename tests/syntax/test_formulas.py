import subprocess
import sys

import pytest

from symprior import NotationError, expect, fisher
from tests.helpers import value


@pytest.mark.parametrize(
    "model",
    [
        "y ~ Poisson(r)",
        "y~poisson( r )  # counts",
        "y | r ~ POIS(rate = r)",
        "y ~ r^y e^(-r) / y!\r\n\r\n y in 0..oo\r\n r > 0\r\n",
        "\ufeffy ∼ r**y * exp(−r) ÷ factorial(y); y ∈ {0, 1, …}; 0 < r;",
        "y ~ exp(y log r - r)/Γ(y + 1), y in 0..inf, r in (0, ∞)",
        "y ~ e^{-r} r^y /\n y!; y = 0..oo; r > 0",
    ],
)
def test_spellings_of_one_model_agree(model):
    assert value(fisher(model).result, r=2.5) == pytest.approx(0.4)


@pytest.mark.parametrize("name", ["lambda", "beta", "gamma", "N", "S", "E", "I", "mu0", "x_max"])
def test_any_name_can_be_a_symbol(name):
    assert value(fisher(f"y ~ Poisson({name})").result, **{name: 4}) == 0.25


def test_greek_letters_and_raised_digits():
    assert value(fisher("y ~ Normal(0, var=σ₁²)").result, sigma1=2) == 0.5


def test_pi_is_a_symbol_once_it_has_a_range():
    assert fisher("y ~ Bernoulli(pi); 0 < pi < 1").lambdify()(0.2) == pytest.approx(6.25)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("10% x", 0.05),
        ("1e-1 x", 0.05),
        ("2x(1 - x)", 1 / 3),
        ("|x - 1/2|", 0.25),
        ("-x^2", -1 / 3),
        ("√x", 2 / 3),
        ("2^-1^2", 0.5),
        ("3! x", 3),
    ],
)
def test_formulas_read_as_on_paper(formula, expected):
    assert float(expect(formula, "x ~ Uniform(0, 1)").result) == pytest.approx(expected)


def test_an_error_points_at_the_place():
    with pytest.raises(NotationError) as caught:
        fisher("r > 0\ny ~ r e^(-ry)\ny > 0")
    assert str(caught.value).splitlines()[1:] == ["    y ~ r e^(-ry)", "              ^^"]


def test_the_source_never_evaluates_text():
    script = (
        "import sympy.parsing.sympy_parser as p, symprior\n"
        "def refuse(*args, **options): raise SystemExit('text was evaluated')\n"
        "p.parse_expr = p.eval_expr = refuse\n"
        "symprior.posterior('y ~ Poisson(r)', 'jeffreys', data='3, 1/1').compare('Gamma(4.5, 2)')"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_derivative_needs_its_variable():
    with pytest.raises(NotationError, match="formula is expected"):
        expect("diff(x^2, ())", "x ~ Uniform(0, 1)")
