"""What a domain knows."""

import pickle

import sympy as sp

from symprior.core.domain import Domain, per_domain, sample_size
from symprior.core.ranges import UNIT_INTERVAL, Range
from symprior.core.symbols import Index, Indexed, symbol

x, n = symbol("x"), symbol("n")


def test_a_negated_condition_has_the_opposite_truth():
    domain = Domain({x: UNIT_INTERVAL})
    assert domain.truth(~((x > 0) & (x < 2))) is False
    assert domain.truth(~((x > 1) & (x < 2))) is True
    assert domain.truth(~((x > 0) & (2 * x < 1))) is None
    assert domain.truth(sp.Xor(x > 0, x < 2)) in (None, False)


def test_the_size_of_a_sample_is_the_end_of_its_index():
    i = Index("i")
    assert sample_size(Domain({n: Range(), i: Range(sp.S.One, n, integer=True)})) == n
    assert sample_size(Domain({n: Range()})) is None


def test_an_indexed_symbol_is_not_the_symbol_of_its_name():
    y = Indexed("y", Index("i"))
    assert y != symbol("y[i]")
    assert y != Indexed("y", Index("j"))
    twin = pickle.loads(pickle.dumps(y))
    assert (twin, twin.stem, twin.indices) == (y, "y", (Index("i"),))


def test_results_are_remembered_for_each_domain_apart():
    asked = []

    @per_domain
    def is_positive(expr, domain):
        asked.append(expr)
        return domain.positive(expr)

    unit, line = Domain({x: UNIT_INTERVAL}), Domain({x: Range()})
    assert [is_positive(x, domain) for domain in (unit, line, unit)] == [True, False, True]
    assert len(asked) == 2
