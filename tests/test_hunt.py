import math
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))

from hunting.judge import Density, JudgeError, around, between, integral
from hunting.kinds import KINDS, generate
from hunting.question import Probe, Question, call, value
from hunting.verdicts import ask, examine

# Quick models. Most are ones that have had a wrong answer.
SEEDS = {
    "plain": 1,
    "peaks": 1,
    "conflict": 35,
    "windows": 19,
    "kinks": 201,
    "edges": 35,
    "ranges": 16,
    "equalities": 23,
    "degenerate": 221,
    "masses": 202,
    "scales": 200,
    "offsets": 213,
    "summaries": 0,
    "beliefs": 1,
    "conditioning": 0,
    "hierarchies": 0,
    "matrices": 0,
    "improper": 0,
    "divergences": 0,
    "factors": 0,
    "estimates": 0,
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_of_each_kind_is_right(kind):
    outcome = examine(kind, SEEDS[kind], seconds=60)
    assert outcome.verdict == "right", str(outcome)


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_the_same_script_each_time(kind):
    for seed in range(5):
        script = generate(kind, seed).script()
        assert script == generate(kind, seed).script()
        compile(script, "script", "exec")


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_the_judge_reaches_heavy_tails_at_any_scale(scale):
    law = Density(stats.cauchy(0, scale).logpdf, around(0, scale))
    assert law.mass == pytest.approx(1, rel=1e-10)
    assert law.chance(scale, math.inf) == pytest.approx(0.25, rel=1e-10)


def test_the_judge_keeps_both_peaks():
    joint = Density(
        lambda mu: stats.norm.logpdf(20 - mu) + stats.t.logpdf(mu, 30, 0, 0.01),
        around(0, 0.01) + between(0, 30),
    )
    assert math.isclose(joint.mass, 5.62703574626e-78, rel_tol=1e-10)
    assert math.isclose(joint.expect(lambda mu: mu), 18.3004256646, rel_tol=1e-10)


def test_the_judge_refuses_a_kink_it_was_not_told_of():
    with pytest.raises(JudgeError):
        integral(lambda x: np.abs(x - 0.3), [0, 1])


HALF = call("probability", "x > 0", "x ~ Normal(0, 1)")
DIVERGENT = call("expect", "x^2", "x ~ Cauchy(0, 1)")


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        (Question(HALF, [value(0.5)]), "right"),
        (Question(HALF, [value(0.5), value(0.500001)]), "wrong"),
        (Question(HALF, [Probe("float('nan')", 0.5)]), "wrong"),
        (Question(HALF, raises="ImproperError"), "wrong"),
        (Question(DIVERGENT, [value(1)]), "wrong"),
        (Question(DIVERGENT, raises="ImproperError"), "right"),
        (Question(HALF, [Probe("1 / 0", 1)]), "crashed"),
    ],
)
def test_verdicts(question, verdict):
    assert ask(question)[0] == verdict


def test_the_time_limit_holds_while_a_result_is_read():
    endless = Question("None", [Probe("sum(1 for _ in iter(int, 1))", 1)])
    assert ask(endless, seconds=0.1)[0] == "slow"
