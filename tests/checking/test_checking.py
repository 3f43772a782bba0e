from dataclasses import replace

import mpmath
import pytest
import sympy as sp

import symprior
from symprior.checking.steps import QUICK, Checker
from symprior.core.nodes import Shown
from symprior.core.steps import Step
from symprior.core.symbols import symbol
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

x = symbol("x")
R = sp.Rational


def normal(mean):
    return sp.exp(-((x - mean) ** 2) / 2) / sp.sqrt(2 * sp.pi)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (sp.Integral(x ** R(-99, 100), (x, 0, 1)), 100),
        (sp.Integral((1 - x) ** R(-9, 10), (x, 0, 1)), 10),
        (
            sp.Integral(x**49 * (1 - x) ** 599, (x, 0, 1)),
            sp.factorial(49) * sp.factorial(599) / sp.factorial(649),
        ),
        (sp.Integral(normal(30), (x, -sp.oo, sp.oo)), 1),
        (sp.Integral(normal(30) + normal(500), (x, -sp.oo, sp.oo)), 2),
        (sp.Integral(sp.exp(x - sp.exp(x)), (x, -sp.oo, sp.oo)), 1),
        (sp.Integral(sp.Abs(3 * x - 1) ** R(-1, 2), (x, 0, 1)), 2 * (1 + sp.sqrt(2)) / 3),
        (sp.Sum(50**x * sp.exp(-50) / sp.factorial(x), (x, 0, sp.oo)), 1),
        (sp.Sum(x ** R(-11, 10), (x, 1, sp.oo)), sp.zeta(R(11, 10))),
        (sp.Sum((-1) ** x / (x + 1), (x, 0, sp.oo)), sp.log(2)),
    ],
)
def test_quadrature_where_mpmath_alone_is_wrong(node, expected):
    with mpmath.workdps(30):
        assert abs(mpmath.mpf(Point({}, 22)(node)) / mpmath.mpf(sp.N(expected, 30)) - 1) < 1e-20


@pytest.mark.parametrize(
    "node",
    [
        sp.Integral(1 / x, (x, 0, 1)),
        sp.Integral(normal(10) / x, (x, 0, sp.oo)),
        sp.Integral(x / (1 + x**2), (x, -sp.oo, sp.oo)),
        sp.Integral((x - 1) ** -2, (x, 0, 2)),
        sp.Sum(x ** R(-1, 2), (x, 1, sp.oo)),
        sp.Sum((-1) ** x, (x, 0, sp.oo)),
    ],
)
def test_quadrature_gives_no_number_for_what_diverges(node):
    with pytest.raises(NoValueError):
        Point({}, 22)(node)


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
def test_a_wrong_boundary_case_is_caught(wrong):
    from symprior.syntax.formulas import Scope
    from symprior.syntax.parser import parse

    work = symprior.propriety("x ~ 1/(x^a log(x)^b); x > e; a in R; b in R").work
    step = next(s for s in work.lines if getattr(s, "relation", "") == "⇔")
    (finding,) = Checker(
        [replace(step, expression=Scope().condition(parse(wrong)[0]))], QUICK
    ).findings()
    assert finding.verdict == "failed"


def test_a_failure_shows_the_step_the_point_and_both_values():
    derived = symprior.expect("p", "p ~ Beta(a, b)")
    derived.work.lines[-1] = replace(derived.work.lines[-1], expression=R(7, 8))
    report = derived.check()
    assert not report.passed
    assert "= 7/8" in str(report) and "and 0.875 at a = " in str(report)


def test_a_verb_withholds_a_result_that_fails(monkeypatch):
    from symprior.calculus.integrals.masters import beta

    def doubled(kernel):
        found = beta.beta_integral(kernel)
        return found and replace(found, value=2 * found.value)

    monkeypatch.setattr("symprior.calculus.integrals.masters.table.RULES", [doubled])
    with pytest.raises(symprior.CheckError):
        symprior.expect("p", "p ~ Beta(a, b)")


def test_inconclusive_is_never_a_pass_and_every_output_says_so():
    derived = symprior.expect("p", "p ~ Beta(a, b)")
    derived.work.audit(Shown(x, sp.Integral(1 / x, (x, 0, 1))), sp.S.One)
    assert derived.check().verdict == "inconclusive"
    for brief in (False, True):
        for form in (derived.text, derived.latex, derived.markdown, derived.rst, derived.json):
            assert "not confirmed" in " ".join(form(brief).split())


def test_the_full_check_reaches_twenty_digits_at_three_points():
    findings = [
        f
        for f in symprior.fisher("x ~ Weibull(shape=k, scale=s)").check().findings[:-1]
        if f.digits
    ]
    assert min(f.digits for f in findings) >= 20
    assert max(f.points for f in findings) >= 3
