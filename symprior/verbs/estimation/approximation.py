"""Laplace's approximation. With the mode θ̂ and the curvature J = -∇² log(Lg) there,

    θ | y ≈ Normal(θ̂, J⁻¹),   m(y) ≈ L(θ̂) g(θ̂) (2π)^(k/2)/√det J.

That is a smooth peak of a proper posterior, or else it is refused.
"""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S

from symprior.calculus.algebra.conditions import simplest
from symprior.core.building import build, power, substitute
from symprior.core.digits import rounded
from symprior.core.domain import Domain
from symprior.core.errors import NonRegularError, TimeLimitError, UndecidedError
from symprior.core.nodes import Total, free
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.evaluation.precise.point import Point
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.verbs.estimation.estimate import constant_of, entry_or_matrix, readable
from symprior.verbs.estimation.maximum import Maximum, maximum_of
from symprior.verbs.estimation.normal import as_fractions, normal_at
from symprior.verbs.estimation.objective import Objective, objective_of
from symprior.verbs.estimation.problem import require_continuous
from symprior.verbs.estimation.profile import Kind
from symprior.verbs.estimation.propriety import in_its_predictor, require_proper
from symprior.verbs.estimation.solution import DIGITS, Solution, neat
from symprior.verbs.updating.evidence import finite_mass
from symprior.verbs.updating.posterior import posterior_of
from symprior.verbs.updating.problem import PriorRule, Problem

APPROXIMATE = "approximate marginal likelihood"
EXACT = "marginal likelihood"


@record
class Approximation:
    maximum: Maximum
    solution: Solution  # under the conditions for a proper posterior too
    law: Distribution
    evidence: Expr | None
    exact_evidence: Expr | None
    posterior: Derivation | None  # which gave that, or showed that it is proper

    @property
    def quantities(self) -> dict[str, Any]:
        solution, maximum = self.solution, self.maximum
        assert solution.curvature is not None
        mode = sp.ImmutableMatrix(list(solution.point.values()))
        values: dict[str, Any] = {
            "mode": entry_or_matrix(mode.applyfunc(readable)),
            "curvature": entry_or_matrix(solution.curvature.applyfunc(readable)),
        }
        if self.evidence is not None:
            values[APPROXIMATE] = readable(self.evidence)
        if self.exact_evidence is not None:
            values[EXACT] = readable(self.exact_evidence)
        if maximum.others:
            values["other modes"] = tuple(
                tuple(other.values()) if len(other) > 1 else next(iter(other.values()))
                for other in maximum.others
            )
        values["is global"] = maximum.is_global
        return values


def approximate(problem: Problem) -> Approximation:
    require_continuous(problem.prior)
    objective = objective_of(problem, has_prior=True)
    prior_mass = finite_mass(problem.prior)
    posterior = _posterior(objective, has_proper_prior=prior_mass is not None)
    maximum = maximum_of(objective)
    solution = _smooth_peak(maximum)
    domain = solution.assumptions.domain
    exact = None
    if posterior is not None:
        condition = _in_own_terms(posterior.work.conditions, posterior.work.domain, domain)
        solution = replace(
            solution, assumptions=solution.assumptions.requiring(simplest(condition, domain))
        )
        if EXACT in posterior.extras:
            exact = _in_own_terms(posterior.extras[EXACT], posterior.work.domain, domain)
    elif prior_mass is None:
        derived = problem.preparation.derived_prior
        is_jeffreys = derived is not None and derived.rule is PriorRule.JEFFREYS
        one = in_its_predictor(problem.model, problem.unknowns) if is_jeffreys else None
        require_proper(maximum.search, one)
    evidence = None if prior_mass is None else _evidence(maximum, solution, prior_mass)
    law = normal_at(solution, maximum.objective.conventions)
    return Approximation(maximum, solution, law, evidence, exact, posterior)


def _posterior(objective: Objective, has_proper_prior: bool) -> Derivation | None:
    """It raises ImproperError. A multiple integral over the data is not worth its time."""
    if has_proper_prior and len(objective.unknowns) > 1 and objective.height.has(Total):
        return None
    try:
        return posterior_of(objective.problem)
    except TimeLimitError:
        raise
    except UndecidedError:
        return None


def _smooth_peak(maximum: Maximum) -> Solution:
    kinds = {move.x: move.kind for move in maximum.moves}
    for x, kind in (kinds | dict.fromkeys(maximum.on_edges, Kind.EDGE)).items():
        if kind is not Kind.STATIONARY:
            place = {Kind.EDGE: "on an edge", Kind.MEDIAN: "at a kink", Kind.FLAT: "on a plateau"}
            raise NonRegularError(
                f"The mode is {place[kind]} in {x}, so the posterior has no curvature "
                "there. Use posterior."
            )
    if maximum.solution is None:
        raise UndecidedError(
            f"No closed form was found for the mode in {maximum.general.left.unknowns[0]}. Pass "
            "data, with a number for each other symbol."
        )
    return maximum.solution


def _in_own_terms(formula: Basic, theirs: Domain, own: Domain) -> Basic:
    """A statistic that only the posterior has is spelt out."""
    while foreign := {
        x: theirs.definitions[x]
        for x in free(formula).intersection(theirs.definitions)
        if own.definitions.get(x) != theirs.definitions[x]
    }:
        formula = substitute(formula, foreign)
    return formula


def _evidence(maximum: Maximum, solution: Solution, prior_mass: Expr) -> Expr | None:
    constant = constant_of(maximum)
    if constant is None or solution.determinant is None:
        return None
    volume = power(2 * sp.pi, S(len(solution.point)) / 2)
    volume *= power(as_fractions(solution.determinant), S.Half)
    value = constant * build(sp.exp, as_fractions(solution.height)) * volume / prior_mass
    if solution.digits and not free(value):
        return rounded(Point({}, 15)(value), DIGITS)
    if is_open(value):
        return value
    return neat(value, solution.assumptions.domain)
