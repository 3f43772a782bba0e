"""Integrals in several variables, one variable at a time, in whichever order works."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.normal_form import powers, separate
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.regions import innermost
from symprior.calculus.integrals.convergence import almost_everywhere, convergence
from symprior.calculus.integrals.envelopes import integrable_envelope, is_bounded_throughout
from symprior.calculus.integrals.integration import Integrated, closed_form, integrate
from symprior.calculus.integrals.methods import Rule
from symprior.calculus.integrals.unwieldy import is_unwieldy
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import is_open, size, split, subexpressions
from symprior.core.nodes import free


@dataclass(frozen=True)
class Stage:
    x: Symbol
    integrand: Expr
    domain: Domain  # before the integral's condition is assumed
    result: Integrated
    value: Expr  # tidied
    partial: bool = False  # the integrand is only the factor that holds x
    is_left_standing: bool = False  # no closed form was sought, as it would be unwieldy


@dataclass(frozen=True)
class Iterated:
    stages: tuple[Stage, ...]
    value: Expr
    condition: Any  # None if it is not known
    doubt: str = ""  # why the condition is not known to be exact
    envelope: Expr | None = None  # it converges by comparison with this function

    @property
    def closed(self) -> bool:
        return bool(self.stages) and all(stage.result.closed for stage in self.stages)

    @property
    def needs_nothing(self) -> bool:
        """Whether the value is right wherever the integral converges."""
        return all(stage.result.condition in (S.true, None) for stage in self.stages)

    def throughout(self, variables: Sequence[Symbol], domain: Domain) -> Any:
        """What the other symbols need for the value to hold at almost every value of these."""
        condition = S.true if self.condition is None else self.condition
        for x in variables:
            condition = almost_everywhere(condition, x, domain)
        return simplest(condition, domain)

    def culprit(self) -> str:
        last = self.stages[-1]
        return last.result.argument.culprit() if last.result.argument else f"in {last.x}"


@dataclass(frozen=True)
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
    if lazy:
        first = iterated(f, variables, domain, value=False)
        if first.condition != S.true:
            return first
    is_worth_avoiding = not (value or exists) and _is_hard_to_integrate(f, variables, domain)
    if is_worth_avoiding and is_bounded_throughout(f, variables, domain):
        return Iterated((), _unevaluated(f, variables, domain), S.true, envelope=S.One)
    found = _best_route(f, variables, domain, _Aim(exists, value, compact))
    is_in_doubt = found.condition is None or (found.doubt and not value)
    if exists or not is_in_doubt:
        return found
    envelope = integrable_envelope(f, variables, domain)
    if envelope is None:
        return found
    if value and found.stages and found.needs_nothing:
        return replace(found, condition=S.true, doubt="", envelope=envelope)
    return Iterated((), _unevaluated(f, variables, domain), S.true, envelope=envelope)


def _is_hard_to_integrate(f: Expr, variables: list[Symbol], domain: Domain) -> bool:
    """Whether two or three continuous variables meet in a factor that is no polynomial."""
    if len(variables) > 3 or any(domain[x].integer for x in variables):
        return False
    mixed = [part for part in sp.Mul.make_args(f) if len(free(part).intersection(variables)) > 1]
    return not all(part.is_polynomial(*variables) for part in mixed)


def _unevaluated(f: Expr, variables: list[Symbol], domain: Domain) -> Expr:
    for x in sorted(variables, key=lambda x: -len(domain.ancestors(x))):
        f = domain[x].total(f, x)
    return f


def _best_route(f: Expr, variables: list[Symbol], domain: Domain, aim: _Aim) -> Iterated:
    best = None
    for route in _routes(f, variables, domain, aim):
        rank = (route.condition is None, bool(route.doubt), is_open(route.value) and aim.value)
        if best is None or rank < best[0]:
            best = rank, route
        if not any(rank) or route.condition == S.false:
            return route
    if best is None:
        names = " or ".join(map(str, variables))
        return Iterated(
            (),
            _unevaluated(f, variables, domain),
            None,
            f"No closed form was found for the integral over {names}, so its growth is not known.",
        )
    return best[1]


def _routes(f: Expr, variables: list[Symbol], domain: Domain, aim: _Aim) -> Iterator[Iterated]:
    # Variables on the whole line first: their integrals are Gaussian more often than not.
    def difficulty(x: Symbol) -> tuple[bool, bool, int]:
        bounds_another = any(x in domain.ancestors(y) for y in variables)
        return bounds_another, not domain[x].is_line, -variables.index(x)

    for x in sorted(variables, key=difficulty):
        rest = [y for y in variables if y != x]
        try:
            arranged = innermost([x], rest, domain)[0].inside(*rest)
            stage = _stage(f, x, arranged, rest, aim)
            condition = stage and stage.result.condition
            for y in rest if stage else []:
                condition = None if condition is None else almost_everywhere(condition, y, arranged)
        except UndecidedError:
            continue
        if stage is None:
            continue
        if not rest or condition == S.false:
            yield Iterated((stage,), stage.value, condition, stage.result.doubt)
            continue
        for more in _routes(
            stage.value,
            rest,
            arranged if condition is None else arranged.assuming(condition),
            aim,
        ):
            unknown = condition is None or more.condition is None
            both = (
                S.false
                if more.condition == S.false
                else None
                if unknown
                else simplest(condition & more.condition, domain)
            )
            yield Iterated(
                (stage, *more.stages), more.value, both, stage.result.doubt or more.doubt
            )


def _left_standing(f: Expr, x: Symbol, domain: Domain, exists: bool) -> Stage:
    outside, varying = split(f, x)
    whole = outside * domain[x].total(varying, x)
    result = Integrated(whole, S.true, Rule.NONE_COMPACT)
    if not exists:
        try:
            argument = convergence(f, x, domain)
            result = replace(result, condition=argument.condition, argument=argument)
        except UndecidedError as error:
            result = replace(result, condition=None, doubt=str(error))
    return Stage(x, f, domain, result, whole, is_left_standing=True)


def _stage(f: Expr, x: Symbol, domain: Domain, rest: list[Symbol], aim: _Aim) -> Stage | None:
    exists, wanted = aim.exists, aim.value
    if aim.compact and is_unwieldy(f, x, domain):
        return None if rest else _left_standing(f, x, domain, exists)
    constant, kernel, value = S.One, f, wanted or bool(rest)
    if rest:
        outer, inner = (part.expr for part in separate(powers(f, domain.inside(x)), [x]))
        if free(inner).union(domain[x].symbols).isdisjoint(rest):  # it splits off as a factor
            if not wanted or not closed_form(f, x, domain):
                constant, kernel, value = outer, inner, wanted
        elif (not wanted and size(f) > 40) or not closed_form(f, x, domain):
            # One divergent inner integral settles the matter, with no need of its value.
            growth = integrate(f, x, domain, value=False) if not exists and not is_open(f) else None
            if growth and growth.condition == S.false:
                return Stage(x, f, domain, growth, growth.value)
            known = S.true if growth is None or growth.condition is None else growth.condition
            if not closed_form(f, x, domain.assuming(known)):  # as where a rate must not be 0
                return None
    result = integrate(kernel, x, domain, exists=exists, value=value)
    inside = domain.assuming(result.condition) if result.condition is not None else domain
    total = constant * result.value
    tangled = any(free(node) & {*rest} for node in subexpressions(total, sp.Integral, sp.Sum))
    if not value and constant != 1:
        return Stage(x, tidy(kernel, domain.inside(x)), domain, result, total, partial=True)
    return (
        None
        if tangled
        else Stage(
            x, f, domain, result, total if result.condition == S.false else tidy(total, inside)
        )
    )
