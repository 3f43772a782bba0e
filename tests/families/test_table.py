"""What the table says of each family beside its density."""

import subprocess
import sys
from itertools import combinations, product

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from symprior.core.domain import Domain
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.symbols import symbol
from symprior.families import (
    common_families,
    common_predictives,
    family_named,
    implies_last_part,
    kin_of,
    table,
)
from symprior.families.members import member_of, scipy_call
from symprior.families.recognition import recognise

x = symbol("x")
POSITIVE = Domain({x: POSITIVE_REALS})


def peer(name, *values):
    call = scipy_call(member_of(name, [sp.S(value) for value in values], x))
    keywords = {word: float(value) for word, value in call.keywords.items()}
    return getattr(stats, call.name)(*map(float, call.arguments), **keywords)


def test_the_table_is_listed_without_sympy():
    script = (
        "import sys, symprior.cli.main, symprior.cli.families as f\n"
        "f.listing(), f.description('normal')\n"
        "assert 'sympy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_each_entry_is_consistent():
    for family in table():
        assert family.formula.free_symbols <= {x, *family.symbols}
        defaults = list(family.default_values)
        assert defaults in (
            family.symbols[len(family.symbols) - len(defaults) :],
            family.symbols[:1],
        )
        assert not family.shape or family.shape in family.parameters
        assert not family.spread or family.spread in family.parameters
        assert not family.kin or family_named(family.kin).kin == family.name


def test_any_spelling_names_a_family():
    assert family_named("neg_binomial").name == "NegativeBinomial"
    assert family_named("Dirichlet") is None


def test_a_common_family_comes_before_its_special_case():
    assert recognise(sp.exp(-2 * x), x, POSITIVE).name == "Exponential"
    member = recognise(sp.exp(-2 * x), x, POSITIVE, common_families())
    assert (member.name, member.params) == ("Gamma", {"shape": 1, "rate": 2})
    assert set(common_predictives()) - set(common_families()) == {"Lomax"}


def test_the_reciprocal_of_a_gamma_is_named_by_its_kin():
    kernel = x ** sp.Rational(-3, 2) * sp.exp(-2 / x)
    assert recognise(kernel, x, POSITIVE).name == "Levy"
    assert recognise(kernel, x, POSITIVE, kin_of("Gamma")).name == "InverseGamma"
    assert kin_of("Beta") == ("Beta",)
    assert kin_of(None) == ()


@pytest.mark.parametrize("name", [family.name for family in table() if family.crosses_once])
def test_distribution_functions_cross_once_where_the_table_says_so(name):
    assert member_of(name, [sp.S(1), sp.S(2)], x).crosses_once
    levels = np.linspace(0.001, 0.999, 200)
    quantiles = []
    for a, b in product((0.6, 1.3, 4.1), repeat=2):
        if name == "LogitNormal":
            quantiles.append(special.expit(stats.norm(a, b).ppf(levels)))
        else:
            quantiles.append(peer(name, a, b).ppf(levels))
    for first, second in combinations(quantiles, 2):
        signs = np.sign(first - second)
        assert np.count_nonzero(np.diff(signs[signs != 0])) <= 1


def test_scipy_has_no_peer_on_another_support():
    assert peer("Gamma", 3, 2).mean() == 1.5
    assert scipy_call(member_of("VonMises", [sp.S(1), sp.S(2)], x)) is None


def test_a_number_of_trials_is_a_count_for_scipy():
    assert scipy_call(member_of("BetaBinomial", [sp.S(7), sp.S(7), sp.S(2)], x)).counts == [0]


def test_the_families_that_split_a_whole():
    names = ["Multinomial", "Dirichlet", "BivariateNormal", "Beta", None]
    assert list(map(implies_last_part, names)) == [True, True, False, False, False]
