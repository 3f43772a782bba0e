"""Writes how a maximum was found: the logarithm, each move, the data, and any search."""

from collections.abc import Sequence
from dataclasses import field

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.building import substitute
from symprior.core.conventions import Conventions
from symprior.core.digits import rounded
from symprior.core.nodes import (
    Aggregate,
    Factors,
    Label,
    Partial,
    Product,
    Raised,
    Series,
    Shown,
    Statement,
    Total,
    free,
)
from symprior.core.parts import size
from symprior.core.records import record
from symprior.core.steps import Link, Part, Phrase, Work, listed, phrase
from symprior.core.symbols import symbol
from symprior.evaluation.precise.point import Point
from symprior.printing.names import Name
from symprior.verbs.common.steps.decimals import state_decimal, state_number, then_decimal
from symprior.verbs.common.steps.densities import write_marginal, write_premise
from symprior.verbs.common.steps.page import introduce, letter
from symprior.verbs.common.steps.rounding import USUAL, Rounding, digits_of, rounding_of
from symprior.verbs.estimation.estimate import ink
from symprior.verbs.estimation.maximum import Maximum
from symprior.verbs.estimation.objective import Objective
from symprior.verbs.estimation.profile import Kind, Move, Stage
from symprior.verbs.estimation.search import TIE, Grounds, Search
from symprior.verbs.estimation.solution import Solution, neat
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.regression.completion import with_suffix
from symprior.verbs.updating.steps.problem import observed, open_page

_FLOAT_DIGITS = 14
_LONGEST_CITED = 12  # the size of a statistic's value that is given exactly
_LONGEST_NUMBER = 14  # the size of a closed form that is shown before its decimal
_LONGEST_LINE = 150  # the size of a height that is shown at the data
_MOST_LISTED = 4  # further summits
_CONSTANT = Label.of("const")
_WHY_GLOBAL = {
    Grounds.CONCAVE: "is concave",
    Grounds.CONCAVE_IN_A_CHART: "is concave after a smooth change of parameters",
    Grounds.EXPONENTIAL_FAMILY: "is concave in the natural parameters of the exponential family",
}


def hat(x: Symbol, conventions: Conventions) -> Expr:
    """θ̂, σ̂², or a subscript for a word, which takes no accent."""
    if root := conventions.squares.get(x):
        return Raised(hat(symbol(root), Conventions()), S(2))
    if Name.of(x.name).is_letter and not Name.of(x.name).accent:
        return symbol(with_suffix(x, "hat"))
    return symbol(f"{x}_max")


def decimal(value: Expr, rounding: Rounding = USUAL) -> Expr:
    number = Point({})(value)
    return rounded(number, min(digits_of(number, rounding), _FLOAT_DIGITS)) if number else S.Zero


def _rounding_for(maximum: Maximum) -> Rounding:
    """An estimate keeps the places of its standard error."""
    curvature = maximum.at_data.curvature if maximum.at_data else None
    if curvature is None:
        return USUAL
    return rounding_of(1 / sp.sqrt(abs(entry)) for entry in curvature.diagonal() if entry)


@record
class Sheet:
    """A writer that knows the objective, and which unknowns have had their moves."""

    work: Work
    objective: Objective
    rounding: Rounding
    taken: list[Symbol] = field(default_factory=list)

    def hat(self, x: Symbol) -> Expr:
        return hat(x, self.work.conventions)

    def label(self, with_arguments: bool = True) -> Label:
        """log L(μ̂, σ), or the same for the posterior."""
        objective = self.objective
        name = f"log {letter('gh' if objective.has_prior else 'LQK', self.work)}"
        if not with_arguments:
            return Label.of(name)
        arguments = [self.hat(x) if x in self.taken else x for x in objective.unknowns]
        return Label.of(name, arguments, observed(objective.problem) if objective.has_prior else ())

    def derivative(self, stage: Stage, *wrt: Symbol) -> Expr:
        return Partial(Shown(self.label(), stage.height), *wrt)

    def under(self, stage: Stage) -> Work:
        return self.work.under(stage.assumptions.on(stage.domain.inside(*stage.unknowns)))


def write_maximum(maximum: Maximum) -> Sheet:
    """Up to the estimates themselves."""
    objective = maximum.objective
    sheet = Sheet(_opened(objective), objective, _rounding_for(maximum))
    _write_logarithm(sheet)
    for move in maximum.general.moves:
        _write_move(sheet, move)
    if maximum.formulas:
        _write_back_substitution(sheet, maximum.general.moves, maximum.formulas)
    elif not (maximum.particular and maximum.particular.moves):
        _write_scores(sheet, maximum.general.left)
    return sheet


def _opened(objective: Objective) -> Work:
    problem = objective.problem
    if objective.has_prior:
        return open_page(problem, objective.conventions)
    preparation = problem.preparation
    work = Work(preparation.model.domain, objective.conventions)
    introduce(work, preparation.model, given=problem.unknowns)
    write_premise(work, preparation.unit_mass)
    write_marginal(work, preparation.marginal)
    if problem.fixed:
        values = [Statement.of(x, "=", value) for x, value in problem.fixed.items()]
        work.remark("The data fix ", values, ".")
    return work


def _write_logarithm(sheet: Sheet) -> None:
    objective = sheet.objective
    likelihood, unknowns = objective.likelihood, objective.unknowns
    work = sheet.under(Stage(objective.height, tuple(unknowns), objective.assumptions))
    domain = work.domain
    density = objective.problem.model.density
    if isinstance(likelihood, SampleLikelihood):
        density = Product(likelihood.model.density, likelihood.size)
        for x in () if objective.is_as_typed else likelihood.statistics:
            if not isinstance(domain.definitions[x], Aggregate):
                work.state(x, domain.definitions[x])
    joint = Factors(density, objective.problem.prior.density)
    constant = Shown(_CONSTANT, sp.log(objective.constant, evaluate=False))
    reason = "Bayes' theorem" if objective.has_prior else "the log-likelihood"
    declared = objective.problem.prior.domain
    ranges = objective.assumptions.domain
    bounds = [ranges[x].shown(x) for x in unknowns if ranges[x] != declared[x]]
    left = Shown(sheet.label(), sp.log(joint, evaluate=False))
    work.state(left, _plus(objective.height, constant), [reason, *bounds])


def _plus(height: Expr, constant: Expr) -> Expr:
    return Series(height, constant) if height != 0 else constant


def _write_move(sheet: Sheet, move: Move) -> None:
    x, before, after = move.x, move.before, move.after
    work = sheet.under(before)
    estimate = Shown(sheet.hat(x), move.value)
    if move.kind in (Kind.STATIONARY, Kind.EDGE):
        work.state(sheet.derivative(before, x), _score(before, x))
    if move.kind is Kind.STATIONARY:
        reason = phrase("it falls through 0 only here")
        sheet.under(after).state(estimate, move.value, reason)
    elif move.kind is Kind.EDGE:
        sign, end = ("positive", "largest") if move.rises else ("negative", "least")
        reason = phrase(f"it is {sign}, so take the {end} ", x)
        sheet.under(after).state(estimate, move.value, reason)
    elif move.kind is Kind.FLAT:
        reason = phrase("the middle of ", before.domain[x].shown(x), ", where it is level")
        sheet.under(after).state(estimate, move.value, reason)
    else:
        reason = phrase("a median minimises the sum of the distances")
        sheet.under(after).state(estimate, move.value, reason)
        for new in (s for s in free(after.height) if s not in before.domain.ranges):
            sheet.under(after).state(new, after.domain.definitions[new])
    sheet.taken.append(x)
    profile = substitute(before.height, {x: move.value})
    if after.unknowns:
        constant = Shown(_CONSTANT, S.Zero)
        sheet.under(after).state(
            Shown(sheet.label(), profile), _plus(after.height, constant), "the profile"
        )
    else:
        sheet.under(after).audit(profile, after.height, "the height of the maximum")


def _write_back_substitution(sheet: Sheet, moves: Sequence[Move], solution: Solution) -> None:
    work = sheet.work.under(solution.assumptions)
    for move in reversed(moves):
        if later := [x for x in move.after.unknowns if x in free(move.value)]:
            left = Shown(sheet.hat(move.x), substitute(move.value, solution.point))
            values = [Statement.of(x, "=", sheet.hat(x)) for x in later]
            work.state(left, solution.point[move.x], "at ", values)


def _write_scores(sheet: Sheet, stage: Stage) -> None:
    for x in stage.unknowns:
        sheet.under(stage).state(sheet.derivative(stage, x), _score(stage, x))


def _score(stage: Stage, x: Symbol) -> Expr:
    terms = sp.Add.make_args(stage.score(x))
    domain = stage.domain.inside(*stage.unknowns)
    return sp.Add(*(t if t.has(Total) else min(t, neat(t, domain), key=size) for t in terms))


def write_data(sheet: Sheet, maximum: Maximum) -> None:
    """The statistics, whatever was left to be done with their numbers, and the estimates."""
    solution, particular = maximum.at_data, maximum.particular
    assert solution is not None
    work = sheet.work.under(solution.assumptions)
    given = phrase("The data have ", listed(_cited(maximum, sheet.rounding)), ".")
    if maximum.search:
        work.remark(given, " ", *search_in_words(maximum.search, sheet.label(False)))
    else:
        work.remark(given)
    for move in particular.moves if particular else ():
        _write_move(sheet, move)
    if particular and particular.moves and len(solution.point) == 1:
        then_decimal(work, particular.moves[0].value, sheet.rounding)
        return
    for x, value in solution.point.items():
        write_value(work, sheet.hat(x), value, rounding=sheet.rounding)


def write_others(work: Work, maximum: Maximum, rounding: Rounding) -> None:
    if maximum.others:
        assert maximum.search is not None
        places = [
            [decimal(sp.Float(v), rounding) for v in each.values()] for each in maximum.others
        ]
        work.remark(others_in_words(maximum.search, places))


def write_value(
    work: Work, name: Basic, value: Expr, reason: Part = (), rounding: Rounding = USUAL
) -> None:
    left = Shown(name, value)
    if not free(value) and (value.is_Float or ink(value) > _LONGEST_NUMBER):
        state_decimal(work, left, value, reason, rounding)
    else:
        state_number(work, left, Link(value, reason), rounding=rounding)


def _cited(maximum: Maximum, rounding: Rounding) -> list[Part]:
    objective = maximum.objective
    assert objective.observed and isinstance(objective.likelihood, SampleLikelihood)
    domain = maximum.general.left.domain
    formulas = [objective.height, *(move.value for move in maximum.general.moves)]
    held = free(sp.Tuple(objective.likelihood.size, maximum.general.left.height, *formulas))
    cited: list[Part] = []
    for x, value in objective.observed.values.items():
        if x in held:
            definition = domain.definitions.get(x)
            left = Shown(definition, x) if isinstance(definition, Aggregate) else x
            if ink(value) < _LONGEST_CITED or free(value):
                cited.append(Statement.of(left, "=", value))
            else:
                cited.append(Statement.of(left, "≈", decimal(value, rounding)))
    return cited or [phrase(objective.likelihood.size, " observations")]


def _why_global(grounds: Grounds, logarithm: Basic) -> Phrase:
    return phrase(logarithm, f" {_WHY_GLOBAL[grounds]}")


def solution_in_words(count: int, grounds: Grounds, logarithm: Basic) -> Phrase:
    """After so many scores whose zeros have no closed form."""
    scores = "this" if count == 1 else "each of these"
    verdict = phrase("A solution need not be the global maximum.")
    if grounds is not Grounds.NONE:
        verdict = phrase(
            "Any solution is the global maximum, as ", _why_global(grounds, logarithm), "."
        )
    return phrase(
        f"At a maximum inside the ranges {scores} is 0. No closed form was found, so a "
        "solution needs data. ",
        verdict,
    )


def search_in_words(search: Search, logarithm: Basic) -> Phrase:
    opening = "Newton's method finds a maximum"
    if edges := search.summits[0].edges:
        ends = listed([Statement.of(x, "=", end) for x, end in edges])
        found = phrase(
            "A search of the ranges and their closed ends finds a maximum at ", ends, "."
        )
        if search.grounds is Grounds.NONE:
            return phrase(found, " It was not shown to be the global one.")
        return phrase(found, " It is global, as ", _why_global(search.grounds, logarithm), ".")
    if search.grounds is Grounds.BOUNDS:
        return phrase(f"{opening}. Interval bounds over the whole range show that it is global.")
    if search.grounds is Grounds.NONE:
        return phrase(
            f"This is the highest local maximum that Newton's method finds from {search.starts} "
            "starting points. It was not shown to be the global one."
        )
    return phrase(f"{opening}. It is global, as ", _why_global(search.grounds, logarithm), ".")


def others_in_words(search: Search, places: Sequence[Sequence[Expr]]) -> Phrase:
    best, *others = search.summits
    items: list[Part] = []
    for summit, place in list(zip(others, places, strict=True))[:_MOST_LISTED]:
        gap = best.height - summit.height
        depth = phrase("its logarithm lower by ", rounded(gap, 3)) if gap >= TIE else "as high"
        where = place[0] if len(place) == 1 else Label.of("", place)
        items.append(phrase(where, " (", depth, ")"))
    if len(others) == 1:
        return phrase("There is another local maximum, at ", items[0], ".")
    among = ", among them those" if len(others) > len(items) else ","
    opening = f"The search found {len(others)} other local maxima{among} at "
    return phrase(opening, listed(items), ".")


def needs(conditions: Basic) -> Phrase:
    if conditions == S.true:
        return ()
    return phrase("This needs ", conditions, ".")
