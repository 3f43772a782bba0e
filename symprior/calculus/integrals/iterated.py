"""Integrals in several variables, one variable at a time, in whichever order works.

By Tonelli's theorem, the integral of a positive f is finite exactly when, in any one order, the
inner integral is finite almost everywhere and the outer integral of that is finite. So each order
is a route to the same value and condition. A route goes on only while its inner integrals have
closed forms, or split off as factors. The first route with an exact condition is taken. If there is
none, comparison with an envelope may still show that the integral converges.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import separate
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.everywhere import almost_everywhere
from symprior.calculus.equations.regions import innermost
from symprior.calculus.integrals.boxes import OnABox
from symprior.calculus.integrals.convergence import convergence
from symprior.calculus.integrals.envelopes import integrable_envelope, is_bounded_throughout
from symprior.calculus.integrals.integration import Integrated, closed_form, integrate
from symprior.calculus.integrals.methods import Rule
from symprior.calculus.integrals.unwieldy import is_unwieldy
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open, size, split, subexpressions
from symprior.core.records import record

_MOST_VARIABLES = 3  # for which a bound is sought before any integral
_LONG = 40  # the size of an integrand whose growth is looked at before its integral is sought


@record
class Stage:
    """The integral over one of the variables."""

    x: Symbol
    integrand: Expr
    domain: Domain  # before the integral's condition is assumed
    result: Integrated
    value: Expr  # tidied
    partial: bool = False  # the integrand is only the factor that holds x
    is_left_standing: bool = False  # no closed form was sought, as it would be unwieldy


@record
class Iterated:
    """`value` is the integral where `condition` holds. The innermost stage comes first."""

    stages: tuple[Stage, ...]
    value: Expr
    condition: Boolean | None  # None if it is not known
    doubt: str = ""  # for the user: why the condition is not known to be exact
    envelope: Expr | None = None  # it converges by comparison with this function

    @property
    def closed(self) -> bool:
        return bool(self.stages) and all(stage.result.closed for stage in self.stages)

    @property
    def needs_nothing(self) -> bool:
        """Whether the value is right wherever the integral converges."""
        return all(stage.result.condition in (S.true, None) for stage in self.stages)

    def throughout(self, variables: Sequence[Symbol], domain: Domain) -> Boolean:
        """What the other symbols need for the value to hold at almost every value of these."""
        return simplest(_for_almost_all(_or_true(self.condition), variables, domain), domain)

    def culprit(self) -> str:
        """Where it diverges, in words."""
        last = self.stages[-1]
        if last.result.argument is None:
            return f"in {last.x}"
        return last.result.argument.culprit()


@record
class _Aim:
    """The options of `iterated`."""

    exists: bool
    value: bool
    compact: bool


def iterated(
    f: Expr,
    variables: list[Symbol],
    domain: Domain,
    *,
    exists: bool = False,
    value: bool = True,
    lazy: bool = False,
    compact: bool = False,
) -> Iterated:
    """∫ f over all the variables.

    Without `value`, only its convergence is found. If `lazy`, the value is sought only once the
    integral is known to converge always. If `compact`, an integral stays where its closed form
    would be unwieldy.
    """
    if value and (whole := _all_at_once(f, variables, domain, compact)):
        return whole
    if lazy:
        first = iterated(f, variables, domain, value=False)
        if first.condition != S.true:
            return first
    is_worth_avoiding = not (value or exists) and _is_hard_to_integrate(f, variables, domain)
    if is_worth_avoiding and is_bounded_throughout(f, variables, domain):
        return Iterated((), _unevaluated(f, variables, domain), S.true, envelope=S.One)
    route = _best_route(f, variables, domain, _Aim(exists, value, compact))
    is_in_doubt = route.condition is None or (route.doubt and not value)
    if exists or not is_in_doubt:
        return route
    envelope = integrable_envelope(f, variables, domain)
    if envelope is None:
        return route
    if value and route.stages and route.needs_nothing:
        return replace(route, condition=S.true, doubt="", envelope=envelope)
    return Iterated((), _unevaluated(f, variables, domain), S.true, envelope=envelope)


def _all_at_once(
    f: Expr, variables: list[Symbol], domain: Domain, compact: bool
) -> Iterated | None:
    """A polynomial on a box, as one stage. With symbols left, its value is a long polynomial."""
    polynomial = OnABox.of(f, variables, domain)
    if polynomial is None or (compact and polynomial.others):
        return None
    x, *inner = variables
    result = Integrated(polynomial.integral(), S.true, Rule.POLYNOMIAL_ON_A_BOX, closed=True)
    value = result.value if polynomial.others else tidy(result.value, domain)
    stage = Stage(x, _unevaluated(f, inner, domain), domain, result, value)
    return Iterated((stage,), value, S.true)


def _or_true(condition: Boolean | None) -> Boolean:
    """What may be assumed of a condition that may not be known."""
    if condition is None:
        return S.true
    return condition


def _is_hard_to_integrate(f: Expr, variables: list[Symbol], domain: Domain) -> bool:
    """Whether two or three continuous variables meet in a factor that is no polynomial."""
    if len(variables) > _MOST_VARIABLES or any(domain[x].integer for x in variables):
        return False
    mixed = [part for part in sp.Mul.make_args(f) if len(free(part).intersection(variables)) > 1]
    return not all(part.is_polynomial(*variables) for part in mixed)


def _unevaluated(f: Expr, variables: list[Symbol], domain: Domain) -> Expr:
    for x in sorted(variables, key=lambda x: -len(domain.ancestors(x))):
        f = domain[x].total(f, x)
    return f


class _Flaws(NamedTuple):
    """Of a route, the gravest first."""

    has_no_condition: bool
    is_in_doubt: bool
    lacks_value: bool


def _best_route(f: Expr, variables: list[Symbol], domain: Domain, aim: _Aim) -> Iterated:
    def flaws(route: Iterated) -> _Flaws:
        lacks_value = aim.value and is_open(route.value)
        return _Flaws(route.condition is None, bool(route.doubt), lacks_value)

    flawed = []
    for route in _routes(f, variables, domain, aim):
        if not any(flaws(route)) or route.condition == S.false:
            return route
        flawed.append(route)
        if flaws(route) == (False, False, True) and _is_within_gamma(route.stages[-1].x, f, domain):
            break  # the condition is exact, and no other order would close that integral
    if flawed:
        return min(flawed, key=flaws)
    names = " or ".join(map(str, variables))
    doubt = f"No closed form was found for the integral over {names}, so its growth is not known."
    return Iterated((), _unevaluated(f, variables, domain), None, doubt)


def _is_within_gamma(x: Symbol, f: Expr, domain: Domain) -> bool:
    calls = [base for base in powers(f, domain).exponents if isinstance(base, sp.gamma)]
    return not domain[x].integer and any(x in free(call) for call in calls)


def _routes(f: Expr, variables: list[Symbol], domain: Domain, aim: _Aim) -> Iterator[Iterated]:
    """The integral in each order that can be carried through."""

    # Variables on the whole line first: their integrals are Gaussian more often than not.
    def difficulty(x: Symbol) -> tuple[bool, bool, int]:
        bounds_another = any(x in domain.ancestors(y) for y in variables)
        return bounds_another, not domain[x].is_line, -variables.index(x)

    for x in sorted(variables, key=difficulty):
        rest = [y for y in variables if y != x]
        try:
            region, _ = innermost([x], rest, domain)
            region = region.inside(*rest)
            stage = _stage(f, x, region, rest, aim)
            if stage is None:
                continue
            condition = _for_almost_all(stage.result.condition, rest, region)
        except UndecidedError:
            continue
        if not rest or condition == S.false:
            yield Iterated((stage,), stage.value, condition, stage.result.doubt)
            continue
        for outer in _routes(stage.value, rest, region.assuming(_or_true(condition)), aim):
            both = _both(condition, outer.condition, domain)
            doubt = stage.result.doubt or outer.doubt
            yield Iterated((stage, *outer.stages), outer.value, both, doubt)


def _for_almost_all(
    condition: Boolean | None, variables: Sequence[Symbol], domain: Domain
) -> Boolean | None:
    if condition is None:
        return None
    for x in variables:
        condition = almost_everywhere(condition, x, domain)
    return condition


def _both(inner: Boolean | None, outer: Boolean | None, domain: Domain) -> Boolean | None:
    if outer == S.false:
        return S.false
    if inner is None or outer is None:
        return None
    return simplest(inner & outer, domain)


def _stage(f: Expr, x: Symbol, domain: Domain, rest: list[Symbol], aim: _Aim) -> Stage | None:
    """The integral over x, unless it is of no use to those over the rest."""
    if aim.compact and is_unwieldy(f, x, domain):
        if rest:
            return None
        return _left_standing(f, x, domain, aim)
    if not rest:
        return _of_factor(f, S.One, f, x, domain, rest, aim)
    outer, inner = (part.expr for part in separate(powers(f, domain.inside(x)), [x]))
    if free(inner).union(domain[x].symbols).isdisjoint(rest):  # it splits off as a factor
        if not aim.value or not closed_form(f, x, domain):
            return _of_factor(f, outer, inner, x, domain, rest, aim)
    elif (not aim.value and size(f) > _LONG) or not closed_form(f, x, domain):
        known = S.true
        if not aim.exists and not is_open(f):
            growth = integrate(f, x, domain, value=False)
            if growth.condition == S.false:  # that settles the matter, with no need of a value
                return Stage(x, f, domain, growth, growth.value)
            known = _or_true(growth.condition)
        if not closed_form(f, x, domain.assuming(known)):  # as where a rate must not be 0
            return None
    # The integrals over the rest need this one's value, whatever the aim.
    return _of_factor(f, S.One, f, x, domain, rest, replace(aim, value=True))


def _of_factor(
    f: Expr, constant: Expr, factor: Expr, x: Symbol, domain: Domain, rest: list[Symbol], aim: _Aim
) -> Stage | None:
    """The integral of f = constant · factor, unless one that holds the rest is left in it."""
    result = integrate(factor, x, domain, exists=aim.exists, value=aim.value)
    total = constant * result.value
    if not aim.value and constant != 1:
        return Stage(x, tidy(factor, domain.inside(x)), domain, result, total, partial=True)
    if any(free(node) & {*rest} for node in subexpressions(total, sp.Integral, sp.Sum)):
        return None
    if result.condition != S.false:
        total = tidy(total, domain.assuming(_or_true(result.condition)))
    return Stage(x, f, domain, result, total)


def _left_standing(f: Expr, x: Symbol, domain: Domain, aim: _Aim) -> Stage:
    outside, varying = split(f, x)
    whole = outside * domain[x].total(varying, x)
    result = Integrated(whole, S.true, Rule.NONE_COMPACT)
    if not aim.exists:
        try:
            argument = convergence(f, x, domain)
            result = replace(result, condition=argument.condition, argument=argument)
        except UndecidedError as error:
            result = replace(result, condition=None, doubt=str(error))
    return Stage(x, f, domain, result, whole, is_left_standing=True)
