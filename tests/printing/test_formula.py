import re

import pytest
import sympy as sp

import symprior
from symprior.core.conventions import DECIMALS
from symprior.core.domain import Domain
from symprior.core.symbols import symbol
from symprior.printing.formula import Formula
from symprior.printing.styles import Latex


def brief(derivation):
    return derivation.text(brief=True)


def test_formulas_are_set_as_books_set_them():
    assert "exp(-(x - μ)²/(2σ²))/(σ√(2π))" in str(symprior.fisher("x ~ Normal(mu, sigma)"))
    assert brief(symprior.fisher("x ~ Gamma(a, a)")) == "I(a) = ψ'(a) - 1/a"
    assert brief(symprior.fisher("x ~ Weibull(shape=k, scale=1)")) == "I(k) = ((1 - γ)² + π²/6)/k²"
    assert (
        brief(symprior.posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)"))
        == "p | y ~ Beta(a + y, b + n - y)"
    )
    assert symprior.fisher("y ~ Poisson(lognorm_2)").formula() == r"1/\mathrm{lognorm}_{2}"


def test_users_choose_how_a_symbol_prints():
    assert r"\frac{1}{\tilde\rho}" in symprior.fisher("y ~ Poisson(θ)").latex(
        symbols={"θ": r"\tilde\rho"}
    )


@pytest.mark.parametrize(
    "formula",
    ["-(a - b)/(2 c)", "(a/b)^(c - 1)/(a b)^2", "a - (b - c) a", "sqrt(2)/(2 sqrt(pi) a)",
        "exp(-a/b) log(c)^2/a^b",
     "(2b - 2a)/c^3", "log(a) b/log(c)", "1/(a/2 + 1/2)", "a^b^c - (a^b)^c",
     "(-a - b) c/3 - 1/(b - c)^3"],
)  # fmt: skip
def test_printed_text_means_what_the_formula_means(formula):
    """What is printed is typed back in, and must be the same formula."""
    ranges = "a > 0; b > 0; c > 1"
    printed = (
        symprior.identity(f"{formula} = 0; {ranges}")
        .heading.removeprefix("The identity ")
        .removesuffix(" = 0")
    )
    retyped = re.sub(r"log² (\w)", r"log(\1)^2", printed)
    assert symprior.identity(f"{formula} = {retyped}; {ranges}").result


def test_a_place_decides_how_a_fraction_is_set_and_leaves_the_display_alone():
    x = symbol("x")
    formula = Formula(Latex(), Domain(), DECIMALS)
    assert formula.inline(1 / x) == "1/x"
    assert formula.in_exponent(sp.Rational(3, 2)) == "3/2"
    assert formula(1 / x) == r"\frac{1}{x}"
    assert formula(sp.Rational(3, 2)) == "1.5"
