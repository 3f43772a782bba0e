"""Retrospective power and the normal design, as averages over their inputs."""

from collections.abc import Mapping, Sequence

import sympy as sp
from sympy import Expr, S, Symbol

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

Laws = Mapping[Symbol, Model]  # as they were read


def of_retrospective_power(
    symbols: Sequence[Symbol], laws: Laws, derivation: Derivation
) -> list[Definition]:
    alpha, beta, theta = symbols
    level = _averaged(alpha, alpha, laws)
    belief = _averaged(theta, theta, laws)
    meanings = _significance(_averaged(1 - beta, beta, laws), level, belief)
    if derivation.law is None:
        return _each({**meanings, "the result": 1 - beta}, derivation)
    before, after = laws[beta], claimed(derivation)
    work = derivation.work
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


def of_design(symbols: Sequence[Symbol], laws: Laws, derivation: Derivation) -> list[Definition]:
    alpha, effect, se, *prior = symbols
    cut = sp.sqrt(2) * sp.erfinv(1 - alpha, evaluate=False) * se
    x = fresh("u", derivation.work.domain.ranges)
    bell = sp.exp(-((x - effect) ** 2) / (2 * se**2)) / (se * sp.sqrt(2 * sp.pi))
    estimate = Model.of((x,), bell, derivation.work.domain.with_ranges({x: Range()}))
    significant = (x > cut) | (x < -cut)
    if effect in laws:
        power = average(Phi((effect - cut) / se) + Phi((-effect - cut) / se), laws[effect])
    else:
        power = estimate.expectation(indicator(significant))
    meanings = {
        "the result": power,
        "Type S": estimate.expectation(indicator(significant & (x * effect < S.Zero))) / power,
        "Type M": estimate.expectation(abs(x / effect) * indicator(significant)) / power,
    }
    if prior:
        (theta,) = prior
        meanings |= _significance(power, alpha, _averaged(theta, theta, laws))
    return _each(meanings, derivation)


def _averaged(body: Expr, x: Symbol, laws: Laws) -> Expr:
    """Over x, if that has a law."""
    if x in laws:
        return average(body, laws[x])
    return body


def _significance(power: Expr, alpha: Expr, theta: Expr) -> dict[str, Expr]:
    chance = Series(Factors(power, theta), Factors(alpha, 1 - theta))
    return {"P(sig)": chance, "P(H0 false | sig)": power * theta / chance}


def _each(meanings: dict[str, Expr], derivation: Derivation) -> list[Definition]:
    """A definition for each of these quantities that the derivation states."""
    work = derivation.work
    stated = {"the result": derivation.value, **derivation.extras}
    return [
        Definition(name, meaning, stated[name], work.domain, work.conditions)
        for name, meaning in meanings.items()
        if name in stated
    ]
