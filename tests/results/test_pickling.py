"""Results survive pickling and copying, here and in a fresh process."""

import copy
import inspect
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import symprior

matplotlib.use("Agg")

GROUPS = "y[j] ~ Normal(theta[j], 1); theta[j] ~ Normal(mu, 1); mu ~ Normal(0, 1); j in 1..J"
# The verb, its arguments and options, and a point at which to evaluate the result.
CASES = {
    "fisher": ("fisher", ["x ~ Gamma(a, b)"], {}, {"a": 2, "b": 3}),
    "jeffreys": ("jeffreys", ["y ~ Bernoulli(p)"], {}, {"p": 0.3}),
    "reference": ("reference", ["y ~ Binomial(5, p)"], {}, {"p": 0.3}),
    "expect": ("expect", ["x^2", "x ~ StudentT(nu)"], {}, {"nu": 5}),
    "probability": ("probability", ["x < 1", "x ~ Exponential(r)"], {}, {"r": 2}),
    "transform": ("transform", ["x ~ Laplace(m, 1)", "y = abs(x)"], {}, {"y": 1, "m": 2}),
    "posterior": ("posterior", ["y ~ Poisson(r)", "jeffreys"], {"data": [3, 0, 5]}, {"r": 2}),
    "large counts": (
        "posterior",
        ["y ~ Binomial(2000, p)", "p ~ Beta(1.5, 2.123456)"],
        {"data": [8]},
        {"p": 0.004},
    ),
    "predictive": ("predictive", ["y ~ Poisson(r)", "r ~ Gamma(1, 1)"], {"data": [1, 2]}, {"y": 1}),
    "propriety": ("propriety", ["x ~ x^a; x > 1; a in R"], {}, {"a": -2}),
    "elicit": ("elicit", ["p ~ Beta(a, b)", "mean = 2%; P(p < 5%) = 95%"], {}, {"p": 0.1}),
    "power": ("power", [], {"alpha": 0.05, "type2": "Beta(4, 10)", "prior": 0.3}, {"w": 0.5}),
    "design": ("power", [], {"effect": 1, "se": 2}, {}),
    "conditional": ("conditional", ["mu", GROUPS], {}, {"mu": 1, "theta": [1, 2]}),
    "marginal": ("marginal", ["y[j]", GROUPS], {}, {"y": 1}),
    "gibbs": ("gibbs", [GROUPS], {"data": {"y": [1, 2]}}, {"theta": [1, 2]}),
    "kl": ("kl", ["x ~ Exponential(a)", "x ~ Exponential(b)"], {}, {"a": 1, "b": 2}),
    "entropy": ("entropy", ["x ~ Exponential(a)"], {}, {"a": 2}),
    "pc_prior": ("pc_prior", ["x ~ Normal(m, 1)", "m = 0"], {"rate": 2}, {"m": 1}),
    "bayes_factor": (
        "bayes_factor",
        ["y ~ Binomial(5, p)", "p ~ Beta(a, 1)", "p ~ Point(1/2)"],
        {"data": [4]},
        {"a": 2},
    ),
    "mle": ("mle", ["y ~ Poisson(r)"], {"data": [1, 2]}, {}),
    "laplace": ("laplace", ["y ~ Poisson(r)", "r ~ Gamma(2, 1)"], {"data": [1, 2]}, {"r": 1}),
    "identity": ("identity", ["x^2 = x"], {}, {}),
}


@cache
def result(name):
    verb, arguments, options, _ = CASES[name]
    return getattr(symprior, verb)(*arguments, **options)


def function_of(derivation):
    """The result as a function of numbers. A sampler has one for each conditional."""
    if "mu" in derivation.quantities:
        return derivation.quantities["mu"].mean
    return derivation.lambdify()


def behaviour(derivation, point):
    """What a user can see of a result."""
    seen = [derivation.text(), derivation.latex(), derivation.json()]
    if "mu" in derivation.quantities:  # a sampler
        return [*seen, [float(function_of(derivation)(**point))]]
    seen.append(np.ravel(derivation.evaluate(**point)).tolist())
    if derivation.law and derivation.law.is_numerical:
        seen.append([line.get_xydata().round(6).tolist() for line in derivation.plot().lines])
        pyplot.close("all")
    return seen


def test_every_verb_has_a_case():
    verbs = {name for name in symprior.__all__ if inspect.isfunction(getattr(symprior, name))}
    assert verbs == {verb for verb, *_ in CASES.values()}


@pytest.mark.parametrize("name", CASES)
def test_a_copy_is_the_same_result(name):
    original, point = result(name), CASES[name][-1]
    expected = behaviour(original, point)
    for twin in (copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
        assert [s.expression for s in twin.steps] == [s.expression for s in original.steps]
        if twin.law:
            law = pickle.loads(pickle.dumps(twin.distribution))
            assert (repr(law), law.model.density) == (repr(twin.law), original.law.model.density)
        assert behaviour(twin, point) == expected
    assert twin.check().passed
    function = pickle.loads(pickle.dumps(function_of(original)))
    assert np.ravel(function(**point)) == pytest.approx(expected[3], rel=1e-8)


@pytest.mark.slow
def test_a_fresh_process_reads_them(tmp_path):
    path = tmp_path / "results.pickle"
    stored = [(result(name), case[-1]) for name, case in CASES.items()]
    path.write_bytes(pickle.dumps([(d, function_of(d), p, behaviour(d, p)) for d, p in stored]))
    script = (
        f"import pickle, sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n"
        "from tests.results.test_pickling import behaviour, np\n"
        "for derivation, function, point, expected in pickle.load(open(sys.argv[1], 'rb')):\n"
        "    assert behaviour(derivation, point) == expected, derivation.heading\n"
        "    assert np.allclose(np.ravel(function(**point)), expected[3])\n"
        "    print(derivation.check().verdict)\n"
    )
    run = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert run.stdout.split() == ["passed"] * len(CASES), run.stderr


def test_caches_stay_behind():
    derivation = symprior.posterior("y ~ Poisson(r)", "r ~ Gamma(2, 1)", data=[3, 0, 5])
    derivation.distribution.quantile(0.3)
    twin = pickle.loads(pickle.dumps(derivation))
    assert derivation.work.domain._memo
    assert "_memo" not in vars(twin.work.domain)
    assert twin.picture.curves[-1].law is twin.law
