"""Writes expectations: first all that they rest on, and then a chain for each."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.integrals.expectations import (
    Expectations,
    Expected,
    Linearity,
    Moment,
    OneIntegral,
    written_out,
)
from symprior.calculus.integrals.iterated import Iterated
from symprior.calculus.integrals.methods import Method, Several
from symprior.calculus.integrals.standardising import Standardisation
from symprior.core.building import substitute
from symprior.core.model import Model
from symprior.core.nodes import Series, Shown, Statement, named
from symprior.core.parts import linear, size, split
from symprior.core.steps import Link, Part, Phrase, Work, phrase, without_repeats
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.method_words import BY_LIMIT, in_words, lists_its_points

NO_CLOSED_FORM = "no closed form found"

_LONG_MOMENT = 10  # from this size on, a reason points to a moment, and does not repeat it
_LONG_SUM = 90  # from this size on, the terms are not shown before they are added


def write_groundwork(work: Work, expectations: Expectations) -> None:
    """The substitution, each moment once, and the convergence of what needs a condition."""
    model = expectations.model
    if standard := expectations.standard:
        domain = work.domain.with_ranges({standard.u: standard.branch.image})
        work = work.under(work.assumptions.on(domain))
        _write_standardisation(work, standard, expectations.original)
    written: set[Expr] = set()
    for expected in expectations.each:
        route = expected.route
        if isinstance(route, OneIntegral):
            _write_existence(work, route.integral, model)
        elif isinstance(route, Linearity):
            _write_moments(work, route, model, written)
        work = work.under(expected.assumptions)


def _write_standardisation(work: Work, standard: Standardisation, original: Model) -> None:
    u, g, density = standard.u, standard.g, standard.model.density
    name = "q" if any(s.name == "p" for s in work.domain.ranges) else "p"
    work.add_variables([u])
    work.state(Shown(u, g), g, "substitution")
    support = standard.branch.image.shown(u)
    work.state(named(name, density, [u]), density, "its density, for ", support)
    back = substitute(density, {u: g}) * standard.branch.sign * derivative(g, standard.x)
    work.audit(back, original.density, "the substitution")


def _write_existence(work: Work, integral: Iterated, model: Model) -> None:
    if integral.condition is None:
        return
    if integral.condition != S.true:
        first, *later = integral.stages
        if later or first.result.argument:
            integrand = tidy(first.integrand, model.domain.inside(*model.variables))
            stages = (replace(first, integrand=integrand), *later)
            write_integral(work, replace(integral, stages=stages), values=bool(later))
    if integral.doubt:
        ending = " is sufficient, and is not known to be necessary."
        work.remark("The condition ", integral.condition, ending)


def _write_moments(work: Work, route: Linearity, model: Model, written: set[Expr]) -> None:
    """Write the moments that are not `written` yet, and add them to it."""
    for monomial, moment in route.moments.items():
        if _is_one_short_sum(route):
            work.audit(_expectation_of(monomial, model), moment.value)
        elif monomial not in written:
            written.add(monomial)
            work.state(_expectation_of(monomial, model), moment.value, _how_found(moment))


def _is_one_short_sum(route: Linearity) -> bool:
    """Such a moment goes into the reason of a step, and has no line of its own."""
    if len(route.moments) != 1:
        return False
    (moment,) = route.moments.values()
    if moment.integral is None or len(moment.integral.stages) != 1:
        return False
    return _starts_with_few_terms(moment.integral.stages[0].result.method)


def _starts_with_few_terms(method: Method) -> bool:
    if isinstance(method, Several) and method.methods:
        return _starts_with_few_terms(method.methods[0])
    return lists_its_points(method)


def _how_found(moment: Moment) -> Part:
    if moment.integral is None:
        return "the mass is 1, so its derivatives are 0"
    return how_integrated(moment.integral)


def how_integrated(integral: Iterated) -> Part:
    if not integral.stages:
        return NO_CLOSED_FORM
    if len(integral.stages) > 1:
        return "one variable at a time"
    return in_words(integral.stages[0].result.method)


def _expectation_of(monomial: Expr, model: Model) -> Expr:
    return model.expectation(spelt(powers(monomial, model.domain), model.domain))


def links_from(left: Expr, expected: Expected, among: Expectations) -> list[Link]:
    """The chain from `left` to the value, without the steps that would say nothing."""
    route = expected.route
    if isinstance(route, OneIntegral):
        links = _of_one_integral(route, expected.formula, among)
    elif isinstance(route, Linearity):
        links = _of_linearity(route, expected.formula, among)
    else:
        reason = phrase("it does not depend on ", list(among.original.variables))
        links = [Link(expected.formula, reason)]
    return without_repeats([Link(left), *links, Link(expected.value, BY_LIMIT)])[1:]


def _of_one_integral(route: OneIntegral, value: Expr, among: Expectations) -> list[Link]:
    model = among.model
    last = Link(value, how_integrated(route.integral))
    if among.standard:
        moved = model.expectation(tidy(route.body, model.domain))
        return [Link(moved, phrase("in ", among.standard.u)), last]
    whole = written_out(route, model)
    if whole is None or whole == value:
        return [last]
    return [Link(whole), last]


def _of_linearity(route: Linearity, value: Expr, among: Expectations) -> list[Link]:
    model = among.model
    if _is_line_in_the_variable(route, among):  # E[x] then stands where x did, as it was typed
        (x,) = model.variables
        spread = route.body.xreplace({x: model.expectation(x)})
        products = [
            substitute(t, {x: route.moments[x].value}) for t in sp.Add.make_args(route.body)
        ]
    else:
        spread = Series(*_spread_terms(route, model))
        products = route.products
    reasons: list[Part] = []
    if len(spread.args) > 1:
        reasons.append("linearity")
    elif isinstance(spread, Series):
        (spread,) = spread.args
    if among.standard:
        reasons.append(phrase("in ", among.standard.u))
    first = Link(spread, phrase(reasons))
    cited = _citation(route, model)
    if route.rest == 0:
        parts = [tidy(product, model.domain) for product in products if product != 0]
        if len(parts) > 1 and sp.Add(*parts) != value and size(Series(*parts)) < _LONG_SUM:
            return [first, Link(Series(*parts), cited), Link(value)]
    return [first, Link(value, cited)]


def _is_line_in_the_variable(route: Linearity, among: Expectations) -> bool:
    x, *others = among.model.variables
    if others or among.standard or route.rest != 0:
        return False
    return list(route.moments) == [x] and bool(linear(route.body, x))


def _spread_terms(route: Linearity, model: Model) -> list[Expr]:
    """c E[m] for each monomial, and then for the rest."""
    spread = [c if m == 1 else c * _expectation_of(m, model) for m, c in route.weights.items()]
    if route.rest != 0:
        outside, varying = split(route.rest, *model.variables)
        spread.append(outside * model.expectation(varying))
    return spread


def _citation(route: Linearity, model: Model) -> Phrase:
    """Where the values of the moments come from."""
    sources: list[Part] = []
    if len(route.moments) > 1:
        sources.append("the moments above")
    elif route.moments:
        ((monomial, moment),) = route.moments.items()
        if _is_one_short_sum(route) or size(moment.value) < _LONG_MOMENT:
            sources.append(Statement.of(_expectation_of(monomial, model), "=", moment.value))
        else:
            sources.append("the moment above")
    if route.rest != 0:
        sources.append(NO_CLOSED_FORM)
    return phrase(sources)
