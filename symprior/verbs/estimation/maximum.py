"""The global maximum of an objective, or the reason that there is none.

1. `profile` takes what unknowns it can, in the statistics of a symbolic sample.
2. Data keep those moves whose conditions they meet, and the profile goes on with their numbers.
3. What is left is climbed. `concavity` or `bounds` may show that the summit is the highest.
"""

from collections.abc import Sequence
from dataclasses import replace

from sympy import S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.continuity import has_kink
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.errors import (
    ImproperError,
    NonRegularError,
    SympriorError,
    UndecidedError,
)
from symprior.core.nodes import Total, free
from symprior.core.ranges import Approach
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.data.meaning.observations import Data
from symprior.verbs.estimation.bounds import all_climbs
from symprior.verbs.estimation.climbing import Climb
from symprior.verbs.estimation.concavity import grounds_of
from symprior.verbs.estimation.edges import climbs_on_faces, unbounded_end
from symprior.verbs.estimation.likelihood import MOST_IN_FORMULAS, Observed
from symprior.verbs.estimation.objective import Objective, as_typed
from symprior.verbs.estimation.profile import Escape, Kind, Move, Profile, Ridge, Stage, profiled
from symprior.verbs.estimation.scans import further_climbs
from symprior.verbs.estimation.search import (
    Grounds,
    NoSummitError,
    Search,
    climbs_from,
    concluded,
    stalled,
)
from symprior.verbs.estimation.solution import (
    Solution,
    at_a_summit,
    in_closed_form,
    neat,
    on_edges,
    place_of,
)
from symprior.verbs.estimation.spikes import spike_of
from symprior.verbs.estimation.surface import ScalarSurface, seeds_for, typical_numbers
from symprior.verbs.updating.likelihood.propriety import of_data
from symprior.verbs.updating.likelihood.sample import SampleLikelihood

_HUGE = 1e9  # a height whose rounding would hide a summit
SEPARATED = (
    "The likelihood has no maximum at a single point: the data are separated, or the design is "
    "collinear, so it never falls along some line. Use laplace with a proper prior or 'jeffreys'."
)


@record
class Maximum:
    objective: Objective
    general: Profile  # in the statistics
    formulas: Solution | None = None  # if that profile takes every unknown
    particular: Profile | None = None  # goes on from it at the data
    search: Search | None = None
    at_data: Solution | None = None
    others: tuple[dict[Symbol, float], ...] = ()  # the further summits

    @property
    def solution(self) -> Solution | None:
        """None if there are only equations."""
        return self.at_data or self.formulas

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.general.moves + (self.particular.moves if self.particular else ())

    @property
    def on_edges(self) -> list[Symbol]:
        """The unknowns whose values are ends of their ranges."""
        searched = [x for x, _ in self.search.summits[0].edges] if self.search else []
        return [move.x for move in self.moves if move.kind is Kind.EDGE] + searched

    @property
    def is_global(self) -> bool:
        return self.search is None or self.search.grounds is not Grounds.NONE


def maximum_of(objective: Objective) -> Maximum:
    whole = _whole(objective)
    if objective.observed and len(whole.unknowns) > MOST_IN_FORMULAS:
        general = Profile((), whole)
    else:
        general = profiled(whole, objective.problem.prior.domain)
    if objective.observed:
        observed = objective.observed.with_statistics(general.left.domain)
        return _at_data(replace(objective, observed=observed), general, observed)
    refuse_obstacle(general, objective.has_prior)
    if general.left.unknowns:
        objective, general = _plainest(objective, general)
        return Maximum(objective, general)
    return Maximum(objective, general, _closed(whole, general.moves, general.left))


def _whole(objective: Objective) -> Stage:
    return Stage(objective.height, tuple(objective.unknowns), objective.assumptions)


def _plainest(objective: Objective, general: Profile) -> tuple[Objective, Profile]:
    if general.moves:
        return objective, general
    typed_objective = as_typed(objective)
    return typed_objective, Profile((), _whole(typed_objective))


def _closed(whole: Stage, moves: Sequence[Move], left: Stage) -> Solution:
    is_smooth = all(move.kind is Kind.STATIONARY for move in moves)
    return in_closed_form(whole, moves, left, is_smooth)


def _at_data(objective: Objective, general: Profile, observed: Observed) -> Maximum:
    general, assumptions = _as_far_as_it_holds(general, observed)
    if not general.left.unknowns:
        formulas = _closed(_whole(objective), general.moves, general.left)
        domain = assumptions.domain
        at_data = formulas.changed(lambda e: neat(observed.summed(e), domain), assumptions)
        return Maximum(objective, general, formulas, at_data=at_data)
    objective, general = _plainest(objective, general)
    # With one distinct observation a sum is one term, which the calculus can see into.
    is_one_value = observed.data is not None and observed.data.has_at_most(1)
    numbers = observed.summed if is_one_value else observed.put_in
    left = Stage(numbers(general.left.height), general.left.unknowns, assumptions)
    declared = objective.problem.prior.domain
    particular = Profile((), left) if left.height.has(Total) else profiled(left, declared)
    refuse_obstacle(particular, objective.has_prior)
    whole = Stage(numbers(objective.height), tuple(objective.unknowns), assumptions)
    moves = [replace(move, value=numbers(move.value)) for move in general.moves]
    moves += particular.moves
    if not particular.left.unknowns:
        at_data = _closed(whole, moves, particular.left)
        return Maximum(objective, general, None, particular, at_data=at_data)
    return _by_search(Maximum(objective, general, None, particular), whole, moves)


def _as_far_as_it_holds(general: Profile, observed: Observed) -> tuple[Profile, Assumptions]:
    """The moves whose conditions the data meet, and what those still ask of other symbols."""
    assumptions = observed.assumptions
    for k, move in enumerate(general.moves):
        condition = simplest(observed.put_in(move.condition), assumptions.domain)
        if condition == S.false:
            return Profile(general.moves[:k], move.before), assumptions
        assumptions = assumptions.requiring(condition)
    return Profile(general.moves, general.left), assumptions


def refuse_obstacle(profile: Profile, has_prior: bool) -> None:
    obstacle = profile.obstacle
    if isinstance(obstacle, Ridge):
        raise NonRegularError(
            "There is no single maximum: the greatest value is the same for every "
            f"{obstacle.x}, so that is not identified. Give it a value, or leave it out of wrt."
        )
    if isinstance(obstacle, Escape):
        raise no_maximum(obstacle, has_prior)


def no_maximum(escape: Escape, has_prior: bool, held: str = "") -> SympriorError:
    course = "grows without bound" if escape.is_unbounded else "keeps rising"
    words = f"{course} as {_in_words(escape.approach)}{held}"
    if has_prior:
        return NonRegularError(
            f"The mode is on an edge: the posterior density {words}. Use posterior, or another "
            "parametrisation."
        )
    ending = ", and only nears its supremum" if escape.is_unbounded is False else ""
    if ending and not escape.approach.point.is_infinite:
        ending += (
            f", as the model leaves out that end of {escape.approach.variable}. A family's own "
            "range is open, even if it is typed as closed"
        )
    return ImproperError(f"The likelihood has no maximum: it {words}{ending}.")


def _in_words(approach: Approach) -> str:
    return f"{approach.variable} → {typed(approach.point).replace('inf', '∞').replace('oo', '∞')}"


def _by_search(maximum: Maximum, whole: Stage, moves: list[Move]) -> Maximum:
    objective = maximum.objective
    observed, likelihood = objective.observed, objective.likelihood
    assert observed and maximum.particular and isinstance(likelihood, SampleLikelihood)
    left = maximum.particular.left
    _require_numbers(whole)
    if any(move.kind is not Kind.STATIONARY for move in moves):
        raise UndecidedError(
            f"The maximum is on an edge or a kink in {moves[0].x}, and has no closed form in "
            f"{left.unknowns[0]}. Give {moves[0].x} a value."
        )
    grounds = grounds_of(objective)
    if grounds is Grounds.NONE and observed.data is not None:
        _refuse_spike(objective, observed)
    of_terms = likelihood.model.domain.inside(*objective.unknowns)
    if grounds is Grounds.NONE:
        _refuse_unbounded(objective, whole, {}, of_terms)
    surface = ScalarSurface(left, observed.data, of_terms)
    try:
        search = _searched(surface, grounds, objective, observed)
    except NoSummitError as error:
        raise _explained(error, objective, grounds, left) from None
    if moves:
        surface = ScalarSurface(whole, observed.data, of_terms)
    best, *others = (
        dict(zip(left.unknowns, s.place.tolist(), strict=True)) for s in search.summits
    )
    top = search.summits[0]
    if search.grounds is Grounds.NONE and len(whole.unknowns) > 1:
        point = place_of(surface, moves, best)
        _refuse_unbounded(objective, whole, {x: float(point(x)) for x in whole.unknowns}, of_terms)
    if top.edges:
        at_data = on_edges(surface, moves, best, top)
    else:
        at_data = at_a_summit(surface, moves, best, top.error)
    places = [place_of(surface, moves, other) for other in others]
    further = tuple({x: float(place(x)) for x in whole.unknowns} for place in places)
    return replace(maximum, search=search, at_data=at_data, others=further)


def _require_numbers(whole: Stage) -> None:
    domain = whole.domain
    held = free(whole.height).union(*(domain[x].symbols for x in whole.unknowns))
    if symbols := domain.ordered(held.difference(whole.unknowns)):
        raise UndecidedError(
            "The maximum has no closed form, so each other symbol needs a number. Give "
            f"{', '.join(map(str, symbols))} with the data."
        )


def _refuse_spike(objective: Objective, observed: Observed) -> None:
    assert observed.data is not None
    if spike := spike_of(objective, observed.data, observed.assumptions.domain):
        held = "".join(f", with {x} = {float(value):.15g}" for x, value in spike.held.items())
        raise no_maximum(Escape(spike.approach, is_unbounded=True), objective.has_prior, held)


def _refuse_unbounded(
    objective: Objective, whole: Stage, place: dict[Symbol, float], of_terms: Domain
) -> None:
    if approach := unbounded_end(whole, place, of_terms):
        raise no_maximum(Escape(approach, is_unbounded=True), objective.has_prior)


def _searched(
    surface: ScalarSurface, grounds: Grounds, objective: Objective, observed: Observed
) -> Search:
    assert isinstance(objective.likelihood, SampleLikelihood)
    if isinstance(observed.source, Data):
        places, sizes = typical_numbers(
            observed.source.columns[objective.likelihood.model.variables[0]]
        )
    else:
        places = observed.source.scales()
        sizes = [abs(number) for number in places if number]

    def climbs_on(own: ScalarSurface) -> list[Climb]:
        is_single = grounds is not Grounds.NONE
        climbs = climbs_from(own, own.chart, seeds_for(own.chart, places, sizes), is_single)
        if is_single and any(each.is_summit for each in climbs):
            return climbs
        if climbs and not is_single:
            climbs += further_climbs(own, climbs)
        return [*climbs, *climbs_on_faces(own, climbs_on)]

    def in_words(last: Climb | None) -> str:
        return stalled(last, surface.chart, [x.name for x in surface.unknowns], objective.subject)

    climbs = climbs_on(surface)
    highest = max(climbs, key=lambda each: each.height, default=None)
    if highest and abs(highest.height) > _HUGE:
        surface = surface.measured_from(highest.place)
        climbs = climbs_on(surface)
    search = concluded(climbs, grounds, in_words)
    may_bound = grounds is Grounds.NONE and not surface.base  # the bounds are in floats
    if may_bound and (further := all_climbs(surface, search.summits[0])):
        return concluded([*climbs, *further], Grounds.BOUNDS, in_words)
    return search


def _explained(
    error: NoSummitError, objective: Objective, grounds: Grounds, left: Stage
) -> SympriorError:
    """A concave log-likelihood has one highest point exactly when L has a finite integral."""
    assert objective.observed and isinstance(objective.likelihood, SampleLikelihood)
    data, prior = objective.observed.data, objective.problem.prior
    if kinked := [x for x in left.unknowns if has_kink(left.height, x)]:
        return UndecidedError(
            f"No smooth maximum was found. The {objective.subject} has kinks or jumps in "
            f"{kinked[0]}, and its highest point may be at one of them."
        )
    are_lines = all(prior.domain[x].is_line for x in prior.variables)
    if data is not None and grounds is Grounds.CONCAVE and are_lines and not objective.has_prior:
        try:
            of_data(objective.likelihood, prior, data)
        except ImproperError:
            return ImproperError(SEPARATED)
    if data is not None and len(data) > 1 and data.has_at_most(1):
        return UndecidedError(f"{error} The observations are all equal.")
    return UndecidedError(str(error))
