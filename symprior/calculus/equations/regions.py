"""A region given by inequalities, as nested ranges in a chosen order.

This is Fourier-Motzkin elimination with bounds that need not be linear. Each inequality is solved
for the innermost variable, whose range runs from the greatest lower bound to the least upper one.
That each lower bound is below each upper one then joins the inequalities of the other variables.
So 0 < x < y < 1 becomes 0 < y < 1 and 0 < x < y, or 0 < x < 1 and x < y < 1.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.kinks import resolve_kink
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.equations.inequalities import not_an_interval, solved
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.signs import NONZERO


class _Bound(NamedTuple):
    end: Expr
    is_closed: bool


class _Bounds(NamedTuple):
    lowers: list[_Bound]
    uppers: list[_Bound]


def nested(tests: list[Boolean], order: list[Symbol], domain: Domain) -> tuple[Domain, Boolean]:
    """Ranges from the outermost variable to the innermost, and what the other symbols must satisfy.

    `domain` gives each variable a range that is free of the others and known to hold it.
    """
    tests = [*_squared(tests), *(c for x in order for c in domain[x].conditions(x))]
    bounds = {}
    for x in reversed(order):
        bounds[x], tests = _eliminated(tests, x, order, domain)
    outside = sp.And(*(t for t in tests if not domain.truth(t)))
    domain = domain.assuming(outside)
    for x in order:
        lower = _tightest(bounds[x].lowers, sp.Max, -sp.oo, domain)
        upper = _tightest(bounds[x].uppers, sp.Min, sp.oo, domain)
        domain = domain.with_ranges({x: _between(lower, upper, domain[x])})
    return domain, outside


def _between(lower: _Bound, upper: _Bound, like: Range) -> Range:
    return Range(lower.end, upper.end, like.integer, lower.is_closed, upper.is_closed, like.atoms)


def _tightest(bounds: list[_Bound], pick: type, default: Expr, domain: Domain) -> _Bound:
    if not bounds:
        return _Bound(default, is_closed=False)
    end = resolve_kink(pick(*(bound.end for bound in bounds)), domain)
    return _Bound(end, all(bound.is_closed for bound in bounds if bound.end == end))


def _eliminated(
    tests: list[Boolean], x: Symbol, variables: list[Symbol], domain: Domain
) -> tuple[_Bounds, list[Boolean]]:
    """The bounds on x, and the tests without x under which those leave room for it."""
    bounds, rest = _solved_for(tests, x, variables, domain)
    if not domain[x].integer:
        return bounds, rest + _leaving_room(bounds)
    whole = _Bounds(
        [_whole(bound, 1, domain) for bound in bounds.lowers],
        [_whole(bound, -1, domain) for bound in bounds.uppers],
    )
    if any(bound.end.has(sp.floor, sp.ceiling) for bound in (*whole.lowers, *whole.uppers)):
        return whole, rest + _leaving_room(bounds)  # so the outer range may admit an empty sum
    return whole, rest + _leaving_room(whole)


def _solved_for(
    tests: list[Boolean], x: Symbol, variables: list[Symbol], domain: Domain
) -> tuple[_Bounds, list[Boolean]]:
    bounds = _Bounds([], [])
    rest = []
    for test in (part for whole in dict.fromkeys(tests) for part in _simple(whole)):
        if x not in free(test):
            rest.append(test)
            continue
        if not isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge):
            raise not_an_interval(test, x)
        solution = solved(test, x, variables, domain)
        rest += solution.rest
        is_closed = isinstance(test, sp.Ge | sp.Le)
        bounds.lowers.extend(_Bound(end, is_closed) for side, end in solution.bounds if side > 0)
        bounds.uppers.extend(_Bound(end, is_closed) for side, end in solution.bounds if side < 0)
    return bounds, rest


def _leaving_room(bounds: _Bounds) -> list[Boolean]:
    return [
        sp.Le(a.end, b.end) if a.is_closed and b.is_closed else sp.Lt(a.end, b.end)
        for a in bounds.lowers
        for b in bounds.uppers
    ]


def _squared(tests: list[Boolean]) -> list[Boolean]:
    """-√r < x < √r as x² < r, which can also be solved for what r holds."""
    for test in (t for t in tests if isinstance(t, sp.Lt) and t.lhs.is_Symbol):
        mirrored = sp.Gt(test.lhs, -test.rhs)
        if mirrored in tests and any(p.exp == S.Half for p in test.rhs.atoms(sp.Pow)):
            rest = [t for t in tests if t not in (test, mirrored)]
            return [*_squared(rest), test.lhs**2 < test.rhs**2]
    return tests


def _simple(test: Boolean) -> list[Boolean]:
    """x > max(a, b) as x > a and x > b, and |x| < a likewise."""
    if test == S.true:
        return []
    if not test.is_Relational:
        return [test]
    greater, lesser = [test.gts], [test.lts]
    if isinstance(test.gts, sp.Min):
        greater = list(test.gts.args)
    if isinstance(test.lts, sp.Max):
        lesser = list(test.lts.args)
    if isinstance(test.lts, sp.Abs):
        (inner,) = test.lts.args
        lesser = [inner, -inner]
    relation = sp.Ge if isinstance(test, sp.Ge | sp.Le) else sp.Gt
    parts = [relation(a, b) for a in greater for b in lesser]
    return [part for part in parts if part != S.true]


def _whole(bound: _Bound, way: int, domain: Domain) -> _Bound:
    """The first whole number within a bound, upwards if `way` is 1 and downwards if it is -1."""
    end = bound.end
    if domain.is_integer(end):
        if not bound.is_closed:
            end += way
    elif bound.is_closed:
        end = way * sp.ceiling(way * end)
    else:
        end = way * (sp.floor(way * end) + 1)
    return _Bound(end, is_closed=True)


def innermost(inner: list[Symbol], outer: list[Symbol], domain: Domain) -> tuple[Domain, Boolean]:
    """The same region, with no outer variable's range depending on an inner one."""
    if all(domain.ancestors(x).isdisjoint(inner) for x in outer):
        return domain, S.true
    for x in outer:
        if moving := domain.ordered(free(sp.Tuple(*domain[x].atoms)) & set(inner)):
            raise UndecidedError(
                f"{x} has a point mass whose place depends on {moving[0]}. Such a mass cannot be "
                "averaged over a distribution, or weighed against a density."
            )
    variables = [*outer, *inner]
    tests = [c for x in variables for c in domain[x].conditions(x)]
    box = domain.with_ranges({x: hull(x, variables, domain) for x in variables})
    return nested(tests, variables, box)


def freed(variables: list[Symbol], held: list[Symbol], domain: Domain) -> Domain:
    """The domain with all that it says of these symbols put into their own ranges.

    Parameters need this before they are integrated over. The `held` ones stay as they are.
    """
    plain = replace(domain, facts=())
    facts = [RELATIONS[signs](fact, 0) for fact, signs in domain.facts if signs != NONZERO]
    tests = [t for t in facts if free(t) & {*variables} and not plain.truth(t)]
    tied = [p for p in held if domain[p].symbols & {*variables}]
    if not tests and not tied:
        return domain
    every = [*tied, *variables]
    tests += [c for x in every for c in domain[x].conditions(x)]
    others = without_facts_on(variables, domain)
    box = others.with_ranges({x: hull(x, every, domain) for x in every})
    region, _ = nested(tests, every, box)
    return region


def without_facts_on(variables: Collection[Symbol], domain: Domain) -> Domain:
    """A fact such as x < 1/2 would hide a pole at 1/2 that is no end of x's range."""
    facts = tuple((fact, signs) for fact, signs in domain.facts if free(fact).isdisjoint(variables))
    if facts == domain.facts:
        return domain
    return replace(domain, facts=facts)


def hull(x: Expr, variables: list[Symbol], domain: Domain, integer: bool = False) -> Range:
    """A range that holds x and is free of the variables."""
    own = domain[x] if x.is_Symbol else Range(integer=integer)

    def outer(bound: _Bound, way: int) -> _Bound:
        if free(bound.end).isdisjoint(variables) and not bound.end.is_infinite:
            return bound
        for guess in (sp.Integer(way), S.Zero, sp.Integer(-way)):
            if domain.nonnegative(normal(way * (x - guess), domain)):
                return _Bound(guess, is_closed=False)
        return _Bound(-way * sp.oo, is_closed=False)

    lower = outer(_Bound(own.lower, own.lower_closed), 1)
    upper = outer(_Bound(own.upper, own.upper_closed), -1)
    return _between(lower, upper, own)


def confined(
    unknowns: list[Symbol], tests: Sequence[Boolean], domain: Domain
) -> tuple[Domain, Boolean]:
    """Cut the unknowns' ranges by the tests that hold them. Return also what other symbols need."""
    tests = [test for test in tests if not free(test).isdisjoint(unknowns)]
    if not tests:
        return domain, S.true
    order = sorted(unknowns, key=lambda x: len(domain.ancestors(x)))
    own = [test for x in order for test in domain[x].conditions(x)]
    box = domain.with_ranges({x: hull(x, order, domain) for x in order})
    return nested([*tests, *own], order, box)
