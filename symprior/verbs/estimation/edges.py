"""The ends of the ranges, which no climb reaches.

A closed end is a face, on which the other unknowns are climbed. Its summit is one of the whole
height if that does not rise inwards. At any end, a limit may show the height to be unbounded.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import TimeLimitError, UndecidedError
from symprior.core.nodes import Total, free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Approach
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.special.rounding import Array
from symprior.verbs.estimation.climbing import Climb
from symprior.verbs.estimation.profile import Stage
from symprior.verbs.estimation.surface import FLOAT_DIGITS, ScalarSurface

_LEVEL = 1e-9  # a slope or a rise that rounding may have made
_INWARDS = (1e-7, 1e-5, 1e-3)  # steps from an end, as shares of its size
_HELD_DIGITS = 6


def on_face(stage: Stage, x: Symbol, end: Expr) -> Stage:
    """With x at that end. Its other end then limits the unknowns that are left."""
    domain, at = stage.domain, {x: end}
    ranges = {z: where.substitute(at) for z, where in domain.ranges.items() if z != x}
    facts = [(substitute(fact, at), signs) for fact, signs in domain.facts]
    face = replace(domain, ranges=ranges, facts=tuple(f for f in facts if free(f[0])))
    for test in domain[x].conditions(end):
        face = face.assuming(test) if free(test) else face
    others = tuple(z for z in stage.unknowns if z != x)
    return Stage(substitute(stage.height, at), others, stage.assumptions.on(face))


def climbs_on_faces(
    surface: ScalarSurface, climbs_on: Callable[[ScalarSurface], list[Climb]]
) -> Iterator[Climb]:
    """Each with its place among all the unknowns."""
    for k, x in enumerate(surface.unknowns):
        where = surface.stage.domain[x]
        for end, is_closed, inwards in (
            (where.lower, where.lower_closed, 1),
            (where.upper, where.upper_closed, -1),
        ):
            if not is_closed:
                continue
            stage = on_face(surface.stage, x, end)
            if stage.height.has(S.NaN, S.ComplexInfinity, sp.oo, -sp.oo):
                continue
            face = surface.of(stage)
            for each in climbs_on(face) if face.unknowns else [_corner(face)]:
                values = dict(zip(face.unknowns, each.place.tolist(), strict=True))
                place = np.insert(each.place, k, float(Point(values, FLOAT_DIGITS)(end)))
                if np.isfinite(each.height):
                    is_summit = each.is_summit and _falls_inwards(surface, place, k, inwards)
                    edges = ((x, end), *each.edges)
                    yield replace(each, place=place, is_summit=is_summit, edges=edges)


def _corner(face: ScalarSurface) -> Climb:
    nowhere = np.zeros(0)
    return Climb(nowhere, nowhere, nowhere, face.height(nowhere), True, 0.0, nowhere)


def _falls_inwards(surface: ScalarSurface, place: Array, k: int, inwards: int) -> bool:
    slope = inwards * surface.slopes(place)[0][k]
    if abs(slope) > _LEVEL:
        return bool(slope < 0)
    step = inwards * (abs(place[k]) or 1) * np.eye(len(place))[k]
    level = surface.height(place)
    return all(surface.height(place + share * step) < level + _LEVEL for share in _INWARDS)


def unbounded_end(stage: Stage, place: Mapping[Symbol, float], of_terms: Domain) -> Approach | None:
    """An end at which the height tends to ∞, with the other unknowns near any place that is given.

    A height that is linear in its sums is the mean of what it would be with all the observations
    equal to each one. So it is enough that this tends to ∞ for any observation.
    """
    if any(free(f) & set(stage.unknowns) for f, _ in stage.domain.facts):
        return None
    if any(stage.domain[x].symbols for x in stage.unknowns):
        return None
    sums = subexpressions(stage.height, Total)
    curved = subexpressions(stage.height, sp.Pow, sp.Function)
    if any(part.has(Total) for part in curved if not isinstance(part, Total)):
        return None
    if any(sum(f.has(Total) for f in p.args) > 1 for p in subexpressions(stage.height, sp.Mul)):
        return None
    height = stage.height.xreplace({total: total.size * total.body for total in sums})
    domain = of_terms.with_ranges({x: stage.domain[x] for x in stage.unknowns})
    near = {x: stage.domain[x].inner_point for x in stage.unknowns}
    for x, value in place.items():
        short = sp.Rational(f"{value:.{_HELD_DIGITS}g}")
        if stage.domain[x].lower < short < stage.domain[x].upper:
            near[x] = short
    for x in stage.unknowns:
        along = substitute(height, {z: value for z, value in near.items() if z != x})
        for approach in ends(x, stage.domain[x]):
            try:
                if limit(along, approach, domain) == sp.oo:
                    return approach
            except TimeLimitError:
                raise
            except (UndecidedError, ZeroSeriesError, NoValueError):
                continue
    return None
