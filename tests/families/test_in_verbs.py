"""The families whose support or formula has cases, through the verbs, against SciPy."""

import numpy as np
import pytest
from scipy import integrate, stats

from symprior import NotationError, elicit, expect, posterior, probability, transform
from tests.helpers import call, value

SHAPED = {
    "GEV": lambda xi, m=1, s=2: stats.genextreme(-xi, m, s),
    "GPD": lambda xi, m=1, s=2: stats.genpareto(xi, m, s),
}
each_shaped = pytest.mark.parametrize("name", SHAPED)


@each_shaped
@pytest.mark.parametrize(
    ("stated", "shapes"), [("xi in R", (-0.4, 0, 0.3)), ("xi > 0", (0.3,)), ("xi < 0", (-0.4,))]
)
def test_a_symbolic_shape(name, stated, shapes):
    model = f"x ~ {name}(1, 2, xi); {stated}"
    mean, chance = expect("x", model), probability("x < q; q in R", model)
    law = transform(model, "y = 3 x").distribution
    assert law.name.startswith("Generalized")
    for xi in shapes:
        peer = SHAPED[name](xi)
        assert call(mean, xi=xi) == pytest.approx(peer.mean())
        assert call(chance, xi=xi, q=[-9, 2, 9]) == pytest.approx(peer.cdf([-9, 2, 9]))
        support = law.given(xi=xi).support
        assert [float(support.inf) / 3, float(support.sup) / 3] == pytest.approx(peer.support())


@each_shaped
@pytest.mark.parametrize("xi", [-0.5, -0.3, -0.2, 0.2, 0.3, 1])
def test_a_numerical_shape_is_recognised(name, xi):
    law = transform(f"x ~ {name}(m, s, {xi})", "y = x").distribution.given(m=1, s=2)
    assert [float(v) for v in law.params.values()] == pytest.approx([1, 2, xi])
    assert law.to_scipy().cdf(2) == pytest.approx(SHAPED[name](xi).cdf(2))


@each_shaped
def test_a_shape_of_zero_is_the_limit(name):
    assert value(expect("x", f"x ~ {name}(1, 2, 0)").result) == pytest.approx(
        SHAPED[name](0).mean()
    )


@each_shaped
def test_a_fitted_shape_may_have_either_sign(name):
    for xi in (-0.3, 0.4):
        low, high = SHAPED[name](xi).ppf([0.5, 0.9])
        fitted = elicit(f"x ~ {name}(1, s, xi)", f"median = {low}; P(x < {high}) = 0.9")
        assert [float(v) for v in fitted.distribution.params.values()] == pytest.approx([1, 2, xi])


@pytest.mark.parametrize(
    ("likelihood", "ends", "peer"),
    [
        ("GEV(1, 2, t)", (-1, 1), SHAPED["GEV"]),
        ("GPD(1, 2, t)", (-1, 1), SHAPED["GPD"]),
        ("Triangular(lower=0, upper=5, mode=t)", (0, 5), lambda t: stats.triang(t / 5, 0, 5)),
        ("BirnbaumSaunders(t, 2)", (0.2, 3), lambda t: stats.fatiguelife(t, scale=2)),
        ("GeneralizedExponential(2, t)", (0.2, 3), lambda t: stats.exponweib(2, 1, scale=1 / t)),
    ],
)
@pytest.mark.slow
def test_posterior_means(likelihood, ends, peer):
    data = [1.2, 1.9, 3.5]
    law = posterior(f"x ~ {likelihood}", f"t ~ Uniform{ends}", data=data).distribution

    def moment(k):
        cuts = [t for t in (-0.8, *data) if ends[0] < t < ends[1]]
        return integrate.quad(lambda t: t**k * np.prod(peer(t).pdf(data)), *ends, points=cuts)[0]

    assert float(law.mean()) == pytest.approx(moment(1) / moment(0))


def test_the_hypergeometric():
    peer = stats.hypergeom(20, 17, 15)
    square = expect("x^2", "x ~ Hypergeometric(N=N, K=K, n=n)")
    assert value(square.result, N=20, K=17, n=15) == pytest.approx(peer.moment(2))
    chance = probability("x > 12", "x ~ Hypergeometric(population=20, successes=17, draws=15)")
    assert value(chance.result) == pytest.approx(peer.sf(12))
    law = posterior("x ~ Hypergeometric(N=20, K=K, n=5)", "K ~ DiscreteUniform(0, 20)", data=[2])
    assert float(law.distribution.mean()) == pytest.approx(2 + stats.betabinom(15, 3, 4).mean())


def test_a_triangle_may_peak_at_an_end():
    mean = expect("x", "x ~ Triangular(lower=0, upper=t, mode=t)")
    assert value(mean.result, t=3) == pytest.approx(2)


def test_two_uniforms_add_up_to_a_triangle():
    law = transform("x ~ Uniform(0, 1); y ~ Uniform(0, 1)", "z = x + y").distribution
    assert repr(law) == "Triangular(lower=0, upper=2, mode=1)"
    assert transform("x ~ 2 - |x|; -1 < x < 1", "y = x").distribution.name is None


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("genextreme(0.3, 1, 2)", "opposite sign"),
        ("genextreme(loc=1, scale=2, shape=0.3)", "opposite sign"),
        ("GEV(c=0.3, loc=1, scale=2)", "opposite sign"),
        ("genpareto(0.3, 1, 2)", "SciPy"),
        ("GPD(1, 2)", "do not fix"),
        ("hypergeometric(20, 7, 5)", "Stan"),
        ("hypergeom(M=20, n=7, N=5)", "SciPy"),
        ("Triangular(0, 1, 2)", "NumPy"),
        ("triang(0.3, loc=1, scale=2)", "SciPy"),
        ("fatiguelife(1, 2)", "SciPy"),
        ("genexpon(1, 2, 3)", "another family"),
    ],
)
def test_a_call_with_several_meanings_is_refused(typed, cause):
    with pytest.raises(NotationError, match=cause):
        expect("x", f"x ~ {typed}")
