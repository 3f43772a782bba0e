"""Faults that leave every printed step true. Only the result's definition can show them."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp

import symprior
from symprior import CheckError, UndecidedError
from symprior.core.nodes import Largest, Smallest
from symprior.core.ranges import Range
from symprior.data.meaning.observations import Data
from symprior.evaluation.precise import integrals
from symprior.evaluation.precise import peaks_and_edges as survey
from symprior.verbs.common import statistics as samples
from symprior.verbs.common.running import run
from symprior.verbs.updating import likelihood, update

NEARLY_ONE = 1 + sp.Rational(1, 10**5)

CALLS = {
    "fisher": lambda **o: symprior.fisher("x ~ Gamma(a, b)", **o),
    "fisher of a sample": lambda **o: symprior.fisher(
        "y[i] ~ Poisson(r t[i]); i in 1..n; r > 0", **o
    ),
    "jeffreys": lambda **o: symprior.jeffreys("y ~ Bernoulli(p)", **o),
    "reference": lambda **o: symprior.reference("y ~ Binomial(5, p)", **o),
    "expect": lambda **o: symprior.expect("x^2", "x ~ StudentT(nu)", **o),
    "probability": lambda **o: symprior.probability("x < c; c > 0", "x ~ Exponential(r)", **o),
    "transform": lambda **o: symprior.transform("x ~ Uniform(-1, 2)", "y = x^2", **o),
    "transform of counts": lambda **o: symprior.transform("x ~ Poisson(r)", "y = x + 2", **o),
    "joint transform": lambda **o: symprior.transform(
        "x ~ Exponential(1); y ~ Exponential(2)", "s = x + y", **o
    ),
    "posterior": lambda **o: symprior.posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)", **o),
    "posterior without evidence": lambda **o: symprior.posterior(
        "y ~ Exponential(r)", "r ~ 1/r", data=[0.5, 2, 1.25], **o
    ),
    "predictive": lambda **o: symprior.predictive("y ~ Poisson(r)", "r ~ Gamma(a, b)", **o),
    "elicit": lambda **o: symprior.elicit("p ~ Beta(a, b)", "mean = 0.2; sd = 0.1", **o),
    "retrospective power": lambda **o: symprior.power(
        alpha=0.05, type2="Beta(4, 10)", prior=0.3, **o
    ),
    "kl": lambda **o: symprior.kl("x ~ Gamma(a, b)", "x ~ Exponential(r)", **o),
    "kl of samples": lambda **o: symprior.kl(
        "y[i] ~ Poisson(r t[i]); i in 1..n; r > 0", "y[i] ~ Poisson(t[i])", **o
    ),
    "kl of vectors": lambda **o: symprior.kl("p ~ Dirichlet(a); a in R^k", "p ~ Dirichlet(b)", **o),
    "entropy": lambda **o: symprior.entropy("x ~ exp(-x^2/s); x > 0; s > 0", **o),
    "pc_prior": lambda **o: symprior.pc_prior("y ~ Poisson(r)", "r = 1", **o),
    "design": lambda **o: symprior.power(effect=1, se=2, **o),
}


def checked(derivation):
    """Put a derivation through the default check of every verb."""
    return run(lambda: derivation, 60, check=True)


def with_support(derivation, where):
    model = derivation.law.model
    domain = model.domain.with_ranges({model.variables[0]: where})
    derivation.law = replace(derivation.law, model=replace(model, domain=domain))
    return derivation


@pytest.mark.parametrize("name", CALLS)
def test_a_scaled_result_is_caught(name):
    derivation = CALLS[name](check=False)
    assert checked(derivation).verdict == "passed"
    derivation.value *= NEARLY_ONE
    with pytest.raises(CheckError):
        checked(derivation)


@pytest.mark.parametrize("name", ["fisher", "expect", "probability", "transform", "predictive"])
def test_a_definition_is_held_at_twenty_points(name):
    named = [f for f in CALLS[name]().report.findings if isinstance(f.subject, str)]
    assert named and min(f.points for f in named) >= 20


@pytest.mark.parametrize("verb", [symprior.jeffreys, symprior.reference])
def test_an_improper_prior_of_the_wrong_shape_is_caught(verb):
    derivation = verb("x ~ Normal(m, s)", check=False)
    derivation.value *= derivation.variables[1] ** sp.Rational(1, 1000)
    with pytest.raises(CheckError, match="how the prior varies with s"):
        checked(derivation)


def test_a_result_that_is_wrong_only_near_a_limit_of_the_input_is_caught():
    derivation = symprior.expect("x", "x ~ exp(-x/s)/s; 0 < x < 365; s > 0", check=False)
    (derivation.value,) = derivation.value.free_symbols  # the mean without the limit
    with pytest.raises(CheckError):
        checked(derivation)


@pytest.mark.parametrize("observed", [None, [1, 0, 4]])
def test_a_wrong_constant_in_the_evidence_is_caught(monkeypatch, observed):
    def doubled(problem):
        right = likelihood.likelihood_of(problem)
        return replace(right, constant=2 * right.constant)

    monkeypatch.setattr(update, "likelihood_of", doubled)
    with pytest.raises(CheckError, match="prior × likelihood"):
        symprior.posterior("y ~ Poisson(r)", "r ~ Gamma(2, 3)", data=observed)


@pytest.mark.parametrize("observed", [None, [1.5, 1.6, 1.55]])
def test_the_least_observation_in_place_of_the_largest_is_caught(monkeypatch, observed):
    monkeypatch.setattr(samples, "Largest", Smallest)
    monkeypatch.setattr(samples, "Smallest", Largest)
    with pytest.raises(CheckError, match="prior × likelihood"):
        symprior.posterior(
            "y[i] ~ Uniform(0, t); i in 1..n", "t ~ Pareto(scale=1/10, shape=2)", data=observed
        )


@pytest.mark.parametrize(
    ("name", "lower", "upper"),
    [
        ("transform", 0, sp.Rational(399, 100)),
        ("transform", 0, 5),
        ("posterior", sp.Rational(1, 1000), 1),
        ("elicit", 0, sp.Rational(1, 2)),
        ("retrospective power", 0, sp.Rational(99, 100)),
    ],
)
def test_a_wrong_support_is_caught(name, lower, upper):
    with pytest.raises(CheckError):
        checked(with_support(CALLS[name](check=False), Range(sp.S(lower), sp.S(upper))))


def test_a_predictive_that_loses_a_value_is_caught():
    with pytest.raises(CheckError):
        checked(with_support(CALLS["predictive"](check=False), Range(sp.S.One, integer=True)))


@pytest.mark.parametrize("verb", [symprior.posterior, symprior.predictive])
@pytest.mark.parametrize("prior", ["r ~ Gamma(2, 3)", "r ~ 1/r"])
def test_a_wrong_statistic_of_a_thousand_observations_is_caught(monkeypatch, verb, prior):
    statistic = Data.statistic
    monkeypatch.setattr(Data, "statistic", lambda *inputs: statistic(*inputs) * NEARLY_ONE)
    observed = np.random.default_rng(0).exponential(size=1000)
    with pytest.raises(CheckError, match="prior × likelihood"):
        verb("y ~ Exponential(r)", prior, data=observed)


@pytest.mark.parametrize(
    "derive",
    [
        lambda: symprior.probability("x > -1", "x ~ exp(-(x^2 - 36)^2); x in R"),
        lambda: symprior.posterior("y ~ Normal(m^2, 1)", "m ~ Normal(0, 9)", data=[49]),
        lambda: symprior.predictive("y ~ Normal(m^2 - 64, 1)", "m ~ Cauchy(0, 9)"),
    ],
)
def test_a_dropped_peak_is_caught(monkeypatch, derive):
    def one_sided(pieces, f, care):
        mesh = refined(pieces, f, care)
        mesh.matters &= pieces.way[mesh.cells.piece] > 0
        return mesh

    refined = survey.refined
    monkeypatch.setattr(integrals.in_mpmath, "__defaults__", (one_sided,))
    with pytest.raises(CheckError, match="another search finds"):
        derive()


def without_conditions(derivation, domain):
    derivation.work = replace(derivation.work, conditions=sp.true, domain=domain)
    if derivation.law:
        derivation.law = replace(derivation.law, model=replace(derivation.law.model, domain=domain))
    return derivation


@pytest.mark.parametrize(
    "derive",
    [
        lambda: symprior.expect("x^2", "x ~ StudentT(nu)", check=False),
        lambda: symprior.expect("exp(t x); t in R", "x ~ Exponential(r)", check=False),
        lambda: symprior.probability("x > 2", "x ~ x^-a; x > 1; a > 0", check=False),
        lambda: symprior.posterior("y ~ Binomial(n, p)", "p ~ 1/(p(1-p)); 0 < p < 1", check=False),
        lambda: symprior.predictive(
            "y ~ Exponential(r)", "r ~ r^-a; 0 < r < 1; a > 0", check=False
        ),
    ],
)
def test_a_dropped_condition_is_caught(derive):
    derivation = derive()
    assert derivation.conditions != sp.true
    with pytest.raises(CheckError):
        checked(without_conditions(derivation, derivation.work.lines[0].domain))


@pytest.mark.parametrize(
    ("density", "wrong"),
    [
        ("x ~ 1/(x^2 + a^2); x in R; a in R", lambda a: sp.true),
        ("x ~ x^-a; x > 1; a in R", lambda a: a >= 1),
        ("x ~ x^-a; x in 1..oo; a in R", lambda a: a > 2),
        ("(x, y) ~ (x + y)^-a; x > 1; y > 1; a > 0", lambda a: a > 3),
        ("(x, y) ~ exp(-y) x^-a; x > 1; y > 1; a > 0", lambda a: sp.true),
    ],
)
def test_a_wrong_condition_for_propriety_is_caught(density, wrong):
    derivation = symprior.propriety(density, check=False)
    derivation.value = wrong(*derivation.value.free_symbols)
    with pytest.raises(CheckError, match="where the mass is finite"):
        checked(derivation)


def test_a_false_identity_that_is_called_true_is_caught():
    derivation = symprior.identity("sqrt(x^2) = x; x in R", check=False)
    derivation.value = sp.true
    with pytest.raises(CheckError):
        checked(derivation)


def test_what_cannot_be_confirmed_is_withheld():
    derivation = CALLS["expect"](check=False)
    x = sp.Symbol("u", real=True)
    derivation.work.audit(sp.Integral(1 / x, (x, 0, 1)), sp.S.One)
    with pytest.raises(UndecidedError, match="check=False"):
        checked(derivation)


def test_a_step_that_only_gives_a_name_is_not_a_pass():
    derivation = CALLS["expect"](check=False)
    derivation.work.lines[1:], derivation.work.audits[:], derivation.definitions[:] = [], [], []
    with pytest.raises(UndecidedError):
        checked(derivation)
    assert derivation.report.findings == ()
