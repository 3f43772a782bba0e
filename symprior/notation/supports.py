"""Comparisons that speak of a model's variables without being the range of one.

An integral sees only ranges. So such a comparison either becomes nested ranges, if it is part of a
typed density's support, or must already hold throughout.
"""

from collections.abc import Collection, Sequence

import sympy as sp
from sympy import S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.rounding import unrounded
from symprior.calculus.equations.everywhere import excludes_no_mass
from symprior.calculus.equations.refuting import MANY_TRIES, refutation
from symprior.calculus.equations.regions import hull, nested
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import conjuncts
from symprior.notation.ranges import Comparison, described


def shaped(
    comparisons: Sequence[Comparison],
    own: list[Symbol],
    variables: Collection[Symbol],
    domain: Domain,
) -> Domain:
    """The domain with the ranges of a text's `own` variables narrowed by the comparisons."""
    tests = [test for x in own for test in domain[x].conditions(x)]
    tests += [test for comparison in comparisons for test in _inequalities(comparison, own, domain)]
    tree = comparisons[0].tree
    box = domain.with_ranges({x: hull(x, own, domain) for x in own})
    for order in (own, own[::-1]):
        try:
            narrowed, outside = nested(tests, order, box)
        except UndecidedError:
            continue
        if outside == S.false or any(narrowed.truth(t) is False for t in tests):
            raise tree.error("This contradicts the other ranges.")
        for part in conjuncts(outside):
            require_throughout(Comparison(part, tree), variables, domain)
        return narrowed
    raise tree.error(
        f"This could not be solved for a range of {own[-1]}. Write it as 'a < {own[-1]} < b'."
    )


def _inequalities(comparison: Comparison, own: list[Symbol], domain: Domain) -> list[Boolean]:
    inequalities = []
    for part in conjuncts(unrounded(comparison.condition, own, domain)):
        if isinstance(part, sp.Lt | sp.Le | sp.Gt | sp.Ge) or part == S.true:
            inequalities.append(part)
        elif not (isinstance(part, sp.Ne) and excludes_no_mass(part, own, domain)):
            raise comparison.tree.error(
                "A support is bounded by inequalities, without gaps or 'or'."
            )
    return inequalities


def require_throughout(
    comparison: Comparison, variables: Collection[Symbol], domain: Domain
) -> None:
    condition, tree = comparison
    about = domain.ordered(x for x in free(condition) if x in variables)
    inside = domain.inside(*about)
    try:
        holds = not about or simplest(condition, inside) == S.true
    except UndecidedError:
        holds = refutation(condition, inside, MANY_TRIES) is None
    if not holds:
        x = about[0]
        raise tree.error(
            f"This cuts into the support of {x}'s distribution, {described(x, domain[x])}. Use "
            "Truncated(...), or type the density."
        )
