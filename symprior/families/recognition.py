"""Names a density.

Two densities on one support are equal if their logarithms differ by a constant. So a kernel of
finite mass belongs to a family if some values of the parameters, within their ranges, make the
ends of the supports agree, and the logarithms agree statistic by statistic. `matching` gives the
equations for that, and this module solves them for each family whose support has the right shape.

    recognise         a kernel in one variable
    recognise_model   a model of mass 1, in any number of variables
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.refuting import counterexample
from symprior.calculus.equations.systems import solutions
from symprior.core.building import build, substitute
from symprior.core.conventions import PLAIN, Conventions
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import linear, split, subexpressions
from symprior.core.ranges import Range, range_with
from symprior.core.signs import NONZERO, as_mask
from symprior.core.symbols import symbol
from symprior.families import family_named, table
from symprior.families.cut_offs import cut_off_in, open_shape, trimmed_model
from symprior.families.entries import X
from symprior.families.family import Family
from symprior.families.joint import as_dirichlet
from symprior.families.matching import VARIABLE, Coefficients, about_an_end, matchings, statistics
from symprior.families.members import Member, member_of
from symprior.families.triangular import as_triangular

_MOST_MATCHINGS = 200  # that are tried for one family
_TWO_POINTS = Range(S.Zero, S.One, integer=True)


class _Pattern(NamedTuple):
    """A family, with unknowns for its parameters."""

    unknowns: dict[Symbol, Range]
    support: Range
    statistics: Coefficients


def recognise_model(
    model: Model, prefer: Sequence[str | None] = (), conventions: Conventions = PLAIN
) -> Member | None:
    if len(model.variables) > 1:
        return as_dirichlet(model)
    (x,) = model.variables
    return recognise(model.density, x, model.domain, prefer, conventions)


def recognise(
    kernel: Expr,
    x: Symbol,
    domain: Domain,
    prefer: Sequence[str | None] = (),
    conventions: Conventions = PLAIN,
) -> Member | None:
    """The family of a kernel that is known to have finite mass.

    Where several fit, it is the first of those named in `prefer`, or else the first in the table.
    """
    where = domain[x]
    if triangle := as_triangular(kernel, x, domain):
        return triangle
    if for_every_shape := _for_each_sign(kernel, x, domain):
        return for_every_shape
    unmatchable = subexpressions(kernel, sp.Piecewise, sp.Integral, sp.Sum)
    if where.atoms or any(x in free(node) for node in unmatchable):
        return None
    if where == _TWO_POINTS:  # every kernel is then odds^x
        kernel = normal(substitute(kernel, {x: 1}) / substitute(kernel, {x: 0}), domain) ** x
    kernel, centres = _with_centred_kinks(kernel, x)
    inside = domain.with_ranges({VARIABLE: where.interior})
    target = statistics(substitute(kernel, {x: VARIABLE}), inside)
    preferred = filter(None, map(family_named, prefer))
    for family in dict.fromkeys([*preferred, *table()]):
        for sign, pattern in _patterns_for(family, where):
            is_bounded_above = sign == -1 and where.lower.is_infinite
            wanted = about_an_end(target, where.upper, inside) if is_bounded_above else target
            for solution in _solutions(pattern, wanted, where, inside):
                values = {p: substitute(solution[p], centres) for p in pattern.unknowns}
                if _are_in_range(values, pattern.unknowns, inside):
                    tidied = [tidy(value, inside) for value in values.values()]
                    return member_of(family.name, tidied, x, conventions.keyword, sign, inside)
    return None


def _for_each_sign(kernel: Expr, x: Symbol, domain: Domain) -> Member | None:
    """A kernel that is cut off on the side that a shape decides must be one member on both."""
    _, varying = split(kernel, x)
    test = cut_off_in(varying, x)
    shape = None if test is None else open_shape(test, x, domain)
    if shape is None or not shape.is_Symbol or domain.signs(shape) & NONZERO != NONZERO:
        return None
    model = Model.of([x], varying, domain)
    shaped = [family.name for family in table() if family.shape]
    members = []
    for sign in (shape > 0, shape < 0):
        signed = trimmed_model(model, domain.assuming(sign))
        if signed.density.is_Piecewise:
            return None
        members.append(recognise(signed.density, x, signed.domain, shaped))
    first, second = members
    if first is None or second is None or first.label != second.label or first.name not in shaped:
        return None
    member = member_of(first.name, list(first.params.values()), x)
    at_zero = domain.assuming(sp.Eq(shape, 0))
    ratio = at_zero.resolve(without_kinks(varying / member.density, at_zero))
    family = family_named(member.name)
    assert family is not None
    hull = family.support.substitute(dict(zip(family.symbols, member.params.values(), strict=True)))
    if _ends(hull, domain[x]) or not is_zero(derivative(ratio, x), at_zero.inside(x)):
        return None
    return member


def _patterns_for(family: Family, where: Range) -> Iterator[tuple[int | None, _Pattern]]:
    """Each with the sign of its shape, if it has one. At 0 that is an earlier family."""
    if family.support.integer != where.integer:
        return
    if family.shape:
        for sign in (1, -1):
            if _may_be(family.forms_by_sign[sign].support, where):
                yield sign, _pattern(family, sign)
    elif _may_be(family.support, where) and not family.formula.is_Piecewise:
        yield None, _pattern(family, None)


def _with_centred_kinks(kernel: Expr, x: Symbol) -> tuple[Expr, dict[Symbol, Expr]]:
    """|2x - 1| as 2|x - c|, which the normal form keeps; and the value of each such c."""
    centres = {}
    for call in subexpressions(kernel, sp.Abs):
        if line := linear(call.args[0], x):
            intercept, slope = line
            centre = sp.Dummy("c", real=True)
            centres[centre] = -intercept / slope
            kernel = kernel.xreplace({call: build(sp.Abs, slope) * build(sp.Abs, x - centre)})
    return kernel, centres


def _ends(support: Range, where: Range) -> list[tuple[Expr, Expr]]:
    """The pairs of ends that are not the same already."""
    pairs = [(support.lower, where.lower), (support.upper, where.upper)]
    return [(own, wanted) for own, wanted in pairs if own != wanted]


def _may_be(support: Range, where: Range) -> bool:
    """Whether some parameters could make a family's support this range."""
    return all(free(own) and not wanted.is_infinite for own, wanted in _ends(support, where))


@cache
def _pattern(family: Family, sign: int | None) -> _Pattern:
    formula, support, ranges = family.formula, family.support, family.parameter_ranges
    if sign is not None:
        formula, support = family.forms_by_sign[sign]
        ranges = ranges | {symbol(family.shape): range_with(as_mask(sign))}
    names = {X: VARIABLE, **{p: sp.Dummy(p.name, real=True) for p in family.symbols}}
    unknowns = {names[p]: where.substitute(names) for p, where in ranges.items()}
    support = support.substitute(names).interior
    domain = Domain({VARIABLE: support, **unknowns})
    coefficients = statistics(substitute(formula, names), domain)
    order = sorted(coefficients, key=lambda term: [p not in free(term) for p in unknowns])
    return _Pattern(unknowns, support, {term: coefficients[term] for term in order})


def _solutions(
    pattern: _Pattern, target: Coefficients, where: Range, domain: Domain
) -> Iterator[dict[Symbol, Expr]]:
    """Values for all the unknowns, under which the pattern is the target on this range."""
    unknowns = list(pattern.unknowns)
    domain = domain.with_ranges(pattern.unknowns)
    ends = [own - wanted for own, wanted in _ends(pattern.support, where)]
    if where.integer:  # a factorial may be absent because another Γ has cancelled it
        fixed = next(solutions(ends, unknowns, domain), {})
        terms = [substitute(term, fixed) for term in pattern.statistics]
        known = [term for term in terms if free(term).isdisjoint(unknowns) and term != VARIABLE]
        target = dict.fromkeys(known, S.Zero) | target
    every = matchings(pattern.statistics, target, domain, shared=where.integer)
    for equations in islice(every, _MOST_MATCHINGS):
        for solution in solutions([*ends, *equations], unknowns, domain):
            if len(solution) == len(unknowns):
                yield solution


def _are_in_range(values: dict[Symbol, Expr], ranges: dict[Symbol, Range], domain: Domain) -> bool:
    """Points only rule a fit out. One that stands is the family's formula, with finite mass."""
    tests = [
        c for p, where in ranges.items() for c in where.substitute(values).conditions(values[p])
    ]
    are_whole = all(domain.is_integer(values[p]) for p, where in ranges.items() if where.integer)
    return are_whole and counterexample(sp.And(*tests), domain) is None
