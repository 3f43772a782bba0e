"""Posteriors, with their marginal likelihood, mean and marginals."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.recurrences import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.solving import preimages
from symprior.calculus.integrals.iterated import iterated
from symprior.core import limits
from symprior.core.expressions import is_open, size
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Series, Shown, Statement, free
from symprior.core.steps import Step, Work, phrase
from symprior.families.recognition import Member, recognise
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.results.plots import Curve, Picture
from symprior.verbs.common.naming import subject
from symprior.verbs.common.running import Source, approximate, run, where
from symprior.verbs.updating.definitions.updates import Bayes, of_posterior
from symprior.verbs.updating.opening import opening
from symprior.verbs.updating.update import Update, proper_when, update


def posterior(
    likelihood: Source,
    prior: Source,
    *,
    data: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The normalised posterior. `prior` may be "jeffreys" or "reference".

    `data` are independent observations. Variables that `observed` leaves out are latent.
    """
    return run(lambda: _posterior(likelihood, prior, data, observed), timeout, check)


def _posterior(likelihood: Source, prior_source: Source, data: Any, observed: Any) -> Derivation:
    model, prior, data, work = opening(likelihood, prior_source, data, observed, censored=True)
    found = update(model, prior, data, work)
    law, given, extras = found.law, found.likelihood.given, {}
    evidence = _marginal_likelihood(found, prior, work)
    if evidence is not None:
        extras["marginal likelihood"] = evidence
    if len(prior.variables) == 1:
        if (mean := _mean(found, prior, work)) is not None:
            extras["mean"] = mean
        laws: list[Any] = (
            [Statement.of(subject(prior.variables, given), "~", law.member.label)]
            if law.member
            else []
        )
    else:
        law, laws = _factorised(found, work)
    headline = (
        laws[0]
        if len(laws) == 1 and law.member
        else Statement.of(found.kernel, "=", law.model.density)
    )
    if len(laws) > 1 or any(size(statement.args[2]) > 36 for statement in laws):
        for statement in laws:
            work.lines.append(Step(statement.args[0], "~", statement.args[2], (), work.domain))
        laws = []
    work.remark(
        phrase("So ", laws, ". ") if laws else "", proper_when(work.conditions, found, work)
    )
    law, extras = (
        found.short.law(law),
        {key: found.short.expanded(value) for key, value in extras.items()},
    )
    headline = Statement(*headline.args[:2], headline.args[2].xreplace(found.short.meanings))
    title = phrase("Posterior for ", list(prior.variables), where(model, prior))
    kernel = replace(law.model.with_density(found.likelihood.kernel), normalised=False)
    picture = Picture(
        (
            Curve(Distribution(prior, S.true if prior.normalised else None), "prior"),
            Curve(Distribution(kernel, None), "likelihood"),
            Curve(law, "posterior"),
        )
    )
    return Derivation(
        title, work, law.model.density, headline, prior.variables, law, extras, picture
    ).defined_by(of_posterior, Bayes(model, prior, found.likelihood), found.kernel.body)


def _marginal_likelihood(found: Update, prior: Model, work: Work) -> Expr | None:
    """Only a proper prior has one."""
    scale = S.One
    if not prior.normalised:
        mass = iterated(prior.density, list(prior.variables), prior.domain, lazy=True)
        if mass.condition != S.true:
            return None
        scale = mass.value
    if found.likelihood.constant is None or (
        len(prior.variables) > 1 and is_open(found.mass.value)
    ):
        return None
    factor = found.likelihood.constant * found.constant / scale
    value = factor * found.mass.value
    value = tidy(value, work.domain) if size(value) < 150 and not is_open(value) else value
    whole = (
        work.domain[prior.variables[0]].total(factor * found.kernel.body, prior.variables[0])
        if len(prior.variables) == 1
        else factor * found.mass.value
    )
    label = Label.of(
        "m" if "m" not in map(str, work.domain.ranges) else "M", found.likelihood.given
    )
    if size(value) < 30 or free(value):
        work.state(Shown(label, whole), value, "the marginal likelihood")
        approximate(work, value)
    else:
        approximate(work, value, Shown(label, whole), "the marginal likelihood")
    return value


def _mean(found: Update, prior: Model, work: Work) -> Expr | None:
    """State the posterior mean, as a weighted average where the prior is conjugate."""
    model, domain = found.law.model, work.domain
    (x,) = model.variables
    if is_open(model.density) or size(model.density) > 150:
        return None
    mean = iterated(x * model.density, [x], domain)
    if mean.condition in (S.false, None) or is_open(mean.value):
        return None
    needs = phrase(", if ", mean.condition) if mean.condition != S.true else ()
    context = {
        "domain": domain.assuming(mean.condition),
        "conditions": work.conditions & mean.condition,
    }
    shown = Shown(Label.of("E", [x], found.likelihood.given), model.expectation(x))
    if size(mean.value) > 30 and approximate(work, mean.value, shown, "the posterior mean"):
        return mean.value
    if needs:
        work.state(shown, mean.value, "the posterior mean", needs, **context)
        return sp.Piecewise((mean.value, mean.condition))
    work.state(shown, mean.value, "the posterior mean", **context)
    value = tidy(found.short.expanded(mean.value), domain)
    conjugate = (
        prior.normalised
        and found.law.name
        and found.law.name
        == (
            prior.family
            or getattr(recognise(prior.density, x, prior.domain, (found.law.name,)), "name", None)
        )
    )
    before = iterated(x * prior.density, [x], prior.domain) if conjugate else None
    score = sp.Add(
        *(derivative(t, x) for t in log_terms(found.likelihood.kernel, domain.inside(x)))
    )
    estimates = (
        preimages(tidy(score, domain), x, S.Zero, domain) or []
        if before and before.condition == S.true
        else []
    )
    if before and len(estimates) == 1 and not is_zero(before.value - estimates[0], domain):
        estimate = tidy(estimates[0], domain)
        weight = tidy((value - estimate) / (before.value - estimate), domain)
        if domain.positive(weight) and domain.positive(1 - weight):
            parts = Factors(weight, before.value), Factors(tidy(1 - weight, domain), estimate)
            work.then(
                Series(*parts), "a weighted average of the prior mean and the data's estimate"
            )
            return mean.value
    approximate(work, mean.value)
    return mean.value


def _factorised(found: Update, work: Work) -> tuple[Distribution, list[Any]]:
    """Name the conditionals that the integration passed through, and the other marginals."""
    law, given, stages = found.law, found.likelihood.given, found.mass.stages
    if law.member:
        return law, [Statement.of(subject(law.model.variables, given), "~", law.member.label)]
    statements, families = [], found.conditionals
    for k, family in ((k, f) for k, f in enumerate(families) if f):
        later = [
            s.x for s in stages[k + 1 :] if any(s.x in free(v) for v in family.params.values())
        ]
        statements.append(Statement.of(subject([stages[k].x], [*later, *given]), "~", family.label))
    if (
        len(families) == 2
        and families[0]
        and found.mass.closed
        and any(stages[1].x in free(v) for v in families[0].params.values())
    ):
        first, second = stages[0].x, stages[1].x
        marginal = law.marginal(first.name)
        if marginal.member:
            work.audit(
                marginal.member.density,
                marginal.model.domain[second].total(law.model.density, second),
                "the marginal",
                domain=marginal.model.domain.inside(first),
            )
            statements.append(Statement.of(subject([first], given), "~", marginal.member.label))
        law = replace(
            law, member=families[1] and _normal_gamma(families[0], families[1], second, work)
        )
    return law, statements


def _normal_gamma(inner: Member, outer: Member, x: Symbol, work: Work) -> Member | None:
    if inner.name != "Normal" or outer.name not in ("Gamma", "InverseGamma"):
        return None
    count = tidy(x ** (-1 if outer.name == "Gamma" else 1) / inner.params["sd"] ** 2, work.domain)
    params = {"mean": inner.params["mean"], "n": count, **outer.params}
    if any(x in free(value) for value in params.values()):
        return None
    return Member("Normal" + outer.name, params, Label.of("Normal" + outer.name, params.values()))
