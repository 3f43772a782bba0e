"""The highest summit that climbs can find, and how far it is known to be the highest of all."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

import numpy as np

from symprior.core.errors import UndecidedError
from symprior.core.records import record
from symprior.special.rounding import Array
from symprior.verbs.estimation.climbing import Chart, Climb, Surface, climb

TIE = 1e-6  # in the logarithm, within which two summits are equally high
DEPTH = 25.0  # below the best summit, where another is not worth finding
_STARTS = 8
_STARTS_IF_SINGLE = 3
_FAR = 8.0  # a move in a logarithmic coordinate that is called running off


class Grounds(Enum):
    """Why a summit is the global maximum."""

    CONCAVE = auto()
    CONCAVE_IN_A_CHART = auto()
    EXPONENTIAL_FAMILY = auto()
    BOUNDS = auto()
    NONE = auto()  # it is only the highest that was found


@record
class Search:
    summits: tuple[Climb, ...]  # distinct, from the highest down
    grounds: Grounds
    starts: int

    @property
    def is_tied(self) -> bool:
        return len(self.summits) > 1 and self.summits[0].height - self.summits[1].height < TIE


class NoSummitError(UndecidedError):
    """The climb that ended highest did not end on a summit."""


def climbs_from(
    surface: Surface, chart: Chart, seeds: Sequence[Array], is_single: bool
) -> list[Climb]:
    """From the highest seeds and some others. If a summit `is_single`, the first one will do."""
    levels = np.array([surface.height(chart.place(t)) for t in seeds])
    ranked = [k for k in np.argsort(-levels) if np.isfinite(levels[k])]
    if is_single:
        chosen = ranked[:_STARTS_IF_SINGLE]
    else:
        best, others = ranked[: _STARTS // 2], ranked[_STARTS // 2 : 3 * len(ranked) // 4]
        chosen = best + others[:: max(1, len(others) // (_STARTS // 2))][: _STARTS // 2]
    climbs = []
    for k in chosen:
        climbs.append(climb(surface, chart, seeds[k]))
        if is_single and climbs[-1].is_summit:
            break
    return climbs


def concluded(
    climbs: Sequence[Climb], grounds: Grounds, in_words: Callable[[Climb | None], str]
) -> Search:
    """`in_words` says what became of a climb that found no summit, if any could start."""
    ranked = sorted(climbs, key=lambda each: -each.height)
    summits: list[Climb] = []
    for each in ranked:
        if each.is_summit and not any(summit.is_at(each) for summit in summits):
            summits.append(each)
    if not summits or ranked[0].height > summits[0].height + TIE:
        raise NoSummitError(in_words(ranked[0] if ranked else None))
    return Search(tuple(summits), grounds, len(climbs))


def stalled(last: Climb | None, chart: Chart, names: Sequence[str], subject: str) -> str:
    """What a failed climb has shown. That is no proof that there is no maximum."""
    if last is None:
        return f"No maximum was found, as the {subject} had no value at any starting point."
    if last.edges:
        x, end = last.edges[0]
        return f"No maximum was found: the {subject} is highest at {x} = {end}, with no peak."
    moved = np.where(chart.has_an_end, last.t - last.start, 0)
    moved = np.where(np.abs(moved) > _FAR, moved, np.where(np.abs(last.t) > _FAR, moved, 0))
    ends = np.where(moved > 0, chart.upper, chart.lower)
    limits = [
        f"{name} → {end:g}".replace("inf", "∞")
        for name, end, way in zip(names, ends, moved, strict=True)
        if way
    ]
    if limits:
        return (
            f"No maximum was found: the {subject} keeps rising as {' and '.join(limits)}, so it "
            "seems to have none inside the ranges."
        )
    return (
        f"No maximum was found: at the highest point reached, the {subject} was not seen to fall "
        "in every direction. It may have no curvature there, as when a parameter is not "
        "identified, or the point may be on a boundary."
    )
