"""The law of some variables y, given others x, or values of those, and an event B.

    f(y | x, B) = f(x, y) 1[B] / Z,    Z = ∫ f(x, y) 1[B] dy

That is defined where Z is positive and finite. So x must lie inside its marginal support, which is
its range once y is integrated first. An equation such as x + y = n in whole numbers removes one
variable, and inequalities cut the ranges of the rest. What remains of B stays as an indicator.

An equation of probability zero has a meaning only as a value of one of the model's variables.
Otherwise the answer depends on the limit that is taken, which is Borel's paradox.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import product

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest, when
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.rounding import unrounded
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.equalities import require_settled_equations
from symprior.calculus.equations.regions import hull, innermost, nested
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free, indicator
from symprior.core.parts import conjuncts, is_open, linear
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed
from symprior.families import common_families
from symprior.notation.premises import undefined
from symprior.results.distribution import Distribution
from symprior.verbs.common.naming import identify
from symprior.verbs.expectation.cases import in_cases, resolved
from symprior.verbs.expectation.operators import Given

_INEQUALITIES = (sp.Lt, sp.Le, sp.Gt, sp.Ge)


@record
class Cut:
    """A density on the ranges that an event leaves."""

    model: Model
    solved: dict[Symbol, Expr]  # the variables that an equation removes
    left: Boolean  # the part of the event that the ranges do not hold
    needs: Boolean  # of the other symbols, for the ranges not to be empty


@record
class Conditional:
    joint: Model
    known: tuple[Symbol, ...]  # the given variables
    values: dict[Symbol, Expr]  # of the variables that are given one
    event: Boolean  # the other conditions
    cut: Cut
    is_stated: bool  # the model has a factor for the other variables given these
    kernel: Model  # f 1[B], on the ranges over which it is integrated
    integral: Iterated | None  # None if the mass is 1, or there is no variable left
    mass: Expr
    weight: Expr  # the density or the probability of all that is given
    law: Distribution
    before: Assumptions
    possible: Boolean  # where the weight is positive, within the ranges of the given variables
    finite: Boolean  # where it is finite, and has this formula

    @property
    def assumptions(self) -> Assumptions:
        return Assumptions(self.model.domain, self.before.conditions & self.possible & self.finite)

    @property
    def model(self) -> Model:
        return self.law.model

    def formula(self, expr: Basic) -> Basic:
        """In the variables that are left."""
        return substitute(substitute(expr, self.values), self.cut.solved)


def conditional(
    joint: Model, given: Given, wanted: Iterable[Symbol], before: Assumptions
) -> Conditional:
    """`joint` has mass 1. An equation removes one of the `wanted` variables only if it must."""
    _require_one_meaning(joint, given)
    values, event = values_and_event(given, joint)
    known = tuple(x for x in given.variables if x not in values)
    fixed = [*known, *values]
    rest = [x for x in joint.nested if x not in fixed]
    # These gather the conditions for what is given to be possible.
    possible = _at_values(
        values, Assumptions(marginal_domain(fixed, joint.variables, before.domain))
    )

    of_given, density, is_stated = _split(joint, fixed)
    of_given, density = (substitute(part, values) for part in (of_given, density))
    cut = _cut(Model.of(rest, density, possible.domain), event, set(wanted))
    possible = _requiring(cut.needs, possible, event, joint)
    possible = possible.on(cut.model.domain.assuming(possible.conditions))
    kernel = Model.of(cut.model.variables, cut.model.density * indicator(cut.left), possible.domain)

    integral = None
    mass, finite = S.One, S.true
    if not kernel.variables:
        of_given *= kernel.density
        kernel = kernel.with_density(S.One)
    elif not is_stated or event != S.true:
        is_bounded = is_stated or all(joint.domain[x].integer for x in fixed)
        integral = _mass(kernel, is_bounded, event)
        finite = integral.throughout([], possible.domain)
        possible = possible.on(possible.domain.assuming(finite))
        mass = with_special_cases(integral.value, possible.domain)
        has_mass = _where_it_has_mass(kernel, mass, possible.domain)
        possible = _requiring(has_mass, possible, event, joint)
    possible = _requiring(where_positive(of_given, possible.domain), possible, event, joint)

    domain = possible.domain
    mass = in_cases(mass, domain)
    return Conditional(
        joint=joint,
        known=known,
        values=values,
        event=event,
        cut=cut,
        is_stated=is_stated,
        kernel=replace(kernel, domain=domain),
        integral=integral,
        mass=mass,
        weight=of_given * mass,
        law=_law(Model.of(kernel.variables, kernel.density / mass, domain), joint),
        before=before,
        possible=possible.conditions,
        finite=finite,
    )


def values_and_event(given: Given, model: Model) -> tuple[dict[Symbol, Expr], Boolean]:
    """The conditions of the form "variable = value", and the others at those values."""
    values: dict[Symbol, Expr] = {}
    others = []
    for test in conjuncts(given.event):
        sides = (test.args, test.reversed.args) if isinstance(test, sp.Eq) else ()
        for x, value in sides:
            if x in model.variables and x not in values and free(value).isdisjoint(model.variables):
                values[x] = value
                break
        else:
            others.append(test)
    return values, substitute(sp.And(*others), values)


def marginal_domain(known: list[Symbol], variables: Iterable[Symbol], domain: Domain) -> Domain:
    """Where each known variable's range is the inside of its support, without the others."""
    rest = [x for x in variables if x not in known]
    domain, _ = innermost(rest, known, domain)
    return domain.inside(*known)


def unit_solution(test: Boolean, variables: Iterable[Symbol], domain: Domain) -> dict[Symbol, Expr]:
    """An equation in whole numbers, solved for the first variable with the coefficient ±1."""
    if not isinstance(test, sp.Eq) or not domain.is_integer(test.lhs - test.rhs):
        return {}
    for x in variables:
        intercept, slope = linear(test.lhs - test.rhs, x) or (0, 0)
        if slope in (1, -1):
            return {x: -intercept * slope}
    return {}


def where_positive(expr: Expr, domain: Domain) -> Boolean:
    """The exact condition, which is the inequality itself if there is no plainer one."""
    if domain.positive(expr):
        return S.true
    if is_open(expr):
        return sp.Gt(expr, 0, evaluate=False)
    try:
        return when(lambda inner: decide(resolved(expr, inner), inner) > 0, domain)
    except UndecidedError:
        return sp.Gt(expr, 0, evaluate=False)


def _require_one_meaning(joint: Model, given: Given) -> None:
    observed = [x for x in joint.variables if is_indexed(x) and sp.Tuple(*given.items).has(x)]
    for x, shared in product(observed, joint.variables):
        if not (is_indexed(shared) and set(x.indices) <= set(shared.indices)):
            raise NotationError(
                f"{typed(x)} may be one value or all of them, which say different things of "
                f"{typed(shared)}. Write the model without the index, or use posterior."
            )
    place = undefined(given.event, list(joint.variables), joint.domain)
    if place is not None:
        raise NotationError(
            f"The given event is undefined on part of the support: it is not real{place}."
        )


def _at_values(values: dict[Symbol, Expr], assumptions: Assumptions) -> Assumptions:
    """With each value required to lie in its variable's range, and put into the other ranges."""
    if not values:
        return assumptions
    domain = assumptions.domain
    for x, value in values.items():
        where = domain[x].substitute(values)
        inside = sp.Or(sp.And(*where.conditions(value)), *(sp.Eq(value, a) for a in where.atoms))
        if where.integer and not domain.is_integer(value):
            if free(value):
                raise NotationError(f"{x} is a whole number, and {typed(value)} need not be.")
            inside = S.false
        inside = simplest(inside, assumptions.domain)
        if inside == S.false:
            raise NotationError(
                f"{typed(x)} = {typed(value)} is not inside the support of {typed(x)}, so it "
                "cannot be given."
            )
        assumptions = assumptions.requiring(inside)
    domain = assumptions.domain.without(values)
    ranges = {x: where.substitute(values) for x, where in domain.ranges.items()}
    facts = [(substitute(fact, values), signs) for fact, signs in domain.facts]
    facts = [(fact, signs) for fact, signs in facts if free(fact)]
    return assumptions.on(replace(domain, ranges=ranges, facts=tuple(facts)))


def _split(joint: Model, fixed: list[Symbol]) -> tuple[Expr, Expr, bool]:
    """f(x) and f(y | x) if the model states them, and otherwise 1 and f(x, y)."""
    own = [factor for factor in joint.factors if set(factor.variables) & set(fixed)]
    involved = [x for factor in own for x in (*factor.variables, *joint.parents(factor))]
    if not set(involved) <= set(fixed):
        return S.One, joint.density, False
    others = [factor.density for factor in joint.factors if factor not in own]
    return sp.Mul(*(factor.density for factor in own)), sp.Mul(*others), True


# The event.


def _cut(model: Model, event: Boolean, wanted: set[Symbol]) -> Cut:
    variables, domain = list(model.variables), model.domain
    tests = list(conjuncts(unrounded(event, variables, domain)))
    needs = sp.And(*(test for test in tests if free(test).isdisjoint(variables)))
    tests = [test for test in tests if not free(test).isdisjoint(variables)]
    if not tests:
        return Cut(model, {}, S.true, needs)
    if not any(domain[x].atoms for x in variables):
        with suppress(UndecidedError):
            cut = _on_nested_ranges(model, tests, wanted)
            return replace(cut, needs=cut.needs & needs)
    return Cut(model, {}, sp.And(*tests), needs)


def _on_nested_ranges(model: Model, tests: list[Boolean], wanted: set[Symbol]) -> Cut:
    variables, domain = list(model.variables), model.domain
    box = domain.with_ranges({x: hull(x, variables, domain) for x in variables})
    tests = [*tests, *(test for x in variables for test in domain[x].conditions(x))]
    solved: dict[Symbol, Expr] = {}
    for k in range(len(tests)):
        candidates = sorted(variables, key=lambda x: (x in wanted, -model.variables.index(x)))
        if solution := unit_solution(tests[k], candidates, domain):
            solved = {x: substitute(value, solution) for x, value in solved.items()} | solution
            tests = [substitute(test, solution) for test in tests]
            variables = [x for x in variables if x not in solution]
    bounds = [_strict(test, variables, domain) for test in tests if isinstance(test, _INEQUALITIES)]
    left = [test for test in tests if not isinstance(test, _INEQUALITIES)]
    needs = sp.And(*(test for test in left if free(test).isdisjoint(variables)))
    left = [test for test in left if not free(test).isdisjoint(variables)]
    region, room = nested(bounds, variables, box.without(solved))
    density = substitute(model.density, solved)
    return Cut(Model.of(variables, density, region), solved, sp.And(*left), needs & room)


def _strict(test: Boolean, variables: list[Symbol], domain: Domain) -> Boolean:
    """x ≤ a as x < a on an interval, so that a range that is one point counts as empty."""
    for x in variables:
        _, slope = linear(test.lhs - test.rhs, x) or (0, None)
        if not domain[x].integer and slope is not None and slope.is_number:
            return test.strict
    return test


def _mass(kernel: Model, is_bounded: bool, event: Boolean) -> Iterated:
    """A probability `is_bounded`, but a marginal density may be infinite at a point."""
    variables, domain = list(kernel.variables), kernel.domain
    integral = iterated(kernel.density, variables, domain, exists=is_bounded)
    if is_open(integral.value):
        require_settled_equations(event, variables, domain)
    if integral.condition == S.false:
        raise ImproperError("The marginal density is infinite at the given value.")
    if integral.condition is None and not is_bounded:
        raise UndecidedError(
            f"It could not be decided whether the marginal density is finite. {integral.doubt}"
        )
    return integral


def _where_it_has_mass(kernel: Model, mass: Expr, domain: Domain) -> Boolean:
    """A positive function has mass unless its ranges are empty, which they may be if rounded."""
    unsure = [x for x in kernel.variables if _may_be_empty(domain[x])]
    if domain.inside(*kernel.variables).positive(kernel.density):
        if not unsure:
            return S.true
        if len(kernel.variables) == 1:
            where = domain[unsure[0]]
            return (sp.Le if where.integer else sp.Lt)(where.lower, where.upper)
    if is_open(mass):  # the sign rules take the range of a sum not to be empty
        return sp.Gt(mass, 0, evaluate=False)
    return where_positive(mass, domain)


def _may_be_empty(where: Range) -> bool:
    if where.integer:
        is_rounded = sp.Tuple(where.lower, where.upper).has(sp.floor, sp.ceiling)
        return bool(is_rounded and not where.length.is_infinite)
    return where.lower_closed and where.upper_closed


def _requiring(
    needs: Boolean, assumptions: Assumptions, event: Boolean, joint: Model
) -> Assumptions:
    """With a condition for what is given to be possible."""
    with suppress(UndecidedError):
        if not is_open(needs):
            needs = simplest(needs, assumptions.domain)
    if needs != S.false:
        return assumptions.requiring(needs)
    continuous = [x for x in joint.variables if not joint.domain[x].integer]
    if any(test.has(*continuous) for test in event.atoms(sp.Eq)):
        raise NotationError(
            "The given equation has probability zero, so the answer would depend on how it is "
            "approached (Borel's paradox). Give one variable a value, as in 'x = 2'. For a "
            "formula, make it a variable first, with transform."
        )
    raise NotationError("What is given has probability zero, so nothing can be conditioned on it.")


def _law(model: Model, joint: Model) -> Distribution:
    inside = model.domain.inside(*model.variables)
    density = tidy(without_kinks(model.density, inside), inside)
    model = replace(model.with_density(density), normalised=True)
    if len(model.variables) != 1:
        return Distribution(model, S.true)
    own = [factor.family for factor in joint.factors if factor.variables == model.variables]
    return identify(model, S.true, joint.conventions, [*own, *common_families()])
