"""Hypergeometric functions, polylogarithms, waves and normal tails, against mpmath's quadrature."""

import random

import mpmath
import pytest
import sympy as sp
from sympy import Rational as R
from sympy import cos, erf, erfc, exp, log, oo, pi, sin, sqrt

from symprior.calculus.integrals import integration
from symprior.calculus.integrals.effort import PLAIN, Effort
from symprior.calculus.integrals.integration import closed_form, integrate
from symprior.core.domain import Domain
from symprior.core.public_form import public
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.symbols import symbol
from symprior.evaluation.precise.point import Point
from symprior.special.additions import Hyp1F1, Hyp2F1, HyperU, Phi, Polylog
from symprior.special.table import LAST_RESORTS

x, a, b, c, t = map(symbol, "xabct")
THIRD = R(1, 3)


def over(f, lower, upper, **ranges):
    domain = Domain({**dict.fromkeys((a, b, c), POSITIVE_REALS), t: Range()})
    domain = domain.with_ranges({symbol(name): where for name, where in ranges.items()})
    return integrate(f, x, domain.with_ranges({x: Range(sp.S(lower), sp.S(upper))}))


def by_quadrature(f, lower, upper):
    lower, upper = float(lower), float(upper)
    integrand = sp.lambdify(sp.Symbol("x"), public(f), "mpmath")
    cuts = [place for place in (-4, 0, 4) if lower < place < upper]
    return float(mpmath.quad(integrand, [lower, *cuts, upper]))


def require_value(f, lower, upper):
    result = over(f, lower, upper)
    assert result.closed and result.condition == sp.true
    expected = by_quadrature(f, lower, upper)
    assert float(Point({}, 20)(result.value)) == pytest.approx(expected, rel=1e-7, abs=1e-12)
    return result.value


@pytest.mark.parametrize(
    ("f", "lower", "upper", "function"),
    [
        (sqrt(2 * x - 2) * (9 - 3 * x) ** THIRD * exp(-2 * x), 1, 3, Hyp1F1),
        (x**THIRD * exp(3 * x), 0, 2, Hyp1F1),
        (sqrt(2 * x - 2) * (3 * x + 1) ** -THIRD * exp(-2 * x), 1, oo, HyperU),
        (exp(-(x**2)) * (2 + x**2) ** -THIRD, -oo, oo, HyperU),
        (sqrt(2 * x - 2) * (3 - x) ** THIRD * (7 - 2 * x) ** R(-3, 4), 1, 3, Hyp2F1),
        (sqrt(x - 1) * (2 * x + 1) ** R(-7, 3) * (3 * x + 5) ** R(-5, 4), 1, oo, Hyp2F1),
        (log(2 + 3 * x) / x, 1, 2, Polylog),
        (log(1 - x) / x, 0, THIRD, Polylog),
        (log(x) ** 2 / (3 - x), 0, 2, Polylog),
        (log(x + 1) / (2 * x - 1), 1, 4, Polylog),
        (log(x) / (x * (x + 2)), 1, oo, Polylog),
        (log(1 + x**2) / x, 0, 2, Polylog),
        (x * log(x) * log(2 + x), 0, 3, Polylog),
        (log(1 + exp(x)), 0, 2, Polylog),
        (x / (exp(x) + 1), -1, 2, Polylog),
        (x**3 / (exp(x) - 1), 0, 2, Polylog),
    ],
    ids=str,
)
def test_higher_functions(f, lower, upper, function):
    assert require_value(f, lower, upper).has(function)


@pytest.mark.parametrize(
    ("f", "lower", "upper"),
    [
        (x * (1 - x) ** 2 * exp(3 * x), 0, 1),
        (sqrt(x) * (1 - x) ** THIRD * (3 - x) ** R(-17, 6), 0, 1),  # by Pfaff
        (sqrt(x) * (1 - x) ** THIRD * (3 - x) ** R(-29, 6), 0, 1),
        (sqrt(x) * (1 - x**2) ** THIRD, 0, 1),
        (exp(x) / sqrt(x), 0, 2),
        (exp(x**2), 0, 1),
        (x**THIRD * exp(-2 * x) / (x + 3), 0, oo),
        (sqrt(x) * exp(-2 * x) / (x + 3) ** 3, 0, oo),
        (exp(-(x**2)) / sqrt(1 + x**2), 0, oo),
        (exp(-x - 4 / x) / (sqrt(x) * (3 * x + 6)), 0, oo),
        (x ** R(5, 2) * exp(-x - 4 / x) / (x + 2) ** 2, 0, oo),
        (log(1 + x) / x, 0, 1),
        (log(x) * log(1 + x), 0, 1),
        (x * sin(2 * x + 1) ** 3 * cos(x) * exp(x - x**2), -oo, oo),
        (sqrt(x) * cos(x) ** 2 * exp(-x), 0, oo),
        (x**2 * sin(3 * x + 1) * exp(-2 * x**2), 0, oo),
        (x * cos(x + 1) * exp(-(x**2)), 0, oo),
        (x**2 * sin(2 * x) * exp(-x), 1, oo),
        (x * sin(x) ** 2, 0, pi),
        (x * erf(2 * x + 1) * exp(x - x**2), -oo, oo),
        (x**2 * erfc(1 - x) * exp(-2 * x), -oo, oo),
        ((1 + erf(x)) * exp(-x), -oo, oo),
        (x * erf(x) * exp(-x), 0, oo),
        (x**2 * erfc(2 * x), 0, oo),
        (x * Phi(1 - 2 * x) * exp(x), -1, 2),
        *((x**n * Phi(-2 * x) * exp(-3 * x**2), 0, oo) for n in range(4)),
        *((x**n * Phi(2 * x) * erfc(3 * x) * exp(-(x**2)), -oo, oo) for n in range(4)),
    ],
    ids=str,
)
def test_a_plainer_form_wins(f, lower, upper):
    assert not require_value(f, lower, upper).has(*LAST_RESORTS)


@pytest.mark.parametrize("seed", range(4))
def test_eulers_integrals_with_symbols(seed):
    rng = random.Random(seed)
    values = {p: R(rng.randrange(8, 30), 7) for p in (a, b, c)} | {t: R(rng.randrange(-9, 9), 4)}
    for f, upper in [
        (x ** (a - 1) * (1 - x) ** (b - 1) * exp(t * x), 1),
        (x ** (a - 1) * (1 - x) ** (b - 1) * (1 + c * x) ** t, 1),
        (x ** (a - 1) * (b + x) ** t * exp(-c * x), oo),
        (x ** (a - 1) * (1 + x) ** (-a - b) * (c + x) ** -b, oo),
    ]:
        result = over(f, 0, upper)
        assert result.closed and result.condition == sp.true
        expected = by_quadrature(f.subs(values), 0, upper)
        assert float(Point(values, 20)(result.value)) == pytest.approx(expected, rel=1e-8)


def test_the_condition_is_exact_where_the_rate_may_vanish():
    result = over(x ** (a - 1) * (1 + x) ** (-a - b) * exp(t * x), 0, oo)
    assert result.closed and not result.doubt
    assert [bool(result.condition.subs(t, rate)) for rate in (-1, 0, 1)] == [True, True, False]
    assert Point({a: R(2), b: R(3), t: R(0)}, 20)(result.value) == pytest.approx(1 / 12)


@pytest.mark.parametrize(
    ("f", "lower", "upper"),
    [
        (x**THIRD * (1 - x) ** THIRD / (1 - 2 * x) ** 2, 0, 1),
        (x ** R(-4, 3) * (1 - x) ** THIRD * exp(x), 0, 1),
        (log(x) / (x - 2), 1, 3),
        (exp(x) * erfc(-x), -oo, oo),
        (erf(x), 0, oo),
    ],
    ids=str,
)
def test_a_divergent_integral_has_no_value(f, lower, upper):
    assert over(f, lower, upper).condition == sp.false


def test_many_observations_leave_the_integral_standing():
    assert not over(x ** R(30001, 2) * exp(-5000 * x) / (1 + x) ** THIRD, 0, oo).closed


def test_a_search_that_runs_out_of_work_leaves_the_integral_standing(monkeypatch):
    monkeypatch.setattr(integration, "PLAIN", PLAIN._replace(most_work=1))
    assert closed_form(exp(-(x**3)), x, Domain({x: POSITIVE_REALS})) is None


def test_a_search_that_fails_takes_little_work(monkeypatch):
    """A moment of the Gompertz-Makeham law. Its logarithms once forked on the sign of log(a/b)."""
    efforts = []

    def recorded(reach):
        efforts.append(Effort(reach))
        return efforts[-1]

    monkeypatch.setattr(integration, "Effort", recorded)
    result = over(x * (c + a * exp(b * x)) * exp(b * x - c * x - a * exp(b * x) / b), 0, oo)
    assert not result.closed and result.condition == sp.true
    assert sum(effort.spent for effort in efforts) < 1000
