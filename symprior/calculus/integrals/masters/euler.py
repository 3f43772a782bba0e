"""Master integrals of three factors, which are Euler's for the hypergeometric functions.

    ∫ t^(a-1) (1 - t)^(b-1) e^(zt)         over (0, 1) = B(a, b) ₁F₁(a; a + b; z)
    ∫ t^(a-1) (1 - t)^(b-1) (1 - zt)^(-c)  over (0, 1) = B(a, b) ₂F₁(c, a; a + b; z),  z < 1
    ∫ t^(a-1) (1 + t)^e e^(-zt)            over (0, ∞) = Γ(a) U(a, a + e + 1, z),      z > 0

Each `needs` its own convergence, so no term is continued to where its function has no integral.
Where the function is a plainer one in disguise, that is given.
"""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.normal_form import flat, normal
from symprior.calculus.integrals.kernels import Found, Kernel
from symprior.calculus.integrals.masters.formulas import all_positive
from symprior.calculus.integrals.methods import Rule
from symprior.core.building import bare, build, power, substitute
from symprior.core.domain import Domain
from symprior.core.parts import linear
from symprior.special.additions import Hyp1F1, Hyp2F1, HyperU

_MOST_TERMS = 4  # of a polynomial that stands for a hypergeometric function
_HIGHEST_RECURRED = 8  # power that is reached by a recurrence


def kummer_integral(k: Kernel) -> Found | None:
    """The beta integral with a factor e^(rx). In t = (x - l)/(u - l), z is r(u - l)."""
    if k.where.length.is_infinite or not k.rates:
        return None
    left, right = _vanishing_at_ends(k)
    if not k.only([left, right], [k.x], logs=False):
        return None
    a, b = k.exponent(left) + 1, k.exponent(right) + 1
    rate = k.rate(k.x)
    mean = _kummer(a, a + b, rate * k.where.length, k.domain)
    value = _beta_integral(k, left, right) * build(sp.exp, rate * k.lower) * mean
    return Found(value, Rule.KUMMER_INTEGRAL, needs=all_positive(a, b))


def gauss_integral(k: Kernel) -> Found | None:
    """The beta integral with a power of a third line L, which is L(l) (1 - zt)."""
    if k.where.length.is_infinite or k.rates or k.logs:
        return None
    left, right = _vanishing_at_ends(k)
    lines = _other_lines(k, left, right)
    if len(lines) != 1:
        return None
    (line,) = lines
    first, last = (substitute(line, {k.x: end}) for _, end in k.ends)
    a, b, e = k.exponent(left) + 1, k.exponent(right) + 1, k.exponent(line)
    mean = _gauss(-e, a, a + b, 1 - last / first, k.domain)
    value = _beta_integral(k, left, right) * power(first, e) * mean
    return Found(value, Rule.EULER_INTEGRAL, needs=all_positive(a, b, first, last))


def gauss_prime_integral(k: Kernel) -> Found | None:
    """With b = -a - e - f, and x measured from the lower end,

    ∫ x^(a-1) (1 + rx)^e (1 + sx)^f over (0, ∞) = B(a, b) r^(-a) ₂F₁(-f, a; a + b; 1 - s/r).
    """
    if k.lower.is_infinite or k.upper != sp.oo or k.rates or k.logs:
        return None
    left = k.vanishing(k.lower, k.x - k.lower)
    lines = _other_lines(k, left)
    if len(lines) != 2:
        return None
    starts = [substitute(line, {k.x: k.lower}) for line in lines]
    r, s = (k.slope(line) / start for line, start in zip(lines, starts, strict=True))
    e, f = map(k.exponent, lines)
    if k.domain.positive(s - r):  # so that the argument lies in (0, 1)
        (r, e), (s, f) = (s, f), (r, e)
    a = k.exponent(left) + 1
    b = flat(-a - e - f, k.domain)
    scales = [power(start, k.exponent(line)) for line, start in zip(lines, starts, strict=True)]
    constant = sp.Mul(*scales, power(k.slope(left), a - 1), power(r, -a))
    value = constant * build(sp.beta, a, b) * _gauss(-f, a, a + b, 1 - s / r, k.domain)
    return Found(value, Rule.EULER_INTEGRAL, needs=all_positive(a, b, r, s, *starts))


def tricomi_integral(k: Kernel) -> Found | None:
    """The gamma integral with a power of a second line L, which is L(l) (1 + t)."""
    if k.lower.is_infinite or k.upper != sp.oo or not k.rates:
        return None
    left = k.vanishing(k.lower, k.x - k.lower)
    lines = _other_lines(k, left)
    if len(lines) != 1 or not k.only([left, *lines], [k.x], logs=False):
        return None
    (line,) = lines
    a, e, rate = k.exponent(left) + 1, k.exponent(line), -k.rate(k.x)
    if not k.domain.nonnegative(rate) or k.domain.sign(rate) == 0:  # it forks, if 0 is possible
        return None
    start = substitute(line, {k.x: k.lower})
    unit = start / k.slope(line)
    constant = power(k.slope(left), a - 1) * power(start, e) * power(unit, a)
    value = constant * build(sp.exp, -rate * k.lower) * _tricomi(a, e, rate * unit, k.domain)
    return Found(value, Rule.TRICOMI_INTEGRAL, needs=all_positive(a, start, unit))


def reflected_bessel_integral(k: Kernel) -> Found | None:
    """∫ x^(p-1) (c + x)^(-m) e^(-ax - b/x) over (0, ∞), where c² = b/a and 2p - m is whole.

    Put x = c r². All but r^(2p-m) is unchanged by r → 1/r, so that may give way to its mean with
    r^(m-2p), which is Chebyshev's T(s/2) in s = r + 1/r. With s² = 4(1 + t),

        it is 4 c^(p-m) e^(-2ac) ∫ T(s/2) s^(-m-1) t^(-1/2) e^(-4act) dt over (0, ∞).
    """
    factor = k.other_line()
    if factor is None or not k.is_over_positives or len(k.rates) != 2:
        return None
    line, intercept, slope = factor
    if not k.only([k.x, line], [k.x, 1 / k.x], logs=False):
        return None
    p, m = k.exponent(k.x) + 1, -k.exponent(line)
    a, b, c = -k.rate(k.x), -k.rate(1 / k.x), intercept / slope
    degree = flat(2 * p - m, k.domain)
    if not (degree.is_Integer and abs(degree) <= _HIGHEST_RECURRED):
        return None
    if not (all(map(k.domain.positive, (a, c, slope))) and is_zero(a * c**2 - b, k.domain)):
        return None
    chebyshev = sp.chebyshevt_poly(abs(degree), polys=True)
    terms = (
        weight * _tricomi(S.Half, (j - m - 1) / 2, 4 * a * c, k.domain)
        for (j,), weight in chebyshev.terms()
    )
    constant = 2 * power(2 * slope, -m) * power(c, p - m) * build(sp.exp, -2 * a * c)
    return Found(constant * sp.Add(*terms), Rule.RECIPROCAL_SYMMETRY)


def _vanishing_at_ends(k: Kernel) -> tuple[Expr, Expr]:
    return k.vanishing(k.lower, k.x - k.lower), k.vanishing(k.upper, k.upper - k.x)


def _other_lines(k: Kernel, *known: Expr) -> list[Expr]:
    """The other bases, if all of them are straight lines."""
    others = [base for base in k.bases if base not in known]
    return others if all(linear(base, k.x) for base in others) else []


def _beta_integral(k: Kernel, left: Expr, right: Expr) -> Expr:
    """Of the two lines that vanish at the ends."""
    a, b = k.exponent(left) + 1, k.exponent(right) + 1
    slopes = power(k.slope(left), a - 1) * power(-k.slope(right), b - 1)
    return build(sp.beta, a, b) * slopes * power(k.where.length, a + b - 1)


def _kummer(a: Expr, b: Expr, z: Expr, domain: Domain) -> Expr:
    a, b, z = flat(a, domain), flat(b, domain), normal(z, domain)
    if (a, b) == (S.Half, 1):
        return build(sp.exp, z / 2) * sp.besseli(0, z / 2)
    if (a, b) == (S.Half, 3 * S.Half) and domain.positive(z):
        return sp.sqrt(sp.pi / z) * sp.erfi(sp.sqrt(z)) / 2
    return build(Hyp1F1, a, b, z)


def _gauss(a: Expr, b: Expr, c: Expr, z: Expr, domain: Domain) -> Expr:
    """By Pfaff, ₂F₁(a, b; c; z) = (1 - z)^(-b) ₂F₁(c - a, b; c; z/(z - 1)) and that may end."""
    a, b, c, z = flat(a, domain), flat(b, domain), flat(c, domain), normal(z, domain)
    for first, second in ((a, b), (b, a)):
        n = flat(first - c, domain)
        if n.is_Integer and 0 <= n < _MOST_TERMS:
            terms = (
                sp.binomial(n, j) * _rising(second, j) / _rising(c, j) * (z / (1 - z)) ** j
                for j in range(n + 1)
            )
            return power(1 - z, -second) * sp.Add(*terms)
    return build(Hyp2F1, a, b, c, z)


def _rising(a: Expr, count: int) -> Expr:
    return sp.Mul(*(a + j for j in range(count)))


def _tricomi(a: Expr, e: Expr, z: Expr, domain: Domain) -> Expr:
    """J(e) = ∫ t^(a-1) (1 + t)^e e^(-zt) over (0, ∞).

    J(0) is a gamma integral, and J(-1) = Γ(a) eᶻ Γ(1 - a, z). The derivative of
    tᵃ (1 + t)^e e^(-zt) has the integral 0, so z J(e + 1) = (a + e + z) J(e) - e J(e - 1).
    """
    a, e, z = flat(a, domain), flat(e, domain), normal(z, domain)
    gamma = build(sp.gamma, a)
    if (a, e) == (S.Half, -S.Half):
        return build(sp.exp, z / 2) * sp.besselk(0, z / 2)
    is_short = e in (0, -1) or (e.is_Integer and abs(e) <= _HIGHEST_RECURRED and 2 * a in (1, 3, 5))
    if not is_short or (bare(a).is_Rational and bare(a) > _HIGHEST_RECURRED):
        return gamma * build(HyperU, a, a + e + 1, z)
    j = {0: gamma * power(z, -a), -1: gamma * build(sp.exp, z) * build(sp.uppergamma, 1 - a, z)}
    for n in range(e):
        j[n + 1] = ((a + n + z) * j[n] - n * j[n - 1]) / z
    for n in range(-1, e, -1):
        j[n - 1] = ((a + n + z) * j[n] - z * j[n + 1]) / n
    return j[int(e)]
