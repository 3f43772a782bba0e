"""What the answer to a question means, from the model as it was read.

Given variables or values x and an event B, a mean is a ratio of two integrals of the input:

    E[g | x, B] = ∫ g 1[B] f dy / ∫ 1[B] f dy,

where f is 0 outside its support. The divisor must be positive just where the answer says it holds.

Each operator has a definition of its own, in which those inside it have their claimed values. So
no integral lies inside another. A polynomial in a sample's sums is multiplied out at each small
size, where independence makes each term a product of integrals over one observation.
"""

from collections.abc import Callable, Iterator

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.checking.definitions import Definition
from symprior.core.building import substitute
from symprior.core.domain import sample_size
from symprior.core.model import Model
from symprior.core.nodes import Factors, Raised, Series, free
from symprior.core.parts import conjuncts
from symprior.core.ranges import Range
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import average, mass, renamed, zero_unless
from symprior.verbs.common.sample_formulas import WrittenOut, written_out
from symprior.verbs.expectation.answers import Answer, Applied
from symprior.verbs.expectation.conditioning import Conditional, unit_solution, values_and_event
from symprior.verbs.expectation.moments import Direct, Expanded, Moment, Termwise
from symprior.verbs.expectation.operators import Given, Kind, Operator
from symprior.verbs.expectation.power_sums import factors_of, weighted_sum
from symprior.verbs.transforms.sample_definitions import of_statistic

_LARGEST_WRITTEN_OUT = 5  # observations
_POINTS_A_SIZE = 4
_POINTS_OF_SUPPORT = 8


def of_answer(answer: Answer, derivation: Derivation) -> list[Definition]:
    question = answer.question
    meanings = {
        name: _of_operator(operator, answer.applied[name], question.model)
        for name, operator in question.operators.items()
    }
    whole = renamed(question.formula, meanings)
    work = derivation.work
    name = "the result is the integral of the input"
    definitions = [Definition(name, whole, derivation.value, work.domain, work.conditions)]
    for inner in dict.fromkeys(x for each in question.operators.values() for x in each.inner):
        applied = answer.applied[inner]
        domain, conditions = applied.assumptions.domain, applied.assumptions.conditions
        definitions.append(
            Definition("an inner part", meanings[inner], applied.value, domain, conditions)
        )
    return [*definitions, *_of_routes(answer, derivation)]


def _of_operator(operator: Operator, applied: Applied, original: Model) -> Expr:
    def mean(subject: Basic) -> Expr:
        return _of_moment(applied.moments[subject], original)

    g, h = operator.arguments[0], operator.arguments[-1]
    if operator.kind in (Kind.MEAN, Kind.PROBABILITY):
        return mean(g)
    covariance = _covariance(g, h, mean)
    if operator.kind is Kind.DEVIATION:
        return Raised(covariance, S.Half)
    if operator.kind is Kind.CORRELATION:
        return Factors(covariance, *(Raised(_covariance(t, t, mean), -S.Half) for t in (g, h)))
    return covariance


def _covariance(g: Expr, h: Expr, mean: Callable[[Basic], Expr]) -> Expr:
    return Series(mean(g * h), Factors(S.NegativeOne, mean(g), mean(h)))


def _of_moment(moment: Moment, original: Model) -> Expr:
    route = moment.route
    if isinstance(route, Termwise):
        return Series(*(_of_moment(part, original) for part in route.parts))
    if isinstance(route, Expanded):
        weights = route.expansion.at(sample_size(original.domain))
        return weighted_sum(weights, {t: average(t, original) for t in factors_of(weights)})
    subject, model = moment.subject, _model_of(route, original)
    if route.statistic:
        subject = route.statistic.formula(subject)
    if not route.given:
        return _over(_total(subject, Given(), model), mass(model))
    return _over(_total(subject, route.given, model), _total(S.One, route.given, model))


def _model_of(route: Direct, original: Model) -> Model:
    """The law of a statistic has definitions of its own."""
    if isinstance(route.statistic, WrittenOut):
        return written_out(original, len(route.statistic.rows)).model
    if route.statistic:
        return route.statistic.model
    return original


def _over(top: Expr, bottom: Expr) -> Expr:
    if bottom == 1:
        return top
    return Factors(top, Raised(bottom, S.NegativeOne))


def _total(subject: Basic, given: Given, model: Model) -> Expr:
    """∫ subject · 1[event] · f, over the variables that are not given.

    A sum over a variable that an equation fixes has one term, and is written as that.
    """
    values, event = values_and_event(given, model)
    fixed = [*given.variables, *values]
    body = S.One
    if isinstance(subject, Expr):
        body = substitute(subject, values)
    else:
        event &= substitute(subject, values)
    rest = [x for x in model.nested if x not in fixed]
    tests = list(conjuncts(event))
    for k in range(len(tests)):
        leaves = [x for x in rest if not any(x in model.domain[y].symbols for y in rest)]
        solution = unit_solution(tests[k], leaves[::-1], model.domain)
        if solution and len(rest) > 1:
            values = {x: substitute(value, solution) for x, value in values.items()} | solution
            tests = [substitute(test, solution) for test in tests]
            rest = [x for x in rest if x not in solution]
    support = sp.And(*(_in_support(x, model) for x in model.variables if x not in rest))
    density = zero_unless(substitute(support, values), substitute(model.density, values))
    body = substitute(body, values)
    if sp.And(*tests) != S.true:
        body = sp.Piecewise((body, sp.And(*tests)), (0, True))
    if not rest:
        return Factors(body, density)
    domain = model.domain.with_ranges({x: model.domain[x].substitute(values) for x in rest})
    return Model.of(rest, density, domain).expectation(body)


def _in_support(x: Symbol, model: Model) -> Basic:
    where = model.domain[x]
    return sp.Or(sp.And(*where.interior.conditions(x)), *(sp.Eq(x, a) for a in where.atoms))


# What the routes rest on.


def _of_routes(answer: Answer, derivation: Derivation) -> Iterator[Definition]:
    original, proper = answer.question.model, answer.normalisation.assumptions
    seen: set[int] = set()

    def is_new(record: object) -> bool:
        is_unseen = record is not None and id(record) not in seen
        seen.add(id(record))
        return is_unseen

    waiting = [moment for each in answer.applied.values() for moment in each.moments.values()]
    for moment in waiting:
        route = moment.route
        if not is_new(moment):
            continue
        if isinstance(route, Termwise):
            waiting += route.parts
        elif isinstance(route, Expanded):
            yield from _at_small_sizes(moment, route, original)
        else:
            if route.statistic and is_new(route.statistic):
                yield from of_statistic(original, route.statistic, proper, derivation)
            if route.conditional and is_new(route.conditional):
                model = _model_of(route, original)
                yield _of_support(route.conditional, route.given, model)


def _of_support(law: Conditional, given: Given, model: Model) -> Definition:
    """On all the line for the given variables, so that a support is neither too wide nor narrow."""
    domain = law.assumptions.domain
    inside = sp.And(*(_in_support(x, law.model) for x in law.known), law.possible)
    lines = {x: Range(integer=domain[x].integer) for x in law.known}
    ends = [(x, end) for x in law.known for end in (domain[x].lower, domain[x].upper)]
    return Definition(
        "the weight of what is given",
        _over(_total(S.One, given, model), mass(model)),
        zero_unless(inside, law.weight),
        law.before.domain.without(model.variables).with_ranges(lines),
        law.before.conditions & law.finite,
        variables=law.known,
        ends=tuple((x, end) for x, end in ends if not end.is_infinite),
        points=_POINTS_OF_SUPPORT,
        refutes_only=True,
    )


def _at_small_sizes(moment: Moment, route: Expanded, original: Model) -> Iterator[Definition]:
    """A weight is a polynomial in the size, so these sizes fix all but those of high degree."""
    expansion = route.expansion
    claimed = {t: part.value for t, part in route.parts.items()}
    for size in range(1, min(expansion.degree + 1, _LARGEST_WRITTEN_OUT) + 1):
        weights = expansion.at(S(size))
        means = {t: claimed.get(t, average(t, original)) for t in factors_of(weights)}
        yield Definition(
            f"the sums written out, with {size} in the sample",
            _multiplied_out(moment.subject, written_out(original, size), original),
            weighted_sum(weights, means),
            moment.assumptions.domain,
            moment.assumptions.conditions,
            points=_POINTS_A_SIZE,
            refutes_only=not set(means) <= set(claimed),
        )


def _multiplied_out(body: Expr, few: WrittenOut, original: Model) -> Expr:
    total = S.Zero
    for term in sp.Add.make_args(sp.expand(few.formula(body), log=False)):
        factors = sp.Mul.make_args(term)
        product = sp.Mul(*(f for f in factors if free(f).isdisjoint(few.model.variables)))
        for row in few.rows:
            own = sp.Mul(*(f for f in factors if not free(f).isdisjoint(row.values())))
            if own != 1:
                product *= average(own.xreplace({new: x for x, new in row.items()}), original)
        total += product
    return total
