"""Sums recognised by the ratio of one term to the next.

A product of powers cᵏ, of linear factors, and of Γ at whole multiples of k plus a constant has

    term(k + 1)/term(k) = z Π(k + a)/Π(k + b).

Counted from a start at which some b is 1, its sum is the first term times the series

    F(a; b; z) = Σ Π(a)_m/Π(b)_m · zᵐ/m!

in the other b. So the numbers of upper and lower parameters tell which formula may apply:

    ₀F₀(z)            = e^z
    ₁F₀(a; z)         = (1 - z)^(-a)
    ₀F₁(b; z)         = Γ(b) z^((1-b)/2) I_(b-1)(2√z)
    ₁F₁(1; b; z)      = (b - 1) z^(1-b) e^z γ(b - 1, z)
    ₂F₁(p, q; c; 1)   = Γ(c) Γ(c - p - q)/(Γ(c - p) Γ(c - q))      Gauss
    ₂F₁(-n, q; c; 1)  = (c - q)_n/(c)_n                            Vandermonde
    ₂F₁(1, 1; 2; z)   = -log(1 - z)/z,   and its derivatives

A polynomial weight is written as Newton's series Σ Δʲw(0) C(m, j), and the factor C(m, j) raises
each parameter by j. A series that begins a few terms earlier than the sum, or ends a few terms
later, is corrected by those. To add a series, write its rule and list it in `_SERIES`.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_undefined
from symprior.calculus.algebra.normal_form import flat, gamma, normal, powers
from symprior.calculus.algebra.products import separate
from symprior.calculus.integrals.kernels import Found, combined
from symprior.calculus.integrals.methods import Rule
from symprior.calculus.integrals.summands import Summand
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import linear
from symprior.core.records import record

_MOST_EARLIER = 60  # terms of the series that may come before those of the sum
_MOST_LATER = 8  # and after them
_MOST_RAISED = 8  # the degree of a weight for which a series is still seen to end


@record
class _Parameters:
    """Of a ratio z Π(k + top)/Π(k + bottom), or of the series F(tops; bottoms; z)."""

    tops: list[Expr]
    bottoms: list[Expr]
    z: Expr

    def cancelled(self) -> "_Parameters":
        tops, bottoms = list(self.tops), list(self.bottoms)
        for top in self.tops:
            if top in bottoms:
                tops.remove(top)
                bottoms.remove(top)
        return _Parameters(tops, bottoms, self.z)

    def raised(self, j: int) -> "_Parameters":
        return _Parameters([a + j for a in self.tops], [b + j for b in self.bottoms], self.z)

    def weight(self, j: int) -> Expr:
        """zʲ Π(a)_j/Π(b)_j."""
        above = sp.Mul(*(a + i for a in self.tops for i in range(j)))
        below = sp.Mul(*(b + i for b in self.bottoms for i in range(j)))
        return self.z**j * above / below


def hypergeometric_sum(summand: Summand, domain: Domain) -> Found | None:
    where = domain[summand.k]
    ratio = _term_ratio(summand.core, summand.k, domain)
    if ratio is None or where.lower.is_infinite:
        return None
    # The series ends by itself where a top factor vanishes.
    gaps = [flat(-top - where.upper, domain) for top in ratio.tops]
    later = min((gap for gap in gaps if gap.is_Integer and 0 <= gap <= _MOST_LATER), default=None)
    for start, extra in _starts(summand, ratio, where.lower):
        series = _series_from(start, summand, ratio, domain)
        if series is None:
            continue
        if later is not None:
            extra += [summand.at(where.upper + 1 + j) for j in range(later)]
            return Found(series.value - sp.Add(*extra), series.method)
        if where.upper == sp.oo:
            return replace(series, value=series.value - sp.Add(*extra))
        if not ratio.tops and not ratio.bottoms:  # a geometric sum is a difference of two tails
            tail = _series_from(where.upper + 1, summand, ratio, domain)
            if tail is not None:
                return Found(series.value - tail.value, series.method)
    return None


def _term_ratio(core: Expr, k: Symbol, domain: Domain) -> _Parameters | None:
    _, varying = separate(powers(core, domain), [k])
    z = S.One
    tops: list[Expr] = []
    bottoms: list[Expr] = []
    for base, exponent in varying.exponents.items():
        ratio = _ratio_of_factor(base, exponent, k, domain)
        if ratio is None:
            return None
        z *= ratio.z
        tops += ratio.tops
        bottoms += ratio.bottoms
    return _Parameters(tops, bottoms, normal(z, domain)).cancelled()


def _ratio_of_factor(base: Expr, exponent: Expr, k: Symbol, domain: Domain) -> _Parameters | None:
    if k not in free(base):
        line = linear(exponent, k)
        if line is None:
            return None
        _, slope = line
        return _Parameters([], [], power(base, slope))
    line = linear(base.args[0] if isinstance(base, sp.gamma) else base, k)
    if line is None or not exponent.is_Integer:
        return None
    intercept, slope = line
    start = flat(intercept / slope, domain)
    if not isinstance(base, sp.gamma):
        return _to_the_power([start + 1], [start], S.One, exponent)
    if not slope.is_Integer:
        return None
    # Γ(u + s)/Γ(u) is u (u + 1) ... (u + s - 1), or 1/((u + s) ... (u - 1)) for s < 0.
    tops = [start + sp.Rational(j, slope) for j in range(slope)]
    bottoms = [start + sp.Rational(j, slope) for j in range(slope, 0)]
    return _to_the_power(tops, bottoms, slope**slope, exponent)


def _to_the_power(tops: list[Expr], bottoms: list[Expr], z: Expr, n: Expr) -> _Parameters:
    if n < 0:
        tops, bottoms = bottoms, tops
    return _Parameters(tops * abs(n), bottoms * abs(n), z**n)


def _starts(summand: Summand, ratio: _Parameters, lower: Expr) -> Iterator[tuple[Expr, list[Expr]]]:
    """Where the series may begin, each with its terms before the sum's first."""
    leads = [lower + bottom - 1 for bottom in ratio.bottoms]
    starts = [lower - j for j in leads if j.is_Integer and 0 <= j <= _MOST_EARLIER]
    for start in [*starts, lower]:
        extra = [summand.at(start + j) for j in range(lower - start)]
        first = substitute(summand.core, {summand.k: start})
        if first != 0 and not any(map(is_undefined, (*extra, first))):
            yield start, extra


def _series_from(start: Expr, summand: Summand, ratio: _Parameters, domain: Domain) -> Found | None:
    """The sum from `start` on, where the bottom parameter 1 makes the m! of the series."""
    tops = [flat(top + start, domain) for top in ratio.tops]
    bottoms = [flat(bottom + start, domain) for bottom in ratio.bottoms]
    if 1 in bottoms:
        bottoms.remove(1)
    else:
        tops.append(S.One)
    series = _Parameters(tops, bottoms, ratio.z)
    first = substitute(summand.core, {summand.k: start})
    differences = [summand.weight_at(start + m) for m in range(len(summand.weights))]
    parts = []
    for j in range(len(differences)):
        part = _closed_form(series.raised(j).cancelled(), domain)
        if part is None:
            return None
        parts.append((sp.expand(differences[0]) / sp.factorial(j) * series.weight(j) * first, part))
        differences = [later - earlier for earlier, later in pairwise(differences)]
    return combined(parts)


def _closed_form(series: _Parameters, domain: Domain) -> Found | None:
    rule = _SERIES.get((len(series.tops), len(series.bottoms)))
    if rule is None:
        return None
    return rule(*series.tops, *series.bottoms, series.z, domain)


def _exponential_series(z: Expr, domain: Domain) -> Found:
    return Found(build(sp.exp, z), Rule.EXPONENTIAL_SERIES)


def _binomial_series(a: Expr, z: Expr, domain: Domain) -> Found | None:
    if z == 1:
        return None
    if a == 1:
        rule = Rule.GEOMETRIC_SERIES
    elif domain.nonnegative(-z):
        rule = Rule.BINOMIAL_THEOREM
    else:
        rule = Rule.NEGATIVE_BINOMIAL_SERIES
    return Found(power(1 - z, -a), rule, needs=(z < 1) & (z > -1))


def _bessel_series(b: Expr, z: Expr, domain: Domain) -> Found | None:
    if not domain.positive(z):
        return None
    value = gamma(b) * power(z, (1 - b) / 2) * sp.besseli(b - 1, 2 * sp.sqrt(z))
    return Found(value, Rule.BESSEL_SERIES)


def _exponential_tail(a: Expr, b: Expr, z: Expr, domain: Domain) -> Found | None:
    if a != 1 or not domain.positive(z) or not domain.positive(b - 1):
        return None
    value = (b - 1) * power(z, 1 - b) * sp.exp(z) * build(sp.lowergamma, b - 1, z)
    return Found(value, Rule.EXPONENTIAL_TAIL)


def _gauss_series(p: Expr, q: Expr, c: Expr, z: Expr, domain: Domain) -> Found | None:
    if z != 1:
        return _logarithmic_series(p, q, c, z)
    for n, other in ((-p, q), (-q, p)):
        # Newton's series may have taken a count n a few steps below zero, where its weight is 0.
        if (
            domain.is_integer(n)
            and domain.nonnegative(n + _MOST_RAISED)
            and not domain.positive(-n)
        ):
            return _vandermonde(n, other, c, domain)
    value = gamma(c) * gamma(c - p - q) / (gamma(c - p) * gamma(c - q))
    return Found(value, Rule.GAUSS_SUM, needs=c - p - q > 0)


def _vandermonde(n: Expr, q: Expr, c: Expr, domain: Domain) -> Found | None:
    def rising(t: Expr) -> Expr:
        """(t)_n, or (-1)ⁿ (t)_n if it takes that for each Γ to have a positive argument."""
        if domain.nonnegative(t):
            return gamma(t + n) / gamma(t)
        return gamma(1 - t) / gamma(1 - t - n)

    if domain.nonnegative(c - q) != domain.nonnegative(c):
        return None
    return Found(rising(c - q) / rising(c), Rule.VANDERMONDE_IDENTITY)


def _logarithmic_series(p: Expr, q: Expr, c: Expr, z: Expr) -> Found | None:
    if not (p == q and c == p + 1 and p.is_Integer and p > 0):
        return None
    w = sp.Dummy("w")
    value = (-sp.log(1 - w) / w).diff(w, p - 1) * p / sp.factorial(p - 1)
    return Found(value.subs(w, z), Rule.LOGARITHMIC_SERIES, needs=(z < 1) & (z > -1))


# By the numbers of upper and lower parameters. A rule takes those, z and the domain.
_SERIES: dict[tuple[int, int], Callable[..., Found | None]] = {
    (0, 0): _exponential_series,
    (1, 0): _binomial_series,
    (0, 1): _bessel_series,
    (1, 1): _exponential_tail,
    (2, 1): _gauss_series,
}
