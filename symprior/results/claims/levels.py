"""The quantities at whose zeros something happens to a formula, as x - 3 is for |x - 3|.

They only say where to look. One too many costs time, and proves or refutes nothing.
"""

from contextlib import suppress
from itertools import combinations

import sympy as sp
from sympy import Basic, Expr

from symprior.core.nodes import Raised, free
from symprior.core.parts import is_open, subexpressions
from symprior.evaluation.points.draws import Values
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.special.record import LINE
from symprior.special.table import record_of

_FIRST_JUMPS = (0, 1, -1, 2, 3)
_QUARTER_TURNS = (0, 1, -1, 2, -2, 3, 4)
# An argument's whole part is known if it has fewer digits than it is taken to.
_DIGITS = 30
_LARGEST_WHOLE = 1e25


def levels_of(expr: Basic) -> list[Expr]:
    """Those of its kinks and jumps, and then those of its poles, branch points and bumps."""
    sharp: list[Expr] = []
    smooth: list[Expr] = []
    for node in subexpressions(expr, sp.Function, sp.Pow, Raised, sp.Rel, sp.Max, sp.Min):
        if not free(node) or isinstance(node, sp.Piecewise):
            continue
        if isinstance(node, sp.Rel | sp.Max | sp.Min):
            sharp += _differences(node)
        elif isinstance(node, sp.Abs | sp.sign):
            sharp += node.args
        elif isinstance(node, sp.floor | sp.ceiling):
            sharp += [node.args[0] - k for k in _FIRST_JUMPS]
        elif isinstance(node, sp.Pow | Raised):
            smooth += node.args
        else:
            smooth += _smooth_levels(node)
    factors = [f for level in (*sharp, *smooth) for f in sp.Mul.make_args(level)]
    usable = [f for f in factors if free(f) and not is_open(f) and not f.has(sp.oo, -sp.oo)]
    return list(dict.fromkeys(usable))


def _differences(node: Basic) -> list[Expr]:
    return [a - b for a, b in combinations(node.args, 2)]


def _smooth_levels(call: Expr) -> list[Expr]:
    """Those of a function without cases: at its ends, poles, turns and bumps."""
    record = record_of(call.func)
    if record is None:
        return list(call.args)
    z = call.args[0]
    if record.real_between:
        return [z - end for end in (*record.real_between.ends, 1)]
    if rows := record.rows_of_poles(*call.args):
        return [argument - first + k for argument, first in rows for k in (0, 1)]
    if record.period is not None:
        return [z - k * sp.pi / 2 for k in _QUARTER_TURNS]
    if record.direction and record.image != LINE:  # it levels off
        if len(free(z)) > 2:  # bumps are smooth, so their levels are only a help
            return []
        return [z, z + 1]
    return [*record.singularities(*call.args), *call.args]


def jumps_near(expr: Basic, base: Values) -> list[Expr]:
    """The levels of the steps on either side of this point, for each floor and ceiling."""
    levels = []
    for call in subexpressions(expr, sp.floor, sp.ceiling):
        (argument,) = call.args
        with suppress(NoValueError):
            value = Point(base, _DIGITS)(argument)
            if abs(value) < _LARGEST_WHOLE:
                levels += [argument - int(value) - step for step in (0, 1, -1)]
    return levels


def edges_of(expr: Basic) -> list[Expr]:
    """The quantities at whose zeros expr may have a jump, a corner or a cusp."""
    edges: list[Expr] = []
    for node in subexpressions(expr, sp.Function, sp.Pow, sp.Rel, sp.Max, sp.Min):
        first, last = node.args[0], node.args[-1]
        record = record_of(node.func)
        if isinstance(node, sp.Rel | sp.Max | sp.Min):
            edges += _differences(node)
        elif isinstance(node, sp.floor | sp.ceiling):
            edges.append(first - node)
        elif isinstance(node, sp.Abs | sp.sign | sp.Pow):
            edges.append(first)
        elif record and record.real_between:
            edges += [first - end for end in record.real_between.ends]
        elif len(node.args) > 1 and not isinstance(node, sp.Piecewise):  # as γ(1/2, x) at 0
            edges += [last, last - 1]
    return edges
