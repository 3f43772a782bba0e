"""What the law of a statistic means, from the law of one observation.

The extremes of a sample lie in a range when all its observations do, so that has the probability
pⁿ. A sum of one, two or three terms is written out, and the mean of a test function of it is an
integral over as many observations.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symprior.checking.definitions import Definition
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.model import Model
from symprior.core.nodes import Raised, Smallest, indicator
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    average,
    claimed,
    copies,
    ends_of,
    has_mass_one,
    on_support,
    with_copies,
)
from symprior.verbs.common.sample_formulas import WrittenOut, written_out
from symprior.verbs.transforms.sample_laws import StatisticLaw
from symprior.verbs.transforms.sums import SumOfTerms, at_size

_POINTS = {1: 10, 2: 4, 3: 1}  # by the number of terms
_NUDGE = sp.Rational(1, 2**10)


def of_final_statistic(
    original: Model, statistic: StatisticLaw, derivation: Derivation
) -> list[Definition]:
    return _of_law(original, statistic, claimed(derivation), derivation.work.assumptions)


def of_statistic(
    original: Model, statistic: StatisticLaw | WrittenOut, proper: Assumptions, _: Derivation
) -> list[Definition]:
    """For a law on which a result rests. `original` is the sample's model as it was read."""
    if isinstance(statistic, WrittenOut):
        return []
    conditions = proper.conditions & statistic.assumptions.conditions
    assumptions = Assumptions(statistic.model.domain, conditions)
    return _of_law(original, statistic, statistic.model, assumptions)


def _of_law(
    original: Model, statistic: StatisticLaw, new: Model, assumptions: Assumptions
) -> list[Definition]:
    if isinstance(statistic.route, SumOfTerms):
        return _of_sum(original, statistic, statistic.route, new, assumptions)
    definitions = [_of_extremes(original, statistic, new, assumptions)]
    if len(new.variables) == 1:
        definitions.append(has_mass_one(new, assumptions.domain, assumptions.conditions))
    return definitions


def _of_extremes(
    original: Model, statistic: StatisticLaw, new: Model, assumptions: Assumptions
) -> Definition:
    cuts = copies(new.variables, new.domain)
    of_one, of_all = [], []
    for node, m in statistic.names.items():
        relation = sp.Ge if isinstance(node, Smallest) else sp.Le
        of_one.append(relation(node.body, cuts[m], evaluate=False))
        of_all.append(relation(m, cuts[m], evaluate=False))
    return Definition(
        "the probability that all the observations lie in a range",
        Raised(average(indicator(sp.And(*of_one)), original), statistic.route.size),
        new.expectation(indicator(sp.And(*of_all))),
        with_copies(assumptions.domain, new.domain, cuts),
        assumptions.conditions,
        variables=tuple(cuts.values()),
        nudge=_NUDGE,
    )


def _of_sum(
    original: Model,
    statistic: StatisticLaw,
    route: SumOfTerms,
    new: Model,
    assumptions: Assumptions,
) -> list[Definition]:
    (node,) = statistic.names
    definitions = [_at_its_size(route, new, assumptions)]
    for count, points in _POINTS.items():
        few = written_out(original, count)
        law = at_size(route.general, route.k, S(count))
        cuts = copies(law.variables, law.domain)
        ((s, cut),) = cuts.items()
        is_whole = law.domain[s].integer
        definition = Definition(
            f"a test function of the sum, with {count} in the sample",
            average(_test(few.formula(node), cut, is_whole), few.model),
            law.expectation(_test(s, cut, is_whole)),
            with_copies(assumptions.domain, law.domain, cuts),
            assumptions.conditions,
            variables=(cut,),
            nudge=_NUDGE,
            points=points,
        )
        definitions.append(replace(definition, refutes_only=len(few.model.variables) > 2))
    return definitions


def _test(value: Expr, cut: Expr, is_whole: bool) -> Expr:
    """A step at the cut, or for whole numbers a peak there, which leaves no term of a sum 0."""
    if is_whole:
        return 1 / (1 + (value - cut) ** 2)
    return indicator(sp.Le(value, cut, evaluate=False))


def _at_its_size(route: SumOfTerms, new: Model, assumptions: Assumptions) -> Definition:
    return Definition(
        "the sum at the size of the sample",
        substitute(on_support(route.general), {route.k: route.size}),
        on_support(new),
        assumptions.domain,
        assumptions.conditions,
        variables=new.variables,
        ends=ends_of(new),
    )
