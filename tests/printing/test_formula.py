import re

import pytest
import sympy as sp

import symprior
from symprior.core.conventions import DECIMALS, PLAIN
from symprior.core.domain import Domain
from symprior.core.nodes import Factors, Label, Series
from symprior.core.symbols import symbol
from symprior.printing.formula import Formula
from symprior.printing.styles import Latex, Text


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


def test_no_function_root_or_slash_takes_in_the_next_factor():
    a, n, r = map(symbol, "anr")
    text, latex = (Formula(style(), Domain(), PLAIN) for style in (Text, Latex))
    assert text(Factors(sp.log(r), Label.of("E", [a]))) == "(log r) E[a]"
    assert text(Factors(a * sp.log(r), n)) == "(a log r) n"
    assert text(sp.log(a) * sp.log(r)) == "log a log r"
    assert text(Factors(sp.sqrt(2), n)) == "√2 · n"
    assert latex(Factors(sp.sqrt(2 * n), r)) == r"\sqrt{2 n}\,r"
    assert latex.inline(Factors(a / n, r)) == "(a/n) r"


def test_a_sum_opens_with_a_positive_term():
    a, k = map(symbol, "ak")
    text = Formula(Text(), Domain(), PLAIN)
    assert text(1 - sp.EulerGamma - sp.digamma(k)) == "1 - γ - ψ(k)"
    assert text(Series(-a, k)) == "k - a"
    assert text((-a - 1) * sp.log(k) + k) == "k - (a + 1) log k"


def test_sums_have_limits_in_displays_and_logarithms_no_needless_brackets():
    page = symprior.posterior(
        "y[i] ~ Poisson(r); i in 1..n", "r ~ Gamma(a, b)", check=False
    ).latex()
    assert r"\prod_{i=1}^{n} f(" in page and r"\sum}_{i=1}^{n}\,y_{i}" in page
    assert r"r^{\sum y_{i}}" in page
    assert "log det Σ" in str(symprior.entropy("x ~ MultivariateNormal(mu, Sigma)", check=False))
    assert "log pⱼ" in str(symprior.entropy("p ~ Dirichlet(alpha); alpha in R^k", check=False))
