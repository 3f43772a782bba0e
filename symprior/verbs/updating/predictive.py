"""Prior and posterior predictive densities."""

from dataclasses import replace
from typing import Any

from sympy import S

from symprior.calculus.algebra.normal_form import Powers, powers, separate
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.equations.regions import innermost
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core import limits
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import is_open, size, split, substitute
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Shown, Statement, named
from symprior.core.ranges import Range
from symprior.core.steps import Step, Work, phrase
from symprior.core.symbols import is_index, is_indexed, stem, symbol
from symprior.families.recognition import recognise
from symprior.results.derivation import Derivation
from symprior.results.distribution import COMMON, Distribution
from symprior.verbs.common.mass import normalised, show
from symprior.verbs.common.method_words import in_words
from symprior.verbs.common.naming import identify, mixture, subject
from symprior.verbs.common.piecewise import joined
from symprior.verbs.common.running import Source, letter, run, where
from symprior.verbs.updating.definitions.updates import Bayes, of_predictive, of_update
from symprior.verbs.updating.opening import opening
from symprior.verbs.updating.update import proper_when, update


def predictive(
    likelihood: Source,
    prior: Source,
    *,
    data: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The density of one new observation: after the data or the sample, if there is one."""
    return run(lambda: _predictive(likelihood, prior, data, observed), timeout, check)


def _predictive(likelihood: Source, prior_source: Source, data: Any, observed: Any) -> Derivation:
    model, prior, data, work = opening(likelihood, prior_source, data, observed)
    learnt = data is not None or model.is_sample
    found = update(model, prior, data, work) if learnt else None
    belief = found.law.model if found else normalised(prior, work, letter("gh", work))
    new = {s: symbol(stem(s)) for s in (*model.variables, *model.parameters) if is_indexed(s)}
    if model.is_sample and not set(new.values()).isdisjoint(model.domain.ranges):
        raise NotationError(
            "A symbol has the name of a per-observation value, which the new observation needs. "
            "Rename it."
        )
    variables = tuple(new.get(x, x) for x in model.variables)
    conditions = work.conditions
    work.domain = work.domain.with_ranges(
        {new.get(s, s): model.domain[s].substitute(new) for s in (*model.variables, *new)}
    )
    later = {new[s]: Range(S.One, integer=True) for s in new if is_index(s)}
    work.domain = work.domain.with_ranges(later)
    work.variables += variables
    single = Model.of(variables, substitute(model.density, new), work.domain, normalised=True)
    law, label = average_over(single, belief, work, [Label.of("data")] * learnt)
    statement = (
        Statement.of(subject(variables, [Label.of("data")] * learnt), "~", law.member.label)
        if law.member
        else None
    )
    headline = statement or Statement.of(label, "=", law.model.density)
    if statement and size(statement.args[2]) > 36:
        work.lines.append(Step(statement.args[0], "~", statement.args[2], (), work.domain))
        statement = None
    if found:
        law, headline = (
            found.short.law(law),
            Statement(*headline.args[:2], headline.args[2].xreplace(found.short.meanings)),
        )
    if statement or work.conditions != S.true:
        needs = (
            proper_when(work.conditions, found, work)
            if found
            else phrase("The prior is proper when ", work.conditions, ".")
        )
        work.remark(
            phrase("So ", statement, ". ") if statement else "",
            needs if work.conditions != S.true else "",
        )
    title = phrase(
        "Posterior" if learnt else "Prior", " predictive for ", list(variables), where(model, prior)
    )
    derivation = Derivation(title, work, law.model.density, headline, variables, law)
    if found:
        bayes, kernel = Bayes(model, prior, found.likelihood), found.kernel.body
        derivation.defined_by(of_update, bayes, belief, kernel, conditions)
    return derivation.defined_by(of_predictive, single, belief if found else prior)


def average_over(
    model: Model, belief: Model, work: Work, given: list[Any]
) -> tuple[Distribution, Label]:
    """The model's density, averaged over a belief of mass 1."""
    unknowns, variables = list(belief.variables), list(model.variables)
    work.domain = innermost(unknowns, variables, work.domain)[0]
    domain = work.domain.inside(*unknowns, *variables)
    label = Label.of("m" if "m" not in map(str, domain.ranges) else "M", variables, given)
    joint = Factors(
        named(letter("f", work), model.density, variables, unknowns),
        named(letter("gh", work), belief.density, unknowns, given),
    )
    product = model.density * belief.density
    if belief.density.is_Add and (law := _mixed(model, belief, work)):
        work.state(
            Shown(label, replace(belief, domain=domain).total(joint)),
            law.model.density,
            "each component by itself",
            domain=domain,
        )
        return law, label
    constant, kernel = (spelt(part, domain) for part in separate(powers(product, domain), unknowns))
    plain, rest = split(product, *unknowns)
    if powers(rest / kernel, domain) == Powers():  # the constants as they were typed
        constant = plain
    found = iterated(kernel, unknowns, domain, exists=True)
    try:
        needs = found.throughout(variables, domain)
    except UndecidedError:
        needs = S.false
    if needs == S.false:  # the closed form may fail somewhere, but a proper average exists
        found, needs = Iterated((), replace(belief, domain=domain).total(kernel), S.true), S.true
    work.require(needs)
    domain = domain.assuming(needs)
    whole = replace(belief, domain=domain)
    density = constant * found.value
    if len(unknowns) > 1:
        show(work, found)
        work.state(
            Shown(label, density),
            density,
            "the joint density, with the parameters integrated out",
            domain=domain,
        )
    else:
        work.state(
            Shown(label, whole.total(joint)),
            whole.total(joint),
            "average over ",
            unknowns,
            domain=domain,
        )
        work.then(Factors(constant, whole.total(kernel)) if constant != 1 else whole.total(kernel))
        work.then(
            density,
            in_words(found.stages[0].result.method) if found.stages else "no closed form found",
        )
    if not is_open(density):
        density = (
            joined([(domain[variables[0]], density)], variables[0], domain)[1]
            if len(variables) == 1
            and not domain[variables[0]].integer
            and not domain[variables[0]].atoms
            else tidy(density, domain)
        )
    law = identify(
        Model.of(tuple(variables), density, work.domain, normalised=True), work, (*COMMON, "Lomax")
    )
    if (
        law.member
        and law.member.density is not None
        and size(law.member.density) <= size(density) + 8
    ):
        law = replace(law, model=law.model.with_density(law.member.density))
    if size(law.model.density) < size(constant * found.value) - 3 or law.model.density.is_Piecewise:
        work.then(law.model.density)
    else:
        work.audit(law.model.density, density, domain=domain)
    return law, label


def _mixed(model: Model, belief: Model, work: Work) -> Distribution | None:
    """Under a mixture, the predictive is the mixture of the components' predictives."""
    (y, *others), unknowns, components = model.variables, list(belief.variables), []
    for term in belief.density.args:
        weight, part = (
            iterated(term * f, unknowns, work.domain, exists=True) for f in (S.One, model.density)
        )
        family = (
            None
            if others or not part.closed
            else recognise(part.value, y, work.domain, COMMON, work.conventions)
        )
        if family is None:
            return None
        components.append((weight.value, family))
    found = mixture(components)
    return Distribution(
        Model.of((y,), found.density, work.domain, normalised=True).stated_as(
            Statement.of(y, "~", found.label)
        ),
        work.conditions,
        found,
    )
