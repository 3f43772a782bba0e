"""A model that is printed, as text, as LaTeX or by SymPy, reads back as the same model."""

import random
from itertools import islice

import mpmath
import pytest
import sympy as sp

from symprior.core.nodes import Statement
from symprior.core.public_form import public
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise.point import Point
from symprior.families import table
from symprior.printing.formula import Formula
from symprior.printing.styles import Latex, Text
from symprior.verbs.common.arguments import read
from tests.helpers import family_model

NAMES = [
    "a",
    "b",
    "c",
    "theta",
    "lambda",
    "sigma",
    "mu_0",
    "tau_1",
    "rate",
    "x_max",
    "beta",
    "xbar",
]
SUPPORTS = ["x > 0", "x >= 1", "0 < x < 1", "0 < x <= {}", "x in 1..oo", "x in 1..7", "x > {}"]
# Each keeps a positive quantity positive.
FORMS = [
    "({} + {})", "({} * {})", "({} * {})", "({} / {})", "({})^({})", "({})^(-{})", "({})^(1/3)",
    "({})^2", "exp(-{})", "sqrt({})", "log(1 + {})", "log(2 + {})^2", "Gamma({})", "B({}, {})",
    "({})!", "Phi(-{})", "cosh({})", "atan({})", "erfc({})", "besseli(1, {})", "trigamma({})",
    "abs({} - {}/7)", "max({}, {})", "(2 + sin({}))", "ceiling({})", "choose(3 + {}, 2)",
    "Piecewise(({}, x < 3/2), ({}, True))", "integral(exp(-u^2 * {}), u, 0, {})",
    "sum({}/k^2, k, 1, 4)", "uppergamma(5/2, {})", "besselk(2, {})",
]  # fmt: skip
BUILT = [
    "x ~ w Beta(2, b) + (1 - w) Beta(a, 1/2)",
    "x ~ Mixture(0.25, Point(0), 0.75, Poisson(r))",
    "x ~ Truncated(Normal(mu, sigma), lower=0)",
    "x ~ Censored(Exponential(r), upper=c)",
    "x ~ N(mu_0, tau^2)",
    "x ~ Normal(0, sd=tau^2); tau > 0",
    "sigma^2 ~ InverseGamma(a, b)",
    "(p, q) ~ Dirichlet(a, b, c)",
    "(x, y) ~ exp(-y); 0 < x < y",
    "(x, y) ~ BivariateNormal(0, m, s, 1, rho)",
    "x ~ Gamma(2.5, 1e-7)",
]


def formula(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["x", "x", "2", "3/4", "pi", *rng.sample(NAMES, 4)])
    form = rng.choice(FORMS)
    return form.format(*(f"({formula(rng, depth - 1)})" for _ in range(form.count("{}"))))


def typed_model(seed):
    rng = random.Random(seed)
    density = f"x * {formula(rng, 2)} * {formula(rng, 2)} / ({formula(rng, 1)})"
    support = rng.choice(SUPPORTS).format(rng.choice(NAMES))
    return f"x ~ {density}; {support}; {', '.join(NAMES)} > 0"


def printed(model, style, statements):
    setter = Formula(style, model.domain, model.conventions, model.variables)
    ranges = [model.domain[x].shown(x) for x in (*model.variables, *model.parameters)]
    return "; ".join(map(setter, [*statements, *ranges]))


def assert_same(model, text):
    (back,) = read(text).models
    names = {sp.Symbol(x.name.replace("_", ""), real=True): x for x in model.domain.ranges}
    renamed = {x: names.get(x, x) for x in back.domain.ranges}
    assert [renamed[x] for x in back.variables] == list(model.variables), text
    for x in (*back.variables, *back.parameters):
        own, other = model.domain[renamed[x]], back.domain[x].substitute(renamed)
        assert own.interior == other.interior, text
    for values in islice(draws(model.domain, sp.Tuple(model.density, *model.variables)), 2):
        point = Point(values, 12)
        logs = [point.log(density) for density in (model.density, back.density.xreplace(renamed))]
        assert mpmath.almosteq(*logs, rel_eps=1e-9, abs_eps=1e-9), text


@pytest.mark.parametrize("seed", range(150))
def test_a_typed_density_reads_back(seed):
    (model,) = read(typed_model(seed)).models
    for style in (Text(), Latex()):
        assert_same(model, printed(model, style, model.statements))
    assert_same(model, f"x ~ {public(model.density)}; {printed(model, Text(), [])}")


@pytest.mark.parametrize("style", [Text, Latex])
def test_each_family_reads_back_by_name_and_as_its_density(style):
    for family in table():
        (model,) = read(family_model(family)).models
        density = Statement.of(model.variables[0], "~", model.density)
        assert_same(model, printed(model, style(), model.statements))
        assert_same(model, printed(model, style(), [density]))


@pytest.mark.parametrize("text", BUILT)
def test_a_built_model_reads_back(text):
    (model,) = read(text).models
    for style in (Text(), Latex()):
        assert_same(model, printed(model, style, model.statements))
