from dataclasses import replace

import pytest
import sympy as sp

import symprior
from symprior.checking.steps import QUICK, Checker
from symprior.core.steps import Step

R = sp.Rational


def planted(step):
    """The step with a small error of its own kind."""
    if step.relation == "⇔":
        tests = step.expression.atoms(sp.Rel)
        return [step.expression.xreplace({t: t.func(t.lhs, t.rhs + 1)}) for t in tests] or [
            ~step.expression
        ]
    if step.relation == "≍":
        approach = step.approaches[0]
        return [
            step.expression
            * sp.Abs(approach.variable - (0 if approach.point.is_infinite else approach.point))
            ** R(1, 10)
        ]
    if step.relation == "∝":
        return [step.expression * (1 + step.variables[0] ** 2 / 10**6)]
    if step.relation == "≈":
        return [sp.Float(step.expression * 1.01, 6)]
    return [step.expression * (1 + R(1, 10**4)) + R(1, 10**4)]


@pytest.mark.parametrize(
    "derive",
    [
        lambda: symprior.jeffreys("y ~ Bernoulli(p)"),
        lambda: symprior.reference("x ~ Normal(m, s)"),
        lambda: symprior.posterior("y ~ Binomial(n, p)", "p ~ 1/(p(1 - p)); 0 < p < 1"),
        lambda: symprior.posterior("y[i] ~ Poisson(r t[i]); i in 1..n", "r ~ Gamma(a, b)"),
        lambda: symprior.transform("x ~ Uniform(-1, 2)", "y = x^2"),
        lambda: symprior.transform("x ~ Gamma(a, 1); y ~ Gamma(b, 1)", "u = x + y; v = x/(x + y)"),
        lambda: symprior.propriety("x ~ 1/(x^a log(x)^b); x > e; a in R; b in R"),
        lambda: symprior.probability("x < 1", "x ~ Normal(0, 1)"),
    ],
)
@pytest.mark.slow
def test_an_error_planted_in_any_step_is_caught(derive):
    work = derive().work
    steps = [
        s
        for s in (*work.lines, *work.audits)
        if isinstance(s, Step) and not isinstance(s.expression, sp.MatrixBase)
    ]
    assert len(steps) > 2
    for step in steps:
        for wrong in planted(step):
            (finding,) = Checker([replace(step, expression=wrong)], QUICK).findings()
            assert finding.verdict == "failed", (step.left, wrong)


@pytest.mark.parametrize("wrong", ["a > 1", "a >= 1", "a > 1 or (a = 1 and b >= 1)", "true"])
@pytest.mark.slow
def test_a_wrong_boundary_case_is_caught(wrong):
    from symprior.syntax.formulas import Scope
    from symprior.syntax.parser import parse

    work = symprior.propriety("x ~ 1/(x^a log(x)^b); x > e; a in R; b in R").work
    step = next(s for s in work.lines if getattr(s, "relation", "") == "⇔")
    (finding,) = Checker(
        [replace(step, expression=Scope().condition(parse(wrong)[0]))], QUICK
    ).findings()
    assert finding.verdict == "failed"


def test_the_full_check_reaches_twenty_digits_at_three_points():
    findings = [
        f
        for f in symprior.fisher("x ~ Weibull(shape=k, scale=s)").check().findings[:-1]
        if f.digits
    ]
    assert min(f.digits for f in findings) >= 20
    assert max(f.points for f in findings) >= 3
