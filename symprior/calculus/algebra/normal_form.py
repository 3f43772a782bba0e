"""The normal form that every rule starts from: number · Π base^exponent, with irreducible bases.

A rule then sees the factors of a formula, and not how it was spelt. On 0 < p < 1, both
exp(y log(p/(1 - p)) + n log(1 - p)) and p^y (1 - p)^(n - y) are {p: y, 1 - p: n - y}.

The form is built from the leaves up, by identities that hold on the whole domain:

    a product     adds the exponents of equal bases
    a power       (ab)^c = a^c b^c, for a whole c, or for an a that cannot be negative
    a logarithm   log(a^c b) = c log a + log b, for an a that cannot be negative
    exp           exp(c log a + b) = a^c e^b
    a sum         is a polynomial in the powers that its terms hold, such as x, x^a and e^x. Their
                  common part is taken out, and the rest is factored over the rationals. Each
                  factor is turned so as to be positive, if the domain tells its sign.
    a call        has its arguments in normal form. Factorials and their kin are written in Γ.

Factors of unknown sign stay together under a power or a logarithm. So the form always has the
value of the expression, and the form 0 proves that it vanishes. Equal expressions need not have
equal forms: `recurrences` finds more of those.

`powers` gives the form as a `Powers`, `normal` as an expression, and `flat` as a sum of such.
"""

from itertools import combinations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.polys.rings import PolyElement

from symprior.calculus.algebra.kinks import resolve_kink
from symprior.calculus.algebra.polynomials import factored
from symprior.calculus.algebra.products import HIGHEST_COMPUTED, Powers, merged_terms, settled
from symprior.core.building import bare, build, by_definition, power
from symprior.core.domain import Domain, per_domain
from symprior.core.nodes import Node, Numeral, Shown, free
from symprior.core.parts import multiply_out
from symprior.core.signs import NEGATIVE, NONZERO
from symprior.special.record import Opened
from symprior.special.table import opened

AS_GAMMAS = opened(Opened.ALWAYS)  # the functions that it writes in Γ and ψ

_HIGHEST_EXPANDED = 12  # power of a sum that is multiplied out
_LARGEST_PRIME = 31  # that a number is split into
_LONG_NUMBER = 10**9  # it came from data, and not from a formula
_LONG_COEFFICIENT = 100  # it may have come from a decimal
_DECIMAL_PLACES = 60
_FINEST_ROOT = 4  # of a number, whose powers are taken for powers of one generator
_REFLECTED = (3, 4, 6)  # the denominators q at which sin(π/q) is a plain surd


@per_domain
def powers(expr: Expr, domain: Domain) -> Powers:
    product = _powers(expr, domain)
    if product.number == 0:
        return Powers(S.Zero)
    return product


def normal(expr: Expr, domain: Domain) -> Expr:
    return powers(expr, domain).expr


def flat(expr: Expr, domain: Domain) -> Expr:
    """The normal form of an exponent or an argument: a sum of products."""
    if expr.is_Atom:
        return bare(expr)
    return sp.Add(*(multiply_out(normal(t, domain)) for t in sp.Add.make_args(multiply_out(expr))))


def gamma(z: Expr) -> Expr:
    """Γ(z) as it stands among the bases of a normal form."""
    return build(sp.gamma, z)


def opened_angles(expr: Expr) -> Expr:
    """cos(x - μ) becomes cos x cos μ + sin x sin μ, which the normal form does not do unasked."""
    return expr.replace(
        lambda e: isinstance(e, sp.sin | sp.cos),
        lambda e: sp.expand_trig(e.func(sp.expand(e.args[0]))),
    )


def _powers(expr: Expr, domain: Domain) -> Powers:
    if expr.is_Number or isinstance(expr, Numeral):
        return Powers(bare(expr))
    if expr.is_Mul:
        return _of_product(expr, domain)
    if expr.is_Add:
        return _of_sum([powers(term, domain) for term in expr.args], domain)
    if isinstance(expr, sp.exp):
        return _exponential(flat(expr.exp, domain), domain)
    if expr.is_Pow:
        return _raised(powers(expr.base, domain), flat(expr.exp, domain), domain)
    if isinstance(expr, Shown):
        return powers(expr.body, domain)
    if not expr.args or isinstance(expr, Node | sp.Integral | sp.Sum):
        return Powers.single(expr)
    if expr.func in AS_GAMMAS:
        return powers(by_definition(expr), domain)
    if isinstance(expr, sp.Abs):
        inner = powers(expr.args[0], domain)
        sizes = ((_magnitude(b, domain), e) for b, e in inner.exponents.items())
        return Powers.of(abs(inner.number), sizes)
    plainer = _plainer_call(expr, domain)
    if plainer == expr:
        return Powers.single(expr)
    return powers(plainer, domain)


def _plainer_call(call: Expr, domain: Domain) -> Expr:
    if isinstance(call, sp.log):
        return _logarithm(powers(call.args[0], domain), domain)
    resolved = resolve_kink(call, domain)
    if resolved != call or isinstance(call, sp.Piecewise):
        return resolved
    return build(call.func, *(flat(a, domain) for a in call.args))


# Products.


def _of_product(expr: Expr, domain: Domain) -> Powers:
    product = Powers()
    for factor in expr.args:
        product *= powers(factor, domain)
    for base in [b for b in product.exponents if b.is_Mul]:  # √(-log y)/log y is -1/√(-log y)
        times = product.exponents.get(-base)
        if times is not None and times.is_Integer:
            product *= Powers(S.NegativeOne**times, {base: times, -base: -times})
    if expr.has(sp.gamma):
        return _reflected(product, domain)
    return product


def _reflected(product: Powers, domain: Domain) -> Powers:
    """By Γ(p) Γ(1 - p) = π/sin πp, so that Γ(1/4) Γ(3/4) is π√2."""
    arguments = {b: b.args[0] for b in product.exponents if isinstance(b, sp.gamma)}
    calls = [call for call, p in arguments.items() if p.is_Rational and p.q in _REFLECTED]
    for first, second in combinations(calls, 2):
        p, q = arguments[first], arguments[second]
        times = product.exponents[first]
        if (p + q).is_Integer and p + q > 0 and times == product.exponents[second] in (1, -1):
            value = sp.pi / sp.sin(sp.pi * p) * sp.rf(1 - p, p + q - 1)
            others = product * Powers(S.One, {first: -times, second: -times})
            return others * powers(value**times, domain)
    return product


# Powers and logarithms.


def _primes(number: Expr) -> dict[Expr, Expr]:
    """Numbers that arise from formulas have small factors. Those from data are best left whole."""
    if max(abs(number.p), number.q) < _LONG_NUMBER:
        primes = sp.factorrat(abs(number))
        if all(p <= _LARGEST_PRIME for p in primes):
            return {sp.Integer(p): sp.Integer(k) for p, k in primes.items()}
    return {abs(number): S.One}


def _magnitude(base: Expr, domain: Domain) -> Expr:
    if domain.nonnegative(base):
        return base
    return build(sp.Abs, base)


def _positive_part(product: Powers, domain: Domain) -> tuple[Powers, Expr]:
    """The factors that cannot be negative, and the product of the rest."""
    known = Powers(S.One, _primes(product.number))
    rest = sp.sign(product.number)
    for base, exponent in product.exponents.items():
        if domain.nonnegative(base) or not exponent.is_Integer:
            known *= Powers.single(base, exponent)
        elif exponent.is_even:
            known *= Powers.single(_magnitude(base, domain), exponent)
        else:
            rest *= base**exponent
    return known, rest


def _raised(product: Powers, exponent: Expr, domain: Domain) -> Powers:
    if product.number == 0 or not product.number.is_Rational:
        if domain.positive(exponent):
            return Powers(S.Zero)
        return Powers.single(power(product.expr, exponent))
    if exponent.is_Integer and (abs(exponent) <= HIGHEST_COMPUTED or abs(product.number) == 1):
        return settled(Powers(product.number**exponent) * product.scaled(exponent))
    known, rest = _positive_part(product, domain)
    raised = known.scaled(exponent) * Powers(S.One, {} if rest == 1 else {rest: exponent})
    if S.Exp1 in raised.exponents and any(e.has(sp.log) for e in raised.exponents.values()):
        others = {b: e for b, e in raised.exponents.items() if b is not S.Exp1}
        raised = Powers(S.One, others) * _exponential(raised.exponents[S.Exp1], domain)
    return settled(raised)


def _exponential(argument: Expr, domain: Domain) -> Powers:
    product = Powers()
    for term in sp.Add.make_args(argument):
        match [f for f in sp.Mul.make_args(term) if f.has(sp.log)]:
            case [sp.log() as log]:
                product *= _raised(powers(log.args[0], domain), term / log, domain)
            case _:
                product *= Powers.single(S.Exp1, term)
    return product


def _logarithm(product: Powers, domain: Domain) -> Expr:
    if not product.number.is_Rational or product.number == 0:
        return sp.log(product.expr)
    known, rest = _positive_part(product, domain)
    return sp.Add(sp.log(rest), *(e * sp.log(b) for b, e in known.exponents.items()))


# Sums.


class _Generator(NamedTuple):
    """base^unit, as a variable of a polynomial."""

    base: Expr
    unit: Expr


def _degrees(product: Powers) -> dict[_Generator, Expr]:
    """x^(2a + 1) has degree 2 in x^a, and degree 1 in x."""
    degrees = {}
    for base, exponent in product.exponents.items():
        for term in sp.Add.make_args(exponent):
            degree, unit = term.as_coeff_Mul()
            degrees[_Generator(base, unit)] = degree
    return degrees


def _of_sum(terms: list[Powers], domain: Domain) -> Powers:
    terms = [settled(t) for t in terms if t.number != 0]
    if not terms:
        return Powers(S.Zero)
    if len(terms) == 1:
        return terms[0]
    if not all(t.number.is_Rational for t in terms):
        return Powers.single(sp.Add(*(t.expr for t in terms)))
    common = _common_part(terms)
    inverse = common.scaled(S.NegativeOne)
    terms = [settled(t * inverse) for t in terms]
    if any(_expandable(t) is not None for t in terms):
        expanded = merged_terms(part for t in terms for part in _expanded(t, domain))
        return settled(common * _of_sum(expanded, domain))
    merged = merged_terms(terms)
    if len(merged) < len(terms):
        return settled(common * _of_sum(merged, domain))
    return settled(common * _of_polynomial(terms, domain))


def _common_part(terms: list[Powers]) -> Powers:
    """Each generator to its least degree, so that dividing by this also clears fractions."""
    rows = [_degrees(t) for t in terms]
    common = Powers()
    for generator in dict.fromkeys(g for row in rows for g in row):
        least = min(row.get(generator, S.Zero) for row in rows)
        common *= Powers.single(generator.base, least * generator.unit)
    return common


def _expandable(term: Powers) -> Expr | None:
    """A sum among the bases that is to be multiplied out."""
    for base, exponent in term.exponents.items():
        if base.is_Add and 1 <= exponent.as_coeff_Add()[0] <= _HIGHEST_EXPANDED:
            return base
    return None


def _expanded(term: Powers, domain: Domain) -> list[Powers]:
    done = []
    waiting = [term]
    while waiting:
        following = []
        for product in waiting:
            base = _expandable(product)
            if base is None:
                done.append(product)
            else:
                rest = product.over(base)
                following += [settled(rest * powers(part, domain)) for part in base.args]
        waiting = merged_terms(following)
    return done


def _coarse_degrees(product: Powers) -> dict[_Generator, Expr]:
    """e^0.03 is a generator of its own: as a cube of e^0.01, it would split 1 + e^0.03."""
    degrees = {}
    for generator, degree in _degrees(product).items():
        if degree.q > _FINEST_ROOT and generator.unit == 1 and generator.base.is_number:
            degrees[_Generator(generator.base, degree)] = S.One
        else:
            degrees[generator] = degree
    return degrees


def _of_polynomial(terms: list[Powers], domain: Domain) -> Powers:
    """The sum of unlike terms with no common part, as a product of irreducible factors."""
    rows = [_coarse_degrees(t) for t in terms]
    generators = dict.fromkeys(g for row in rows for g in row)
    # Each generator gives way to the root of it in which all its degrees are whole.
    roots = {g: sp.ilcm(1, *(row[g].q for row in rows if g in row)) for g in generators}
    coefficients = {
        tuple(int(row.get(g, 0) * root) for g, root in roots.items()): term.number
        for row, term in zip(rows, terms, strict=True)
    }
    number, factors = factored(coefficients)
    product = Powers(number)
    for factor, times in factors:
        product *= _of_factor(_monomials(factor, roots), sp.Integer(times), domain)
    return product


def _monomials(polynomial: PolyElement, roots: dict[_Generator, int]) -> list[Expr]:
    monomials = []
    for degrees, coefficient in polynomial.terms():
        monomial = Powers(sp.Integer(int(coefficient)))
        for ((base, unit), root), degree in zip(roots.items(), degrees, strict=True):
            monomial *= Powers.single(base, sp.Rational(degree, root) * unit)
        monomials.append(monomial.expr)
    return monomials


def _of_factor(monomials: list[Expr], times: Expr, domain: Domain) -> Powers:
    """An irreducible sum to a whole power, with the sum scaled and turned in a standard way."""
    scale = _scale(monomials)
    base = sp.Add(*(m / scale for m in monomials))
    if not base.is_Add:
        return Powers(scale**times) * _raised(powers(base, domain), times, domain)
    if base.could_extract_minus_sign():
        base, scale = -base, -scale
    if not domain.is_seen_positive(base) and domain.signs(base) & NONZERO == NEGATIVE:
        base, scale = -base, -scale
    return Powers(scale**times, {base: times})


def _scale(monomials: list[Expr]) -> Expr:
    """The divisor for whole coefficients that decimals made long: 200x - 381 is x - 1.905."""
    parts = [m.as_coeff_Mul() for m in monomials]
    least = min(abs(c) for c, _ in parts)
    if least < _LONG_COEFFICIENT:
        return S.One
    parts.sort(key=lambda part: (not free(part[1]), part[1] == 1, sp.default_sort_key(part[1])))
    for coefficient, monomial in parts:
        if monomial != 1 and 10**_DECIMAL_PLACES % coefficient == 0:
            return abs(coefficient)
    if least > _LONG_NUMBER:
        leading, _ = parts[0]
        return abs(leading)
    return S.One
