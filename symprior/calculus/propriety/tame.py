"""Factors that are tame in u > 0: within constants, they are powers of polynomials in u.

The coefficients are positive functions of another variable s, and the constants hold for all u and
s. If F is continuous, and of the orders z^α at 0 and z^β at infinity, then

    F(z) ≍ z^α (1 + z)^(β - α),

and z may itself be such a polynomial. That takes Γ(u + s + m)/Γ(u + s), 1 - e^(-us) and their kin.
"""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import is_continuous
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.normal_form import flat, normal
from symprior.calculus.algebra.products import Pair
from symprior.calculus.asymptotics.limits import ends, order_of
from symprior.calculus.asymptotics.orders import by_scale, direction, level
from symprior.core.building import power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import linear, multiply_out, split, subexpressions
from symprior.core.ranges import POSITIVE_REALS, Approach
from symprior.core.records import record
from symprior.core.signs import NEGATIVE
from symprior.core.typed_form import typed

Polynomial = tuple[tuple[Expr, Expr], ...]  # each degree with its coefficient, from the lowest


@record
class Piece:
    polynomial: Polynomial
    exponent: Expr
    is_exact: bool = True  # and not only within constants
    may_vanish: bool = False  # what it stands for, at some points


def as_formula(polynomial: Polynomial, u: Symbol) -> Expr:
    return sp.Add(*(c * u**degree for degree, c in polynomial))


def polynomial_in(expr: Expr, u: Symbol, domain: Domain) -> Polynomial | None:
    """None unless its coefficients are positive."""
    coefficients: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(multiply_out(expr)):
        constant, varying = split(term, u)
        base, degree = (u, S.Zero) if varying == 1 else varying.as_base_exp()
        if base != u or not degree.is_Rational:
            return None
        coefficients[degree] = coefficients.get(degree, S.Zero) + constant
    if any(domain.signs(normal(c, domain)) & NEGATIVE for c in coefficients.values()):
        return None
    return tuple((d, c) for d, c in sorted(coefficients.items()) if decide(c, domain))


def tame_pieces(factors: list[Pair], u: Symbol, s: Symbol, domain: Domain) -> list[Piece]:
    """Of a product of powers whose bases hold u, and whose exponents do not."""
    pieces = []
    functions: dict[Polynomial, Expr] = {}
    z = sp.Dummy("z", real=True)
    domain = domain.with_ranges({z: POSITIVE_REALS})
    for base, exponent in factors:
        if polynomial := polynomial_in(base, u, domain):
            pieces.append(Piece(polynomial, exponent))
            continue
        argument, function = _as_function(base, z, u, s, domain)
        if s in free(exponent):
            pieces += _of_function(function, z, argument, exponent, domain)
        else:
            functions[argument] = functions.get(argument, S.One) * power(function, exponent)
    for argument, function in functions.items():
        pieces += _of_function(function, z, argument, S.One, domain)
    return pieces


def _as_function(
    base: Expr, z: Symbol, u: Symbol, s: Symbol, domain: Domain
) -> tuple[Polynomial, Expr]:
    """A polynomial through which alone it depends on u and s, and itself as a function of that."""
    for candidate in _arguments(base, u, s, domain):
        polynomial = polynomial_in(candidate, u, domain)
        if not polynomial:
            continue
        degree, c = polynomial[-1]
        if len(polynomial) == 1:
            inverse = power(z / c, 1 / degree)
        elif line := linear(candidate, u):
            inverse = (z - line[0]) / line[1]
        else:
            continue
        function = normal(substitute(base, {u: inverse}), domain)
        if s not in free(function):
            return polynomial, function
    raise UndecidedError(f"{typed(base)} has no simple bounds.")


def _arguments(base: Expr, u: Symbol, s: Symbol, domain: Domain) -> Iterator[Expr]:
    yield u
    arguments = [part for call in subexpressions(base, sp.Function) for part in call.args]
    arguments += [p.exp * sp.log(p.base) for p in subexpressions(base, sp.Pow) if u in free(p.exp)]
    for argument in (each for each in arguments if u in free(each)):
        terms = sp.Add.make_args(flat(argument, domain))
        varying = sp.Add(*(term for term in terms if free(term) & {u, s}))
        _, own = split(sp.factor_terms(varying), u, s)
        yield from (own, -own)


def _of_function(
    function: Expr, z: Symbol, argument: Polynomial, exponent: Expr, domain: Domain
) -> list[Piece]:
    if not is_continuous(function, z, domain):
        raise UndecidedError(f"{typed(function)} may have a pole.")
    may_vanish = not domain.positive(function)
    if may_vanish and not domain.positive(exponent):
        raise UndecidedError(f"{typed(function)} may have a zero.")
    falling, rising = (_degree(function, end, domain) for end in ends(z, POSITIVE_REALS))
    shifted = {S.Zero: S.Zero} | dict(argument)
    shifted[S.Zero] += 1
    return [
        Piece(argument, -falling * exponent, False, may_vanish),
        Piece(tuple(sorted(shifted.items())), (rising + falling) * exponent, False, may_vanish),
    ]


def _degree(function: Expr, approach: Approach, domain: Domain) -> Expr:
    """Its order, as a power of what grows."""
    order = order_of(function, approach, domain)
    if order is not None:
        degree = by_scale(order).get(level(1), S.Zero)
        if direction(order - degree * level(1), domain) == 0:
            return degree
    raise UndecidedError(f"{typed(function)} does not grow as a power.")
