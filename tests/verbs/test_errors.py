"""Only symprior's own errors reach the user, and only the user's own time limit applies."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from click.testing import CliRunner

from symprior import NotationError, UndecidedError, expect, posterior
from symprior.cli import commands
from symprior.cli.main import main
from symprior.core import limits
from symprior.core.digits import digit_count
from symprior.core.parts import size
from symprior.core.typed_form import typed
from symprior.printing import pages
from symprior.results import distribution
from symprior.verbs.expectation import expect as moments


def every_form(derivation):
    forms = [derivation, derivation.result, derivation.quantities, derivation.steps, derivation.law]
    return [*map(str, forms), derivation.latex(), derivation.markdown(), derivation.json()]


def foreign(*_, **__):
    raise sp.PolynomialError("1/x contains an element of the set of generators.")


def test_digits_are_counted_without_writing_them():
    assert [digit_count(k) for k in (0, 9, -10, 10**40)] == [1, 1, 2, 41]
    assert digit_count(3 * 10**5000) in (5001, 5002)
    assert size(sp.Integer(7) ** 6000) > 1000
    assert typed(3 * sp.Integer(10) ** 5000) == "3.000000e+5000"


def test_a_result_of_ten_thousand_digits_prints():
    found = expect("x^100", "x ~ Exponential(1e-100)")
    assert all(every_form(found))
    assert abs(found.result / (math.factorial(100) * sp.Integer(10) ** 10_000) - 1) < 1e-40


def test_the_posterior_of_long_data_prints():
    data = np.linspace(0.1, 7.123456789, 2000)
    found = posterior("y ~ Uniform(0, t)", "t ~ Pareto(scale=1, shape=2)", data=data)
    assert all(every_form(found))
    mean = Fraction("7.123456789") * Fraction(2002, 2001)
    assert float(found.distribution.mean()) == pytest.approx(float(mean), rel=1e-12)


def test_a_verb_translates_a_foreign_error(monkeypatch):
    monkeypatch.setattr(moments, "_expect", foreign)
    with pytest.raises(UndecidedError) as caught:
        expect("x", "x ~ Exponential(1)")
    assert "generators" not in str(caught.value)
    assert isinstance(caught.value.__cause__, sp.PolynomialError)


def test_methods_and_properties_translate_a_foreign_error(monkeypatch):
    found = posterior("y ~ Poisson(r)", "r ~ Gamma(2, 1)", data=[3])
    monkeypatch.setattr(pages, "text", foreign)
    monkeypatch.setattr(distribution, "exported", foreign)
    for use in (found.text, found.__repr__, found.law.mean, lambda: found.law.params):
        with pytest.raises(UndecidedError):
            use()


def test_the_command_line_translates_a_foreign_error(monkeypatch):
    monkeypatch.setattr(commands, "rendered", foreign)
    outcome = CliRunner().invoke(main, ["expect", "x", "x ~ Exponential(1)"])
    assert outcome.exit_code == 3
    assert outcome.output.startswith("Error: No method applies")


def test_wrong_arguments_are_named_as_such():
    law = posterior("y ~ Poisson(r)", "r ~ Gamma(a, 1)", data=[3]).distribution
    with pytest.raises(TypeError, match="missing"):
        law.cdf()
    for use in (
        lambda: law.cdf("one", a=1),
        lambda: law.mean(a="one"),
        lambda: law.mean(a=math.nan),
        lambda: law.quantile("half", a=1),
    ):
        with pytest.raises(NotationError):
            use()


@pytest.mark.parametrize("timeout", [60, None])
def test_a_distribution_keeps_its_timeout(timeout, monkeypatch):
    asked, within = [], limits.within

    def recorded(seconds, work):
        asked.append(seconds)
        return within(seconds, work)

    monkeypatch.setattr(limits, "within", recorded)
    model = "y[i] ~ Normal(mu, var=v); i in 1..n"
    law = posterior(model, "(mu, v) ~ 1/v", data=[1, 2, 4, 8], timeout=timeout, check=False).law
    assert asked == [timeout]  # though the verb took a marginal
    law.marginal("v").mean()
    assert asked == [timeout] * 3
