"""The hunt for a point at which two formulas differ.

One such point is a refutation. To find none is a proof only if every point of the domain was tried
in exact arithmetic. Otherwise it is evidence, and if no point could be decided it is not even that.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import prod

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.evaluation.balls.evaluator import UndefinedError
from symprior.evaluation.points.draws import Values, admits, describe, drawn_for
from symprior.evaluation.points.probes import probes
from symprior.results.claims.judge import Counterexample, Judge
from symprior.results.claims.places import corners, landmarks, outskirts
from symprior.results.claims.quadrature import UnaffordableError
from symprior.results.claims.sides import Side

_GLANCE = 5
_FIRST_PROBES = 8
_PROBES = 80
_LANDMARKS = 400
_FEW_POINTS = 1200  # a domain so small is searched in full
_MODERATE = 1000  # quadrature is tried at seeded points up to this scale
_NUDGE = S(10) ** -40  # a relative step off a single value
_TINY = S(10) ** -300  # the scale of that step at 0


@dataclass
class Search:
    """What was seen. With no counterexample, the sides agreed at `agreed` points."""

    counterexample: Counterexample | None = None
    agreed: int = 0
    exact: int = 0  # of those, the points at which both sides are rationals
    is_exhaustive: bool = False  # every point of the domain was tried, in exact arithmetic
    shared_pole: Values | None = None  # a point at which neither side has a value
    right_pole: Counterexample | None = None  # a point at which only the right side has none
    unsettled: Values | None = None  # a moderate point at which a side could not be evaluated
    lopsided: Values | None = None  # one side has no value here, and the other may have one
    digits: int | None = None  # of the quadrature, if there was any

    def note(self, seen: Counterexample, is_moderate: bool, total: bool) -> None:
        """Count a point that refutes nothing. Of each kind of trouble, the first is kept."""
        if seen.has_values:
            self.agreed += 1
            if isinstance(seen.left, fmpq) and isinstance(seen.right, fmpq):
                self.exact += 1
        elif not seen.is_known:
            if total and seen.undefined and self.lopsided is None:
                self.lopsided = seen.values
            if is_moderate and self.unsettled is None:
                self.unsettled = seen.values
        elif len(seen.undefined) == 2:
            if self.shared_pole is None:
                self.shared_pole = seen.values
        elif isinstance(seen.right, UndefinedError) and self.right_pole is None:
            self.right_pole = seen


def search(
    left: Side,
    right: Side,
    domain: Domain,
    conditions: Boolean = S.true,
    *,
    total: bool = False,
    spread: tuple[Symbol, ...] = (),
    first: Sequence[Values] = (),
    is_settled: Callable[[], bool] = lambda: False,
) -> Search:
    """Look for a point at which the sides differ, beginning with the points `first`.

    If `total`, it is also a difference that only one has a value. Otherwise the left is a result,
    which may have removable singularities, and the right must be real wherever the left is. A
    difference at a single value of a variable in `spread` does not count, as for a density.
    After a few points of agreement it asks `is_settled` whether there is any need to go on.
    """
    judge = Judge(left, right, domain, total)
    hunt = Search()
    count = _population(judge.everything, domain)
    places = _places(judge.everything, domain, conditions, count)
    for values, is_moderate in chain(((v, True) for v in first), places):
        try:
            seen = judge(values, may_integrate=is_moderate)
            if judge.refutes(seen):
                beside = _beside(values, spread, domain, conditions)
                if not spread or any(judge.refutes(judge(v, is_moderate)) for v in beside):
                    hunt.counterexample = seen
                    return hunt
                continue
        except UnaffordableError:
            continue
        hunt.note(seen, is_moderate, total)
        if seen.has_values and hunt.agreed == _GLANCE and is_settled():
            break
    if not hunt.agreed:  # a pole is no removable singularity if there is nothing else
        hunt.counterexample = hunt.right_pole
    hunt.is_exhaustive = hunt.exact == count and not first
    if judge.quadrature.was_used:
        hunt.digits = judge.quadrature.trusted_digits
    return hunt


def require_evidence(hunt: Search) -> None:
    if not hunt.agreed:
        raise UndecidedError(
            "The two sides could not be evaluated closely enough at any point, so they were not "
            "compared."
        )
    if hunt.lopsided is not None:
        raise UndecidedError(
            f"One side is undefined{describe(hunt.lopsided)}, and the other could not be "
            "evaluated there."
        )


def _population(expr: Basic, domain: Domain) -> int | None:
    """The number of points, if the ranges make it plain and small."""
    ranges = [domain[x] for x in drawn_for(domain, expr, S.true)]
    if not all(where.integer and where.length.is_Integer for where in ranges):
        return None
    count = prod(int(where.length) + 1 for where in ranges)
    if count > _FEW_POINTS:
        return None
    return count


def _places(
    expr: Basic, domain: Domain, conditions: Boolean, count: int | None
) -> Iterator[tuple[Values, bool]]:
    """Distinct points, and whether each is fit for quadrature."""
    seeded = ((v, _is_moderate(v)) for v in probes(domain, expr, conditions))
    near = ((v, True) for v in corners(expr, domain, conditions, scale=1))
    solved = ((v, True) for v in islice(landmarks(expr, domain, conditions), _LANDMARKS))
    far = ((v, _is_moderate(v)) for v in corners(expr, domain, conditions))
    rest = islice(seeded, count or _PROBES)
    outer = ((v, False) for v in outskirts(expr, domain, conditions))
    seen = set()
    for values, is_moderate in chain(islice(seeded, _FIRST_PROBES), near, solved, far, rest, outer):
        key = frozenset(values.items())
        if key not in seen:
            seen.add(key)
            yield values, is_moderate


def _is_moderate(values: Values) -> bool:
    numbers = [v for v in values.values() if isinstance(v, sp.Rational) and v]
    return all(v.q <= _MODERATE**2 and 1 / _MODERATE < abs(v) < _MODERATE for v in numbers)


def _beside(
    values: Values, spread: tuple[Symbol, ...], domain: Domain, conditions: Boolean
) -> Iterator[Values]:
    """The point, nudged each way. Each variable moves by its own share, so as to leave x = y."""
    moving = [x for x in spread if isinstance(values.get(x), Expr)]
    for way in (1, -1):
        moved = dict(values)
        for k, x in enumerate(moving, start=1):
            moved[x] += way * (abs(values[x]) or _TINY) * _NUDGE / 7**k
        if admits(domain, moved, conditions):
            yield moved
