"""Where a formula may have a kink, a jump or a pole."""

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.core.signs import ZERO
from symprior.special.table import KINKED, RECORDS, STEPPED, kinds

KINKS = (*KINKED, sp.Rel)
_JUMPS = (*STEPPED, sp.Rel)
_SINGULAR = kinds(lambda record: record.poles or record.possible_poles)
_WITH_ROWS_OF_POLES = kinds(lambda record: record.first_pole is not None)


def has_kink(expr: Expr, x: Symbol) -> bool:
    """Whether expr changes its formula with x, smoothly or by a jump."""
    return any(x in free(node) for node in subexpressions(expr, *KINKS, *_JUMPS))


def singularities(expr: Expr) -> list[Expr]:
    """The quantities at whose zeros a call in expr may be infinite, but for rows of poles."""
    calls = sorted(subexpressions(expr, *_SINGULAR), key=lambda call: _SINGULAR.index(call.func))
    return [gap for call in calls for gap in RECORDS[call.func].singularities(*call.args)]


def among_poles(expr: Expr, x: Symbol, domain: Domain) -> list[tuple[Expr, Expr]]:
    """Each call with an argument that x may take into a row of poles, and that argument."""
    return [
        (call, argument)
        for call in subexpressions(expr, *_WITH_ROWS_OF_POLES, *_SINGULAR)
        for argument, first_pole in _rows_of_poles(call)
        if x in free(argument) and not domain.positive(argument - first_pole)
    ]


def _rows_of_poles(call: Expr) -> list[tuple[Expr, int]]:
    """Its own, and that of Γ(z) if it may be infinite at the zeros of 1/Γ(z)."""
    record = RECORDS[call.func]
    rows = record.rows_of_poles(*call.args)
    for gap in record.singularities(*call.args):
        if gap.is_Pow and gap.exp == -1 and isinstance(gap.base, sp.gamma):
            rows = [*rows, *_rows_of_poles(gap.base)]
    return rows


def breaks(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """The quantities at whose zeros a part of expr is infinite, unless they have none."""
    gaps = [p.base for p in subexpressions(expr, sp.Pow) if not domain.nonnegative(p.exp)]
    gaps += singularities(expr)
    gaps += [sp.sin(sp.pi * argument) for _, argument in among_poles(expr, x, domain)]
    return [gap for gap in gaps if x in free(gap) and domain.signs(gap) & ZERO]


def is_continuous(expr: Expr, x: Symbol, domain: Domain) -> bool:
    """True only if expr is continuous inside x's range."""
    if any(x in free(node) for node in subexpressions(expr, *_JUMPS)):
        return False
    return not breaks(expr, x, domain.with_ranges({x: domain[x].interior}))
