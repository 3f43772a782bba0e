"""One expectation or probability, by whichever route its formula needs.

- Without a sample's statistics it is an integral under the model, or under a conditional law. The
  factors on which nothing in it depends have mass 1, and are left out.
- A polynomial in sums is expanded into moments of one observation.
- Any other function of a statistic is an integral under that statistic's law.
- A sum of terms in different statistics is taken term by term.
"""

from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Basic, Expr, S

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.expectations import Expectations, expectation
from symprior.core.assumptions import Assumptions
from symprior.core.domain import sample_size
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.model import Factor, Model
from symprior.core.nodes import free, indicator
from symprior.core.parts import subexpressions
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.notation.premises import undefined
from symprior.verbs.common.sample_formulas import (
    WrittenOut,
    require_identical_observations,
    statistics_in,
)
from symprior.verbs.expectation.cases import in_cases, shortest
from symprior.verbs.expectation.conditioning import Conditional, conditional
from symprior.verbs.expectation.events import Probability, probability_of
from symprior.verbs.expectation.operators import Given
from symprior.verbs.expectation.power_sums import (
    Expansion,
    Pattern,
    expansion,
    factors_of,
    weighted_sum,
)
from symprior.verbs.transforms.sample_laws import StatisticLaw, law_for


@record
class Direct:
    """An integral, under the law of a statistic or a conditional law if there is one."""

    statistic: StatisticLaw | WrittenOut | None
    given: Given  # in the statistic's variables
    conditional: Conditional | None
    subject: Basic  # in the variables of the integral
    result: Expectations | Probability | None  # None if no variable is left


@record
class Expanded:
    expansion: Expansion
    weights: dict[Pattern, Expr]
    parts: dict[Expr, "Moment"]  # of one observation
    is_exact: bool  # its conditions are known to be necessary


@record
class Termwise:
    parts: tuple["Moment", ...]


@record
class Moment:
    subject: Basic  # a formula or an event
    given: Given
    route: Direct | Expanded | Termwise
    value: Expr
    start: Assumptions  # before the conditions for it to exist
    assumptions: Assumptions


@dataclass
class Moments:
    """Those of a model whose factors each have mass 1. Each moment and each law is found once."""

    model: Model
    _found: dict[tuple[Basic, Given, Basic], Moment] = field(default_factory=dict)
    _laws: dict[Basic, StatisticLaw | WrittenOut] = field(default_factory=dict)
    _conditionals: dict[tuple[Basic, ...], Conditional] = field(default_factory=dict)

    def of(self, subject: Basic, given: Given, assumptions: Assumptions, beside: Basic) -> Moment:
        """Moments that are needed together have the same formulas `beside` them, and one law."""
        key = (subject, given, assumptions.conditions)
        if key not in self._found:
            self._found[key] = self._moment(subject, given, assumptions, beside)
        return self._found[key]

    def _moment(
        self, subject: Basic, given: Given, assumptions: Assumptions, beside: Basic
    ) -> Moment:
        everything = sp.Tuple(subject, *given.items)
        if not statistics_in(everything, self.model):
            model = self._needed_for(sp.Tuple(beside, everything))
            return self._direct(subject, given, None, model, assumptions, beside)
        require_identical_observations(everything, self.model)
        assumptions = _with_divisors(everything, assumptions)
        if isinstance(subject, Expr) and not given:
            if expanded := expansion(subject, replace(self.model, domain=assumptions.domain)):
                return self._expanded(subject, expanded, assumptions)
            if len(groups := self._by_statistic(subject)) > 1:
                return self._termwise(subject, groups, assumptions)
        statistic = self._law(everything)
        if isinstance(statistic, StatisticLaw):
            conditions = assumptions.conditions & statistic.assumptions.conditions
            assumptions = Assumptions(statistic.model.domain, conditions)
        elif given.variables:
            raise UndecidedError("A statistic cannot be taken given one observation.")
        assumptions = assumptions.on(statistic.model.domain.assuming(assumptions.conditions))
        return self._direct(subject, given, statistic, statistic.model, assumptions, beside)

    def _needed_for(self, expr: Basic) -> Model:
        """The factors of its variables, and of their ancestors."""
        model = self.model
        needed = set(free(expr))
        kept: list[Factor] = []
        while new := [f for f in model.factors if f not in kept and needed & set(f.variables)]:
            kept += new
            needed.update(x for factor in new for x in model.parents(factor))
        if not kept:
            return model
        return replace(model, factors=tuple(f for f in model.factors if f in kept))

    def _law(self, expr: Basic) -> StatisticLaw | WrittenOut:
        outside = self.model.domain.ordered(free(expr) & set(self.model.variables))
        statistics = sorted(statistics_in(expr, self.model), key=sp.default_sort_key)
        key = sp.Tuple(*statistics, *outside)
        if key not in self._laws:
            taken = [m for law in self._laws.values() for m in law.model.variables]
            self._laws[key] = law_for(key, self.model, {}, taken)
        return self._laws[key]

    def _direct(
        self,
        subject: Basic,
        given: Given,
        statistic: StatisticLaw | WrittenOut | None,
        model: Model,
        assumptions: Assumptions,
        beside: Basic,
    ) -> Moment:
        plain, condition = subject, given
        if statistic:
            plain = statistic.formula(subject)
            condition = Given(tuple(map(statistic.formula, given.items)))
        model = replace(model, domain=assumptions.domain)
        law = None
        if given:
            key = (sp.Tuple(*model.variables), *condition.items, assumptions.conditions)
            if key not in self._conditionals:
                wanted = free(statistic.formula(beside) if statistic else beside)
                self._conditionals[key] = conditional(model, condition, wanted, assumptions)
            law = self._conditionals[key]
            plain, model, assumptions = law.formula(plain), law.model, law.assumptions
        result, value, whole = _integral(plain, model, assumptions)
        if given:
            value = in_cases(value, whole.domain)
        route = Direct(statistic, condition, law, plain, result)
        return Moment(subject, given, route, value, assumptions, whole)

    def _expanded(self, body: Expr, expanded: Expansion, assumptions: Assumptions) -> Moment:
        weights = expanded.at(sample_size(self.model.domain))
        factors = factors_of(weights)
        is_exact = len(weights) <= 1 or _are_powers_of_one_variable(factors, self.model)
        parts = {}
        for t in factors:
            try:
                parts[t] = self.of(t, Given(), assumptions, t)
            except ImproperError as error:
                words = f"It needs the mean of {typed(t)} for one observation. {error}"
                if is_exact:
                    raise ImproperError(words) from None
                raise UndecidedError(f"It is not known whether the whole exists. {words}") from None
        whole = with_all([part.assumptions for part in parts.values()], assumptions)
        value = weighted_sum(weights, {t: part.value for t, part in parts.items()})
        route = Expanded(expanded, weights, parts, is_exact)
        return Moment(body, Given(), route, shortest(value, whole.domain), assumptions, whole)

    def _by_statistic(self, body: Expr) -> list[Expr]:
        """The terms, gathered by the statistics that they hold. Constants join the first."""
        groups: dict[frozenset[Basic], Expr] = {}
        constant = S.Zero
        coefficient, rest = body.as_independent(*statistics_in(body, self.model), as_Add=False)
        for term in sp.Add.make_args(rest):
            if not term.has(*self.model.variables):
                constant += coefficient * term
                continue
            key = frozenset(statistics_in(term, self.model))
            groups[key] = groups.get(key, S.Zero) + coefficient * term
        first, *others = groups.values()
        return [first + constant, *others]

    def _termwise(self, body: Expr, groups: list[Expr], assumptions: Assumptions) -> Moment:
        try:
            parts = tuple(self.of(term, Given(), assumptions, term) for term in groups)
        except ImproperError as error:
            raise UndecidedError(
                f"It is not known whether the whole exists, as one term fails. {error}"
            ) from None
        whole = with_all([part.assumptions for part in parts], assumptions)
        value = shortest(sp.Add(*(part.value for part in parts)), whole.domain)
        return Moment(body, Given(), Termwise(parts), value, assumptions, whole)


def with_all(others: list[Assumptions], assumptions: Assumptions) -> Assumptions:
    """With the conditions of the others too, less those that the rest imply."""
    needs = sp.And(*(other.conditions for other in others))
    if len({other.conditions for other in others} - {S.true, assumptions.conditions}) > 1:
        try:
            needs = simplest(needs, assumptions.domain)
        except UndecidedError:
            return assumptions.requiring(needs)
    if needs == S.false:
        raise ImproperError("The parts of this never all exist at the same values of its symbols.")
    return assumptions.requiring(needs)


def _integral(
    subject: Basic, model: Model, assumptions: Assumptions
) -> tuple[Expectations | Probability | None, Expr, Assumptions]:
    is_event = not isinstance(subject, Expr)
    if not model.variables:
        value = indicator(subject) if is_event else subject
        return None, tidy(without_kinks(value, model.domain), model.domain), assumptions
    if is_event:
        place = undefined(subject, list(model.variables), model.domain)
        if place is not None:
            raise NotationError(
                f"The event is undefined on part of the support: it is not real{place}."
            )
        chance = probability_of(subject, model, assumptions)
        return chance, chance.value, chance.assumptions
    result = expectation(subject, model, assumptions)
    (expected,) = result.each
    if expected.doubt:
        raise UndecidedError(
            f"It could not be decided whether this expectation exists. {expected.doubt}"
        )
    return result, expected.value, result.assumptions


def _with_divisors(expr: Basic, assumptions: Assumptions) -> Assumptions:
    """A division by n - 1 needs n ≥ 2, although the result may not show it."""
    size = sample_size(assumptions.domain)
    for node in subexpressions(expr, sp.Pow):
        if node.exp.is_negative and free(node.base) == {size} and node.base.is_polynomial(size):
            assumptions = assumptions.requiring(simplest(sp.Ne(node.base, 0), assumptions.domain))
    return assumptions


def _are_powers_of_one_variable(factors: list[Expr], model: Model) -> bool:
    """Then the highest power cannot be cancelled by the others, far out in one observation."""
    bases = {t.as_base_exp()[0] for t in factors}
    are_whole = all(t.as_base_exp()[1].is_Integer and t.as_base_exp()[1] > 0 for t in factors)
    return are_whole and len(bases) == 1 and bases <= set(model.variables)
