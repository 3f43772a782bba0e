"""Sums over whole numbers, recognised by the ratio of one term to the next."""

from collections.abc import Callable
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import (
    Powers,
    flat,
    gamma,
    normal,
    powers,
    separate,
    without_kinks,
)
from symprior.calculus.algebra.recurrences import compare, terms
from symprior.calculus.algebra.rounding import unrounded
from symprior.calculus.equations.solving import crossings, switches
from symprior.calculus.integrals.abel import abel_series
from symprior.calculus.integrals.kernels import Found, Kernel
from symprior.calculus.integrals.methods import NO_METHOD, Rule, WrittenOut, together
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import bare, build, coefficients, linear, power, substitute
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.special.additions import ZetaDerivative

_SHORT = 60  # a sum of this many terms may be written out


def summed(f: Expr, k: Symbol, domain: Domain) -> Found | None:
    where = domain[k]
    count = bare(where.length) + 1
    if count.is_Integer and count <= 3:
        return _written_out(f, k, where, domain)
    f = without_kinks(unrounded(f, [k], domain), domain)
    if switches(f, k):
        found = _by_pieces(f, k, domain)
        short = count.is_Integer and count <= _SHORT
        return found or (_written_out(f, k, where, domain) if short else None)
    if count.is_Integer and count <= _SHORT and (free(f) <= {k} or count <= 8):
        return _written_out(f, k, where, domain)
    found = _by_recognition(f, k, domain)
    return found or (
        _written_out(f, k, where, domain) if count.is_Integer and count <= _SHORT else None
    )


def _written_out(f: Expr, k: Symbol, where: Range, domain: Domain) -> Found:
    points = [where.lower + j for j in range(int(bare(where.length)) + 1)]
    value = sp.Add(*(without_kinks(substitute(f, {k: point}), domain) for point in points))
    return Found(value, WrittenOut(k, tuple(points)))


def _by_pieces(f: Expr, k: Symbol, domain: Domain) -> Found | None:
    where, cuts = domain[k], _cuts(switches(f, k)[0], k, domain)
    if cuts is None:
        return None
    edges = [e for c in cuts for e in ([c - 1, c] if domain.is_integer(c) else [sp.floor(c)])]
    edges = list(dict.fromkeys(edges))
    inner = [
        e
        for e in edges
        if compare(e, where.lower - 1, domain) >= 0 and compare(e, where.upper, domain) <= 0
    ]
    parts = []
    for a, b in pairwise([where.lower - 1, *inner, where.upper]):
        piece = domain.with_ranges({k: Range(a + 1, b, True)})
        if a != b and a + 1 != b and without_kinks(f, piece) == f:
            return None
        if a != b:
            parts.append(
                summed(f, k, piece)
                or Found(piece[k].total(without_kinks(f, piece), k), Rule.PIECE_LEFT_OPEN)
            )
    return combined([(S.One, part) for part in parts])


def _cuts(switch: Expr, k: Symbol, domain: Domain) -> list[Expr] | None:
    """Where the switch may change its sign, in order, if those are numbers or whole."""
    if line := linear(switch, k):
        cut = bare(-line[0] / line[1])
        return [cut] if cut.is_number or domain.is_integer(cut) else None
    if free(switch) != {k}:
        return None
    around = Range(domain[k].lower - S.Half, domain[k].upper + S.Half)
    try:
        return crossings(switch, k, domain.with_ranges({k: around}))
    except UndecidedError:
        return None


def combined(parts: list[tuple[Expr, Found]]) -> Found:
    """Σ weight · part."""
    methods = [part.method for _, part in parts if part.value != 0 or len(parts) == 1]
    return Found(
        sp.Add(*(weight * part.value for weight, part in parts)),
        together(methods),
        sp.And(*(part.enough for _, part in parts)),
        sp.And(*(part.needs for _, part in parts)),
    )


def _by_recognition(f: Expr, k: Symbol, domain: Domain) -> Found | None:
    if f == 0:
        return Found(S.Zero, NO_METHOD)
    # Polynomial factors are set aside, so that what is left is one hypergeometric term.
    groups: dict[Expr, Expr] = {}
    for monomial, coefficient in terms(f, [k], domain).items():
        exponents = dict(powers(monomial, domain).exponents)
        for base in sorted(
            (b for b in exponents if b.is_Add or b == k), key=lambda b: b.as_coeff_Add()[0]
        ):
            if (
                exponents[base] == -1 and exponents.get(gamma(base)) == -1
            ):  # 1/((k + 1) k!) is 1/(k + 1)!
                del exponents[base], exponents[gamma(base)]
                exponents[gamma(base + 1)] = exponents.get(gamma(base + 1), S.Zero) - 1
        degree = exponents.get(k, S.Zero)
        if degree.is_Integer and degree > 0:
            coefficient *= k ** exponents.pop(k)
        core = Powers(S.One, exponents).expr
        groups[core] = groups.get(core, S.Zero) + coefficient
    parts = []
    for core, polynomial in groups.items():
        weights = coefficients(polynomial, k)
        assert weights is not None
        rules = (_power_sum, _hypergeometric, abel_series)
        found = next((r for rule in rules if (r := rule(core, weights, k, domain))), None)
        if found is None:
            return None
        parts.append((S.One, found))
    return combined(parts)


def _power_sum(core: Expr, weights: list[Expr], k: Symbol, domain: Domain) -> Found | None:
    """Σ k^(-s) log^j k: Faulhaber's polynomials, or the zeta function."""
    where, kernel = domain[k], Kernel.of(core, k, domain)
    if core == 1 and not (where.lower.is_infinite or where.upper.is_infinite):
        ends = ((1, where.upper + 1), (-1, where.lower))
        return Found(
            sp.Add(
                *(
                    way * w * sp.bernoulli(n + 1, k).subs(k, end) / (n + 1)
                    for n, w in enumerate(weights)
                    for way, end in ends
                )
            ),
            Rule.SUM_OF_POWERS,
        )
    if (
        not kernel.only([k], [])
        or where.upper != sp.oo
        or not (where.lower.is_Integer and where.lower > 0)
    ):
        return None
    logs, value = kernel.logs.get(k, 0), S.Zero
    for n, weight in enumerate(weights):
        s = -kernel.exponent(k) - n
        if weight != 0 and s == 1:
            return None
        if where.lower > 6 and not logs:
            value += weight * build(sp.zeta, s, where.lower)
        elif weight != 0:
            whole = (-1) ** logs * ZetaDerivative(logs, s) if logs else build(sp.zeta, s)
            value += weight * (
                whole - sp.Add(*(substitute(core * k**n, {k: j}) for j in range(1, where.lower)))
            )
    return Found(value, Rule.ZETA_SERIES, needs=-kernel.exponent(k) - len(weights) > 0)


def _ratio(core: Expr, k: Symbol, domain: Domain) -> tuple[Expr, list[Expr], list[Expr]] | None:
    """(z, a, b) with term(k + 1)/term(k) = z Π(k + a)/Π(k + b)."""
    z, tops, bottoms = S.One, [], []
    for base, exponent in separate(powers(core, domain), [k])[1].exponents.items():
        if k not in free(base):
            line = linear(exponent, k)
            if not line:
                return None
            z *= power(base, line[1])
            continue
        line = linear(base.args[0] if isinstance(base, sp.gamma) else base, k)
        if not line or not exponent.is_Integer:
            return None
        start, slope = flat(line[0] / line[1], domain), line[1]
        if not isinstance(base, sp.gamma):
            rising, falling = [start + 1], [start]
        elif slope.is_Integer:
            shifts = [
                start + sp.Rational(j, slope)
                for j in (range(slope) if slope > 0 else range(slope, 0))
            ]
            rising, falling = (shifts, []) if slope > 0 else ([], shifts)
            z *= slope ** (slope * exponent)
        else:
            return None
        tops += (rising if exponent > 0 else falling) * abs(exponent)
        bottoms += (falling if exponent > 0 else rising) * abs(exponent)
    for shared in list(tops):
        if shared in bottoms:
            tops.remove(shared)
            bottoms.remove(shared)
    return normal(z, domain), tops, bottoms


def _hypergeometric(core: Expr, weights: list[Expr], k: Symbol, domain: Domain) -> Found | None:
    where, ratio = domain[k], _ratio(core, k, domain)
    if ratio is None or where.lower.is_infinite:
        return None
    z, tops, bottoms = ratio

    def term(at: Expr) -> Expr:
        return sp.Add(*(w * at**n for n, w in enumerate(weights))) * substitute(core, {k: at})

    def series(start: Expr) -> Found | None:
        """The sum from `start` on, where the bottom parameter 1 makes the m! of the series."""
        a, b = [flat(t + start, domain) for t in tops], [flat(t + start, domain) for t in bottoms]
        a, b = (a, [t for j, t in enumerate(b) if j != b.index(1)]) if 1 in b else ([*a, S.One], b)
        m = sp.Dummy("m")
        shifted = sp.Add(*(w * (m + start) ** n for n, w in enumerate(weights)))
        values, parts = [shifted.subs(m, j) for j in range(len(weights))], []
        for j in range(
            len(weights)
        ):  # Newton's series: each m(m-1)...(m-j+1) shifts the parameters
            found = _closed_form([t + j for t in a], [t + j for t in b], z, domain)
            if found is None:
                return None
            scale = (
                z**j
                * sp.Mul(*(t + i for t in a for i in range(j)))
                / sp.Mul(*(t + i for t in b for i in range(j)))
            )
            parts.append(
                (
                    sp.expand(values[0]) / sp.factorial(j) * scale * substitute(core, {k: start}),
                    found,
                )
            )
            values = [later - earlier for earlier, later in pairwise(values)]
        return combined(parts)

    # A series that begins a few terms earlier, or ends a few terms later, is corrected by those.
    earlier = [where.lower + t - 1 for t in bottoms]
    starts = [where.lower - j for j in earlier if j.is_Integer and 0 <= j <= _SHORT]
    later = [j for t in tops if (j := flat(-t - where.upper, domain)).is_Integer and 0 <= j <= 8]
    for start in [*starts, where.lower]:
        extra = [term(start + j) for j in range(where.lower - start)]
        if (
            any(t.has(S.ComplexInfinity, S.NaN) for t in (*extra, substitute(core, {k: start})))
            or substitute(core, {k: start}) == 0
        ):
            continue
        found = series(start)
        if found is None:
            continue
        if later or where.upper == sp.oo:
            extra += [term(where.upper + 1 + j) for j in range(min(later, default=0))]
            return Found(
                found.value - sp.Add(*extra),
                found.method,
                S.true if later else found.enough,
                S.true if later else found.needs,
            )
        if not tops and not bottoms and (rest := series(where.upper + 1)):
            return Found(found.value - rest.value, found.method)
    return None


def _closed_form(a: list[Expr], b: list[Expr], z: Expr, domain: Domain) -> Found | None:
    """Σ Π(a)_m / Π(b)_m · z^m/m!."""
    for shared in [t for t in a if t in b][:1]:
        return _closed_form(
            [t for j, t in enumerate(a) if j != a.index(shared)],
            [t for j, t in enumerate(b) if j != b.index(shared)],
            z,
            domain,
        )
    rule = _SERIES.get((len(a), len(b)))
    return rule(a, b, z, domain) if rule else None


def _binomial_series(a: list[Expr], b: list[Expr], z: Expr, domain: Domain) -> Found | None:
    if z == 1:
        return None
    if a[0] == 1:
        rule = Rule.GEOMETRIC_SERIES
    elif domain.nonnegative(-z):
        rule = Rule.BINOMIAL_THEOREM
    else:
        rule = Rule.NEGATIVE_BINOMIAL_SERIES
    return Found(power(1 - z, -a[0]), rule, needs=(z < 1) & (z > -1))


def _gauss_series(a: list[Expr], b: list[Expr], z: Expr, domain: Domain) -> Found | None:
    (p, q), (c,) = a, b
    if z == 1:
        for n, other in ((-p, q), (-q, p)):
            if domain.is_integer(n) and domain.nonnegative(n + 8) and not domain.positive(-n):
                # (c - q)_n / (c)_n, turned round if need be so that each Γ has a positive argument
                def rising(t: Expr, n: Expr = n) -> Expr:
                    if domain.nonnegative(t):
                        return gamma(t + n) / gamma(t)
                    return gamma(1 - t) / gamma(1 - t - n)

                if domain.nonnegative(c - other) == domain.nonnegative(c):
                    return Found(rising(c - other) / rising(c), Rule.VANDERMONDE_IDENTITY)
                return None
        return Found(
            gamma(c) * gamma(c - p - q) / (gamma(c - p) * gamma(c - q)),
            Rule.GAUSS_SUM,
            needs=c - p - q > 0,
        )
    if p == q and c == p + 1 and p.is_Integer and p > 0:
        w = sp.Dummy("w")  # the derivatives of 2F1(1, 1; 2; w) = -log(1 - w)/w
        value = (-sp.log(1 - w) / w).diff(w, p - 1) * p / sp.factorial(p - 1)
        return Found(value.subs(w, z), Rule.LOGARITHMIC_SERIES, needs=(z < 1) & (z > -1))
    return None


def _bessel_series(a: list[Expr], b: list[Expr], z: Expr, domain: Domain) -> Found | None:
    if not domain.positive(z):
        return None
    return Found(
        gamma(b[0]) * power(z, (1 - b[0]) / 2) * sp.besseli(b[0] - 1, 2 * sp.sqrt(z)),
        Rule.BESSEL_SERIES,
    )


def _incomplete_exponential(a: list[Expr], b: list[Expr], z: Expr, domain: Domain) -> Found | None:
    if a[0] != 1 or not domain.positive(z) or not domain.positive(b[0] - 1):
        return None
    value = (b[0] - 1) * power(z, 1 - b[0]) * sp.exp(z) * build(sp.lowergamma, b[0] - 1, z)
    return Found(value, Rule.EXPONENTIAL_TAIL)


_SERIES: dict[tuple[int, int], Callable[..., Found | None]] = {
    (0, 0): lambda a, b, z, domain: Found(build(sp.exp, z), Rule.EXPONENTIAL_SERIES),
    (1, 0): _binomial_series,
    (2, 1): _gauss_series,
    (0, 1): _bessel_series,
    (1, 1): _incomplete_exponential,
}
