"""Other forms for what would lose its digits in floats.

a quadratic               m² - 2my + y² + 1 is (m - y)² + 1
polygamma functions       aψ′(a) - 1 is its series in 1/a, where a is large
a quotient near 1         1 - 1/(1 + z) is z/(1 + z)
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import coefficients, linear, multiply_out, size, subexpressions

_BERNOULLI_TERMS = 12
_MOST_TERMS = 14  # of a series in 1/x
_NEGLIGIBLE = 1e-12
_THRESHOLDS = {1: 10_000, 2: 200, 3: 40}  # by the powers of x that cancel: five digits are lost
_LEAST_THRESHOLD = 20


def with_a_square(total: Expr, domain: Domain) -> Expr:
    """A polynomial with its square completed, if it is then no longer."""
    if not total.is_polynomial(*free(total)):
        return total
    for x in domain.ordered(free(total)):
        terms = coefficients(total, x)
        if terms and len(terms) == 3 and terms[1] != 0 and terms[2].is_Rational:
            constant, slope, bend = terms
            shift = multiply_out(slope / (2 * bend))
            rest = multiply_out(constant - bend * shift**2)
            if len(sp.Add.make_args(rest)) <= len(sp.Add.make_args(constant)):
                square = sp.Mul(bend, (x + shift) ** 2)
                if domain.nonnegative(bend * rest) and size(square + rest) <= size(total) + 2:
                    return square + rest
    return total


class FarSeries(NamedTuple):
    """Σ cₖ/x^(order + k), where x exceeds the threshold."""

    x: Symbol
    threshold: int
    order: int
    coefficients: list[sp.Rational]


def far_series(total: Expr, domain: Domain) -> FarSeries | None:
    """Of a sum in one symbol whose leading terms cancel as that grows."""
    calls = subexpressions(total, sp.polygamma)
    if not calls or len(free(total)) != 1:
        return None
    (x,) = free(total)
    lines = [linear(call.args[1], x) for call in calls]
    rise = all(line and line[1].is_Rational and line[1] > 0 for line in lines)
    orders = [call.args[0] for call in calls]
    if domain[x].upper != sp.oo or not rise or not all(m.is_Integer and m > 0 for m in orders):
        return None
    expanded = total.xreplace({call: _asymptotic(*call.args) for call in calls})
    if not all(atom == x or atom.is_Rational for atom in expanded.atoms()):
        return None
    if not expanded.is_rational_function(x):
        return None
    order, series = _in_reciprocals(expanded, x)
    terms = sp.Add.make_args(total)
    spelt = [t.xreplace({c: 1 / c.args[1] ** c.args[0] for c in calls}) for t in terms]
    lost = order - min(_in_reciprocals(term, x)[0] for term in spelt if term != 0)
    if lost < 1:
        return None
    threshold = _THRESHOLDS.get(lost, _LEAST_THRESHOLD)
    shares = [abs(c / series[0]) / threshold**k for k, c in enumerate(series)]
    count = max(k for k, share in enumerate(shares) if share > _NEGLIGIBLE) + 1
    return FarSeries(x, threshold, order, series[:count]) if count < _MOST_TERMS - 1 else None


def _asymptotic(m: sp.Integer, z: Expr) -> Expr:
    terms = [sp.factorial(m - 1) / z**m, sp.factorial(m) / (2 * z ** (m + 1))]
    for k in range(2, 2 * _BERNOULLI_TERMS + 1, 2):
        terms.append(sp.bernoulli(k) * sp.factorial(k + m - 1) / (sp.factorial(k) * z ** (k + m)))
    return (-1) ** (m + 1) * sp.Add(*terms)


def _in_reciprocals(rational: Expr, x: Symbol) -> tuple[int, list[sp.Rational]]:
    """By long division: the first power of 1/x, and the coefficients from there on."""
    quotient = sp.QQ.frac_field(x).from_sympy(rational)
    above, below = (sp.Poly(p.as_expr(), x) for p in (quotient.numer, quotient.denom))
    shift = max(0, below.degree() - above.degree()) + _MOST_TERMS
    whole = sp.quo(above * sp.Poly(x**shift, x), below, domain=sp.QQ)
    return below.degree() - above.degree(), whole.all_coeffs()[:_MOST_TERMS]


def over_one_denominator(total: Expr) -> Expr:
    if not total.is_Add or len(total.args) != 2:
        return total
    constant, rest = total.as_coeff_Add()
    above, below = sp.fraction(rest)
    if not (constant and below.is_Add):
        return total
    numerator = sp.expand_mul(constant * below + above, deep=False)
    return total if numerator.is_Add else numerator / below
