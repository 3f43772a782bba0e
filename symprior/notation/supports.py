"""Comparisons that speak of a model's variables without being the range of one.

An integral sees only ranges. So such a comparison either becomes nested ranges, if it is part of a
typed density's support, or must already hold throughout.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy import S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.rounding import unrounded
from symprior.calculus.equations.regions import hull, nested
from symprior.calculus.integrals.convergence import almost_everywhere
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import conjuncts
from symprior.core.nodes import free
from symprior.notation.ranges import described
from symprior.notation.refuting import refutation
from symprior.notation.trees import Tree

Comparison = tuple[Any, Tree]


def shaped(
    comparisons: Sequence[Comparison],
    own: list[Symbol],
    variables: Collection[Symbol],
    domain: Domain,
) -> Domain:
    """The domain with the ranges of a text's `own` variables narrowed by the comparisons."""
    tests, tree = [c for x in own for c in domain[x].conditions(x)], comparisons[0][1]
    for condition, statement in comparisons:
        for part in conjuncts(unrounded(condition, own, domain)):
            if isinstance(part, sp.Ne) and _excludes_no_mass(part, own, domain):
                continue
            if not isinstance(part, sp.Lt | sp.Le | sp.Gt | sp.Ge) and part != S.true:
                raise statement.error("A support is bounded by inequalities, without gaps or 'or'.")
            tests.append(part)
    box = domain.with_ranges({x: hull(x, own, domain) for x in own})
    for order in (own, own[::-1]):
        try:
            narrowed, outside = nested(tests, order, box)
        except UndecidedError:
            continue
        if outside == S.false or any(narrowed.truth(t) is False for t in tests):
            raise tree.error("This contradicts the other ranges.")
        for part in conjuncts(outside):
            require_throughout((part, tree), variables, domain)
        return narrowed
    raise tree.error(
        f"This could not be solved for a range of {own[-1]}. Write it as 'a < {own[-1]} < b'."
    )


def _excludes_no_mass(test: Any, own: list[Symbol], domain: Domain) -> bool:
    for x in (x for x in own if x in free(test) and not domain[x].integer):
        with suppress(UndecidedError):
            if almost_everywhere(test, x, domain.inside(*own)) == S.true:
                return True
    return False


def require_throughout(
    comparison: Comparison, variables: Collection[Symbol], domain: Domain
) -> None:
    condition, tree = comparison
    about = domain.ordered(x for x in free(condition) if x in variables)
    inside = domain.inside(*about)
    try:
        holds = not about or simplest(condition, inside) == S.true
    except UndecidedError:
        holds = refutation(condition, inside, tries=60) is None
    if not holds:
        x = about[0]
        raise tree.error(
            f"This cuts into the support of {x}'s distribution, {described(x, domain[x])}. Use "
            "Truncated(...), or type the density."
        )
