"""A region given by inequalities, as nested ranges in a chosen order."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import normal, resolve_kink
from symprior.calculus.equations.inequalities import solved
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import typed
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.signs import NONZERO


def nested(tests: list[Any], order: list[Symbol], domain: Domain) -> tuple[Domain, Any]:
    """Ranges from the outermost variable to the innermost, and what the other symbols must satisfy.

    `domain` gives each variable a range that is free of the others and known to hold it.
    """
    tests = [*_squared(tests), *(c for x in order for c in domain[x].conditions(x))]
    bounds: dict[Symbol, tuple[list[Any], list[Any]]] = {}
    for x in reversed(order):
        lowers, uppers, rest = list[Any](), list[Any](), list[Any]()
        for test in (t for whole in dict.fromkeys(tests) for t in _simple(whole)):
            if x not in free(test):
                rest.append(test)
                continue
            if not isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge):
                raise UndecidedError(f"The region where {typed(test)} is not one interval in {x}.")
            solution = solved(test, x, order, domain)
            rest += solution.rest
            for side, end in solution.bounds:
                (lowers if side > 0 else uppers).append((end, isinstance(test, sp.Ge | sp.Le)))
        bounds[x] = lowers, uppers
        if domain[x].integer:
            below, above = (
                [(_whole(end, closed, way, domain), True) for end, closed in ends]
                for way, ends in ((1, lowers), (-1, uppers))
            )
            bounds[x] = below, above
            if not any(end.has(sp.floor, sp.ceiling) for end, _ in (*below, *above)):
                lowers, uppers = below, above  # else the outer range may admit an empty sum
        tests = rest + [
            (sp.Le if a_closed and b_closed else sp.Lt)(a, b)
            for a, a_closed in lowers
            for b, b_closed in uppers
        ]
    outside = sp.And(*(t for t in tests if not domain.truth(t)))
    domain = domain.assuming(outside)
    for x in order:
        ends: dict[str, Any] = {}
        for name, pick, found, default in zip(
            ("lower", "upper"), (sp.Max, sp.Min), bounds[x], (-sp.oo, sp.oo), strict=True
        ):
            ends[name] = (
                resolve_kink(pick(*(end for end, _ in found)), domain) if found else default
            )
            ends[f"{name}_closed"] = all(closed for end, closed in found if end == ends[name])
        domain = domain.with_ranges(
            {x: Range(**ends, integer=domain[x].integer, atoms=domain[x].atoms)}
        )
    return domain, outside


def _squared(tests: list[Any]) -> list[Any]:
    """-√r < x < √r as x² < r, which can also be solved for what r holds."""
    for test in (t for t in tests if isinstance(t, sp.Lt) and t.lhs.is_Symbol):
        mirrored = sp.Gt(test.lhs, -test.rhs)
        if mirrored in tests and any(p.exp == S.Half for p in test.rhs.atoms(sp.Pow)):
            rest = [t for t in tests if t not in (test, mirrored)]
            return [*_squared(rest), test.lhs**2 < test.rhs**2]
    return tests


def _simple(test: Any) -> list[Any]:
    """x > max(a, b) as x > a and x > b, and |x| < a likewise."""
    if not test.is_Relational:
        return [] if test == S.true else [test]
    relation = sp.Ge if isinstance(test, sp.Ge | sp.Le) else sp.Gt
    greater = test.gts.args if isinstance(test.gts, sp.Min) else [test.gts]
    lesser = test.lts.args if isinstance(test.lts, sp.Max) else [test.lts]
    if isinstance(test.lts, sp.Abs):
        lesser = [test.lts.args[0], -test.lts.args[0]]
    return [t for a in greater for b in lesser if (t := relation(a, b)) != S.true]


def _whole(end: Expr, closed: bool, way: int, domain: Domain) -> Expr:
    if domain.is_integer(end):
        return end if closed else end + way
    return way * (sp.ceiling(way * end) if closed else sp.floor(way * end) + 1)


def innermost(inner: list[Symbol], outer: list[Symbol], domain: Domain) -> tuple[Domain, Any]:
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
    return nested(
        tests, variables, domain.with_ranges({x: hull(x, variables, domain) for x in variables})
    )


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
    others = tuple(f for f in domain.facts if free(f[0]).isdisjoint(variables))
    box = replace(domain, facts=others).with_ranges({x: hull(x, every, domain) for x in every})
    return nested(tests, every, box)[0]


def hull(x: Expr, variables: list[Symbol], domain: Domain, integer: bool = False) -> Range:
    """A range that holds x and is free of the variables."""
    own = domain[x] if x.is_Symbol else Range(integer=integer)
    ends: dict[str, Any] = {}
    for name, way in (("lower", 1), ("upper", -1)):
        if free(getattr(own, name)).isdisjoint(variables) and not getattr(own, name).is_infinite:
            ends |= {name: getattr(own, name), f"{name}_closed": getattr(own, f"{name}_closed")}
            continue
        for guess in (sp.Integer(way), S.Zero, sp.Integer(-way)):
            if domain.nonnegative(normal(way * (x - guess), domain)):
                ends[name] = guess
                break
    return Range(**ends, integer=own.integer, atoms=own.atoms)
