from dataclasses import replace

import pytest
import sympy as sp

import symprior
from symprior.checking.report import Report, failed, inconclusive, passed
from symprior.core.nodes import Shown
from symprior.core.symbols import symbol

x = symbol("x")
R = sp.Rational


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


@pytest.mark.parametrize(
    ("findings", "verdict"),
    [
        ((), "inconclusive"),
        ((passed(2),), "passed"),
        ((passed(2), inconclusive()), "inconclusive"),
        ((passed(2), inconclusive(), failed("The sides differ", {}, 1)), "failed"),
    ],
)
def test_a_report_is_as_good_as_its_worst_finding(findings, verdict):
    report = Report(findings)
    assert report.verdict == verdict
    assert (report.passed, report.failed) == (verdict == "passed", verdict == "failed")
