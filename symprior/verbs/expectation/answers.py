"""The value of a formula in operators, from the innermost outwards.

    Var(g) = E[g²] - E[g]²         Cov(g, h) = E[g h] - E[g] E[h]
    SD(g) = √Var(g)                Corr(g, h) = Cov(g, h) / √(Var(g) Var(h))

Each exists exactly when its moments do, and a correlation needs positive variances besides. Given a
variable x, an operator is a function of x. One around it then needs that function to exist at
almost every x.
"""

from collections.abc import Callable

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.decisions import is_undefined
from symprior.calculus.equations.everywhere import almost_everywhere
from symprior.core.assumptions import Assumptions
from symprior.core.building import power, substitute
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.verbs.common.normalising import Normalisation, normalise
from symprior.verbs.expectation.cases import shortest
from symprior.verbs.expectation.conditioning import marginal_domain, where_positive
from symprior.verbs.expectation.moments import Moment, Moments, with_all
from symprior.verbs.expectation.operators import Given, Kind, Operator, Question


@record
class Applied:
    """One operator."""

    moments: dict[Basic, Moment]  # by the formula or event, as the question has it
    value: Expr
    assumptions: Assumptions


@record
class Answer:
    question: Question
    normalisation: Normalisation
    applied: dict[Symbol, Applied]
    known: list[Symbol]  # the variables of which the value is a function
    value: Expr
    assumptions: Assumptions

    @property
    def values(self) -> dict[Symbol, Expr]:
        return {name: applied.value for name, applied in self.applied.items()}


def answer(question: Question) -> Answer:
    original = question.model
    normalisation = normalise(original, Assumptions(original.domain))
    model = normalisation.model
    if not original.normalised:  # only the product of its factors is known to have mass 1
        model = model.stated_as(*model.statements, family=model.family)
    moments = Moments(model)
    applied: dict[Symbol, Applied] = {}
    for name, operator in question.operators.items():
        assumptions = normalisation.assumptions
        for inner in operator.inner:
            assumptions = _throughout(applied[inner], operator, moments, assumptions)
        applied[name] = _apply(operator, question, applied, moments, assumptions)

    known = [x for name in question.outer for x in question.operators[name].given.variables]
    known = original.domain.ordered(known)
    assumptions = _on_support(known, moments, normalisation.assumptions)
    assumptions = with_all([applied[name].assumptions for name in question.outer], assumptions)
    value = substitute(question.formula, {name: each.value for name, each in applied.items()})
    if is_undefined(value) or value.has(sp.I):
        raise NotationError("The formula is undefined at the values of its parts.")
    if question.formula not in applied:
        value = shortest(value, assumptions.domain)
    return Answer(question, normalisation, applied, known, value, assumptions)


def in_full(expr: Basic, question: Question, values: dict[Symbol, Expr]) -> Basic:
    """With the values of the operators in it, and its means as sums."""
    return substitute(expr, values).xreplace(question.means)


def by_moments(operator: Operator, mean: Callable[[Basic], Expr]) -> Expr:
    """The operator, from the mean of each formula or event that it needs."""
    g, h = operator.arguments[0], operator.arguments[-1]
    if operator.kind in (Kind.MEAN, Kind.PROBABILITY):
        return mean(g)
    if operator.kind is Kind.DEVIATION:
        return power(covariance(g, g, mean), S.Half)
    if operator.kind is Kind.CORRELATION:
        spreads = covariance(g, g, mean) * covariance(h, h, mean)
        return covariance(g, h, mean) / power(spreads, S.Half)
    return covariance(g, h, mean)


def covariance(g: Expr, h: Expr, mean: Callable[[Basic], Expr]) -> Expr:
    of_each = mean(g) * mean(h)
    return mean(g * h) - of_each


def _apply(
    operator: Operator,
    question: Question,
    applied: dict[Symbol, Applied],
    moments: Moments,
    assumptions: Assumptions,
) -> Applied:
    values = {name: each.value for name, each in applied.items()}
    given = Given(tuple(in_full(item, question, values) for item in operator.given.items))
    arguments = in_full(sp.Tuple(*operator.arguments), question, values)
    if is_undefined(arguments):
        raise NotationError("The formula is undefined at the values of its parts.")
    found: dict[Basic, Moment] = {}

    def mean(subject: Basic) -> Expr:
        found[subject] = moments.of(
            in_full(subject, question, values), given, assumptions, arguments
        )
        return found[subject].value

    value = by_moments(operator, mean)
    needs = [moment.assumptions for moment in found.values()]
    whole = with_all(needs, _on_support(given.variables, moments, assumptions))
    if operator.kind is Kind.CORRELATION:
        g, h = operator.arguments
        value, whole = _correlation(g, h, mean, whole)
    elif operator.kind is Kind.DEVIATION:
        (g,) = operator.arguments
        value = power(shortest(covariance(g, g, mean), whole.domain), S.Half)
    if operator.kind not in (Kind.MEAN, Kind.PROBABILITY):
        value = shortest(value, whole.domain)
    return Applied(found, value, whole)


def _correlation(
    g: Expr, h: Expr, mean: Callable[[Basic], Expr], assumptions: Assumptions
) -> tuple[Expr, Assumptions]:
    value = shortest(covariance(g, h, mean), assumptions.domain)
    for formula in (g, h):
        variance = shortest(covariance(formula, formula, mean), assumptions.domain)
        needs = where_positive(variance, assumptions.domain)
        if needs == S.false:
            raise NotationError("One of the two has variance 0, so they have no correlation.")
        assumptions = assumptions.requiring(needs)
        value /= power(variance, S.Half)
    return value, assumptions


def _on_support(known: list[Symbol], moments: Moments, assumptions: Assumptions) -> Assumptions:
    if not known:
        return assumptions
    return assumptions.on(marginal_domain(known, moments.model.variables, assumptions.domain))


def _throughout(
    inner: Applied, operator: Operator, moments: Moments, assumptions: Assumptions
) -> Assumptions:
    """With what the inner operator needs, in order to exist at almost every value of its givens."""
    needs = inner.assumptions.conditions
    known = [x for x in moments.model.nested if x in free(needs)]
    domain = _on_support(known, moments, assumptions).domain
    for x in sorted(known, key=lambda x: -len(domain.ancestors(x))):
        needs = almost_everywhere(needs, x, domain)
    if known:
        needs = simplest(needs, assumptions.domain)
    if needs == S.false:
        error = UndecidedError if operator.given else ImproperError
        raise error(
            f"The inner part exists only where {typed(inner.assumptions.conditions)}, and that "
            "fails with positive probability."
        )
    return assumptions.requiring(needs)
