"""A prior fitted to stated beliefs."""

import math
from functools import lru_cache
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core import limits
from symprior.core.conventions import DECIMALS
from symprior.core.errors import NotationError
from symprior.core.nodes import Expectation, Label, Shown, Statement
from symprior.core.ranges import Range
from symprior.core.steps import Work, phrase
from symprior.evaluation.precise.point import Point
from symprior.results.derivation import Derivation
from symprior.results.plots import Curve, Picture
from symprior.verbs.common.arguments import Source
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.decimals import rounded
from symprior.verbs.elicitation.beliefs import Belief, as_float, listed, read_beliefs
from symprior.verbs.elicitation.candidates import Candidates, instance
from symprior.verbs.elicitation.exact_fit import solved
from symprior.verbs.elicitation.numerical_fit import Fit, by_concentration, fitted
from symprior.verbs.expectation.definitions import of_fitted_prior, of_other_solution


def elicit(
    prior: Source,
    beliefs: str,
    *,
    likelihood: Source | None = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The member of a family that meets the beliefs, or comes closest.

    Of several that meet them it takes the most concentrated, and names the others.
    With a likelihood, beliefs may be about the data, and the result shows what the prior predicts.
    """
    prepare = (
        _prepared if isinstance(prior, str) and isinstance(likelihood, str | None) else Candidates
    )
    return run(lambda: _elicit(prepare(prior, likelihood), beliefs), timeout, check)


_prepared = lru_cache(maxsize=64)(Candidates)


def _elicit(family: Candidates, text: str) -> Derivation:
    prior, parameters = family.prior, family.parameters
    (x,) = prior.variables
    work = family.work.fork()
    if isinstance(text, str) and ("." in text or "%" in text):
        work.conventions |= DECIMALS
    stated = read_beliefs(text, list(family.models), work.domain, work.conventions)
    beliefs = [belief for belief in stated if not belief.is_certain]
    certain = [belief for belief in stated if belief.is_certain]
    _require_enough(family, beliefs, certain)
    only_moments = len(beliefs) == len(parameters) and all(b.kind != "P" for b in beliefs)
    exact = solved(family, beliefs, work) if only_moments else None
    fit = Fit([exact]) if exact else fitted(family, beliefs)
    if not fit.solutions:
        raise NotationError(
            f"No distribution of this family was found to meet {listed(beliefs)}. Change a "
            "belief, or the family."
        )
    values, *others = by_concentration(family, _allowed(family, fit, certain))
    surplus = fit.is_compromise
    reported = {}
    if not exact:
        reason = "the best compromise" if surplus else "solved numerically"
        for p, value in values.items():
            work.state(Shown(p, value), _decimal(value, beliefs), reason, relation="≈")
            reason = ""
        reported = {
            str(b.tree): _report(family, b, beliefs, values, work, surplus) for b in beliefs
        }
    if certain:
        sure = [Statement.of(belief.label, "=", belief.value) for belief in certain]
        work.remark("The support gives ", sure, ".")
    if surplus:
        _clash(family, beliefs, work)
    _name_others(others, beliefs, work)
    if fit.is_partial:
        work.remark("Each trial needs a quadrature, so the search for other solutions was short.")
    law = family.at(values)
    statement = (
        Statement.of(x, "~", law.member.label)
        if law.member
        else Statement.of(Label.of("g", [x]), "=", law.model.density)
    )
    extras: dict[str, Any] = {p.name: value for p, value in values.items()}
    extras["fitted"] = reported
    extras["other solutions"] = tuple(
        {p.name: as_float(value) for p, value in other.items()} for other in others
    )
    work.remark("So ", statement, ".")
    if len(family.models) > 1:
        extras["predictive"] = predicted = instance(
            family.predictive.model, family.predictive.member, values
        )
        (y,), ends = (
            predicted.model.variables,
            [rounded(float(e), 4) if e % 1 else sp.Integer(e) for e in predicted.interval(0.9)],
        )
        named = (
            phrase(Statement.of(y, "~", predicted.member.label), ", with ")
            if predicted.member
            else ()
        )
        work.remark(
            "It predicts ",
            named,
            Range(ends[0], ends[1], False, True, True).shown(y),
            " as the central 90% interval.",
        )
    marks = tuple(
        (as_float(place), str(belief.tree).replace("$", ""))
        for belief in beliefs
        if belief.variable == x
        for place in belief.places
    )
    work.domain = work.domain.with_ranges({x: law.model.domain[x]})
    derivation = Derivation(
        phrase("A prior for ", x, " from stated beliefs"),
        work,
        law.model.density,
        statement,
        (x,),
        law,
        extras,
        Picture((Curve(law),), marks),
    )
    for other in others:
        models = {y: instance(model, None, other).model for y, model in family.models.items()}
        derivation.defined_by(of_other_solution, beliefs, models)
    return derivation.defined_by(of_fitted_prior, beliefs, surplus)


def _require_enough(family: Candidates, beliefs: list[Belief], certain: list[Belief]) -> None:
    count = len(family.parameters)
    if len(beliefs) >= count:
        return
    hint = ""
    if any(family.models[b.variable].domain[b.variable].symbols for b in certain):
        hint = (
            " A probability of 0 or 1 only bounds an end. To fix one, put its number in the family."
        )
    elif certain:
        hint = " A probability of 0 or 1 does not count, as it holds for the whole family."
    raise NotationError(
        f"The family has {count} free parameters, so it needs as many different beliefs, not "
        f"{len(beliefs)}.{hint}"
    )


def _allowed(family: Candidates, fit: Fit, certain: list[Belief]) -> list[dict[Symbol, Expr]]:
    """The solutions whose support agrees with the probabilities of 0 and 1."""
    solutions = fit.solutions
    for belief in certain:
        support = family.models[belief.variable].domain[belief.variable]
        solutions = [values for values in solutions if belief.allows(support.substitute(values))]
        if not solutions:
            raise NotationError(
                f"The distribution that fits the other beliefs does not have {belief}. Change a "
                "belief, or the family."
            )
    return solutions


def _decimal(value: Expr, beliefs: list[Belief], digits: int = 7) -> Expr:
    """With more digits for a location that is far from 0 beside the stated spread."""
    places = [place for belief in beliefs for place in belief.places]
    lengths = [abs(as_float(a - b)) for a, b in combinations(places, 2)]
    lengths += [belief.number for belief in beliefs if belief.kind == "sd"]
    lengths += [belief.number**0.5 for belief in beliefs if belief.kind == "var"]
    number, spread = as_float(value), max(lengths, default=0)
    if not (places and abs(number - as_float(places[0])) < 1000 * spread < abs(number)):
        return rounded(number, digits)
    digits += round(math.log10(abs(number) / spread))
    return rounded(Point({}, digits + 3)(value), digits)


def _name_others(others: list[dict[Symbol, Expr]], beliefs: list[Belief], work: Work) -> None:
    if not others:
        return
    named: list[Any] = []
    for values in others:
        named += [
            ", and by ",
            [Statement.of(p, "≈", _decimal(v, beliefs)) for p, v in values.items()],
        ]
    work.remark(
        "The beliefs are also met by ",
        *named[1:],
        ". The most concentrated solution is taken, and one more belief would decide.",
    )


def _report(
    family: Candidates,
    belief: Belief,
    beliefs: list[Belief],
    values: dict[Symbol, Expr],
    work: Work,
    surplus: bool,
) -> float:
    """The fitted value beside the stated one. The check finds a probability again by quadrature."""
    domain = work.domain.with_ranges({p: Range.point(value) for p, value in values.items()})
    x, value = belief.variable, belief.number
    if surplus:
        value = float(Point(values, 17)(family.formula(belief)[0]))
    if belief.kind == "P":
        model, where = family.models[x], domain[x]
        lower, upper = belief.lower + int(where.integer), belief.upper
        support = where.substitute(values)  # an end that is a parameter may cut the event short
        part = Range(
            lower if as_float(lower) > as_float(support.lower) else where.lower,
            upper if as_float(upper) < as_float(support.upper) else where.upper,
            where.integer,
        )
        definition = Expectation(S.One, model.density, part.limit(x))
        if not surplus and belief.is_likely:
            rest = family.formula(belief, complement=True)[0]
            work.audit(rest, 1 - belief.value, "the smaller tail", digits=10, domain=domain)
    else:
        definition = family.formula(belief)[0]
    if surplus:
        work.state(
            Shown(belief.label, definition),
            _decimal(sp.Rational(value), beliefs, 4),
            "stated: ",
            belief.value,
            relation="≈",
            domain=domain,
        )
    else:
        work.state(
            Shown(belief.label, definition), belief.value, "as stated", digits=10, domain=domain
        )
    return value


def _clash(family: Candidates, beliefs: list[Belief], work: Work) -> None:
    """Show what the first beliefs alone imply for the others."""
    count = len(family.parameters)
    try:
        solutions = fitted(family, beliefs[:count]).solutions
    except NotationError:  # they leave a parameter free
        return
    if not solutions:
        return
    values = by_concentration(family, solutions)[0]
    work.remark(
        "No member of the family meets all the beliefs. The first ",
        ("one", "two")[count - 1],
        " alone would give ",
        [Statement.of(p, "≈", _decimal(v, beliefs, 4)) for p, v in values.items()],
        ", and then:",
    )
    for belief in beliefs[count:]:
        _report(family, belief, beliefs, values, work, surplus=True)
