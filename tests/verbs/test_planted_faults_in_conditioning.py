"""Faults in a conditional law or in a statistic, which the definitions must show."""

from dataclasses import replace

import pytest
import sympy as sp

from symprior import CheckError, expect, probability, transform
from symprior.verbs.common.running import run
from symprior.verbs.expectation import answers, conditioning, power_sums
from symprior.verbs.transforms import sample_laws, sums

TRIANGLE = "(x, y) ~ exp(-y); 0 < x < y"
WAITS = "x[i] ~ Exponential(r); i in 1..n"

CALLS = {
    "given an event": lambda **o: probability("x > 2 | x > 1", "x ~ Exponential(r)", **o),
    "given a variable": lambda **o: expect("Var(x | y)", TRIANGLE, **o),
    "a polynomial in sums": lambda **o: expect("Var(xbar)", WAITS, **o),
    "the mean of an extreme": lambda **o: expect("min(x[i])", WAITS, **o),
    "an extreme": lambda **o: transform(WAITS, "m = min(x[i])", **o),
    "a sum": lambda **o: transform("x[i] ~ Bernoulli(p); i in 1..n", "s = sum(x[i])", **o),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_scaled_result_is_caught(name):
    derivation = CALLS[name](check=False)
    derivation.value *= 1 + sp.Rational(1, 10**5)
    with pytest.raises(CheckError):
        run(lambda: derivation, 60, check=True)


def test_a_forgotten_event_is_caught(monkeypatch):
    cut = conditioning._cut
    monkeypatch.setattr(conditioning, "_cut", lambda model, _, wanted: cut(model, sp.true, wanted))
    with pytest.raises(CheckError):
        expect("x | x > 1", "x ~ Exponential(r)")


@pytest.mark.parametrize("lower", [-1, 1])
def test_a_wrong_marginal_support_is_caught(monkeypatch, lower):
    right = conditioning.marginal_domain

    def wrong(known, variables, domain):
        domain = right(known, variables, domain)
        return domain.with_ranges({x: replace(domain[x], lower=sp.S(lower)) for x in known})

    monkeypatch.setattr(conditioning, "marginal_domain", wrong)
    monkeypatch.setattr(answers, "marginal_domain", wrong)
    with pytest.raises(CheckError):
        expect("y | x", TRIANGLE)


def test_a_wrong_inner_operator_is_caught(monkeypatch):
    apply = answers._apply

    def wrong(operator, *rest):
        applied = apply(operator, *rest)
        return replace(applied, value=2 * applied.value) if operator.given else applied

    monkeypatch.setattr(answers, "_apply", wrong)
    with pytest.raises(CheckError, match="an inner part"):
        expect("E[E[y | x]]", "x ~ Uniform(0, 1); y ~ Bernoulli(x)")


def test_a_lost_partition_is_caught(monkeypatch):
    """It has four blocks, so no smaller sample shows it."""
    partitions = power_sums._partitions

    def wrong(own, factors):
        return [(pattern, blocks) for pattern, blocks in partitions(own, factors) if blocks < 4]

    monkeypatch.setattr(power_sums, "_partitions", wrong)
    with pytest.raises(CheckError, match="with 4 in the sample"):
        expect("xbar^4", WAITS)


def test_the_wrong_extreme_is_caught(monkeypatch):
    extreme = sample_laws.extreme
    monkeypatch.setattr(sample_laws, "extreme", lambda f, n, way, m: extreme(f, n, -way, m))
    with pytest.raises(CheckError):
        expect("max(x[i])", WAITS)


def test_a_false_proof_of_a_sum_is_caught(monkeypatch):
    monkeypatch.setattr(sums, "_are_equal", lambda *_: True)
    with pytest.raises(CheckError, match="with 2 in the sample"):
        transform("x[i] ~ Poisson(r); i in 1..n", "s = sum(x[i])")
