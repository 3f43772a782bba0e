import sympy as sp

import symprior
from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.nodes import named
from symprior.core.symbols import symbol
from symprior.printing.formula import Formula
from symprior.printing.glossary import glossary
from symprior.printing.styles import Latex, Text
from symprior.special.table import RECORDS

x = symbol("x")


def said(*formulas, style=Text):
    return Formula(style(), Domain(), PLAIN).phrase(glossary(formulas, Domain()))


def ending(derivation):
    return " ".join(str(derivation).split("\n\n")[-1].split())


def test_each_meaning_is_said_once_and_only_of_what_is_shown():
    hidden = named("k", sp.zeta(x), [x])
    assert said(sp.EulerGamma, sp.digamma(x), hidden, sp.trigamma(x) + sp.digamma(2 * x)) == (
        "Here γ is Euler's constant, ψ the digamma function and ψ' the trigamma function."
    )
    assert said(sp.gamma(x) * sp.log(x) * sp.beta(x, 2 * x) * sp.pi) == ""


def test_a_letter_with_other_uses_is_shown_with_arguments():
    assert said(sp.lowergamma(x, 2)) == "Here γ(a, x) is the lower incomplete gamma function."
    assert said(sp.besseli(0, x)).startswith("Here I_ν(x) is the modified Bessel function")


def test_every_meaning_can_be_set():
    for function, record in RECORDS.items():
        for count in record.counts if record.meaning else ():
            call = sp.Basic.__new__(function, *map(sp.Integer, range(2, count + 2)))
            sentence = said(call, style=Latex)
            assert sentence.startswith(r"\text{Here }") and "?" not in sentence


def test_it_stands_before_the_verdict():
    information = symprior.fisher("x ~ Gamma(a, 1)")
    assert ending(information) == "Here ψ' is the trigamma function. Checked numerically."
    assert information.text(brief=True) == "I(a) = ψ'(a)"


def test_the_users_gamma_is_not_eulers():
    assert ending(symprior.fisher("y ~ Poisson(gamma psi)", wrt="psi")) == "Checked numerically."
    mean = symprior.expect("log(x)", "x ~ Exponential(gamma)")
    assert mean.formula(latex=False) in ("-log γ - γ_E", "-γ_E - log γ")
    assert ending(mean).startswith("Here γ_E is Euler's constant.")
