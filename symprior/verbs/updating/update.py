"""Bayes' theorem: multiply, drop constants, normalise, and name the result."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.normal_form import constant_and_kernel, powers
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.integrals.bounded import is_bounded
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.expressions import is_open, size, substitute
from symprior.core.model import Model
from symprior.core.nodes import DataSum, Factors, Label, Shown, Statement, named
from symprior.core.steps import Phrase, Work, phrase
from symprior.data.observed import as_decimal
from symprior.families.recognition import Member, recognise
from symprior.results.distribution import COMMON, Distribution
from symprior.verbs.common.mass import show
from symprior.verbs.common.naming import identify, mixture
from symprior.verbs.common.running import approximate, letter
from symprior.verbs.updating.completed_square import Abbreviations, completed_square
from symprior.verbs.updating.likelihood import Likelihood, observe


@dataclass
class Update:
    """Bayes' theorem, carried out."""

    likelihood: Likelihood
    law: Distribution
    mass: Iterated
    constant: Expr  # the prior's factor that was dropped from the kernel
    kernel: Shown
    conditionals: list[Member | None]  # of a joint posterior, one for each stage of `mass`
    short: Abbreviations


def update(model: Model, prior: Model, data: Any, work: Work) -> Update:
    unknowns = list(prior.variables)
    likelihood = observe(model, prior, data, work)
    domain = work.domain.inside(*unknowns)
    mixed = prior.density.is_Add or isinstance(prior.density, sp.Piecewise)
    constant, prior_kernel = (
        (S.One, prior.density)
        if mixed
        else (
            spelt(part, domain)
            for part in constant_and_kernel(powers(prior.density, domain), unknowns)
        )
    )
    kernel = likelihood.kernel * prior_kernel
    if not mixed:
        extra, kernel = (
            spelt(part, domain) for part in constant_and_kernel(powers(kernel, domain), unknowns)
        )
        constant *= extra
    name = letter("gh", work)
    label = Label.of(name, unknowns, likelihood.given)
    work.state(
        Shown(label, kernel),
        Factors(likelihood.shown, named(name, prior.density, unknowns)),
        "Bayes' theorem",
        relation="∝",
        variables=tuple(unknowns),
    )
    work.then(kernel, "constants dropped", relation="∝", variables=tuple(unknowns))
    short, before = Abbreviations(work), kernel
    if not mixed and (completed := completed_square(kernel, unknowns, short)):
        (kernel, dropped), domain = completed, work.domain.inside(*unknowns)
        constant *= dropped
        work.state(
            Shown(label, before),
            kernel,
            "completing the square",
            relation="∝",
            variables=tuple(unknowns),
            continues=not short.meanings,
        )
    is_numerical = kernel.has(DataSum)  # and then known to be proper, for almost all data
    mass = iterated(kernel, unknowns, domain, exists=is_numerical)
    if is_numerical:
        mass = replace(mass, condition=None)
    if mass.condition is None and (prior.normalised or is_numerical) and _is_bounded(model, prior):
        mass = replace(mass, condition=S.true, doubt="")
        work.remark("The likelihood is bounded, so it keeps a finite mass finite.")
    if mass.condition == S.false:
        raise ImproperError(
            f"The posterior is improper: its integral diverges {mass.culprit()}. Use a proper "
            "prior, or more data."
        )
    if mass.condition is None and not (prior.normalised or is_numerical):
        raise UndecidedError(
            f"It could not be decided whether the posterior is proper. {mass.doubt}"
        )
    if mass.value == 0:
        raise NotationError(
            "The data are impossible under every value that the prior allows. Widen the prior, "
            "or check the data."
        )
    show(work, mass)
    work.require(simplest(S.true if mass.condition is None else mass.condition, work.domain))
    total = mass.value
    if work.conventions.decimals and size(total) > 24 and not mixed and not unknowns[1:]:
        total = as_decimal(total)  # the data were rounded, so a long exact form says no more
        if total != mass.value:
            work.then(total)
    result = Model.of(tuple(unknowns), kernel / total, work.domain, normalised=True)
    terms = (
        [t * likelihood.kernel for t in sorted(prior.density.args, key=lambda t: _place(t, prior))]
        if prior.density.is_Add
        else []
    )
    law = (terms and mixed_update(result, terms, mass.value, work)) or identify(
        result, work, (prior.family, *COMMON)
    )
    conditionals = [] if law.member or not unknowns[1:] else _conditionals(mass, work)
    if any(conditionals):
        density = sp.Mul(
            *(
                f.density if f else tidy(s.integrand / s.value, s.domain.assuming(work.conditions))
                for f, s in zip(conditionals, mass.stages, strict=True)
            )
        )
        raised, others = sp.sift(
            sp.Mul.make_args(density), lambda f: f.as_base_exp()[0] in unknowns, binary=True
        )
        density = sp.Mul(sp.powsimp(sp.Mul(*raised), combine="exp"), *others)
    elif law.member and law.member.density is not None:
        density = law.member.density
    else:
        density = (
            result.density
            if mixed or is_open(result.density)
            else tidy(result.density, work.domain.inside(*unknowns))
        )
    work.state(Shown(label, result.density), density, "normalised")
    for x in unknowns[:1] * (len(unknowns) == 1):
        for atom in work.domain[x].atoms:
            chance = substitute(density, {x: atom})
            event = Label.of("P", [Statement.of(x, "=", atom)], likelihood.given)
            work.state(Shown(event, chance), tidy(chance, work.domain), "the point mass")
            approximate(work, tidy(chance, work.domain))
    return Update(
        likelihood,
        replace(law, model=law.model.with_density(density)),
        mass,
        constant,
        Shown(label, kernel),
        conditionals,
        short,
    )


def _is_bounded(model: Model, prior: Model) -> bool:
    """Whether the density of each observation is bounded over the unknowns."""
    unknowns = prior.variables
    if any(model.domain[y].symbols.intersection(unknowns) for y in model.variables):
        return False
    inside = model.domain.inside(*unknowns)
    is_a_probability = all(inside[y].integer for y in model.variables)
    return is_a_probability or is_bounded(model.density, unknowns, inside)


def _conditionals(mass: Iterated, work: Work) -> list[Member | None]:
    """The family of each variable, given those that are integrated after it."""
    return [
        recognise(s.integrand, s.x, s.domain.assuming(work.conditions), COMMON, work.conventions)
        if s.result.closed
        else None
        for s in mass.stages
    ]


def mixed_update(result: Model, terms: list[Expr], total: Expr, work: Work) -> Distribution | None:
    """A kernel that is a sum is a mixture, with the masses of its terms as the weights."""
    (x, *others), domain = result.variables, work.domain
    components = []
    for term in terms:
        family = None if others else recognise(term, x, domain, COMMON, work.conventions)
        share = iterated(term, [x], domain, exists=True) if family else None
        if family is None or share is None or not share.closed:
            return None
        components.append((term, share.value, family))
    masses = [
        Shown(Label.of("m", below=[sp.Integer(k)]), share)
        for k, (_, share, _) in enumerate(components, 1)
    ]
    weights = []
    for shown, (integrand, share, family) in zip(masses, components, strict=True):
        work.state(
            shown,
            domain[x].total(tidy(integrand, domain), x),
            "the mass of a ",
            family.label,
            " kernel",
        )
        work.then(share)
    for k, shown in enumerate(masses, 1):
        weight = tidy(shown.body / total, domain)
        weights.append(
            Shown(Label.of("W", below=[sp.Integer(k)]), weight)
            if not weight.is_Rational
            else weight
        )
        work.state(
            Shown(Label.of("W", below=[sp.Integer(k)]), weight),
            shown / sp.Add(*masses),
            "the new weight",
        )
        if size(weight) < 40:
            work.then(weight)
        approximate(work, weight)
    found = mixture([(w, family) for w, (_, _, family) in zip(weights, components, strict=True)])
    density = found.density.xreplace({w: w.body for w in weights if isinstance(w, Shown)})  # type: ignore[union-attr]
    work.audit(density, result.density, "the mixture")
    statement = Statement.of(x, "~", found.label)
    return Distribution(
        result.with_density(density).stated_as(statement),
        work.conditions,
        replace(found, density=density),
    )


def _place(term: Expr, prior: Model) -> int:
    """Where a term's component stood in Mixture(...), so that the new weights keep that order."""
    label = prior.statements[0].args[2] if prior.statements else None
    items = (
        list(label.args[1]) if isinstance(label, Label) and label.args[0].name == "Mixture" else []
    )
    for k, (weight, part) in enumerate(zip(items[::2], items[1::2], strict=True)):
        family = recognise(term, prior.variables[0], prior.domain, (part.args[0].name,))
        if family and list(family.params.values()) == list(part.args[1]) and weight != 0:
            return k
    return len(items)


def proper_when(condition: Any, found: Update, work: Work) -> Phrase:
    if condition == S.true:
        return (
            "The posterior is proper."
            if found.mass.condition is not None
            else "It is proper from the prior or a few observations, and so for almost all data."
            if found.kernel.has(DataSum)
            else "As the prior is proper, so is the posterior, for almost all data.",
        )
    exactly = "The posterior is proper " + ("when " if found.mass.doubt else "exactly when ")
    unequal = any(work.domain.positive(spread) for spread in found.likelihood.spreads)
    return phrase(
        exactly,
        condition,
        ": so the data must not be all equal, which takes at least two observations."
        if unequal
        else ".",
    )
