"""Shows that a height has no summit but its highest.

A sum of concave terms is concave. A term is concave if it is a function g of one linear form in
the unknowns, with g'' ≤ 0. If the height is not concave as it stands, it may be so after a smooth
change of variables, which carries summits to summits. One scale σ and the real unknowns b have:

    σ = eᵗ
    σ = 1/τ, or 1/τ², or τ², with b = γ/τ      a location and a scale, a variance or a precision
    σ = exp(γ/k), beside a shape k             a location and a scale for log y

In an exponential family, log f = η(θ)'t(y) - A(η) + h(y) with A convex. So it is concave in η.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.continuity import has_kink, is_continuous
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import TimeLimitError, UndecidedError
from symprior.core.nodes import Total, free
from symprior.core.parts import is_open, size, split
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.symbols import is_indexed
from symprior.special.additions import Phi
from symprior.verbs.common.statistics import Sample
from symprior.verbs.estimation.objective import Objective
from symprior.verbs.estimation.search import Grounds
from symprior.verbs.updating.likelihood.sample import SampleLikelihood

_LONGEST_TERM = 120  # its size


def grounds_of(objective: Objective) -> Grounds:
    """Why any summit would be the global maximum, whatever the data."""
    likelihood, unknowns = objective.likelihood, objective.unknowns
    if objective.has_moving_support or not isinstance(likelihood, SampleLikelihood):
        return Grounds.NONE
    domain = likelihood.model.domain.inside(*unknowns)
    if not _is_convex_region(unknowns, domain):
        return Grounds.NONE
    log_density, log_prior = objective.log_density, objective.log_prior
    natural = _natural_parameters(objective, domain)
    is_natural = natural and all(is_affine(eta, unknowns, domain) for eta in natural)
    if is_natural and is_concave(log_prior, unknowns, domain):
        return Grounds.CONCAVE
    grounds = grounds_in_some_chart([log_density, log_prior], unknowns, domain)
    if grounds is Grounds.NONE and len(natural) == len(unknowns) and log_prior == 0:
        jacobian = sp.Matrix([[derivative(eta, x) for x in unknowns] for eta in natural])
        if domain.signs(normal(jacobian.det(method="berkowitz"), domain)) in (POSITIVE, NEGATIVE):
            return Grounds.EXPONENTIAL_FAMILY
    return grounds


def grounds_in_some_chart(
    parts: Sequence[Expr], unknowns: Sequence[Symbol], domain: Domain
) -> Grounds:
    if all(is_concave(part, unknowns, domain) for part in parts):
        return Grounds.CONCAVE
    for change, ranges in _charts(unknowns, domain):
        changed = domain.with_ranges(ranges)
        if all(is_concave(substitute(part, change), unknowns, changed) for part in parts):
            return Grounds.CONCAVE_IN_A_CHART
    return Grounds.NONE


def _is_convex_region(unknowns: Sequence[Symbol], domain: Domain) -> bool:
    ends = [end for x in unknowns for end in (domain[x].lower, domain[x].upper)]
    limits = [*ends, *(fact for fact, _ in domain.facts)]
    has_gaps = any(s == NEGATIVE | POSITIVE and free(f) & {*unknowns} for f, s in domain.facts)
    return not has_gaps and all(is_affine(each, unknowns, domain) for each in limits)


def _natural_parameters(objective: Objective, domain: Domain) -> list[Expr]:
    """η, if the model is an exponential family with no covariates."""
    assert isinstance(objective.likelihood, SampleLikelihood)
    model, unknowns = objective.likelihood.model, objective.unknowns
    has_event = any(factor.event is not None for factor in model.factors)
    if has_event or any(map(is_indexed, model.parameters)) or model.density.has(sp.Piecewise):
        return []
    if objective.likelihood.kernel.has(Total):
        return []
    parts = Sample(domain).parts(objective.log_density)
    if any(not free(t).isdisjoint(unknowns) for t in parts):
        return []
    return [eta for t, eta in parts.items() if t != 1 and not free(eta).isdisjoint(unknowns)]


def _charts(
    unknowns: Sequence[Symbol], domain: Domain
) -> Iterator[tuple[dict[Symbol, Expr], dict[Symbol, Range]]]:
    """Each unknown in terms of new ones, which take the old symbols, with any new ranges."""
    lines = [x for x in unknowns if domain[x].is_line]
    scales = [x for x in unknowns if domain[x] == POSITIVE_REALS]
    if len(lines) + len(scales) < len(unknowns) or not scales:
        return
    if any(not free(fact).isdisjoint(unknowns) for fact, _ in domain.facts):
        return
    if len(scales) == 1:
        (s,) = scales
        for order in (-1, -2, 2):
            yield {s: s**order, **{b: b / s for b in lines}}, {}
    for k, s in permutations(scales, 2) if len(scales) == 2 else ():
        yield {s: sp.exp(s / k), **{b: b / k for b in lines}}, {s: Range()}
    yield {s: sp.exp(s) for s in scales}, dict.fromkeys(scales, Range())


def is_concave(height: Expr, unknowns: Sequence[Symbol], domain: Domain) -> bool:
    """True only if that is shown, on a convex region."""
    held = [x for x in unknowns if x in free(height)]
    if not held:
        return True
    if isinstance(height, sp.Piecewise):
        return all(
            free(test).isdisjoint(held) and is_concave(value, held, domain)
            for value, test in height.args
        )
    if height.is_Add and all(is_concave(term, held, domain) for term in height.args):
        return True
    try:
        return _by_its_form(height, held, domain) or _along_one_line(height, held, domain)
    except TimeLimitError:
        raise
    except UndecidedError:
        return False


def _by_its_form(term: Expr, unknowns: Sequence[Symbol], domain: Domain) -> bool:
    """-|u|, log Φ(u) and log(1 - Φ(u)) are concave in u, which their derivatives do not show."""
    weight, call = split(term, *unknowns)
    if isinstance(call, sp.log) and domain.nonnegative(weight):
        tails = [side for side in (call.args[0], 1 - call.args[0]) if isinstance(side, Phi)]
        return any(is_affine(tail.args[0], unknowns, domain) for tail in tails)
    if isinstance(call, sp.Abs) and domain.nonnegative(-weight):
        return is_affine(call.args[0], unknowns, domain)
    return False


def _along_one_line(term: Expr, unknowns: Sequence[Symbol], domain: Domain) -> bool:
    """It is a function of one linear form if its slopes keep their ratios."""
    if size(term) > _LONGEST_TERM or is_open(term):
        return False
    if any(has_kink(term, x) for x in unknowns):
        return False
    slopes = {x: normal(derivative(term, x), domain) for x in unknowns}
    slopes = {x: slope for x, slope in slopes.items() if slope != 0}
    if all(free(slope).isdisjoint(unknowns) for slope in slopes.values()):
        return True
    first = min(slopes.values(), key=size)
    if any(free(normal(slope / first, domain)) & {*unknowns} for slope in slopes.values()):
        return False
    # Each unknown is tried, as a covariate of 0 may take any one out of the form.
    return all(
        is_continuous(slope, x, domain)
        and domain.nonnegative(normal(-derivative(slope, x), domain))
        for x, slope in slopes.items()
    )


def is_affine(formula: Expr, unknowns: Sequence[Symbol], domain: Domain) -> bool:
    if any(has_kink(formula, x) for x in unknowns):
        return False
    slopes = (normal(derivative(formula, x), domain) for x in unknowns)
    return all(free(slope).isdisjoint(unknowns) for slope in slopes)
