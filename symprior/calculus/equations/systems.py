"""Systems of equations, solved by eliminating one unknown at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_unreal, is_zero
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.equations.inverses import Need, Preimage, inverted, is_outside, occurrences
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import multiply_out, size

Solution = tuple[dict[Symbol, Expr], list[Need]]


class _Pivot(NamedTuple):
    """An equation, solved for one unknown."""

    equation: Expr
    x: Symbol
    candidates: list[Preimage]


def solutions(
    equations: list[Expr], unknowns: list[Symbol], domain: Domain
) -> Iterator[dict[Symbol, Expr]]:
    """Candidate solutions of `equations` = 0."""
    return (values for values, _ in solutions_with_needs(equations, unknowns, domain))


def solutions_with_needs(
    equations: list[Expr], unknowns: list[Symbol], domain: Domain
) -> Iterator[Solution]:
    """The candidates, and what makes each a solution."""
    pending = [e for e in equations if not free(e).isdisjoint(unknowns)]
    if not all(is_zero(e, domain) for e in equations if e not in pending):
        return
    if not pending:
        yield {}, []
        return
    pivot = _easiest_pivot(pending, unknowns, domain)
    if pivot is None:
        return
    equation, x, candidates = pivot
    others = [u for u in unknowns if u != x]
    for candidate in candidates:
        value = normal(candidate.value, domain)
        if is_unreal(value) or is_outside(value, domain[x], domain):
            continue
        rest = [normal(substitute(e, {x: value}), domain) for e in pending if e is not equation]
        for values, needs in solutions_with_needs(rest, others, domain):
            own = [(substitute(quantity, values), signs) for quantity, signs in candidate.needs]
            yield {**values, x: normal(substitute(value, values), domain)}, [*needs, *own]


def _easiest_pivot(equations: list[Expr], unknowns: list[Symbol], domain: Domain) -> _Pivot | None:
    def difficulty(pair: tuple[Expr, Symbol]) -> tuple[int, int, int]:
        equation, x = pair
        return len(free(equation) & {*unknowns}), occurrences(equation, x), size(equation)

    pairs = [(equation, x) for equation in equations for x in unknowns if x in free(equation)]
    pairs.sort(key=difficulty)
    for equation, x in pairs:
        candidates = [p for p in inverted(equation, x, S.Zero, domain) or [] if p.is_defined]
        if candidates:
            return _Pivot(equation, x, candidates)
    for equation, x in pairs:  # the normal form of x⁵ - 1 is a product, which hides the power
        if equation.is_Mul and occurrences(flat := multiply_out(equation), x) == 1:
            candidates = [p for p in inverted(flat, x, S.Zero, domain) or [] if p.is_defined]
            if candidates:
                return _Pivot(equation, x, candidates)
    return None
