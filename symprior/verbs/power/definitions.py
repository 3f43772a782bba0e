"""Retrospective power and the normal design, as averages over their inputs."""

import sympy as sp
from sympy import Expr, S

from symprior.checking.definitions import Definition
from symprior.core.model import Model
from symprior.core.nodes import Factors, Series, indicator
from symprior.core.ranges import Range
from symprior.core.symbols import fresh
from symprior.results.derivation import Derivation
from symprior.special.additions import Phi
from symprior.verbs.common.definitions import (
    average,
    claimed,
    ends_of,
    has_mass_one,
    mass,
    on_support,
    renamed,
)
from symprior.verbs.power.arguments import Quantities


def _mean(inputs: Quantities, x: sp.Symbol, body: Expr | None = None) -> Expr:
    body = x if body is None else body
    return average(body, inputs.as_read[x]) if x in inputs.as_read else body


def _each(meanings: dict[str, Expr], derivation: Derivation) -> list[Definition]:
    work, stated = derivation.work, {"the result": derivation.value, **derivation.extras}
    return [
        Definition(name, meaning, stated[name], work.domain, work.conditions)
        for name, meaning in meanings.items()
        if name in stated
    ]


def _significance(power: Expr, alpha: Expr, theta: Expr) -> dict[str, Expr]:
    chance = Series(Factors(power, theta), Factors(alpha, 1 - theta))
    return {"P(sig)": chance, "P(H0 false | sig)": power * theta / chance}


def of_retrospective_power(inputs: Quantities, derivation: Derivation) -> list[Definition]:
    alpha, beta, theta = inputs.symbols.values()
    level, belief = _mean(inputs, alpha), _mean(inputs, theta)
    meanings = _significance(_mean(inputs, beta, 1 - beta), level, belief)
    if derivation.law is None:
        return _each({**meanings, "the result": 1 - beta}, derivation)
    after, before, work = claimed(derivation), inputs.as_read[beta], derivation.work
    (w,) = after.variables
    theorem = Definition(
        "Bayes' theorem for the power",
        Factors(renamed(on_support(before), {beta: 1 - w}), w * belief + level * (1 - belief)),
        Factors(on_support(after), meanings["P(sig)"], mass(before)),
        work.domain,
        work.conditions,
        variables=(w,),
        ends=ends_of(after),
    )
    one = has_mass_one(after, work.domain, work.conditions)
    return [theorem, one, *_each({**meanings, "mean": after.expectation(w)}, derivation)]


def of_design(inputs: Quantities, derivation: Derivation) -> list[Definition]:
    alpha, effect, se, *theta = inputs.symbols.values()
    cut = sp.sqrt(2) * sp.erfinv(1 - alpha, evaluate=False) * se
    x = fresh("u", derivation.work.domain.ranges)
    bell = sp.exp(-((x - effect) ** 2) / (2 * se**2)) / (se * sp.sqrt(2 * sp.pi))
    estimate = Model.of((x,), bell, derivation.work.domain.with_ranges({x: Range()}))
    significant = (x > cut) | (x < -cut)
    if effect in inputs.as_read:
        power = _mean(inputs, effect, Phi((effect - cut) / se) + Phi((-effect - cut) / se))
    else:
        power = estimate.expectation(indicator(significant))
    meanings = {
        "the result": power,
        "Type S": estimate.expectation(indicator(significant & (x * effect < S.Zero))) / power,
        "Type M": estimate.expectation(abs(x / effect) * indicator(significant)) / power,
    }
    for belief in theta:
        meanings |= _significance(power, alpha, _mean(inputs, belief))
    return _each(meanings, derivation)
