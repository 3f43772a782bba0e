"""What the input takes for granted: that formulas are real, densities not negative, and arguments
in their ranges.

Where the signs do not show that, a point is sought at which it fails. Finding none proves nothing,
and the premise then stands as the user's. Each search returns words for its point, or None.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import cases
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.refuting import MANY_TRIES, counterexample, refutation
from symprior.calculus.equations.roots import crossings
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import alternatives, subexpressions
from symprior.core.ranges import Range
from symprior.core.typed_form import typed
from symprior.notation.calls import Need
from symprior.notation.ranges import described
from symprior.special.table import RECORDS

# The logarithm is taken apart from these, with the roots.
_REAL_BETWEEN = {
    function: record.real_between
    for function, record in RECORDS.items()
    if record.real_between and function is not sp.log
}
_TRIES_ON_A_PIECE = 3  # the sign is the same all over it


def negative(expr: Expr, variables: Sequence[Symbol], domain: Domain) -> str | None:
    """A point where expr is negative: a seeded one, or one between its zeros."""
    inside = domain.inside(*variables)
    if inside.nonnegative(expr):
        return None
    test = sp.Ge(expr, 0, evaluate=False)
    place = refutation(test, inside, MANY_TRIES, poles=True)
    if place is not None or expr.has(sp.Piecewise):
        return place
    for x in variables:
        for case, piece in _pieces(expr, x, inside):
            place = counterexample(sp.Or(test, ~case), piece, _TRIES_ON_A_PIECE, poles=True)
            if place is not None:
                return place
    return None


def _pieces(expr: Expr, x: Symbol, domain: Domain) -> Iterator[tuple[Boolean, Domain]]:
    """The parts of an interval between the crossings of expr, in each case where it has some."""
    if domain[x].integer:
        return
    try:
        layouts = cases(partial(_crossings, expr, x), domain)
    except (UndecidedError, ZeroSeriesError):
        return
    for case, cuts in layouts:
        if len(cuts) > 2:
            within = domain.assuming(alternatives(case)[0])
            for lower, upper in pairwise(cuts):
                yield case, within.with_ranges({x: Range(lower, upper)})


def _crossings(expr: Expr, x: Symbol, domain: Domain) -> tuple[Expr, ...]:
    """With both ends of the range."""
    return domain[x].lower, *crossings(domain.resolve(expr), x, domain), domain[x].upper


def unreal(expr: Expr, variables: Sequence[Symbol], domain: Domain) -> str | None:
    """A point where a root, a logarithm or an inverse function leaves its domain."""
    if expr.has(sp.Piecewise, sp.Integral, sp.Sum):
        return None
    logarithms = [node.args[0] for node in subexpressions(expr, sp.log)]
    roots = [node.base for node in subexpressions(expr, sp.Pow) if not domain.is_integer(node.exp)]
    inverses = subexpressions(expr, *_REAL_BETWEEN)
    rooms = [_REAL_BETWEEN[call.func].room(*call.args) for call in inverses]
    for part in reversed([*logarithms, *roots, *rooms]):
        place = negative(part, variables, domain)
        if place is not None:
            return place
    return None


def undefined(event: Boolean, variables: Sequence[Symbol], domain: Domain) -> str | None:
    """A point where an event has no truth. In 'x > 0 and log(x) < 1', x > 0 guards it."""
    if event.is_Relational:
        return unreal(event.lhs - event.rhs, variables, domain)
    plain = [p for p in event.args if p.is_Relational and (p.lhs - p.rhs).is_polynomial()]
    guards = [~part for part in plain] if isinstance(event, sp.Or) else plain
    for part in event.args:
        if part in plain:
            continue
        place = undefined(part, variables, domain.assuming(sp.And(*guards)))
        if place is not None:
            return place
    return None


def require_met(need: Need, domain: Domain, hint: str) -> None:
    place = _unmet(need, domain)
    if place is not None:
        raise need.tree.error(
            f"This argument needs {described(need.value, need.range)}, which fails{place}.{hint}"
        )


def _unmet(need: Need, domain: Domain) -> str | None:
    """An end of an interval is no harm, unless it is a point mass."""
    symbols = domain.ordered(free(need.value))
    inside = domain.with_ranges({x: domain[x].interior for x in symbols})
    allowed = sp.And(*need.range.conditions(need.value))
    if any(domain[x].integer or domain[x].atoms for x in symbols):
        allowed = sp.Or(allowed, *(sp.Eq(need.value, end) for end in need.limits))
    place = unreal(need.value, symbols, domain)
    if place is None:
        place = refutation(allowed, inside)
    if place is not None:
        return place
    for x in symbols:
        for atom in domain[x].atoms:
            if refutation(substitute(allowed, {x: atom}), inside) is not None:
                return f" at the point mass {x} = {typed(atom)}"
    if need.range.integer and not domain.is_integer(need.value):
        return ""
    return None
