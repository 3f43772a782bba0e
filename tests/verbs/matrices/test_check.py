"""The check of a result with matrices fails wherever a fault is planted."""

import copy
import pickle

import pytest
import sympy as sp
from pytest import approx

import symprior
from symprior import CheckError
from symprior.calculus.matrices import algebra, squares
from symprior.core.matrices import Matrix
from symprior.families.matrices import masters, table
from symprior.verbs.common.running import run
from tests.verbs.matrices.models import (
    COUNTS,
    FLAT,
    LINEAR,
    NIW,
    SAMPLE,
    VECTOR,
    fitted,
    regression,
)

CALLS = {
    "fisher": lambda **o: symprior.fisher("y ~ Poisson(exp(X beta)); X in R^(n x k)", **o),
    "fisher of vectors": lambda **o: symprior.fisher(SAMPLE, **o),
    "jeffreys": lambda **o: symprior.jeffreys(COUNTS, **o),
    "posterior": lambda **o: symprior.posterior(LINEAR, FLAT, **o),
    "predictive": lambda **o: symprior.predictive(SAMPLE, NIW, **o),
    "expect": lambda **o: symprior.expect("x'x", VECTOR, **o),
    "transform": lambda **o: symprior.transform(VECTOR, "z = 2 x + mu", **o),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_result_that_is_slightly_too_large(name):
    derivation = CALLS[name](check=False)
    assert copy.deepcopy(derivation).check().passed
    factor = 1 + sp.Rational(1, 10**5)
    value = derivation.value
    derivation.value = (
        algebra.scaled(factor, value) if isinstance(value, Matrix) else factor * value
    )
    with pytest.raises(CheckError):
        run(lambda: derivation, 60, check=True)


def test_a_master_integral_with_the_wrong_size(monkeypatch):
    right = masters.gaussian_mass
    monkeypatch.setattr(masters, "gaussian_mass", lambda precision: 2 * right(precision))
    with pytest.raises(CheckError):
        CALLS["posterior"]()


def test_a_family_whose_density_and_integral_share_a_mistake(monkeypatch):
    right = table.wishart_mass
    for module in (table, masters):
        monkeypatch.setattr(module, "wishart_mass", lambda nu, rate: nu * right(nu, rate))
    with pytest.raises(CheckError):
        symprior.posterior(SAMPLE, NIW)


def test_a_square_that_is_completed_wrongly(monkeypatch):
    right = squares.minimiser
    monkeypatch.setattr(squares, "minimiser", lambda fits: algebra.scaled(sp.S(2), right(fits)))
    with pytest.raises(CheckError):
        CALLS["posterior"]()


def test_a_result_with_data_can_be_pickled():
    X, y = regression()
    result = symprior.posterior(LINEAR, FLAT, data={"X": X, "y": y})
    twin = pickle.loads(pickle.dumps(result))
    assert twin.text() == result.text()
    assert twin.distribution.marginal("beta").mean() == approx(fitted(X, y)[0])
    function = pickle.loads(pickle.dumps(result.lambdify()))
    assert function([0, 1, 0], 2) == result.evaluate(beta=[0, 1, 0], sigma=2)
