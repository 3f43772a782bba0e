"""Exported functions, run in the real tools."""

import inspect
from random import Random

import numpy as np
import pytest

from symprior import jeffreys
from symprior.core.parts import is_open
from symprior.families import table
from symprior.verbs.common.arguments import read
from tests.exporting.densities import CASES, derived
from tests.exporting.hard_points import HARD, derived_hard
from tests.exporting.runners import RUNNERS, Calls, defined, in_pymc, in_stan, pymc
from tests.helpers import program

TOOLS = {"r": lambda: program("Rscript"), "stan": lambda: program("cmdstan_model"), "pymc": pymc}


def assert_agree(calls, found, expected):
    names = [(c.name, k) for c in calls for k in range(len(c.points))]
    triples = zip(names, found, expected, strict=True)
    assert [t for t in triples if t[1] != pytest.approx(t[2], rel=1e-11, abs=1e-8)] == []


def slope(judge, point):
    """As every entry of the first argument rises."""
    first, *others = point
    step = 1e-5 * min(1, np.abs(first).max())
    up, down = (judge(np.add(first, h), *others) for h in (step, -step))
    return (up - down) / (2 * step)


def each_kind(language, names=CASES):
    calls = [Calls(n, derived(n).code(language, n), CASES[n].points) for n in names]
    return calls, [CASES[c.name].judge(*point) for c in calls for point in c.points]


def hard_calls(language):
    return [
        Calls(name, derived_hard(name).code(language, name), case.points, case.moved or 0)
        for name, case in HARD.items()
    ]


def assert_right_where_hard(values, slopes=None):
    wrong = []
    pairs = [(name, case, point) for name, case in HARD.items() for point in case.points]
    for k, ((name, case, point), value) in enumerate(zip(pairs, values, strict=True)):
        if value != pytest.approx(float(case.at(point)), abs=case.tolerance):
            wrong.append((name, point, value, float(case.at(point))))
        has_slope = slopes is not None and case.moved is not None
        if has_slope and slopes[k] != pytest.approx(case.slope(point), rel=1e-5, abs=1e-6):
            wrong.append((name, point, "slope", slopes[k], case.slope(point)))
    assert wrong == []


SMOOTH = ("beta", "mixture", "sample", "many_degrees", "at_the_base", "spread", "logistic_prior")


@pytest.mark.parametrize("language", ["python", "r", "pymc"])
def test_each_kind_of_density(language, tmp_path):
    TOOLS.get(language, list)()
    calls, expected = each_kind(language)
    assert_agree(calls, RUNNERS[language](calls, tmp_path), expected)


@pytest.mark.parametrize("language", ["python", "r"])
@pytest.mark.slow
def test_hard_points(language, tmp_path):
    TOOLS.get(language, list)()
    assert_right_where_hard(RUNNERS[language](hard_calls(language), tmp_path))


def test_hard_points_and_their_slopes_in_pymc():
    pymc()
    import pytensor

    found = []
    for calls in hard_calls("pymc"):
        inputs = [pytensor.tensor.tensor(shape=(None,) * np.ndim(x)) for x in calls.points[0]]
        value = defined(calls.code, calls.name)(*inputs)
        slope = pytensor.grad(value, inputs[calls.moved])
        mode = pytensor.Mode("py", None)
        both = pytensor.function(inputs, [value, slope], mode, on_unused_input="ignore")
        with np.errstate(all="ignore"):
            found += [tuple(map(float, both(*point))) for point in calls.points]
    assert_right_where_hard(*zip(*found, strict=True))


def test_each_kind_of_density_and_its_slope_in_stan(tmp_path):
    TOOLS["stan"]()
    calls, expected = each_kind("stan")
    found, slopes = in_stan([*calls, *hard_calls("stan")], tmp_path, slopes=True)
    count = len(expected)
    assert_agree(calls, found[:count], expected)
    assert_right_where_hard(found[count:], slopes[count:])
    starts = np.cumsum([0, *(len(c.points) for c in calls)])
    firsts = {c.name: slopes[start] for c, start in zip(calls, starts, strict=False)}
    for name in SMOOTH:
        assert firsts[name] == pytest.approx(slope(CASES[name].judge, CASES[name].points[0]), 1e-5)


def test_values_and_slopes_as_pymc_compiles_them(tmp_path):
    pymc()
    import pytensor

    calls, expected = each_kind("pymc", ["large_shape", "many_degrees"])
    assert_agree(calls, in_pymc(calls, tmp_path, mode=None), expected)
    shift = pytensor.tensor.dscalar()
    for name in SMOOTH:
        first, *others = point = CASES[name].points[0]
        value = defined(derived(name).code("pymc"))(np.array(first, float) + shift, *others)
        found = pytensor.grad(value, shift).eval({shift: 0}, mode="FAST_COMPILE")
        assert found == pytest.approx(slope(CASES[name].judge, point), rel=1e-5)


def catalogue_priors():
    for family in table():
        arguments = zip(family.keywords, family.parameters, strict=True)
        text = f"x ~ {family.name}({', '.join(map('='.join, arguments))})"
        (model,) = read(text).models
        domain, ends = model.domain, model.domain[model.variables[0]].symbols
        regular = [p.name for p in model.parameters if not domain[p].integer and p not in ends]
        if regular:
            prior = jeffreys(text, wrt=regular, check=False, timeout=120)
            if not is_open(prior.value):
                yield family.name, prior


def ordinary_points(prior, rng):
    """With mpmath's logarithm at each. Whole values are among them, as 0/0 is often there."""
    function = prior.lambdify(log=True, digits=30)
    count = len(inspect.signature(function).parameters)
    found = {}
    for _ in range(400):
        choices = (0.15, 0.4, 0.75, 1, 1.6, 2, 3.5, 12, 60)
        point = tuple(rng.choice(choices) for _ in range(count))
        try:
            value = float(function(*point))
        except ValueError:
            continue
        ranges = [prior.work.domain[x] for x in function.symbols]
        is_an_end = any(v in (r.lower, r.upper) for v, r in zip(point, ranges, strict=True))
        if np.isfinite(value) and not is_an_end:
            found[point] = value
        if len(found) == 3:
            break
    return found


def test_every_jeffreys_prior_of_the_catalogue_in_every_language(tmp_path):
    for require in TOOLS.values():
        require()
    rng = Random(0)
    priors = [(name, prior, ordinary_points(prior, rng)) for name, prior in catalogue_priors()]
    assert len(priors) > 50 and all(len(points) == 3 for _, _, points in priors)
    expected = [value for _, _, points in priors for value in points.values()]
    for language, run in RUNNERS.items():
        calls = [Calls(name, d.code(language, name), list(points)) for name, d, points in priors]
        assert_agree(calls, run(calls, tmp_path), expected)
