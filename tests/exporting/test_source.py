"""What an exported function is called, what it takes, and what is refused."""

import inspect
import math
import re

import numpy as np
import pytest
from scipy import stats

from symprior import NotationError, UndecidedError, fisher, gibbs, jeffreys, posterior, transform
from symprior.exporting.plain_text import in_ascii
from tests.cli.helpers import run
from tests.exporting.densities import CASES, Y, derived
from tests.exporting.hard_points import HARD, derived_hard
from tests.exporting.runners import defined, run_r

LANGUAGES = ["stan", "r", "python", "pymc"]


@pytest.mark.parametrize("name", ["beta", "sample", "one_school", "regression"])
def test_the_arguments_are_those_of_the_lambdified_function(name):
    exported = defined(derived(name).code("python"))
    own = derived(name).lambdify()
    assert list(inspect.signature(exported).parameters) == list(inspect.signature(own).parameters)


def test_points_broadcast_in_python():
    points = np.array([[0.5], [2.0]]) + np.array([0, 1, 2])
    found = defined(derived("sample").code("python"))(points, Y, 5)
    assert found == pytest.approx(np.vectorize(lambda m: CASES["sample"].judge(m, Y, 5))(points))
    flat = defined(jeffreys("y ~ Normal(m, 1)").code("python"))
    assert flat([1, 2, 3]).tolist() == [0, 0, 0]


def test_whole_arguments_neither_overflow_nor_pass_for_fractions():
    mass = defined(derived("counts").code("python"))
    assert mass(2.5, 7, 1, 1) == -math.inf
    wide = defined(transform("x ~ x^-6; x > 1", "z = x").code("python"))
    assert wide(np.array([10_000])) == pytest.approx(math.log(5e-24))


def test_points_are_recycled_in_r(tmp_path):
    script = derived("cases").code("r", "a") + derived("sample").code("r", "b")
    script += "cat(log_a(0.5, c(0.25, 1)), log_a(c(0.5, 2, 4), 1), log_b(c(0, 1), c(1, 2, 3), 3))"
    triangles = stats.triang.logpdf([0.5, 0.5, 0.5, 2, 4], np.array([0.25, 1, 1, 1, 1]) / 3, 0, 3)
    expected = [*triangles, -math.log(100), -math.log(10)]
    assert run_r(script, tmp_path) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("language", "head"),
    [
        ("stan", "real density_lpdf(real target_, real lambda, real T_, real np)"),
        ("r", "function(target, lambda, T_, np)"),
        ("python", "def log_density(target, lambda_, T, np_)"),
    ],
)
def test_reserved_words_are_renamed(language, head):
    found = transform("x ~ Gamma(lambda, T * np); T > 0; np > 0", "target = x", check=False)
    assert head in found.code(language)


@pytest.mark.parametrize("name", ["", "2x", "a b", "f(); import os", "x__y", "é", None])
def test_a_name_must_be_an_identifier(name):
    with pytest.raises(NotationError, match="letters and digits"):
        derived("logistic").code("python", name)


def test_no_text_leaves_a_comment():
    assert in_ascii("σ² ≥ ȳᵢ\n```\\end\u2028") == "sigma^2 >= ybar_i     end?"
    for language in LANGUAGES:
        code = derived("regression").code(language)
        assert code.isascii() and not re.search(r"[`\\]|symprior", code)


@pytest.mark.parametrize(
    ("make", "language", "error", "words"),
    [
        (lambda: derived("logistic"), "julia", NotationError, "one of stan"),
        (lambda: fisher("y ~ Poisson(r)"), "r", NotationError, "Only a density"),
        (lambda: gibbs("y ~ Normal(m, 1); m ~ 1", observed="y"), "r", NotationError, "several"),
        (lambda: jeffreys("y ~ YuleSimon(r)", check=False), "python", UndecidedError, "a sum"),
        (
            lambda: transform("x ~ Normal(erfi(m), 1)", "z = x", check=False),
            "stan",
            UndecidedError,
            "erfi, which Stan does not have",
        ),
    ],
)
def test_refusals(make, language, error, words):
    with pytest.raises(error, match=words):
        make().code(language)


def test_a_dropped_constant_is_said_to_vary():
    code = posterior("y ~ Cauchy(m, 1)", "m ~ Normal(0, s)", data=[1], check=False).code("r")
    assert "left out. That varies with s" in " ".join(code.replace("#", "").split())


def comment_of(derivation, language):
    lines = [line.strip() for line in derivation.code(language).splitlines()]
    return " ".join(line.lstrip("#/ ") for line in lines if line.startswith(("#", "//")))


@pytest.mark.parametrize("language", ["stan", "pymc"])
def test_no_sampler_is_suggested_for_point_masses(language):
    spike = posterior("y ~ Binomial(10, p)", "p ~ 0.5 Point(0.5) + 0.5 Beta(1, 1)", data=[5])
    censored = transform("x ~ Censored(Normal(m, 1), lower=0)", "y = x", check=False)
    for comment in (comment_of(spike, language), comment_of(censored, language)):
        assert "A gradient sampler cannot draw" in comment
        assert not re.search(r"target \+=|pm\.", comment)


def test_a_comment_has_sums_in_words():
    model = "y[i] ~ Weibull(shape=k, scale=s); i in 1..n"
    comment = comment_of(posterior(model, "(k, s) ~ 1/(k s)", check=False), "r")
    assert "sum_log_y = sum(log(y[i])); max_y = max(y[i])" in comment
    assert "sum log y_i < n log(max y_i)" in comment
    counts = transform("x ~ Truncated(Poisson(r), upper=m)", "y = x", check=False)
    assert "constant is a sum" in comment_of(counts, "r")


def test_a_subscript_must_be_whole():
    school = defined(derived("one_school").code("python"))
    assert school(0.4, Y, Y + 1, 1, 2, 2.5) == -math.inf < school(0.4, Y, Y + 1, 1, 2, 2.0)


def test_routines_broadcast_in_python():
    case = HARD["variance_gamma"]
    found = defined(derived_hard("variance_gamma").code("python"))(*np.transpose(case.points))
    assert found == pytest.approx([float(case.at(point)) for point in case.points])


def test_the_command_line():
    done = run("jeffreys", "y ~ Bernoulli(p)", "--format", "Python", "--name", "prior")
    assert defined(done.stdout, "prior")(0.3) == pytest.approx(stats.beta.logpdf(0.3, 0.5, 0.5))


@pytest.mark.parametrize(
    ("suffix", "opening", "closing"),
    [(".md", "<!-- {} -->", "<!-- /symprior -->"), (".tex", "% {}", "% /symprior")],
)
def test_documents_are_refreshed_and_keep_the_users_own_code(suffix, opening, closing, tmp_path):
    path = (tmp_path / "notes").with_suffix(suffix)
    marker = opening.format('symprior: jeffreys "y ~ Poisson(r)" --format r')
    path.write_text(f"{marker}\n{closing}\n")
    assert run("docs", path).exit_code == 0
    path.write_text(path.read_text().replace('(r)" --', '(s)" --'))
    assert run("docs", path).exit_code == 0 and "function(s)" in path.read_text()
    own = path.read_text().replace("This is the logarithm", "Mine")
    path.write_text(own)
    assert run("docs", path).exit_code != 0 and path.read_text() == own
