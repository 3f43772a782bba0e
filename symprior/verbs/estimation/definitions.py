"""What a maximum means, from the input as it was read: the product of the density over the data.

No other point that is tried may be higher. Where a variance V = RR' is stated, then along each
direction Ru with |u| = 1 the logarithm must have the slope 0 and the second derivative -1. Those
come from differences, so they owe nothing to the calculus.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.checking.definitions import check_definitions
from symprior.checking.report import NO_POINT, Finding, failed, inconclusive, passed
from symprior.core.assumptions import Assumptions
from symprior.core.model import Model
from symprior.core.nodes import Product, Total, free
from symprior.core.parts import subexpressions
from symprior.core.records import record
from symprior.data.meaning.observations import Data
from symprior.evaluation.points.draws import Values, draws
from symprior.evaluation.precise.base import context
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number
from symprior.verbs.common.definitions import mass, on_support
from symprior.verbs.estimation.objective import Objective
from symprior.verbs.updating.definitions.observations import Observations
from symprior.verbs.updating.definitions.statistics import Summarised
from symprior.verbs.updating.likelihood.sample import SampleLikelihood

DIGITS = 40
CONTEXT = context(4 * DIGITS)
_SAMPLES = 3  # of the symbols that have no values
_TRIES = 12
_MOST_AXES = 4
_MOVES = (1e-5, 1e-2, 0.5, 30)  # of one unknown, as shares of its size
_SPREADS = (3, 30)  # moves in standard deviations
_RIVALS_AT_RANDOM = 8
_LARGE_SAMPLE = 20_000  # beyond which fewer rivals are tried
_SLACK = 1e-9  # in the logarithm
_TOLERANCE = 1e-6  # of the slope, the second derivative and the evidence


@record
class Trial:
    """The claim at one set of values for all the other symbols."""

    height: Callable[[Sequence[Number]], tuple[Number, float]]  # log Lg, and a bound on its error
    summit: list[Number]
    variance: Any  # a matrix of mpmath, or None
    values: Values
    numbers: Sequence[float] = ()  # near which a rival may lie
    evidence: Number | None = None
    is_dear: bool = False


def findings_on(trials: Iterable[Trial]) -> list[Finding]:
    tests = {
        "no other point is higher": _higher_rival,
        "the slope is 0, and the curvature is the inverse of the variance": _wrong_curvature,
        "Laplace's formula for the marginal likelihood": _wrong_evidence,
    }
    counts = dict.fromkeys(tests, 0)
    faults: dict[str, Finding] = {}
    trouble = NO_POINT
    for trial in islice(trials, _TRIES):
        wanted = [True, trial.variance is not None, trial.evidence is not None]
        for (name, test), is_wanted in zip(tests.items(), wanted, strict=True):
            if not is_wanted:
                counts.pop(name, None)
                continue
            try:
                words = test(trial)
            except NoValueError as error:
                trouble = f"No value: {error}."
                continue
            counts[name] += 1
            if words:
                faults.setdefault(name, failed(words, trial.values, counts[name]))
        if faults or min(counts.values()) >= _SAMPLES:
            break
    return [
        replace(faults.get(name, passed(count) if count else inconclusive(trouble)), subject=name)
        for name, count in counts.items()
    ]


def _higher_rival(trial: Trial) -> str | None:
    top, error = trial.height(trial.summit)
    if not CONTEXT.isfinite(top):
        return f"The logarithm is {top} at the stated maximum"
    for rival in _rivals(trial):
        try:
            level, own_error = trial.height(rival)
        except NoValueError:
            continue
        if level > top + error + own_error + _SLACK:
            place = ", ".join(CONTEXT.nstr(x, 8) for x in rival)
            return f"The logarithm is higher by {CONTEXT.nstr(level - top, 3)} at ({place})"
    return None


def _rivals(trial: Trial) -> Iterator[list[Number]]:
    summit = trial.summit
    random = np.random.default_rng(0)
    for k in range(min(len(summit), 2 * _MOST_AXES)):
        for share in _MOVES[1:2] if trial.is_dear else _MOVES:
            x = summit[k]
            for moved in (x * (1 + share), x / (1 + share)) if x else (share, -share):
                yield [*summit[:k], CONTEXT.mpf(moved), *summit[k + 1 :]]
    if trial.variance is not None and not trial.is_dear:
        for direction in _directions(trial.variance)[-2:]:
            for distance in (way * spread for spread in _SPREADS for way in (-1, 1)):
                yield _moved(summit, direction, distance)
    for _ in range(0 if trial.is_dear else _RIVALS_AT_RANDOM):
        yield [CONTEXT.mpf(random.choice([*trial.numbers, float(x), 0.5, -1, 2])) for x in summit]


def _moved(summit: list[Number], direction: Any, distance: Any) -> list[Number]:
    return [x + distance * direction[k] for k, x in enumerate(summit)]


def _directions(variance: Any) -> list[Any]:
    """Each is one standard deviation long. A variance on a simplex has one axis fewer."""
    count = variance.rows
    if any(not variance[k, k] > 0 for k in range(count)):
        raise NoValueError("a variance is not positive")
    scales = CONTEXT.diag([CONTEXT.sqrt(variance[k, k]) for k in range(count)])
    correlations = [
        [variance[j, k] / scales[j, j] / scales[k, k] for k in range(count)] for j in range(count)
    ]
    values, vectors = CONTEXT.eigsy(CONTEXT.matrix(correlations))
    if values[0] < -1e-13:
        raise NoValueError("the variance is not positive definite")
    axes = [scales * vectors[:, k] * CONTEXT.sqrt(v) for k, v in enumerate(values) if v > 1e-13]
    if len(axes) == 1:
        return axes
    weights = np.random.default_rng(0).normal(size=(2, len(axes)))
    units = (weights / np.linalg.norm(weights, axis=1, keepdims=True)).tolist()
    mixed = [sum((w * a for w, a in zip(u, axes, strict=True)), 0 * axes[0]) for u in units]
    return axes[:_MOST_AXES] + mixed


def _wrong_curvature(trial: Trial) -> str | None:
    """Five points give both derivatives, and their two estimates of each show its error."""
    top, error = trial.height(trial.summit)
    noise = max(error, 1e-24)
    step = min(noise ** (1 / 5), 0.2)
    for direction in _directions(trial.variance)[-1 if trial.is_dear else 0 :]:
        estimates = []
        for h in (step, step / 2):
            below, above = (trial.height(_moved(trial.summit, direction, d))[0] for d in (-h, h))
            estimates.append(((above - below) / (2 * h), (above - 2 * top + below) / h**2))
        for order, wanted in enumerate((0, -1)):
            coarse, fine = estimates[0][order], estimates[1][order]
            if not CONTEXT.isfinite(coarse - fine):
                raise NoValueError("the maximum is too near an edge")
            found = fine + (fine - coarse) / 3
            allowed = _TOLERANCE + abs(fine - coarse) + 20 * noise / step ** (order + 1)
            if abs(found - wanted) > allowed:
                name = ("slope", "second derivative")[order]
                return f"In standard units the {name} is {CONTEXT.nstr(found, 8)}, not {wanted}"
    return None


def _wrong_evidence(trial: Trial) -> str | None:
    assert trial.evidence is not None
    top, error = trial.height(trial.summit)
    count = len(trial.summit)
    scales = CONTEXT.diag([trial.variance[k, k] ** -0.5 for k in range(count)])
    log_volume = CONTEXT.log(CONTEXT.det(scales * trial.variance * scales)) / 2
    log_volume -= CONTEXT.fsum(CONTEXT.log(scales[k, k]) for k in range(count))
    expected = top + count * CONTEXT.log(2 * CONTEXT.pi) / 2 + log_volume
    gap = CONTEXT.log(trial.evidence) - expected
    if not abs(gap) < _TOLERANCE + 4 * error:
        return f"Its logarithm is out by {CONTEXT.nstr(gap, 3)}"
    return None


# The trials of a model without matrices.


@record
class Joint:
    """The likelihood times the prior, as they were read. A density holds at its own ends too."""

    unknowns: tuple[Symbol, ...]
    prior: Model
    formula: Expr  # all but the likelihood of any data
    data: Observations | Summarised | None

    @staticmethod
    def of(objective: Objective) -> "Joint":
        likelihood, prior = objective.likelihood, objective.problem.prior
        unknowns = prior.variables
        if not isinstance(likelihood, SampleLikelihood):
            density = _with_its_ends(objective.problem.model)
            return Joint(unknowns, prior, sp.Tuple(on_support(prior), density), None)
        density = _with_its_ends(likelihood.as_read)
        if objective.observed is None:
            factors = sp.Tuple(on_support(prior), Product(density, likelihood.size))
            return Joint(unknowns, prior, factors, None)
        source = objective.observed.source
        density = objective.observed.put_in(density)  # which may hold n, or a covariate's mean
        if isinstance(source, Data):
            # Jeffreys' prior for a regression holds sums over the design.
            sums = [node for node in subexpressions(prior.density, Total) if free(node)]
            arrays = {node: source.as_function(node, {}, likelihood.model.domain) for node in sums}
            prior = prior.with_density(objective.observed.summed(prior.density.xreplace(arrays)))
            return Joint(
                unknowns, prior, sp.Tuple(on_support(prior)), Observations(density, source)
            )
        tests = tuple(_closed(test) for test in source.stated.tests)
        closed = replace(source, stated=replace(source.stated, tests=tests))
        return Joint(unknowns, prior, sp.Tuple(on_support(prior)), closed)

    def height(self, values: Values, place: Sequence[Number]) -> tuple[Number, float]:
        point = Point({**values, **dict(zip(self.unknowns, place, strict=True))}, DIGITS)
        total, error = CONTEXT.zero, 0.0
        for factor in self.formula:
            total += CONTEXT.log(point(factor))
            if total == -CONTEXT.inf:
                return total, error
        if self.data is not None:
            estimate = self.data.likelihood(point)
            total += CONTEXT.log(estimate.value)
            error = float(estimate.tolerance)
        if not isinstance(total, CONTEXT.mpf):
            raise NoValueError("the density is negative")
        return total, error

    def places(self, claims: Basic, assumptions: Assumptions) -> Iterator[Values]:
        """Values for the symbols that neither the data nor the claim give."""
        held = sp.Tuple(self.formula, claims, *(self.data.symbols if self.data else ()))
        if free(held) <= set(self.unknowns):
            return iter([{}])
        return draws(assumptions.domain, held, assumptions.conditions)


def _with_its_ends(model: Model) -> Expr:
    ranges = {y: model.domain[y] for y in model.variables}
    closed = {y: replace(r, lower_closed=True, upper_closed=True) for y, r in ranges.items()}
    return on_support(replace(model, domain=model.domain.with_ranges(closed)))


def _closed(test: Basic) -> Basic:
    return test.replace(sp.Lt, sp.Le).replace(sp.Gt, sp.Ge)


def of_maximum(
    joint: Joint,
    assumptions: Assumptions,
    summit: Basic,
    variance: Basic | None,
    evidence: Expr | None = None,
) -> list[Finding]:
    places = list(summit) if isinstance(summit, sp.MatrixBase) else [summit]
    matrix = None if variance is None else sp.ImmutableMatrix([variance])
    claims = sp.Tuple(*places, *([] if matrix is None else matrix), evidence or S.One)
    is_dear = isinstance(joint.data, Observations) and len(joint.data.data) > _LARGE_SAMPLE
    numbers = joint.data.scales() if joint.data else []

    def trials() -> Iterator[Trial]:
        for drawn in joint.places(claims, assumptions):
            values = {x: value for x, value in drawn.items() if x not in joint.unknowns}
            point = Point(values, DIGITS)
            try:
                exact = [_as_written(entry) for entry in places]
                rows = None if matrix is None else [list(map(point, r)) for r in matrix.tolist()]
                scaled = None
                if evidence is not None:
                    scaled = point(evidence) * Point(values, 15)(mass(joint.prior))
                yield Trial(
                    _height_with(joint, values, exact, point),
                    [CONTEXT.mpf(point(entry)) for entry in exact],
                    None if rows is None else CONTEXT.matrix(rows),
                    values,
                    numbers,
                    scaled,
                    is_dear,
                )
            except NoValueError:
                continue

    findings = findings_on(trials())
    if isinstance(joint.data, Summarised):
        findings += check_definitions([joint.data.sufficiency(joint.prior)])
    return findings


def _as_written(entry: Expr) -> Expr:
    return sp.Rational(str(entry)) if entry.is_Float else entry


def _height_with(
    joint: Joint, values: Values, summit: Sequence[Expr], point: Point
) -> Callable[[Sequence[Number]], tuple[Number, float]]:
    """A coordinate of the summit stays exact, as rounding could take it over an edge."""
    numbers = [CONTEXT.mpf(point(entry)) for entry in summit]

    def height(place: Sequence[Number]) -> tuple[Number, float]:
        triples = zip(place, numbers, summit, strict=True)
        return joint.height(values, [exact if x == number else x for x, number, exact in triples])

    return height


def of_equations(
    joint: Joint, assumptions: Assumptions, equations: Sequence[sp.Eq], solved: Sequence[Symbol]
) -> list[Finding]:
    """Where the solved unknowns have their values, each score is 0 or the stated left side."""
    name = "the equations are the derivatives of log L"
    formulas = {eq.lhs: eq.rhs for eq in equations if eq.lhs in solved}
    scores = iter(eq.lhs - eq.rhs for eq in equations if eq.lhs not in solved)
    stated = [S.Zero if x in solved else next(scores) for x in joint.unknowns]
    count = 0
    for drawn in islice(joint.places(sp.Tuple(*stated, *formulas.values()), assumptions), _TRIES):
        try:
            values = {**drawn, **{x: Point(drawn, DIGITS)(v) for x, v in formulas.items()}}
            point = Point(values, DIGITS)
            place = [CONTEXT.mpf(point(x)) for x in joint.unknowns]
            for k, score in enumerate(stated):
                step = CONTEXT.mpf(1e-14) * (abs(place[k]) or 1)
                below, above = (
                    joint.height(values, [*place[:k], place[k] + move, *place[k + 1 :]])[0]
                    for move in (-step, step)
                )
                found, claimed = (above - below) / (2 * step), point(score)
                if not CONTEXT.isfinite(found):
                    raise NoValueError("the point is on an edge")
                if abs(found - claimed) > _SLACK * (abs(found) + 1e-14 / step):
                    words = f"The score in {joint.unknowns[k]} is {CONTEXT.nstr(found, 8)}"
                    return [replace(failed(words, drawn, count + 1), subject=name)]
        except NoValueError:
            continue
        count += 1
        if count == _SAMPLES:
            break
    return [replace(passed(count) if count else inconclusive(NO_POINT), subject=name)]
