"""A change of variables, by pushing the old variables through the map. No inverse enters.

With x′ a second value of x, the new density must give

    P(Y ≤ g(x′)) = P(g(X) ≤ g(x′)), and likewise above,  for one continuous variable;
    P(Y = g(x′)) = P(g(X) = g(x′)),                      for a whole number;
    ∫ t(y) h(y) dy = ∫ t(g(x)) f(x) dx,                  for a joint or an improper density,

where t is a smooth test function with a centre c of its own.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import Definition
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Factors, free, indicator
from symprior.core.ranges import UNIT_INTERVAL
from symprior.core.symbols import fresh
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    average,
    claimed,
    copies,
    has_mass_one,
    mass,
    on_support,
    renamed,
    with_copies,
)

_POINTS_A_CASE = 2
_NUDGE = sp.Rational(1, 2**10)  # next to a turning point, the event is a sliver


def of_transform(
    old: Model, maps: dict[Symbol, Expr], cases: Sequence[Domain], derivation: Derivation
) -> list[Definition]:
    """Each case of the parameters also gets points of its own: few fall on one such as a = -b."""
    new = claimed(derivation)
    if not new.normalised:
        old = replace(old, normalised=True)  # the constant is carried over as it is
    assumptions = derivation.work.assumptions
    definitions = _pushed_forward(old, new, maps, assumptions)
    for k, domain in enumerate(cases, 1):
        for each in _pushed_forward(old, new, maps, assumptions.on(domain)):
            name = f"{each.name}, in case {k}"
            definitions.append(replace(each, name=name, points=_POINTS_A_CASE))
    return definitions


def _pushed_forward(
    old: Model, new: Model, maps: dict[Symbol, Expr], assumptions: Assumptions
) -> list[Definition]:
    x, *others = old.variables
    if not others:
        ((y, g),) = maps.items()
        if old.domain[x].integer:
            return _masses(old, new, y, g, assumptions)
        if new.normalised:
            return _tails(old, new, y, g, assumptions)
    return [_test_function(old, new, maps, assumptions)]


def _masses(
    old: Model, new: Model, y: Symbol, g: Expr, assumptions: Assumptions
) -> list[Definition]:
    names = copies(old.variables, old.domain)
    image = renamed(g, names)
    alike = average(indicator(sp.Eq(g, image, evaluate=False)), old)
    stated = on_support(new).xreplace({y: image})
    domain = with_copies(assumptions.domain, old.domain, names)
    definitions = [Definition("the mass of a value", alike, stated, domain, assumptions.conditions)]
    if new.normalised and not new.image_of:
        definitions.append(has_mass_one(new, assumptions.domain, assumptions.conditions))
    return definitions


def _tails(
    old: Model, new: Model, y: Symbol, g: Expr, assumptions: Assumptions
) -> list[Definition]:
    names = copies(old.variables, old.domain)
    image = renamed(g, names)
    domain = with_copies(assumptions.domain, old.domain, names)
    return [
        Definition(
            f"the probability that {y} is {words} a value",
            average(indicator(relation(g, image, evaluate=False)), old),
            new.expectation(indicator(relation(y, image, evaluate=False))),
            domain,
            assumptions.conditions,
            variables=tuple(names.values()),
            nudge=_NUDGE,
        )
        for relation, words in ((sp.Le, "at most"), (sp.Gt, "above"))
    ]


def _test_function(
    old: Model, new: Model, maps: dict[Symbol, Expr], assumptions: Assumptions
) -> Definition:
    c = fresh("c", [*assumptions.domain.ranges, *maps])
    test = S.One
    for k, y in enumerate(maps, 1):
        if new.normalised:
            test *= 1 / (1 + (y - k * c) ** 2)
        else:  # it must vanish fast at each end, where the mass may be infinite
            test *= sp.exp(-((_on_the_line(y, new) - c) ** 2))
    return Definition(
        "the integral of a test function",
        old.expectation(test.xreplace(maps)),
        Factors(new.expectation(test), mass(old)),
        assumptions.domain.with_ranges({c: UNIT_INTERVAL}),
        assumptions.conditions,
        is_one_density=new.normalised and not new.parameters and not old.parameters,
    )


def _on_the_line(y: Symbol, model: Model) -> Expr:
    """A scale for y that sends each fixed end of its range to infinity."""
    logarithms = [
        way * sp.log(way * (y - end))
        for way, end in ((1, model.domain[y].lower), (-1, model.domain[y].upper))
        if not end.is_infinite and free(end).isdisjoint(model.variables)
    ]
    if not logarithms:
        return y
    return sp.Add(*logarithms)
