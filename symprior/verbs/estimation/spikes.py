"""Finds a path on which a likelihood grows without bound, so that no summit is its maximum.

On each path one observation's density has a pole: a location sits on it while a scale shrinks, or
a threshold nears it. Let t → 0 be the distance to the end of the path. If log f is about -a log t
at the k observations with that value, and -b log t at any other, then L is of the order t to the
power -(ka + (n - k)b).
"""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import TimeLimitError, UndecidedError
from symprior.core.ranges import POSITIVE_REALS, Approach
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.data.meaning.observations import Data
from symprior.verbs.estimation.objective import Objective
from symprior.verbs.updating.likelihood.sample import SampleLikelihood

_SMALL_SHAPE = sp.Rational(1, 4)


@record
class Spike:
    approach: Approach
    held: Mapping[Symbol, Expr]  # the unknowns whose values matter


def spike_of(objective: Objective, data: Data, domain: Domain) -> Spike | None:
    """`domain` has the ranges that the data leave."""
    likelihood, unknowns = objective.likelihood, objective.unknowns
    assert isinstance(likelihood, SampleLikelihood)
    y, *others = likelihood.model.variables
    if others or any(map(is_indexed, likelihood.model.parameters)) or likelihood.domain[y].integer:
        return None
    if any(domain[x].symbols for x in unknowns) or domain.facts:
        return None
    values, places, counts = np.unique(data.columns[y], return_index=True, return_counts=True)
    for approach, held, k, shown in _paths(unknowns, domain, data, y, places, counts):
        pole = data.row(int(places[k]))[y]
        on_path = substitute(objective.log_density, held)
        gap = sp.Dummy("d", real=True)
        sides = [way for way, j in ((-1, 0), (1, len(values) - 1)) if j != k]
        at_pole = _order(substitute(on_path, {y: pole}), approach, domain)
        if at_pole is None or at_pole <= 0:
            continue
        apart = domain.with_ranges({gap: POSITIVE_REALS})
        orders = [_order(substitute(on_path, {y: pole + w * gap}), approach, apart) for w in sides]
        of_prior = _order(substitute(objective.log_prior, held), approach, domain)
        if of_prior is None or None in orders:
            continue
        elsewhere = min((order for order in orders if order is not None), default=0)
        ties = int(counts[k])
        if ties * at_pole + (len(data) - ties) * elsewhere + of_prior > 0:
            return Spike(approach, {x: held[x] for x in shown})
    return None


def _paths(
    unknowns: list[Symbol],
    domain: Domain,
    data: Data,
    y: Symbol,
    places: np.ndarray,
    counts: np.ndarray,
) -> Iterator[tuple[Approach, dict[Symbol, Expr], int, list[Symbol]]]:
    """Each with the values of the other unknowns, its observation, and the unknowns to name."""
    plain = {x: domain[x].inner_point for x in unknowns}
    scales = [x for x in unknowns if domain[x].interior == POSITIVE_REALS]
    commonest = int(np.argmax(counts))
    value = data.row(int(places[commonest]))[y]
    locations = [{x: value} for x in unknowns if domain[x].is_line]
    for s, pinned in product(scales, locations or [{}]):
        held = {x: v for x, v in (plain | pinned).items() if x != s}
        yield Approach(s, S.Zero, 1), held, commonest, list(pinned)
    for x, k in product(unknowns, {0, len(counts) - 1}):
        extreme = data.row(int(places[k]))[y]
        for end in (end for end in ends(x, domain[x]) if end.point == extreme):
            for shape in (s for s in scales if s != x):
                held = {z: v for z, v in plain.items() if z != x} | {shape: _SMALL_SHAPE}
                yield end, held, k, [shape]


def _order(log: Expr, approach: Approach, domain: Domain) -> Expr | None:
    """The a of log ~ -a log t, if that is a number."""
    distance = approach.side * (approach.variable - approach.point)
    try:
        order = limit(log / -sp.log(distance), approach, domain)
    except TimeLimitError:
        raise
    except (UndecidedError, ZeroSeriesError):
        return None
    return order if order.is_Rational else None
