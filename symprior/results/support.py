"""The support of a model, as a SymPy set."""

import sympy as sp
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.equations.pieces import smooth_pieces
from symprior.core.model import Model
from symprior.core.ranges import Range
from symprior.printing.exported import exported


def support_of(model: Model) -> sp.Set:
    if model.image_of:
        source, g = model.image_of
        (k,) = source.variables
        return sp.ImageSet(sp.Lambda(exported(k), exported(g)), support_of(source))
    if len(model.variables) > 1:
        return _joint_support(model)
    (x,) = model.variables
    if _has_gaps(model, x):
        pieces = smooth_pieces(model.density, x, model.domain)
        return sp.Union(*(where.as_set() for where, f in pieces if f != 0))
    return model.domain[x].as_set()


def _joint_support(model: Model) -> sp.Set:
    """A box, with a condition in place of each range that depends on another variable."""
    sides: list[sp.Set] = []
    conditions: list[Boolean] = []
    for x in model.variables:
        where = model.domain[x]
        if where.symbols.isdisjoint(model.variables):
            sides.append(where.as_set())
        else:
            sides.append(Range(integer=where.integer).as_set())
            conditions += map(exported, where.conditions(x))
    point = sp.Tuple(*map(exported, model.variables))
    return sp.ConditionSet(point, sp.And(*conditions), sp.ProductSet(*sides))


def _has_gaps(model: Model, x: Symbol) -> bool:
    """Whether it is a density without point masses, and has a case in which it is 0."""
    where = model.domain[x]
    if where.integer or where.atoms or not isinstance(model.density, sp.Piecewise):
        return False
    return any(case.expr == 0 for case in model.density.args)
