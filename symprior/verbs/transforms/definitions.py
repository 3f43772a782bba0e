"""A change of variables, by pushing the old variables through the map. No inverse enters."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import Definition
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


def of_transform(old: Model, maps: dict[Symbol, Expr], derivation: Derivation) -> list[Definition]:
    new, work = claimed(derivation), derivation.work
    if not new.normalised:
        old = replace(old, normalised=True)  # the constant is carried over as it is
    if len(old.variables) > 1:
        return [_test_function(old, new, maps, derivation)]
    (x,), ((y, g),) = old.variables, maps.items()
    names = copies([x], old.domain)
    domain, image = with_copies(work.domain, old.domain, names), renamed(g, names)
    if old.domain[x].integer:
        alike = average(indicator(sp.Eq(g, image, evaluate=False)), old)
        stated = on_support(new).xreplace({y: image})
        found = [Definition("the mass of a value", alike, stated, domain, work.conditions)]
        if new.normalised and not new.image_of:
            found.append(has_mass_one(new, work.domain, work.conditions))
        return found
    if not new.normalised:
        return [_test_function(old, new, maps, derivation)]
    return [
        Definition(
            f"the probability that {y} is {words} a value",
            average(indicator(relation(g, image, evaluate=False)), old),
            new.expectation(indicator(relation(y, image, evaluate=False))),
            domain,
            work.conditions,
            variables=tuple(names.values()),
            nudge=sp.Rational(1, 2**10),  # next to a turning point, the event is a sliver
        )
        for relation, words in ((sp.Le, "at most"), (sp.Gt, "above"))
    ]


def _test_function(
    old: Model, new: Model, maps: dict[Symbol, Expr], derivation: Derivation
) -> Definition:
    """For a joint or an improper density, a smooth function stands in for the event."""
    c, test = fresh("c", derivation.work.domain.ranges), S.One
    for k, y in enumerate(maps, 1):
        if new.normalised:
            test *= 1 / (1 + (y - k * c) ** 2)
            continue
        ends = [(1, new.domain[y].lower), (-1, new.domain[y].upper)]
        fixed = [(way, e) for way, e in ends if not e.is_infinite and free(e).isdisjoint(maps)]
        on_the_line = sp.Add(*(way * sp.log(way * (y - end)) for way, end in fixed)) or y
        test *= sp.exp(-((on_the_line - c) ** 2))
    return Definition(
        "the integral of a test function",
        old.expectation(test.xreplace(maps)),
        Factors(new.expectation(test), mass(old)),
        derivation.work.domain.with_ranges({c: UNIT_INTERVAL}),
        derivation.work.conditions,
        is_one_density=new.normalised and not new.parameters and not old.parameters,
    )
