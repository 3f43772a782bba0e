"""Each rule for an integral or a sum, against mpmath."""

import mpmath
import pytest
import sympy as sp
from sympy import Rational as R
from sympy import cos, exp, gamma, log, oo, pi, sin, sqrt

from symprior.calculus.integrals.integration import integrate
from symprior.calculus.integrals.methods import Rule, Substituted
from symprior.core.domain import Domain
from symprior.core.public_form import public
from symprior.core.ranges import Range
from symprior.core.symbols import symbol

x = symbol("x")


def closed(f, lower, upper, integer=False):
    result = integrate(f, x, Domain({x: Range(sp.S(lower), sp.S(upper), integer)}))
    assert result.closed
    assert result.condition == sp.true
    return float(public(result.value)), result.method


def by_quadrature(f, lower, upper):
    return float(mpmath.quad(sp.lambdify(x, f, "mpmath"), [float(lower), float(upper)]))


@pytest.mark.parametrize(
    ("f", "lower", "upper", "rule"),
    [
        (sqrt(x - 1) * log(x - 1) * exp(-2 * x), 1, oo, Rule.GAMMA_INTEGRAL),
        ((exp(-x) - exp(-2 * x)) / x, 0, oo, Rule.GAMMA_INTEGRAL),  # by finite parts
        (x * exp(-x) * sp.uppergamma(R(4, 3), 2 * x), 0, oo, Rule.INCOMPLETE_BETA_INTEGRAL),
        (x * exp(-x) * sp.lowergamma(R(4, 3), 2 * x), 0, oo, Rule.INCOMPLETE_BETA_INTEGRAL),
        (sqrt(x) * exp(-3 * x) * sin(2 * x + 1), 0, oo, Rule.GAMMA_INTEGRAL),
        (sqrt(x) * exp(-x - 2 / x), 0, oo, Rule.BESSEL_INTEGRAL),
        (exp(-x - 2 / x) / x**2, 0, oo, Rule.BESSEL_INTEGRAL),
        (x**2 * exp(x), -1, 2, Rule.BY_PARTS),
        (x * log(x) * exp(-x), 2, oo, Rule.BY_PARTS),
        (x ** R(1, 3) * exp(-x), 0, 2, Rule.INCOMPLETE_GAMMA_INTEGRAL),
        (x ** R(1, 3) * exp(-x), 1, 2, Rule.INCOMPLETE_GAMMA_INTEGRAL),
        (sqrt(2 * x - 2) * (3 - x) ** R(1, 3), 1, 3, Rule.BETA_INTEGRAL),
        (sqrt(x) * log(x) / (2 + 3 * x) ** 4, 0, oo, Rule.BETA_PRIME_INTEGRAL),
        (log(x) ** 2 / x, 2, 3, Rule.POWER_RULE),
        (sqrt(x) * (2 + x) ** R(-10, 3), 1, oo, Rule.INCOMPLETE_BETA_INTEGRAL),
        (sqrt(x) * (3 - x) ** R(1, 3), 1, 2, Rule.INCOMPLETE_BETA_INTEGRAL),
        (sqrt(x) / (1 + x) ** 2, 0, 1, Rule.ALTERNATING_SERIES),
        (x**3 * exp(-(x**2)), 0, oo, Rule.GAUSSIAN_INTEGRAL),
        (x * exp(x - x**2), -oo, 1, Rule.GAUSSIAN_INTEGRAL),
        (x * exp(x - x**2), 1, 2, Rule.GAUSSIAN_INTEGRAL),
        (x * exp(x - x**2) * sp.erfc(2 * x + 1), -oo, oo, Rule.GAUSSIAN_INTEGRAL),
        (x * exp(x - x**2) * cos(2 * x + 1), -oo, oo, Rule.GAUSSIAN_INTEGRAL),
        (sin(x) * exp(cos(x) + 2 * sin(x)), -pi, pi, Rule.BESSEL_INTEGRAL),
        (sin(x) ** 2 * cos(x) ** 2, 0, 2 * pi, Rule.OVER_A_PERIOD),
        (1 / (3 + cos(x)) ** 2, -pi, pi, Rule.OVER_A_PERIOD),
        (sin(x) ** 2 / (3 + cos(x)), -pi, pi, Rule.FRACTIONS_IN_THE_COSINE),
        (x / (x**2 + x + 1) ** 2, 0, 1, Rule.PARTIAL_FRACTIONS),
        (log(x + 2) / (x + 3) ** 2, 0, 1, Rule.PARTS_AND_PARTIAL_FRACTIONS),
    ],
    ids=str,
)
def test_integrals(f, lower, upper, rule):
    assert closed(f, lower, upper) == (pytest.approx(by_quadrature(f, lower, upper)), rule)


@pytest.mark.parametrize(
    ("f", "lower", "upper"),
    [(exp(-(x**3)), 0, oo), (1 / (1 + x**4), -oo, oo), (exp(x - exp(x)), -3, 1)],
    ids=str,
)
def test_substitutions(f, lower, upper):
    value, method = closed(f, lower, upper)
    assert value == pytest.approx(by_quadrature(f, lower, upper))
    assert isinstance(method, Substituted)


@pytest.mark.parametrize(
    ("f", "lower", "upper", "rule"),
    [
        (x**3 + x, 2, 100, Rule.SUM_OF_POWERS),
        (x**-3, 3, oo, Rule.ZETA_SERIES),
        (x**-3, 9, oo, Rule.ZETA_SERIES),
        (x**2 * 3**x / gamma(x + 1), 2, oo, Rule.EXPONENTIAL_SERIES),
        (R(9, 10) ** x, 1, 100, Rule.GEOMETRIC_SERIES),
        (x * 2**x * sp.binomial(70, x), 0, 68, Rule.BINOMIAL_THEOREM),
        (gamma(2 * x + 1) / gamma(x + 1) ** 2 / 8**x, 0, oo, Rule.NEGATIVE_BINOMIAL_SERIES),
        (2**x / gamma(x + 1) ** 2, 0, oo, Rule.BESSEL_SERIES),
        (2**x / gamma(x + R(7, 3)), 0, oo, Rule.EXPONENTIAL_TAIL),
        (gamma(x + 1) / gamma(x + 5), 0, oo, Rule.GAUSS_SUM),
        (x * sp.binomial(70, x) * sp.binomial(80, x), 0, 70, Rule.VANDERMONDE_IDENTITY),
        (1 / (x * 3**x), 1, oo, Rule.LOGARITHMIC_SERIES),
        (x * (x + 2) ** (x - 1) * exp(-x / 4) / 4**x / gamma(x + 1), 0, oo, Rule.ABEL_SERIES),
    ],
    ids=str,
)
def test_sums(f, lower, upper, rule):
    term = sp.lambdify(x, f, "mpmath")
    if upper == oo:
        expected = mpmath.nsum(term, [lower, mpmath.inf])
    else:
        expected = mpmath.fsum(term(mpmath.mpf(k)) for k in range(lower, upper + 1))
    assert closed(f, lower, upper, integer=True) == (pytest.approx(float(expected)), rule)


@pytest.mark.parametrize("other", [exp(-(x**2)), exp(-(x**3)), 1 / (1 + x**3)], ids=str)
def test_finite_parts_in_different_variables_are_not_added(other):
    f = (exp(-2 * x**2) - other) / x
    result = integrate(f, x, Domain({x: Range(sp.S.Zero)}))
    assert result.condition == sp.true
    assert float(public(result.value)) == pytest.approx(by_quadrature(f, 0, oo))


@pytest.mark.parametrize(
    "place", ["substitutions.branches", "substitutions.Change.integrands", "convergence.order_of"]
)
def test_a_stray_division_by_zero_is_not_taken_for_no_method(place, monkeypatch):
    monkeypatch.setattr(f"symprior.calculus.integrals.{place}", lambda *args: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        integrate(exp(-(x**3)) / (1 + x), x, Domain({x: Range(sp.S.Zero)}))
