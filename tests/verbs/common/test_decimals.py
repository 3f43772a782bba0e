import sympy as sp

from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.steps import Link, Work
from symprior.core.symbols import symbol
from symprior.verbs.common.steps.decimals import state_number

x = symbol("x")


def written(*values):
    work = Work(Domain(), PLAIN)
    state_number(work, x, *map(Link, values))
    return work, [(step.relation, str(step.expression)) for step in work.lines]


def test_a_value_gets_a_decimal_only_if_it_needs_one():
    assert written(sp.Rational(1, 4))[1] == [("=", "1/4")]
    assert written(sp.Rational(1, 3))[1] == [("=", "1/3"), ("≈", "0.333333")]


def test_a_long_fraction_is_checked_but_not_printed():
    long = sp.Rational(10**15 + 1, 3 * 10**15)
    work, lines = written(2 * x, long, long)
    assert lines == [("=", "2*x"), ("≈", "0.333333")]
    assert [(step.left, step.expression) for step in work.audits] == [(2 * x, long)]
