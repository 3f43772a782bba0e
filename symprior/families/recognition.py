"""Names a density by matching its logarithm, statistic by statistic, against each family's.

The logarithm is a sum of statistics of x with coefficients, such as (a - 1) log x - b x. Matching
statistics of the same shape gives equations for the family's parameters.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, permutations

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import gamma, normal, powers, separate, with_binomials
from symprior.calculus.algebra.recurrences import terms
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.solving import solutions
from symprior.calculus.integrals.integration import with_exponentials
from symprior.core.conventions import PLAIN, Conventions
from symprior.core.domain import Domain
from symprior.core.expressions import build, linear, subexpressions, substitute
from symprior.core.nodes import Label, Node, free
from symprior.core.ranges import Range
from symprior.families import Family, by_name, plain, table
from symprior.notation.refuting import counterexample
from symprior.notation.templates import X, template

Sum = dict[Expr, Expr]  # statistic → coefficient
Equations = list[Expr]

_X = sp.Dummy("x", real=True)


class _Opaque(Node):
    """The logarithm of a sum that is not to be factored again."""


@dataclass(frozen=True)
class Member:
    """A family with its arguments."""

    name: str
    params: dict[str, Expr]
    label: Label
    density: Expr | None = None  # the family's own formula, with these parameters


def instance(family: Family, values: list[Expr], x: Symbol, variances: bool = False) -> Member:
    form = template(family)
    density = substitute(
        form.density, {X: x, **dict(zip(form.parameters, values, strict=True))}, small=6
    )
    # A parameter that is 1 may leave Γ(x + 1) over x!.
    density = density.xreplace({gamma(f.args[0] + 1): f for f in density.atoms(sp.factorial)})
    return Member(
        family.name,
        dict(zip(family.keywords, values, strict=True)),
        form.label(values, variances),
        density,
    )


def recognise(
    kernel: Expr,
    x: Symbol,
    domain: Domain,
    prefer: Sequence[str | None] = (),
    conventions: Conventions = PLAIN,
) -> Member | None:
    """The family of a kernel that is known to have finite mass."""
    where = domain[x]
    if where.atoms or any(
        x in free(node) for node in subexpressions(kernel, sp.Piecewise, sp.Integral, sp.Sum)
    ):
        return None
    if where == Range(S.Zero, S.One, integer=True):  # on two points, every kernel is odds^x
        kernel = normal(substitute(kernel, {x: 1}) / substitute(kernel, {x: 0}), domain) ** x
    centres: dict[Expr, Expr] = {}
    for call in subexpressions(kernel, sp.Abs):  # |2x - 1| as 2|x - c|, which the normal form keeps
        if line := linear(call.args[0], x):
            centres[c := sp.Dummy("c", real=True)] = -line[0] / line[1]
            kernel = kernel.xreplace({call: build(sp.Abs, line[1]) * build(sp.Abs, x - c)})
    inside = domain.with_ranges({_X: where.interior})
    target = _statistics(substitute(kernel, {x: _X}), inside)
    first = [by_name()[plain(name)] for name in prefer if name and plain(name) in by_name()]
    for family in dict.fromkeys([*first, *table()]):
        support = template(family).support
        ends = [(support.lower, where.lower), (support.upper, where.upper)]
        if support.integer == where.integer and all(
            a == b or (free(a) and not b.is_infinite) for a, b in ends
        ):
            values = _fit(family, target, where, inside, centres)
            if values is not None:
                return instance(family, values, x, conventions.variances)
    return None


def _statistics(kernel: Expr, domain: Domain) -> Sum:
    parts, whole = [], dict[Expr, Expr]()
    for base, exponent in with_binomials(
        separate(powers(with_exponentials(kernel, _X), domain), [_X])[1].exponents.items()
    ):
        line = linear(base, _X)
        if line and domain[_X].integer:  # x + c is Γ(x + c + 1)/Γ(x + c)
            z = base / abs(line[1]) if line[1].is_number else base / line[1]
            parts.append(exponent * (sp.log(gamma(sp.expand(z) + 1)) - sp.log(gamma(sp.expand(z)))))
        else:
            parts.append(
                exponent
                * (
                    whole.setdefault(sp.log(base), _Opaque(base))
                    if base.is_Add and _X in free(base)
                    else sp.log(base)
                )
            )
    found = terms(sp.Add(*parts), [_X], domain)
    return {m.xreplace({v: k for k, v in whole.items()}): c for m, c in found.items() if m != 1}


@cache
def _pattern(family: Family) -> tuple[dict[Symbol, Range], Range, Sum]:
    """The family's parameters as unknowns, its support, and its statistics."""
    form = template(family)
    unknowns = {X: _X, **{p: sp.Dummy(p.name, real=True) for p in form.parameters}}
    ranges = {unknowns[p]: r.substitute(unknowns) for p, r in form.forms[0].ranges.items()}
    support = form.support.substitute(unknowns).interior
    statistics = _statistics(substitute(form.density, unknowns), Domain({_X: support, **ranges}))
    order = sorted(statistics, key=lambda m: [p not in free(m) for p in ranges])
    return ranges, support, {m: statistics[m] for m in order}


def _fit(
    family: Family, target: Sum, where: Range, domain: Domain, centres: dict[Expr, Expr]
) -> list[Expr] | None:
    ranges, support, pattern = _pattern(family)
    ends = [
        a - b for a, b in ((support.lower, where.lower), (support.upper, where.upper)) if a != b
    ]
    both = domain.with_ranges(ranges)
    if where.integer:  # a factorial may be absent because another Γ has cancelled it
        fixed = next(solutions(ends, list(ranges), both), {})
        known = [substitute(m, fixed) for m in pattern]
        target = {**{m: S.Zero for m in known if free(m).isdisjoint(ranges) and m != _X}, **target}
    for equations in islice(
        _match_sums(list(pattern.items()), target, both, shared=where.integer), 200
    ):
        for found in solutions([*ends, *equations], list(ranges), both):
            if len(found) < len(ranges):
                continue
            values = {p: substitute(found[p], centres) for p in ranges}
            tests = sp.And(
                *(c for p, r in ranges.items() for c in r.substitute(values).conditions(values[p]))
            )
            whole = all(domain.is_integer(values[p]) for p, r in ranges.items() if r.integer)
            # Points only rule a fit out. One that stands is the family's formula, with finite mass.
            if whole and counterexample(tests, domain) is None:
                return [tidy(value, domain) for value in values.values()]
    return None


def _match_sums(
    pattern: list[tuple[Expr, Expr]],
    target: Sum,
    domain: Domain,
    shared: bool = False,
    scale: Expr = S.One,
) -> Iterator[Equations]:
    """Each way to give every statistic of the pattern one of the target's, or the weight 0."""

    def assign(k: int, equations: Equations, totals: Sum) -> Iterator[Equations]:
        if sum(m not in totals and c != 0 for m, c in target.items()) > len(pattern) - k:
            return
        if k == len(pattern):
            yield equations + [totals.get(m, S.Zero) - scale * c for m, c in target.items()]
            return
        statistic, coefficient = pattern[k]
        for other in target:
            if shared or other not in totals:
                for more in _match(statistic, other, domain):
                    yield from assign(
                        k + 1,
                        equations + more,
                        {**totals, other: totals.get(other, S.Zero) + coefficient},
                    )
        if domain.truth(sp.Ne(coefficient, 0, evaluate=False)) is not True:
            yield from assign(k + 1, [*equations, coefficient], totals)

    return assign(0, [], {})


def _match(pattern: Expr, target: Expr, domain: Domain) -> Iterator[Equations]:
    varying = [_X in free(pattern), _X in free(target)]
    (base, exponent), (other, other_exponent) = pattern.as_base_exp(), target.as_base_exp()
    if pattern == target:
        yield []
    elif not any(varying):
        if free(pattern):
            yield [pattern - target]
    elif not all(varying):
        return
    elif pattern.is_Mul and target.is_Mul and len(pattern.args) == len(target.args):
        for order in permutations(target.args):
            yield from _match_all(list(zip(pattern.args, order, strict=True)), domain)
    elif isinstance(pattern, sp.exp) and isinstance(target, sp.exp):
        yield from _match_arguments(exponent, other_exponent, domain)
    elif exponent != 1 or other_exponent != 1:
        yield from _match_all([(base, other), (exponent, other_exponent)], domain)
    elif isinstance(pattern, sp.cos) and isinstance(target, sp.cos):
        for way in (1, -1):
            yield from _match_arguments(pattern.args[0], way * target.args[0], domain)
    elif pattern.is_Function and pattern.func == target.func and len(pattern.args) == 1:
        yield from _match_arguments(
            pattern.args[0],
            target.args[0],
            domain,
            up_to_scale=isinstance(pattern, sp.log | sp.Abs),
        )


def _match_all(pairs: list[tuple[Expr, Expr]], domain: Domain) -> Iterator[Equations]:
    for first in _match(*pairs[0], domain):
        yield from (
            [first + rest for rest in _match_all(pairs[1:], domain)] if pairs[1:] else [first]
        )


def _match_arguments(
    pattern: Expr, target: Expr, domain: Domain, up_to_scale: bool = False
) -> Iterator[Equations]:
    left, right = terms(pattern, [_X], domain), terms(target, [_X], domain)
    if not up_to_scale:
        yield from _match_sums(list(left.items()), right, domain)
        return
    scale = sp.Dummy("scale")
    for equations in _match_sums(list(left.items()), right, domain, scale=scale):
        last = next(e for e in reversed(equations) if e.has(scale))
        intercept, slope = linear(last, scale) or (S.Zero, S.One)
        yield [
            normal(e.xreplace({scale: -intercept / slope}), domain)
            for e in equations
            if e is not last
        ]
