"""Writes the page on what a significant result teaches."""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.tidy import tidy
from symprior.core.digits import rounded
from symprior.core.nodes import Factors, Label, Series, Shown, Statement, named
from symprior.core.steps import Link, Part, Work
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import audit_family, write_mixture
from symprior.verbs.common.steps.page import Narration
from symprior.verbs.power.inputs import Inputs
from symprior.verbs.power.retrospective import PowerUpdate, Quantiles, Retrospective
from symprior.verbs.power.steps.inputs import open_page, write_mean

_TITLE = ("What a significant result teaches about power",)
_SIG = Label.of("sig")
_FALSE = Statement.of(Label.of("H", below=[S.Zero]), " ", Label.of("false"))
_QUANTILE_DIGITS = 9  # to which the check holds one


def narrate_retrospective(result: Retrospective) -> Narration:
    inputs = result.inputs
    alpha, beta, theta = inputs.symbols
    work = open_page(inputs)
    work.add_variables([beta, theta, alpha])
    ratio = _write_cancellation(work, inputs)
    work = work.under(result.assumptions)
    _write_priors(work, result)
    _write_means(work, result)
    chance = Shown(Label.of("P", [_SIG]), result.significance)
    if inputs.laws or any(where.is_point for where in inputs.ranges.values()):
        _write_hypothesis(work, result, chance)
    if result.mean_ratio and result.mean_ratio.number is not None:
        integral, number = result.mean_ratio
        reason = "the prior mean of the ratio, which is another quantity"
        work.state(Shown(Label.of("E", [ratio]), integral), rounded(number), reason, relation="≈")
    if result.update is None:
        work.remark("Power is fixed at ", result.value, ", so the result cannot change it.")
        return Narration(_TITLE, work, Statement.of(result.power, "=", result.value))
    return Narration(_TITLE, work, _write_update(work, result.update, chance))


def _positives(alpha: Expr, beta: Expr, theta: Expr) -> Expr:
    return Series(Factors(1 - beta, theta), Factors(alpha, 1 - theta))


def _write_cancellation(work: Work, inputs: Inputs) -> Shown:
    """Bayes' theorem, forwards and backwards. Return P(H₀ false | sig, α, β, θ)."""
    alpha, beta, theta = inputs.symbols
    given = list(inputs.laws)
    significant = Shown(Label.of("P", [_SIG], given), _positives(alpha, beta, theta))
    ratio = Shown(Label.of("P", [_FALSE], [_SIG, *given]), (1 - beta) * theta / significant)
    work.state(significant, significant.body, "a true or a false positive")
    work.state(ratio, ratio.body, "Bayes' theorem")
    work.remark(
        "Run backwards, Bayes' theorem is sometimes offered as a posterior for power. It cancels:"
    )
    work.state(ratio * significant / theta, Factors(ratio.body, significant / theta))
    work.then(1 - beta, "the result of the test has dropped out")
    return ratio


def _write_priors(work: Work, result: Retrospective) -> None:
    _, beta, theta = result.inputs.symbols
    power = Statement.of(result.power, "=", 1 - beta)
    words: list[Part] = ["So that is only the prior for power, ", power]
    update = result.update
    if update:
        work.add_variables([result.power])
        audit_family(work, update.before)
        if update.before.member:
            words += [", which is ", update.before.member.label]
    words.append(".")
    if update and update.quartiles:
        _audit_quantiles(work, update.quartiles)
        words += [" Its quartiles are ", _decimals(update.quartiles), "."]
    if result.interval:
        _audit_quantiles(work, result.interval)
        ends = Label.of("", _decimals(result.interval))
        words += [" The prior 95% interval for ", theta, " is ", ends, "."]
    work.remark(*words)


def _audit_quantiles(work: Work, quantiles: Quantiles) -> None:
    model, shares, values = quantiles
    (x,) = model.variables
    for share, value in zip(shares, values, strict=True):
        below = sp.Integral(model.density, (x, model.domain[x].lower, sp.Rational(value)))
        work.audit(below, share, "a quantile", digits=_QUANTILE_DIGITS)


def _decimals(quantiles: Quantiles) -> list[Expr]:
    """To six decimal places, where they lie between 0.01 and 1."""
    return [rounded(value, 5 if value < 0.1 else 6) for value in quantiles.values]


def _write_means(work: Work, result: Retrospective) -> None:
    for mean in result.means.values():
        write_mean(work, mean, result.inputs)
    if result.update:
        _, beta, _ = result.inputs.symbols
        mean_power = tidy(1 - result.means[beta].value, work.domain)
        state_number(work, result.update.before.model.expectation(result.power), Link(mean_power))


def _write_hypothesis(work: Work, result: Retrospective, chance: Shown) -> None:
    laws = result.inputs.laws
    alpha, beta, theta = (laws[x].expectation(x) if x in laws else x for x in result.inputs.symbols)
    work.remark("A significant result does teach something about the hypothesis:")
    reason = "by independence" if len(laws) > 1 else ""
    state_number(work, chance, Link(_positives(alpha, beta, theta), reason), Link(chance.body))
    belief = Shown(Label.of("P", [_FALSE], [_SIG]), result.belief)
    state_number(work, belief, Link((1 - beta) * theta / chance), Link(result.belief))


def _write_update(work: Work, update: PowerUpdate, chance: Shown) -> Statement:
    """Return the statement of the result."""
    (w,) = update.quotient.variables
    label = Label.of("g", [w], [_SIG])
    prior = named("g", update.before.model.density, [w])
    work.remark(
        "It also teaches a little about power, as a powerful test is the likelier to give one:"
    )
    theorem = Factors(Series(update.true * w, update.false), prior / chance)
    work.state(Shown(label, update.quotient.density), theorem, "Bayes' theorem")
    if update.mixture:
        write_mixture(work, update.mixture)
    else:
        audit_family(work, update.after)
    mean = Shown(Label.of("E", [w], [_SIG]), update.quotient.expectation(w))
    state_number(work, mean, Link(update.mean))
    if update.after.member:
        headline = Statement.of(Statement.of(w, "|", _SIG), "~", update.after.member.label)
    else:
        headline = Statement.of(label, "=", update.after.model.density)
    work.remark("So ", headline, ".")
    return headline
