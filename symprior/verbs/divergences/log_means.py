"""The divergence KL(p ‖ q) = E[log p - log q] and the entropy H = -E[log p], both under p.

Each is one expectation, so the divergence may be finite where the entropy is not. For independent
observations, the values add.
"""

from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.derivatives import log_terms
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.integrals.expectations import (
    Expectations,
    Linearity,
    OneIntegral,
    expectation,
)
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Series, free
from symprior.core.parts import conjuncts
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.verbs.common.normalising import Normalisation, normalise
from symprior.verbs.common.statistics import Sample
from symprior.verbs.divergences.spelling import as_in_a_book
from symprior.verbs.divergences.supports import nesting, with_gaps_shown


@record
class LogMean:
    """An entropy has one density, and a divergence has two."""

    densities: tuple[Normalisation, ...]
    nesting: Boolean  # under which the second support holds the first
    logarithms: tuple[Expr, ...]
    before: Assumptions  # of the expectation
    means: tuple[Expectations, ...]  # the last has the value, and any before it the condition
    single: Expr  # for one observation
    value: Expr  # for all of them
    assumptions: Assumptions

    @property
    def model(self) -> Model:
        return self.means[0].original


def entropy_of(model: Model) -> LogMean:
    if any(model.domain[x].atoms for x in model.variables):
        raise UndecidedError(
            "An entropy is of whole numbers or of a continuous variable, and this density has "
            "point masses in an interval."
        )
    p = normalise(model, Assumptions(model.domain))
    return _log_mean((p,), [_with_gaps(p.model)], S.true, p.assumptions)


def divergence_of(first: Model, second: Model) -> LogMean:
    p = normalise(first, Assumptions(first.domain))
    q = normalise(second, Assumptions(second.domain))
    assumptions = p.assumptions.requiring(q.assumptions.conditions)
    shown = [_with_gaps(replace(p.model, domain=assumptions.domain)), _with_gaps(q.model)]
    condition = nesting(shown[0], shown[1], assumptions)
    if condition == S.false:
        raise ImproperError(f"The divergence is infinite: {_why_not_nested(first, second)}.")
    return _log_mean((p, q), shown, condition, assumptions.requiring(condition))


def _with_gaps(model: Model) -> Model:
    return model.with_density(with_gaps_shown(model))


def _why_not_nested(p: Model, q: Model) -> str:
    if any(p.domain[x].integer != q.domain[x].integer for x in p.variables):
        return "one density is of whole numbers and the other is continuous"
    return "the first density has mass where the second has none"


def _log_mean(
    densities: tuple[Normalisation, ...], shown: list[Model], nested: Boolean, before: Assumptions
) -> LogMean:
    model = replace(shown[0], domain=before.domain)
    if model.is_sample and not all(map(is_indexed, model.variables)):
        raise NotationError("Either all the variables have the sample's index, or none has.")
    inside = before.domain.inside(*model.variables)
    logarithms = tuple(logarithm(each.density, inside) for each in shown)
    own, *other = map(flattened, logarithms)
    means = _expected(_less(own, other[0]) if other else -own, model, before, is_entropy=not other)
    (expected,) = means[-1].each
    value = single = as_in_a_book(expected)
    assumptions = expected.assumptions
    if model.is_sample:
        sample = Sample(assumptions.domain)
        value = _for_all(single, sample)
        assumptions = assumptions.on(sample.domain)
    return LogMean(densities, nested, logarithms, before, means, single, value, assumptions)


def _less(own: Expr, theirs: Expr) -> Expr:
    """Case by case, so that what the two share cancels."""
    if not isinstance(own, sp.Piecewise):
        return own - theirs
    tests = [test for _, test in own.args]
    others = [theirs] * len(tests)
    if isinstance(theirs, sp.Piecewise):
        if [test for _, test in theirs.args] != tests:
            return own - theirs
        others = [case.expr for case in theirs.args]
    pairs = zip(own.args, others, strict=True)
    return sp.Piecewise(*((case.expr - other, case.cond) for case, other in pairs))


def _for_all(single: Expr, sample: Sample) -> Expr:
    if any(map(is_indexed, free(single))):
        return sample.total(single)
    return sp.Mul(sample_size(sample.domain), single)


def logarithm(density: Expr, domain: Domain) -> Expr:
    """Term by term. In a gap it is put as 0, for no mass lies there."""
    if isinstance(density, sp.Piecewise):
        rows = [(flattened(logarithm(value, domain)), test) for value, test in density.args]
        return sp.Piecewise(*rows)
    logs = [] if density == 0 else log_terms(density, domain)
    return Series(*logs) if len(logs) > 1 else sp.Add(*logs)


def flattened(total: Expr) -> Expr:
    return sp.Add(*total.args) if isinstance(total, Series) else total


def _expected(
    body: Expr, model: Model, assumptions: Assumptions, is_entropy: bool
) -> tuple[Expectations, ...]:
    name = "entropy" if is_entropy else "divergence"
    try:
        mean = expectation(body, model, assumptions)
    except ImproperError as error:
        cause = str(error).partition(": ")[2]
        raise ImproperError(f"The {name} is infinite: {cause}") from None
    (expected,) = mean.each
    if expected.doubt:
        raise UndecidedError(
            f"It could not be decided whether the {name} is finite. {expected.doubt}"
        )
    return _term_by_term(body, mean)


def _term_by_term(body: Expr, mean: Expectations) -> tuple[Expectations, ...]:
    """A body whose terms need a condition is integrated whole. Given that, they may stand apart.

    Where the mean of one term alone needs the same condition, that is the shorter argument for it.
    """
    (whole,) = mean.each
    model, conditions = mean.original, whole.assumptions.conditions
    narrowed = model.domain.assuming(conditions)
    if not isinstance(whole.route, OneIntegral) or narrowed.ranges == model.domain.ranges:
        return (mean,)
    again = expectation(body, replace(model, domain=narrowed), whole.assumptions)
    (apart,) = again.each
    if not isinstance(apart.route, Linearity) or apart.doubt:
        return (mean,)
    for monomial in terms(body, model.variables, model.domain.inside(*model.variables)):
        with suppress(ImproperError, UndecidedError):
            alone = expectation(monomial, model, Assumptions(model.domain))
            needed = alone.assumptions.conditions
            if needed != S.true and set(conjuncts(needed)) <= set(conjuncts(conditions)):
                return alone, again
    return mean, again
