"""Expectations and probabilities."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.rounding import unrounded
from symprior.calculus.equations.equalities import require_settled_equations
from symprior.calculus.equations.regions import hull, nested
from symprior.calculus.equations.removable import BY_LIMIT, with_special_cases
from symprior.calculus.integrals.iterated import iterated
from symprior.core import limits
from symprior.core.conventions import DECIMALS
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import conjuncts, is_open, size
from symprior.core.model import Model
from symprior.core.nodes import Label, Shown, Statement, indicator
from symprior.core.steps import Link, Part, Work, phrase
from symprior.core.symbols import symbol
from symprior.notation.models import Reading
from symprior.notation.parser import parse
from symprior.notation.ranges import undefined
from symprior.notation.trees import Tree
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.normalising import Normalisation, normalise
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import introduce_normalised
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.common.steps.page import where
from symprior.verbs.expectation.averages import Averager, is_dominated
from symprior.verbs.expectation.definitions import of_expectation


def expect(
    formula: Any, model: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The expectation of a formula, with the conditions under which it exists."""
    return run(lambda: _expect(formula, model), timeout, check)


def probability(
    event: Any, model: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The probability of an event such as "y <= 4"."""
    return run(lambda: _probability(event, model), timeout, check)


def _opening(
    text: Any, source: Source, meaning: Callable[[Reading, Tree], Any]
) -> tuple[Any, Tree, Normalisation, Work]:
    """The first statement of the text is the subject, and any others range its symbols."""
    text = str(text) if isinstance(text, sp.Basic) else text
    trees = parse(text)
    if not trees:
        raise NotationError("The formula or event is empty.")
    reading = read(source, ranges=trees[1:])
    subject = meaning(reading, trees[0])
    work = Work(reading.domain, reading.conventions)
    if "." in text.replace("..", ""):
        work.conventions |= DECIMALS
    normalisation = normalise(reading.models[0], work.assumptions)
    introduce_normalised(work, normalisation)
    return subject, trees[0], normalisation, work.under(normalisation.assumptions)


def _formula(reading: Reading, tree: Tree) -> Expr:
    """The formula, which may be written inside E[...]."""
    is_free = symbol("E") not in reading.domain.ranges
    if is_free and tree.kind == "name" and tree.value.startswith("E["):
        tree = tree.made("name", tree.value[2:-1])
    if is_free and tree.kind == "beside" and [p.kind for p in tree.parts] == ["name", "group"]:
        tree = tree.parts[1] if tree.parts[0].value == "E" else tree
    return reading.formula(tree)


def _event(reading: Reading, tree: Tree) -> Any:
    call = tree.as_call()
    is_wrapped = call and call.value in ("P", "Pr") and len(call.parts) == 1
    return reading.condition(call.parts[0] if call and is_wrapped else tree)


def _finish(title: Any, subject: Expr, links: list[Link], work: Work) -> Derivation:
    value = links[-1].expression
    decimal = state_number(work, subject, *links)
    if work.conditions != S.true:
        work.remark("This holds when ", work.conditions, ".")
    long = decimal is not None and (size(value) > 12 or is_open(value))
    return Derivation(
        title, work, value, Statement.of(subject, "≈" if long else "=", decimal if long else value)
    )


def _expect(text: Any, source: Source) -> Derivation:
    body, _, normalisation, work = _opening(text, source, _formula)
    as_read, model = normalisation.original, normalisation.model
    averager = Averager(model, work, [body])
    average = averager(body)
    if averager.doubt and not is_dominated(body, model):
        raise UndecidedError(
            f"It could not be decided whether this expectation exists. {averager.doubt}"
        )
    subject = model.expectation(body)
    title = phrase("Expectation of ", body, where(model))
    found = _finish(title, subject, average.links(subject), work)
    return found.defined_by(of_expectation, body, as_read)


def _probability(text: Any, source: Source) -> Derivation:
    event, tree, normalisation, work = _opening(text, source, _event)
    as_read, model = normalisation.original, normalisation.model
    subject = Shown(Label.of("P", [event]), model.expectation(indicator(event)))
    variables, domain = list(model.variables), model.domain
    if (place := undefined(event, variables, domain)) is not None:
        raise tree.error(f"The event is undefined on part of the support: it is not real{place}.")
    region = _region(event, model)
    integrand = model.density if region else model.density * indicator(event)
    found = iterated(
        integrand, variables, region or domain, exists=True, compact=len(variables) > 1
    )
    if is_open(found.value):
        require_settled_equations(event, variables, domain)
    work.require(found.throughout([], domain))
    whole = replace(model, domain=region or domain).total(integrand)
    how: Part = "one variable at a time"
    if len(found.stages) == 1:
        how = in_words(found.stages[0].result.method)
    links = [
        Link(whole, "no closed form found" if found.value == whole else ""),
        Link(found.value, how),
        Link(with_special_cases(found.value, work.domain), BY_LIMIT),
    ]
    title = phrase("Probability that ", event, where(model))
    derivation = _finish(title, subject, links, work)
    return derivation.defined_by(of_expectation, indicator(event), as_read)


def _region(event: Any, model: Model) -> Any:
    """The domain cut down to the event, if that is plainly a set of nested ranges."""
    variables, domain = model.nested, model.domain
    tests = list(conjuncts(unrounded(event, variables, domain)))
    if any(domain[x].atoms for x in variables) or not all(
        isinstance(t, sp.Lt | sp.Le | sp.Gt | sp.Ge) for t in tests
    ):
        return None
    try:
        box = domain.with_ranges({x: hull(x, variables, domain) for x in variables})
        region, outside = nested(
            [*tests, *(c for x in variables for c in domain[x].conditions(x))], variables, box
        )
    except UndecidedError:
        return None
    return region if outside == S.true else None
