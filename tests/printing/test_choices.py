"""What users choose: the width, and how symbols and densities print."""

import re

import pytest

import symprior
from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.nodes import Label
from symprior.core.ranges import Range
from symprior.core.symbols import symbol
from symprior.printing.formula import Formula
from symprior.printing.measure import columns
from symprior.printing.styles import Text
from tests.cli.helpers import run


@pytest.fixture(scope="module")
def variance():
    return symprior.posterior(
        "y[i] ~ Normal(0, var=sigma2); i in 1..n", "sigma2 ~ 1/sigma2", check=False
    )


def test_lengths_are_points_in_other_units(variance):
    assert variance.latex(width="3in") == variance.latex(width=216.81) != variance.latex()
    assert variance.rst(width="7.62cm") == variance.rst(width="76.2 mm") != variance.rst()
    assert variance.markdown(width="20em") == variance.markdown(width="200pt")


@pytest.mark.parametrize("width", [0, -300, "wide", "8 furlongs", float("nan"), 8, True])
def test_a_width_that_cannot_be_met_is_refused(variance, width):
    for method in (variance.text, variance.latex):
        with pytest.raises(symprior.NotationError, match="width"):
            method(width=width)


def test_the_command_line_takes_columns_for_text():
    lines = run("jeffreys", "y ~ Bernoulli(p)", "--width", "44").stdout.splitlines()
    assert 35 < max(map(columns, lines)) <= 44
    assert run("jeffreys", "y ~ Bernoulli(p)", "--width", "80cm").exit_code == 2


def test_densities_are_renamed_wherever_they_stand():
    prior = symprior.jeffreys("y ~ Poisson(r)", check=False)
    symbols = {"g": r"\pi", "f": "p", "Poisson": r"\mathcal{P}"}
    text, latex = prior.text(symbols=symbols), prior.latex(symbols=symbols)
    assert all(part in text for part in ("log p(y | r)", "∂²/∂r² log p", "So π(r) ∝", "~ P(r)"))
    assert all(part in latex for part in (r"\log p(y \mid r)", r"\pi(r)", r"\mathcal{P}(r)"))
    assert re.findall(r"\b[fg]\b", text + latex) == []


def test_renaming_a_symbol_leaves_a_density_of_that_name():
    p = symbol("p")
    formula = Formula(Text({"p": "θ"}), Domain({p: Range()}), PLAIN)
    assert formula(Label.of("p", [p])) == "p(θ)"


def test_a_spelling_gets_the_brackets_that_it_needs(variance):
    assert r"(\sigma^2)^{-n/2}" in variance.latex(symbols={"sigma2": r"\sigma^2"})
    assert "(σ²)^(-n/2)" in variance.text(symbols={"sigma2": r"\sigma^2"})
    information = symprior.fisher("x ~ Exponential(r)")
    assert information.formula(symbols={"r": "a + b"}) == "1/(a + b)^{2}"
    assert information.formula(symbols={"r": "1/s"}) == "1/(1/s)^{2}"
    assert information.formula(symbols={"r": "λ"}) == r"1/\lambda^{2}"


@pytest.mark.parametrize(
    ("latex", "text"),
    [(r"\tilde\rho", "ρ̃"), (r"\theta_{0}", "θ₀"), (r"\mathrm{rate}", "rate"), (r"\Re", r"\Re")],
)
def test_text_shows_a_spelling_as_well_as_it_can(latex, text):
    information = symprior.fisher("y ~ Poisson(r)", check=False)
    assert information.formula(latex=False, symbols={"r": latex}) == f"1/{text}"


def test_a_symbol_cannot_be_made_to_vanish(variance):
    with pytest.raises(symprior.NotationError, match="Say how n prints"):
        variance.text(symbols={"n": " "})
