"""The equations under which a family's log-density is a given one.

Each is a sum of statistics of x with coefficients, such as (a - 1) log x - b x. A matching gives
every statistic of the pattern, which holds the unknowns, a statistic of the target with the same
shape, or else the coefficient 0. The two sums are then equal if the coefficients agree, and so do
the parts of each pair. Those parts are matched in the same way: log(1 + x/s) and log(2 + x) differ
by a constant if 1 + x/s is a multiple of 2 + x.

    statistics   a kernel's logarithm as such a sum
    about_an_end the same, with a polynomial as one power of the distance to an upper end
    matchings    the equations of each matching of two sums; an equation is an expression = 0
"""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import gamma, normal, powers
from symprior.calculus.algebra.products import separate, with_binomials
from symprior.calculus.integrals.integration import with_exponentials
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.nodes import Node, free
from symprior.core.parts import linear

Coefficients = dict[Expr, Expr]  # of each statistic
Equations = list[Expr]

VARIABLE = sp.Dummy("x", real=True)  # of both pattern and target


class _Opaque(Node):
    """The logarithm of a sum that is not to be factored again."""


def statistics(kernel: Expr, domain: Domain) -> Coefficients:
    x = VARIABLE
    _, varying = separate(powers(with_exponentials(kernel, x), domain), [x])
    logarithms = []
    hidden: dict[Expr, Expr] = {}
    for base, exponent in with_binomials(varying.exponents.items()):
        line = linear(base, x)
        if line and domain[x].integer:
            _, slope = line
            logarithm = _log_by_gammas(base / (abs(slope) if slope.is_number else slope))
        elif base.is_Add and x in free(base):
            logarithm = _Opaque(base)
            hidden[logarithm] = sp.log(base)
        else:
            logarithm = sp.log(base)
        logarithms.append(exponent * logarithm)
    coefficients = terms(sp.Add(*logarithms), [x], domain)
    monic: Coefficients = {}
    for term, c in coefficients.items():
        if term != 1:
            scale, statistic = _with_unit_slope(term.xreplace(hidden), domain)
            monic[statistic] = monic.get(statistic, S.Zero) + scale * c
    return monic


def _with_unit_slope(term: Expr, domain: Domain) -> tuple[Expr, Expr]:
    """(a + b x)^p as |b|^p and (±x + a/|b|)^p, since a power is not matched up to a scale."""
    base, exponent = term.as_base_exp()
    line = linear(base, VARIABLE) if base.is_Add else None
    if not line or exponent == 1 or VARIABLE in free(exponent):
        return S.One, term
    intercept, slope = line
    for way in (1, -1):
        if domain.positive(way * slope):
            shifted = way * VARIABLE + normal(way * intercept / slope, domain)
            return power(way * slope, exponent), power(shifted, exponent)
    return S.One, term


def about_an_end(target: Coefficients, end: Expr, domain: Domain) -> Coefficients:
    """With its powers of x gathered into one of end - x, if they are that but for a constant."""
    x = VARIABLE
    own = {term: c for term, c in target.items() if term.is_polynomial(x)}
    degree = max((sp.degree(term, x) for term in own), default=0)
    if degree < 2 or x**degree not in own:
        return target
    scale = (-1) ** degree * own[x**degree]
    gathered = power(normal(end, domain) - x, sp.Integer(degree))
    rest = sp.Add(*(c * term for term, c in own.items())) - scale * gathered
    if not is_zero(derivative(rest, x), domain):
        return target
    return {gathered: scale} | {term: c for term, c in target.items() if term not in own}


def _log_by_gammas(z: Expr) -> Expr:
    """z is Γ(z + 1)/Γ(z), which is how a family of whole numbers has it."""
    z = sp.expand(z)
    return sp.log(gamma(z + 1)) - sp.log(gamma(z))


def matchings(
    pattern: Coefficients,
    target: Coefficients,
    domain: Domain,
    shared: bool = False,
    scale: Expr = S.One,
) -> Iterator[Equations]:
    """Each way for the pattern to be `scale` times the target.

    If `shared`, several statistics of the pattern may become the same one of the target.
    """

    def assign(
        waiting: list[Expr], equations: Equations, totals: Coefficients
    ) -> Iterator[Equations]:
        unmatched = sum(term not in totals and c != 0 for term, c in target.items())
        if unmatched > len(waiting):
            return
        if not waiting:
            yield equations + [totals.get(term, S.Zero) - scale * c for term, c in target.items()]
            return
        statistic, *rest = waiting
        coefficient = pattern[statistic]
        for other in target:
            if other in totals and not shared:
                continue
            for more in _match(statistic, other, domain):
                total = totals.get(other, S.Zero) + coefficient
                yield from assign(rest, equations + more, {**totals, other: total})
        may_vanish = domain.truth(sp.Ne(coefficient, 0, evaluate=False)) is not True
        if may_vanish:
            yield from assign(rest, [*equations, coefficient], totals)

    return assign(list(pattern), [], {})


def _match(pattern: Expr, target: Expr, domain: Domain) -> Iterator[Equations]:
    """Each way for two statistics, or two parts of them, to be the same."""
    if pattern == target:
        yield []
    elif VARIABLE in free(pattern) and VARIABLE in free(target):
        yield from _match_shapes(pattern, target, domain)
    elif free(pattern) and VARIABLE not in free(pattern) | free(target):
        yield [pattern - target]


def _match_shapes(pattern: Expr, target: Expr, domain: Domain) -> Iterator[Equations]:
    base, exponent = pattern.as_base_exp()
    other_base, other_exponent = target.as_base_exp()
    if pattern.is_Mul and target.is_Mul and len(pattern.args) == len(target.args):
        for order in permutations(target.args):
            yield from _match_all(list(zip(pattern.args, order, strict=True)), domain)
    elif isinstance(pattern, sp.exp) and isinstance(target, sp.exp):
        yield from _match_sums(exponent, other_exponent, domain)
    elif exponent != 1 or other_exponent != 1:
        yield from _match_all([(base, other_base), (exponent, other_exponent)], domain)
    elif pattern.is_Add and linear(pattern, VARIABLE) and linear(target, VARIABLE):
        yield from _match_sums(pattern, target, domain)
    elif pattern.is_Function and pattern.func == target.func and len(pattern.args) == 1:
        yield from _match_calls(pattern, target, domain)


def _match_calls(pattern: Expr, target: Expr, domain: Domain) -> Iterator[Equations]:
    (argument,) = pattern.args
    (other,) = target.args
    if isinstance(pattern, sp.log | sp.Abs):
        yield from _match_up_to_scale(argument, other, domain)
        return
    yield from _match_sums(argument, other, domain)
    if isinstance(pattern, sp.cos):  # which is even
        yield from _match_sums(argument, -other, domain)


def _match_all(pairs: list[tuple[Expr, Expr]], domain: Domain) -> Iterator[Equations]:
    if not pairs:
        yield []
        return
    (pattern, target), *rest = pairs
    for equations in _match(pattern, target, domain):
        for more in _match_all(rest, domain):
            yield equations + more


def _match_sums(
    pattern: Expr, target: Expr, domain: Domain, scale: Expr = S.One
) -> Iterator[Equations]:
    left, right = terms(pattern, [VARIABLE], domain), terms(target, [VARIABLE], domain)
    return matchings(left, right, domain, scale=scale)


def _match_up_to_scale(pattern: Expr, target: Expr, domain: Domain) -> Iterator[Equations]:
    """The last equation that holds the scale is spent on eliminating it."""
    scale = sp.Dummy("scale")
    for equations in _match_sums(pattern, target, domain, scale):
        last = next(e for e in reversed(equations) if e.has(scale))
        intercept, slope = linear(last, scale) or (S.Zero, S.One)
        solved = {scale: -intercept / slope}
        yield [normal(e.xreplace(solved), domain) for e in equations if e is not last]
