"""Posteriors and predictives read as a book has them."""

import re
import subprocess
import unicodedata

import pytest

from symprior import (
    bayes_factor,
    conditional,
    fisher,
    gibbs,
    jeffreys,
    laplace,
    mle,
    posterior,
    predictive,
)
from tests.helpers import program

NORMAL = "y[i] ~ Normal(mu, var=v); i in 1..n"
POISSON = "y[i] ~ Poisson(r); i in 1..n"
CONJUGATE = [
    ("y ~ Binomial(n, p)", "p ~ Beta(a, b)"),
    (POISSON, "r ~ Gamma(a, b)"),
    ("y[i] ~ Exponential(r); i in 1..n", "r ~ Gamma(a, b)"),
    ("y[i] ~ Uniform(0, theta); i in 1..n", "theta ~ Pareto(scale=m, shape=a)"),
    (NORMAL, "mu ~ Normal(mu_0, var=w)"),
    (NORMAL, "v ~ InverseGamma(a, b)"),
    (NORMAL, "(mu, v) ~ 1/v"),
    (NORMAL, "v ~ InverseGamma(a, b); mu ~ Normal(mu_0, var=v/k)"),
]
LINE = ("y[i] ~ Normal(alpha + beta x[i], sigma); i in 1..n", "(alpha, beta, sigma) ~ 1/sigma")


def words(derivation):
    return " ".join(unicodedata.normalize("NFC", str(derivation)).split())


def test_a_kernel_is_recognised_and_its_constant_comes_last():
    page = words(posterior(POISSON, "r ~ Gamma(a, b)"))
    recognised = page.index("This is a gamma kernel, so r | y ~ Gamma(a + Σyᵢ, b + n).")
    assert "Γ(a + Σyᵢ)" not in page[:recognised]
    assert "Γ(a + Σyᵢ)" in page[recognised:]
    assert "∫" not in page and "→" not in page


@pytest.mark.parametrize(
    ("keyword", "ending"), [("var", "var=v w/(v + w n))"), ("precision", "precision=v n + w)")]
)
def test_the_users_parametrisation_comes_out(keyword, ending):
    model = f"y[i] ~ Normal(mu, {keyword}=v); i in 1..n"
    assert ending in words(posterior(model, f"mu ~ Normal(m, {keyword}=w)"))


def test_two_unknowns_go_one_at_a_time():
    page = words(posterior(NORMAL, "(mu, v) ~ 1/v"))
    assert "g(μ, v) ∝ 1/v" in page
    assert "μ | v, y ~ Normal(ȳ, var=v/n). Integrate μ out." in page
    assert "v | y ~ InverseGamma((n - 1)/2, S/2)" in page
    assert "completing the square" not in page


def test_a_new_observation_has_its_own_letter():
    derived = predictive(POISSON, "r ~ Gamma(a, b)")
    assert "ỹ | y ~ NegativeBinomial(a + Σyᵢ, (b + n)/(b + n + 1))" in words(derived)
    assert "e^(-r (b + n + 1)) dr" in words(derived)
    assert "y" in {symbol.name for symbol in derived.result.free_symbols}


def test_the_last_part_keeps_its_name():
    model = "(y1, y2, y3) ~ Multinomial(n, p1, p2, p3)"
    page = words(posterior(model, "(p1, p2, p3) ~ Dirichlet(a1, a2, a3)"))
    assert "Dirichlet(a₁ + y₁, a₂ + y₂, a₃ + y₃)" in page


def test_decimal_data_give_decimals():
    # The mean is 16.3/3, and s/√n = √(1.84667/6) = 0.55478.
    page = words(posterior("y ~ Normal(mu, sigma)", "(mu, sigma) ~ 1/sigma", data=[4.4, 5.6, 6.3]))
    assert re.search(r"StudentT\(2, 5\.43333, 0\.5547\d+\)", page)
    data = {"n": 25, "ybar": 0.5}
    page = words(bayes_factor("y ~ Normal(mu, 1)", "mu ~ Normal(0, 1)", "mu = 0", data))
    assert f"(μ - {12.5 / 26:.6f})²" in page


def test_a_divergence_is_said_once():
    assert "= ∞ it diverges as r → ∞ So" in words(jeffreys("y ~ Poisson(r)"))
    assert "it diverges as r → 0 and as r → ∞" in words(jeffreys("y ~ Exponential(r)"))


def test_a_variable_that_cancels_is_seen_to():
    assert "= -e^η/(1 + e^η)² y cancels" in words(fisher("y ~ Bernoulli(1/(1 + exp(-eta)))"))


def test_a_flat_prior_is_a_kernel_and_a_mixture_keeps_its_terms():
    model = "y[j] ~ Normal(t[j], 1); t[j] ~ Normal(mu, 1); j in 1..J; mu ~ Flat"
    assert "p(μ) ∝ 1" in words(gibbs(model, observed="y"))
    model = "z[i] ~ Bernoulli(w); y[i] ~ Normal(m z[i], 1); w ~ Beta(1, 1); i in 1..n"
    page = words(conditional("y[i] | w", model))
    assert "= w e^(-(yᵢ - m)²/2)/√(2π) + (1 - w) e^(-yᵢ²/2)/√(2π) normalised" in page


@pytest.mark.parametrize(
    ("spread", "prior"),
    [("0.05", "mu ~ Normal(101325, 10)"), ("0.05", "mu ~ StudentT(3, 101325, 10)"),
     ("sigma", "(mu, sigma) ~ 1/sigma")],
)  # fmt: skip
def test_a_location_keeps_the_places_that_its_spread_needs(spread, prior):
    data = [101325.41, 101325.47, 101325.45]
    page = words(posterior(f"y ~ Normal(mu, {spread})", prior, data=data))
    centres = re.findall(r"(?:≈ |y ~ \w+\((?:2, )?|- )(101325\.\d+)", page)
    assert centres and list(map(float, centres)) == pytest.approx(
        [sum(data) / 3] * len(centres), abs=1e-4, rel=0
    )
    assert not re.search(r"≈ 101325\b(?!\.\d)", page)


def test_an_estimate_keeps_the_places_of_its_standard_error():
    data = [101325.41, 101325.47, 101325.45]
    assert "≈ 101325.4433" in words(mle("y ~ Normal(mu, s)", data))
    approximation = laplace("y ~ Normal(mu, 0.05)", "mu ~ StudentT(3, 101325, 10)", data)
    assert "Normal(101325.4433, " in words(approximation)


def test_a_chance_beside_one_is_not_rounded_to_it():
    data = {"sum_y": 12, "n": 3_000_000}
    page = words(predictive("y ~ Poisson(r)", "r ~ Gamma(0.5, 0.5)", data=data))
    chance = re.search(r"NegativeBinomial\(12.5, ([\d.]+)\)", page)[1]
    assert 1 - float(chance) == pytest.approx(1 / 3_000_001.5, rel=1e-3)
    assert "(3.33333e-7)^ỹ" in page


def test_a_point_mass_is_a_term_at_its_own_place():
    prior = "p ~ w Point(1/2) + (1 - w) Beta(a, b)"
    assert "∫₀¹ k(p) dp + k(1/2) =" in words(posterior("y ~ Binomial(n, p)", prior))
    page = words(predictive(POISSON, "r ~ w Point(0) + (1 - w) Gamma(a, b)"))
    assert "f(ỹ | 0) P(r = 0 | y) + ∫₀^∞ f(ỹ | r) g(r | y) dr" in page


def test_a_spread_is_recognised_by_its_square():
    page = words(posterior("y[i] ~ Normal(mu, sigma); i in 1..n", "sigma ~ 1/sigma"))
    assert "σ² | y ~ InverseGamma(n/2, " in page
    assert "exactly when S + n(μ - ȳ)² > 0." in page


def test_the_pages_own_names_keep_clear_of_the_users():
    prior = "mu ~ w Normal(m_1, 1) + (1 - w) Normal(m_2, 1)"
    assert "W₁ = M₁/(M₁ + M₂)" in words(posterior("y ~ Normal(mu, 1)", prior))
    page = words(bayes_factor("y ~ Normal(mu, 1)", "mu ~ Normal(m_0, 1)", "mu = m_0"))
    assert "B₁₀ = M₁/M₀" in page


def test_derived_names_follow_a_renaming_or_move_aside():
    page = unicodedata.normalize("NFC", posterior(*LINE).text(symbols={"sigma": "s", "y": "z"}))
    assert "s* = √(RSS/(n - 2))" in " ".join(page.split())
    assert "ȳ" not in page and "z\u0304" in page


def test_each_standard_case_fits_on_one_page(tmp_path):
    pdflatex = program("pdflatex")
    derivations = [
        verb(*case, check=False) for case in CONJUGATE for verb in (posterior, predictive)
    ]
    derivations.append(posterior(*LINE, check=False))
    start = derivations[0].latex(standalone=True).partition(r"\begin{document}")
    body = "\n\\newpage\n".join(each.latex() for each in derivations)
    (tmp_path / "all.tex").write_text(f"{start[0]}{start[1]}\n{body}\n\\end{{document}}\n")
    command = [pdflatex, "-interaction=nonstopmode", "all.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert f"({len(derivations)} pages" in log.stdout.replace("\n", "")
