"""Writes one expectation or probability, after the laws and the moments that it rests on."""

from dataclasses import field, replace

from sympy import Basic, Expr, S, Symbol

from symprior.calculus.integrals.expectations import Expectations, OneIntegral
from symprior.core.model import Model
from symprior.core.nodes import Label, Series, Shown, indicator
from symprior.core.records import record
from symprior.core.steps import Link, Part, Work, without_repeats
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.expectations import (
    NO_CLOSED_FORM,
    how_integrated,
    links_from,
    write_groundwork,
)
from symprior.verbs.common.steps.method_words import BY_LIMIT
from symprior.verbs.expectation.events import Probability
from symprior.verbs.expectation.moments import Direct, Expanded, Moment, Termwise
from symprior.verbs.expectation.power_sums import weighted_sum
from symprior.verbs.expectation.steps.conditioning import write_conditional
from symprior.verbs.transforms.steps.samples import write_statistic


@record
class _ConditionalModel(Model):
    """Its expectations print with a bar."""

    given: tuple[Basic, ...] = ()

    def expectation(self, body: Expr) -> Expr:
        return Shown(Label.of("E", [body], self.given), super().expectation(body))


@record
class MomentWriter:
    """Writes each record once."""

    work: Work
    means: dict[Symbol, Expr]
    written: list[object] = field(default_factory=list)
    labels: set[Label] = field(default_factory=set)

    @property
    def doubts(self) -> bool:
        """Whether a condition that was written is not known to be necessary."""
        moments = [moment for moment in self.written if isinstance(moment, Moment)]
        return any(map(_may_need_less, moments))

    def _is_new(self, record: object) -> bool:
        if any(record is other for other in self.written):
            return False
        self.written.append(record)
        return True

    def write(self, moment: Moment, label: Label, with_decimal: bool = True) -> Expr | None:
        """Write the chain from the label to the value. Return its decimal, if it ends on one."""
        has_a_line = label in self.labels
        self.labels.add(label)
        if not self._is_new(moment):
            if has_a_line or not with_decimal:
                return None
            links = [Link(moment.value, "as above")]
            return state_number(
                self.work.under(moment.assumptions), Shown(label, moment.value), *links
            )
        route = moment.route
        if isinstance(route, Direct):
            left, links = self._of_direct(route, label, moment)
        else:
            links = self._of_parts(route)
            left = Shown(label, links[0].expression)
        links = without_repeats([*links, Link(moment.value)])
        work = self.work.under(moment.assumptions)
        if with_decimal:
            return state_number(work, left, *links)
        work.chain(left, *links)
        return None

    def _of_parts(self, route: Expanded | Termwise) -> list[Link]:
        if isinstance(route, Termwise):
            terms = [self._part(part) for part in route.parts]
            return [Link(Series(*terms), "linearity")]
        means = {t: self._briefly(part) for t, part in route.parts.items()}
        terms = [weighted_sum({pattern: c}, means) for pattern, c in route.weights.items()]
        if not terms:
            return [Link(S.Zero, "the terms cancel")]
        reason = "linearity"
        if route.expansion.degree > 1:
            reason = "terms with distinct indices are independent"
        return [Link(terms[0] if len(terms) == 1 else Series(*terms), reason)]

    def _label(self, part: Moment) -> Label:
        means = {total: mean for mean, total in self.means.items()}
        return Label.of("E", [part.subject.xreplace(means)])

    def _part(self, part: Moment) -> Shown:
        self.write(part, self._label(part), with_decimal=False)
        return Shown(self._label(part), part.value)

    def _briefly(self, part: Moment) -> Shown:
        """A moment of one observation takes one line, unless it needs a condition."""
        route = part.route
        assert isinstance(route, Direct) and isinstance(route.result, Expectations)
        (expected,) = route.result.each
        reason: Part = ""
        if isinstance(expected.route, OneIntegral):
            if expected.route.integral.condition != S.true:
                return self._part(part)
            reason = how_integrated(expected.route.integral)
        if self._is_new(part):
            left = route.result.original.expectation(part.subject)
            self.work.under(part.assumptions).state(left, part.value, reason)
        return Shown(self._label(part), part.value)

    def _of_direct(self, route: Direct, label: Label, moment: Moment) -> tuple[Expr, list[Link]]:
        if route.statistic and self._is_new(route.statistic):
            write_statistic(self.work, route.statistic)
        if route.conditional and self._is_new(route.conditional):
            write_conditional(
                self.work, route.conditional, route.given.items, bool(route.statistic)
            )
        result = route.result
        if result is None:
            return Shown(label, moment.value), [Link(moment.value, "nothing random is left")]
        if isinstance(result, Probability):
            left = Shown(label, result.model.expectation(indicator(result.event)))
            return left, _of_probability(result)
        given = route.given.items
        result = _with_bar(result, given)
        write_groundwork(self.work.under(moment.start), result)
        (expected,) = result.each
        plain = result.original.expectation(route.subject)
        links = links_from(plain, expected, result) or [Link(moment.value)]
        if label == Label.of("E", [route.subject], given):
            return plain, links
        return Shown(label, plain), [Link(plain), *links]


def _may_need_less(moment: Moment) -> bool:
    route = moment.route
    if isinstance(route, Direct) or moment.assumptions.conditions == moment.start.conditions:
        return False
    return isinstance(route, Termwise) or not route.is_exact


def _with_bar(result: Expectations, given: tuple[Basic, ...]) -> Expectations:
    def shown(model: Model) -> Model:
        return _ConditionalModel(model.factors, model.domain, normalised=True, given=given)

    if not given:
        return result
    standard = result.standard
    if standard:
        standard = replace(standard, model=shown(standard.model))
    return replace(result, original=shown(result.original), standard=standard)


def _of_probability(result: Probability) -> list[Link]:
    whole = result.integrand.total(result.integrand.density)
    if result.integral.value == whole:
        links = [Link(whole, NO_CLOSED_FORM)]
    else:
        links = [Link(whole), Link(result.integral.value, how_integrated(result.integral))]
    return [*links, Link(result.value, BY_LIMIT)]
