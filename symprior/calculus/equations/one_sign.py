"""Proves that a smooth function keeps one sign on an interval, where its roots have no formula.

Each factor is tried in three ways: by its roots, by bounds on its polygamma functions, and by its
derivative, for a function that starts on one side of 0 and moves away stays on that side.
"""

from contextlib import suppress
from itertools import pairwise

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.continuity import is_continuous
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.equations.pieces import cut_at
from symprior.calculus.equations.roots import crossings, sign_on
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open, multiply_out, subexpressions
from symprior.core.typed_form import typed

_MOST_DERIVATIVES = 3
_SHIFT = 3  # of a polygamma function's argument, which sharpens the bounds
_BERNOULLI_TERMS = 3  # an odd number of them is too large, and an even number too small


class SignChangeError(UndecidedError):
    def __init__(self, place: Expr) -> None:
        super().__init__(place)
        self.place = place

    def __str__(self) -> str:
        return f"The sign changes at {typed(self.place)}."


def one_sign(expr: Expr, x: Symbol, domain: Domain, depth: int = _MOST_DERIVATIVES) -> int:
    """The sign of expr within x's range, but for isolated zeros. 0 if it is zero throughout."""
    domain = domain.inside(x)
    if depth == _MOST_DERIVATIVES and (sign := _as_spelt(expr, x, domain)):
        return sign
    product = simplified(expr, domain)
    sign = decide(product.number, domain)
    for base, exponent in product.exponents.items():
        if exponent.is_Integer and exponent.is_odd:
            sign *= _of_factor(base, x, domain, depth)
    return sign


def _as_spelt(expr: Expr, x: Symbol, domain: Domain) -> int | None:
    """The normal form would spoil a sum such as x - Γ′(1 + 1/x), whose terms all rise."""
    if is_open(expr) or not expr.has(sp.gamma) or not domain.positive(x):
        return None
    f = sp.expand_mul(x**2 * expr, deep=False)
    if domain.positive(sp.expand_mul(derivative(f, x), deep=False)) and is_continuous(f, x, domain):
        return _from_an_end(f, 1, x, domain)
    return None


def _from_an_end(f: Expr, slope: int, x: Symbol, domain: Domain) -> int | None:
    for end in ends(x, domain[x]):
        away = slope * end.side
        with suppress(UndecidedError):
            if away and away * decide(limit(f, end, domain), domain) >= 0:
                return away
    return None


def _of_factor(f: Expr, x: Symbol, domain: Domain, depth: int) -> int:
    if domain.nonnegative(f) or domain.nonnegative(-f):
        return 1 if domain.nonnegative(f) else -1
    if x not in free(f):
        return decide(f, domain)
    if is_open(f):
        raise UndecidedError(f"The sign of {typed(f)} could not be settled.")
    return (
        _by_roots(f, x, domain)
        or _by_polygamma_bounds(f, x, domain)
        or _by_derivative(f, x, domain, depth)
    )


def _by_roots(f: Expr, x: Symbol, domain: Domain) -> int | None:
    try:
        pieces = cut_at(domain[x], crossings(f, x, domain))
        signs = [(piece, sign_on(f, x, piece, domain)) for piece in pieces]
    except UndecidedError:
        return None
    for (piece, sign), (_, following) in pairwise(signs):
        if sign != following:
            raise SignChangeError(piece.upper)
    return signs[0][1]


def _by_derivative(f: Expr, x: Symbol, domain: Domain, depth: int) -> int:
    if depth and is_continuous(f, x, domain):
        with suppress(UndecidedError):
            slope = one_sign(derivative(f, x), x, domain, depth - 1)
            if sign := _from_an_end(f, slope, x, domain):
                return sign
    raise UndecidedError(f"The sign of {typed(f)} could not be settled.")


def _by_polygamma_bounds(f: Expr, x: Symbol, domain: Domain) -> int | None:
    """For a sum of rational functions, some of them times a derivative of ψ."""
    calls = [call for call in subexpressions(f, sp.polygamma) if x in free(call)]
    flat = multiply_out(f)
    weights = {call: flat.coeff(call) for call in calls}
    rest = multiply_out(flat - sp.Add(*(weight * call for call, weight in weights.items())))
    are_rational = all(part.is_rational_function(x) for part in (rest, *weights.values()))
    orders = [call.args[0] for call in calls]
    if not calls or not are_rational or not all(m.is_Integer and m > 0 for m in orders):
        return None
    if not all(domain.positive(call.args[1]) for call in calls):
        return None
    with suppress(UndecidedError):
        signs = {call: one_sign(weight, x, domain, 0) for call, weight in weights.items()}
        for sign in (1, -1):
            worst = (weights[call] * _bound(call, -sign * signs[call]) for call in calls)
            if _is_positive(sign * (rest + sp.Add(*worst)), x, domain):
                return sign
    return None


def _bound(call: sp.polygamma, side: int) -> Expr:
    """A bound on ψ⁽ᵐ⁾(z), above for side 1. Its asymptotic series falls on each side in turn."""
    m, z = call.args
    sign = (-1) ** (m + 1)
    count = _BERNOULLI_TERMS + (0 if side == sign else 1)
    w = z + _SHIFT
    size = sp.factorial(m - 1) / w**m + sp.factorial(m) / (2 * w ** (m + 1))
    size += sp.Add(*(sp.factorial(m) / (z + j) ** (m + 1) for j in range(_SHIFT)))
    for k in range(2, 2 * count + 1, 2):
        size += sp.bernoulli(k) * sp.factorial(k + m - 1) / (sp.factorial(k) * w ** (k + m))
    return sign * size


def _is_positive(rational: Expr, x: Symbol, domain: Domain) -> bool:
    """By Sturm's theorem, if its coefficients and the ends of the range are rational numbers."""
    where = domain[x]
    bounds = [None if end.is_infinite else end for end in (where.lower, where.upper)]
    numbers = sp.Tuple(rational, *(end for end in bounds if end is not None))
    if not all(atom == x or atom.is_Rational for atom in numbers.atoms()):
        return False
    if not rational.is_rational_function(x):
        return False
    quotient = sp.QQ.frac_field(x).from_sympy(rational)
    both = sp.Poly((quotient.numer * quotient.denom).as_expr(), x)
    at_ends = [end for end in bounds if end is not None and both.eval(end) == 0]
    has_no_root = both.sqf_part().count_roots(*bounds) == len(at_ends)
    return bool(has_no_root and both.eval(where.inner_point) > 0)
