"""Whether signs can occur together, by Fourier-Motzkin elimination.

A literal is an expression with the signs that it may take, and a cube is a conjunction of
literals. With the ranges and facts of the domain, a cube gives inequalities

    Σ coefficient · monomial > 0   or   ≥ 0,

which are linear once each monomial is taken for a variable of its own. To eliminate a variable v,
each lower bound v + a > 0 is added to each upper bound -v + b > 0. The sums a + b > 0 can be met
exactly when some v meets them all. In the end only numbers are left, to be compared with 0.

Forgetting how the monomials are related only adds solutions. So a cube that is called empty is
empty, while one that is called feasible may not be. A needless case is all that this can cost.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symprior.core.domain import Domain, as_signs, per_domain
from symprior.core.nodes import free
from symprior.core.parts import multiply_out
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, ZERO, negated

Literal = tuple[Expr, int]
Cube = tuple[Literal, ...]

_MOST_SUMS = 400  # from one elimination, past which the cube passes for feasible
_DIGITS = 40  # to which an irrational constant is rounded


class _Inequality(NamedTuple):
    """Σ coefficient · monomial > 0 if strict, and otherwise ≥ 0. A constant has the monomial 1."""

    form: dict[Expr, Fraction]
    is_strict: bool


def feasible(cube: Cube, domain: Domain) -> bool:
    """False only if no point of the domain meets every literal."""
    literals: dict[Expr, int] = {}
    for expr, signs in cube:
        literals[expr] = literals.get(expr, domain.signs(expr)) & signs
    if not all(literals.values()):
        return False
    cube = tuple(literals.items())
    for expr, signs in cube:
        if signs == NONZERO:  # which is not convex, so each side is tried
            return any(feasible((*cube, (expr, side)), domain) for side in (NEGATIVE, POSITIVE))
    known = (*cube, *_from_ranges(cube, domain), *domain.facts)
    system = [row for expr, signs in known for row in _inequalities(expr, signs, domain)]
    monomials = list(dict.fromkeys(m for row in system for m in row.form if m != 1))
    for monomial in monomials:
        if not monomial.is_Symbol:
            system += _inequalities(monomial, domain.signs(monomial), domain)
    return _may_have_solution(system, monomials)


def _from_ranges(cube: Cube, domain: Domain) -> list[Literal]:
    """The ends of the ranges of the cube's symbols, and of the symbols in those ends."""
    symbols = frozenset().union(*(free(expr) for expr, _ in cube))
    symbols = symbols.union(*map(domain.ancestors, symbols))
    tests = [test for x in domain.ordered(symbols) for test in domain[x].conditions(x)]
    return [as_signs(test) for test in tests if test.is_Relational]


def _may_have_solution(system: list[_Inequality], variables: list[Expr]) -> bool:
    for v in variables:
        lowers = [row for row in system if row.form.get(v, 0) > 0]
        uppers = [row for row in system if row.form.get(v, 0) < 0]
        if len(lowers) * len(uppers) > _MOST_SUMS:
            return True
        system = [row for row in system if not row.form.get(v)]
        system += [_sum_without(v, lower, upper) for lower in lowers for upper in uppers]
    constants = ((row.form.get(S.One, 0), row.is_strict) for row in system)
    return all(c > 0 if is_strict else c >= 0 for c, is_strict in constants)


def _sum_without(v: Expr, lower: _Inequality, upper: _Inequality) -> _Inequality:
    a, b = lower.form, upper.form
    form = {m: a.get(m, 0) / a[v] - b.get(m, 0) / b[v] for m in a | b}
    return _Inequality(form, lower.is_strict or upper.is_strict)


@per_domain
def _inequalities(expr: Expr, signs: int, domain: Domain) -> list[_Inequality]:
    """What a literal says: one inequality, two for an equation, or none."""
    if expr.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        return []
    form = _linear_form(expr)
    rows = []
    for way, allowed in ((1, signs), (-1, negated(signs))):
        if not allowed & NEGATIVE:
            row = _Inequality({m: way * c for m, c in form.items()}, not allowed & ZERO)
            rows.append(_tightened(row, domain))
    return rows


def _linear_form(expr: Expr) -> dict[Expr, Fraction]:
    form: dict[Expr, Fraction] = {}
    for term in sp.Add.make_args(multiply_out(expr)):
        if free(term):
            number, monomial = term.as_coeff_Mul()
        else:
            number = term if term.is_Rational else sp.Rational(term.evalf(_DIGITS))
            monomial = S.One
        form[monomial] = form.get(monomial, 0) + Fraction(number.p, number.q)
    return form


def _tightened(row: _Inequality, domain: Domain) -> _Inequality:
    """Between whole numbers, y > 0 is y ≥ 1."""
    varying = {m: c for m, c in row.form.items() if m != 1}
    if not varying or not all(map(domain.is_integer, varying)):
        return row
    scale = Fraction(
        math.lcm(*(c.denominator for c in varying.values())),
        math.gcd(*(c.numerator for c in varying.values())),
    )
    constant = row.form.get(S.One, 0) * scale
    rounded = math.ceil(constant) - 1 if row.is_strict else math.floor(constant)
    form = {m: c * scale for m, c in varying.items()}
    return _Inequality({**form, S.One: Fraction(rounded)}, is_strict=False)
