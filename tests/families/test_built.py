"""Truncation, censoring, mixtures and joint families, on expressions and ranges alone."""

import pytest
import sympy as sp
from scipy import stats

from symprior import NotationError
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Statement
from symprior.core.ranges import COUNTS, POSITIVE_REALS, UNIT_INTERVAL, Range
from symprior.core.symbols import symbol
from symprior.families.joint import (
    bivariate_normal_density,
    dirichlet_density,
    multinomial_density,
    normal_gamma,
    simplex,
)
from symprior.families.members import member_of
from symprior.families.mixtures import (
    Term,
    mixture,
    mixture_density,
    mixture_support,
    place_in_mixture,
)
from symprior.families.recognition import recognise_model
from symprior.families.truncation import Cut, censored, censored_by_event, truncated

x, y, d = map(symbol, "xyd")
ONE, TWO, THREE = map(sp.Integer, (1, 2, 3))


def at(density, *values):
    return float(substitute(density, dict(zip((x, y), values, strict=False))))


def test_a_truncated_exponential():
    cut = Cut.of(POSITIVE_REALS, {"lower": sp.S.Zero, "upper": TWO})
    assert cut.limits == {"upper": 2}
    density = truncated(sp.exp(-x), x, cut, Domain({x: cut.kept}))
    assert at(density, 1) == pytest.approx(stats.truncexpon(2).pdf(1))


def test_a_censored_count_has_each_tail_at_its_limit():
    cut = Cut.of(COUNTS, {"lower": ONE, "upper": THREE})
    density = censored(2 ** (-x - 1), x, cut, Domain({x: cut.kept_with_atoms}))
    assert [at(density, k) for k in (1, 2, 3)] == pytest.approx([3 / 4, 1 / 8, 1 / 8])


def test_an_unseen_event_has_the_chance_of_lasting_longer():
    domain = Domain({x: POSITIVE_REALS, d: Range(sp.S.Zero, ONE, integer=True)})
    likelihood = censored_by_event(2 * sp.exp(-2 * x), x, POSITIVE_REALS, d, domain)
    peer = stats.expon(scale=0.5)
    assert at(likelihood.subs(d, 1), 1) == pytest.approx(peer.pdf(1))
    assert at(likelihood.subs(d, 0), 1) == pytest.approx(peer.sf(1))


def test_a_point_among_densities_is_an_atom_with_its_mass_alone():
    terms = [
        Term(ONE / 4, Range.point(ONE, integer=True)),
        Term(3 * sp.exp(-x) / 4, POSITIVE_REALS),
    ]
    support = mixture_support([term.support for term in terms])
    assert support.atoms == (1,)
    density = mixture_density(terms, x, support, Domain({x: support}))
    assert at(density, 1) == 0.25
    assert at(density, 2) == pytest.approx(0.75 * stats.expon.pdf(2))
    with pytest.raises(NotationError, match="both a continuous and a whole-number"):
        mixture_support([COUNTS, POSITIVE_REALS])


def test_a_mixture_of_members_keeps_their_order():
    parts = [member_of("Beta", [THREE, ONE], x), member_of("Beta", [ONE, TWO], x)]
    member = mixture(list(zip((ONE / 4, THREE / 4), parts, strict=True)))
    assert list(member.params) == ["weight1", "a1", "b1", "weight2", "a2", "b2"]
    assert at(member.density, ONE / 2) == pytest.approx(0.25 * 0.75 + 0.75 * 1)
    model = Model.of([x], member.density, Domain({x: UNIT_INTERVAL}))
    stated = model.stated_as(Statement.of(x, "~", member.label))
    assert [place_in_mixture(part.density, stated) for part in parts] == [0, 1]


def test_joint_densities_are_scipys():
    dirichlet = dirichlet_density([x, y, 1 - x - y], [TWO, THREE, ONE / 2])
    expected = stats.dirichlet([2, 3, 0.5]).pdf([0.25, 0.5, 0.25])
    assert at(dirichlet, ONE / 4, ONE / 2) == pytest.approx(expected)
    multinomial = multinomial_density([x, y, 6 - x - y], 2 * THREE, [ONE / 2, ONE / 3, ONE / 6])
    expected = stats.multinomial(6, [1 / 2, 1 / 3, 1 / 6]).pmf([3, 1, 2])
    assert at(multinomial, 3, 1) == pytest.approx(expected)
    normal = bivariate_normal_density(x, y, [ONE, TWO, TWO, THREE, ONE / 2])
    expected = stats.multivariate_normal([1, 2], [[4, 3], [3, 9]]).pdf([0, 1])
    assert at(normal, 0, 1) == pytest.approx(expected)


def test_powers_on_a_simplex_are_a_dirichlet():
    density = 360 * x * y**2 * (1 - x - y)
    member = recognise_model(Model.of([x, y], density, Domain(simplex(ONE, [x, y]))))
    assert (member.name, list(member.params.values())) == ("Dirichlet", [2, 3, 2])
    square = Domain({x: UNIT_INTERVAL, y: UNIT_INTERVAL})
    assert recognise_model(Model.of([x, y], 4 * x * y, square)) is None


@pytest.mark.parametrize(("outer", "variance"), [("Gamma", 1 / (4 * y)), ("InverseGamma", y / 4)])
def test_a_normal_with_its_precision_or_variance(outer, variance):
    domain = Domain({y: POSITIVE_REALS})
    spread = member_of(outer, [TWO, THREE], y)
    joint = normal_gamma(member_of("Normal", [ONE, sp.sqrt(variance)], x), spread, y, domain)
    assert (joint.name, list(joint.params.values())) == ("Normal" + outer, [1, 4, 2, 3])
    assert normal_gamma(member_of("Normal", [ONE, y], x), spread, y, domain) is None
