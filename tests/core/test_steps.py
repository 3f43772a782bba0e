from sympy import S

from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.ranges import Range
from symprior.core.steps import Work
from symprior.core.symbols import symbol

a = symbol("a")


def test_a_writer_under_other_assumptions_adds_to_the_same_page():
    work = Work(Domain({a: Range()}), PLAIN)
    positive = work.under(work.assumptions.requiring(a > 0))
    positive.state(abs(a), a)
    positive.add_variables([a])
    work.state(abs(a) ** 2, a**2)
    assert [step.conditions for step in work.steps] == [a > 0, S.true]
    assert [step.domain.positive(a) for step in work.steps] == [True, False]
    assert work.variables == [a]


def test_a_fork_leaves_the_page_as_it_was():
    work = Work(Domain({a: Range()}), PLAIN)
    work.remark("Both have this.")
    fork = work.fork()
    fork.state(a, a)
    fork.audit(a, a)
    fork.add_variables([a])
    assert (len(work.lines), work.audits, work.variables) == (1, [], [])
    assert len(fork.lines) == 2
