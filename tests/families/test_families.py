import numpy as np
import pytest
import sympy as sp
from scipy import stats

from symprior import NonRegularError, fisher, transform
from symprior.families import table
from tests.helpers import call, family_model

# family → (its arguments, the same distribution in SciPy or its density)
PEERS = {
    "Uniform": ((1, 3.5), stats.uniform(1, 2.5)),
    "Beta": ((1.5, 2.5), stats.beta(1.5, 2.5)),
    "Kumaraswamy": ((1.5, 2.5), lambda x: 3.75 * x**0.5 * (1 - x**1.5) ** 1.5),
    "LogitNormal": (
        (0.5, 1.5),
        lambda x: stats.norm(0.5, 1.5).pdf(np.log(x / (1 - x))) / (x * (1 - x)),
    ),
    "Normal": ((0.5, 1.5), stats.norm(0.5, 1.5)),
    "Cauchy": ((0.5, 1.5), stats.cauchy(0.5, 1.5)),
    "StudentT": ((3.5, 0.5, 1.5), stats.t(3.5, 0.5, 1.5)),
    "Laplace": ((0.5, 1.5), stats.laplace(0.5, 1.5)),
    "Logistic": ((0.5, 1.5), stats.logistic(0.5, 1.5)),
    "Gumbel": ((0.5, 1.5), stats.gumbel_r(0.5, 1.5)),
    "HyperbolicSecant": ((0.5, 1.5), stats.hypsecant(0.5, 1.5)),
    "Moyal": ((0.5, 1.5), stats.moyal(0.5, 1.5)),
    "GeneralizedNormal": ((0.5, 1.5, 2.5), stats.gennorm(2.5, 0.5, 1.5)),
    "SkewNormal": ((0.5, 1.5, 2.5), stats.skewnorm(2.5, 0.5, 1.5)),
    "VonMises": ((0, 1.5), stats.vonmises(1.5)),
    "Exponential": ((2.5,), stats.expon(scale=0.4)),
    "ChiSquared": ((3.5,), stats.chi2(3.5)),
    "Gamma": ((1.5, 2.5), stats.gamma(1.5, scale=0.4)),
    "InverseGamma": ((1.5, 2.5), stats.invgamma(1.5, scale=2.5)),
    "InverseChiSquared": ((3.5,), lambda x: stats.chi2(3.5).pdf(1 / x) / x**2),
    "ScaledInverseChiSquared": ((3.5, 2), lambda x: stats.chi2(3.5).pdf(14 / x) * 14 / x**2),
    "Levy": ((1.5,), stats.levy(scale=1.5)),
    "HalfNormal": ((1.5,), stats.halfnorm(scale=1.5)),
    "HalfCauchy": ((1.5,), stats.halfcauchy(scale=1.5)),
    "HalfStudentT": ((3.5, 1.5), lambda x: 2 * stats.t(3.5, scale=1.5).pdf(x)),
    "HalfLogistic": ((1.5,), stats.halflogistic(scale=1.5)),
    "Rayleigh": ((1.5,), stats.rayleigh(scale=1.5)),
    "Maxwell": ((1.5,), stats.maxwell(scale=1.5)),
    "Chi": ((3.5,), stats.chi(3.5)),
    "Weibull": ((1.5, 2.5), stats.weibull_min(1.5, scale=2.5)),
    "Nakagami": ((1.75, 4), stats.nakagami(1.75, scale=2)),
    "Frechet": ((1.5, 2.5), stats.invweibull(1.5, scale=2.5)),
    "GeneralizedGamma": ((1.5, 2.5, 3), stats.gengamma(1.5, 2.5, scale=3)),
    "LogNormal": ((0.5, 1.5), stats.lognorm(1.5, scale=np.exp(0.5))),
    "InverseGaussian": ((1.5, 2.5), stats.invgauss(0.6, scale=2.5)),
    "BirnbaumSaunders": ((0.5, 2.5), stats.fatiguelife(0.5, scale=2.5)),
    "Lomax": ((1.5, 2.5), stats.lomax(1.5, scale=2.5)),
    "BetaPrime": ((1.5, 2.5), stats.betaprime(1.5, 2.5)),
    "F": ((3, 7), stats.f(3, 7)),
    "GammaGamma": ((1.5, 2.5, 3), stats.betaprime(1.5, 2.5, scale=3)),
    "LogLogistic": ((1.5, 2.5), stats.fisk(2.5, scale=1.5)),
    "Burr": ((1.5, 2.5, 3), stats.burr12(1.5, 2.5, scale=3)),
    "Dagum": ((1.5, 2.5, 3), stats.burr(1.5, 2.5, scale=3)),
    "Lindley": (
        (1.5,),
        lambda x: (
            0.6 * stats.expon(scale=1 / 1.5).pdf(x) + 0.4 * stats.gamma(2, scale=1 / 1.5).pdf(x)
        ),
    ),
    "Gompertz": ((1.5, 2.5), stats.gompertz(1.5, scale=0.4)),
    "ExponentiatedExponential": ((3.5, 2.5), stats.exponweib(3.5, 1, scale=0.4)),
    "Pareto": ((1.5, 2.5), stats.pareto(2.5, scale=1.5)),
    "LogUniform": ((1.5, 4), stats.loguniform(1.5, 4)),
    "Triangular": ((0, 1, 0.26894), stats.triang(0.26894)),  # the kink lies between two nodes below
    "GeneralizedPareto": ((0.5, 1.5, 0.3), stats.genpareto(0.3, 0.5, 1.5)),
    "GeneralizedExtremeValue": ((0.5, 1.5, 0.3), stats.genextreme(-0.3, 0.5, 1.5)),
    "Bernoulli": ((0.3,), stats.bernoulli(0.3)),
    "Binomial": ((7, 0.3), stats.binom(7, 0.3)),
    "DiscreteUniform": ((2, 7), stats.randint(2, 8)),
    "BetaBinomial": ((7, 1.5, 2.5), stats.betabinom(7, 1.5, 2.5)),
    "Hypergeometric": ((20, 5, 7), stats.hypergeom(20, 5, 7)),
    "Poisson": ((2.5,), stats.poisson(2.5)),
    "Geometric": ((0.3,), stats.nbinom(1, 0.3)),
    "NegativeBinomial": ((2.5, 0.3), stats.nbinom(2.5, 0.3)),
    "BetaNegativeBinomial": ((2, 4.5, 2.5), stats.betanbinom(2, 4.5, 2.5)),
    "Logarithmic": ((0.7,), stats.logser(0.7)),
    "Zeta": ((3.5,), stats.zipf(3.5)),
    "YuleSimon": ((3.5,), stats.yulesimon(3.5)),
}
MOVING = {
    "Uniform": None,
    "LogUniform": None,
    "Pareto": ["a"],
    "Triangular": ["c"],
    "GeneralizedPareto": ["sigma", "xi"],
}
each_family = pytest.mark.parametrize("family", table(), ids=lambda family: family.name)


def with_numbers(family):
    """The family's density as a user would type it, so that nothing tells its name."""
    numbers = (
        f"{name} = {v}" for name, v in zip(family.parameters, PEERS[family.name][0], strict=True)
    )
    support = family.ranges.split(";")[0]
    if family.name == "GeneralizedExtremeValue":
        support = "x > mu - sigma/xi"
    return transform("; ".join([f"x ~ {family.density}", support, *numbers]), "y = x")


def density(law, x):
    return law.pmf(x) if hasattr(law.dist, "pmf") else law.pdf(x)


@each_family
def test_density_is_the_peers_and_is_recognised(family):
    (arguments, peer), derived = PEERS[family.name], with_numbers(family)
    x = np.array([0.2, 0.7]) if callable(peer) else peer.ppf([0.2, 0.5, 0.9])
    expected = peer(x) if callable(peer) else density(peer, x)
    assert derived.lambdify()(x) == pytest.approx(expected, rel=1e-10)
    assert density(derived.distribution.to_scipy(), x) == pytest.approx(expected, rel=1e-10)
    if family.name != "ScaledInverseChiSquared":  # every member is an inverse gamma
        assert derived.distribution.name == family.name
        assert [float(v) for v in derived.distribution.params.values()] == pytest.approx(arguments)


# The catalogue in the manual has these checked, whenever it is generated.
SLOW_TO_CHECK = {"BetaNegativeBinomial", "GeneralizedExtremeValue", "HyperbolicSecant"}


@each_family
def test_information_is_the_variance_of_the_score(family):
    if family.name in ("DiscreteUniform", "Hypergeometric"):
        return pytest.skip("it has no continuous parameter")
    model, arguments = family_model(family), PEERS[family.name][0]
    if family.name in MOVING:
        with pytest.raises(NonRegularError, match="support of x moves"):
            fisher(model)
        if MOVING[family.name] is None:
            return None
    derived = fisher(model, wrt=MOVING.get(family.name), check=family.name not in SLOW_TO_CHECK)
    point = {
        name + "_" * (name == "lambda"): v
        for name, v in zip(family.parameters, arguments, strict=True)
    }
    last = list(point)[-1]
    # The density was held to its peer above, so its numerical score is an independent value.
    law = transform(model, "y = x", check=False)
    log_density = law.lambdify(log=True)
    support = with_numbers(family).distribution.support
    if isinstance(support, sp.Range):
        x = np.arange(int(support.inf), min(float(support.sup), 3000) + 1)
        weights = np.ones(len(x))
    else:
        t, (low, high) = np.arange(-25, 25, 0.005) + 0.0025, map(float, (support.inf, support.sup))
        x = (
            0.5 + np.sinh(t)
            if np.isinf(low)
            else low + np.exp(t)
            if np.isinf(high)
            else low + (high - low) / (1 + np.exp(-t))
        )
        keep = np.abs(x) < (
            60 if family.name in ("Gumbel", "Moyal", "Gompertz", "SkewNormal") else np.inf
        )
        x, weights = x[keep], np.gradient(x)[keep]
    with np.errstate(all="ignore"):
        up, down = (log_density(x, **{**point, last: point[last] + h}) for h in (1e-5, -1e-5))
        expected = np.nansum(((up - down) / 2e-5) ** 2 * np.exp((up + down) / 2) * weights)
    assert np.ravel(call(derived, **point))[-1] == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("Normal(1, var=4)", stats.norm(1, 2)),
        ("gaussian(mean=1, precision=4)", stats.norm(1, 0.5)),
        ("Gamma(shape=3, scale=2)", stats.gamma(3, scale=2)),
        ("Beta(mean=0.2, precision=10)", stats.beta(2, 8)),
        ("neg_binomial(mean=3, size=2)", stats.nbinom(2, 0.4)),
        ("Exponential(mean=4)", stats.expon(scale=4)),
        ("student_t(5)", stats.t(5)),
        ("Truncated(Normal(0, 1), lower=0.5, upper=2)", stats.truncnorm(0.5, 2)),
    ],
)
def test_other_parametrisations(model, peer):
    assert transform(f"x ~ {model}", "y = x").lambdify()(
        1 - 0.5 * ("Beta" in model)
    ) == pytest.approx(density(peer, 1 - 0.5 * ("Beta" in model)))
