"""What a significant result teaches about the hypothesis, and about the test's power."""

from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import iterated
from symprior.core import limits
from symprior.core.errors import NotationError
from symprior.core.expressions import substitute
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Series, Shown, Statement, free, named
from symprior.core.ranges import UNIT_INTERVAL, Range
from symprior.core.steps import Link, Work, phrase
from symprior.core.symbols import fresh
from symprior.results.derivation import Derivation
from symprior.results.distribution import COMMON, Distribution
from symprior.results.plots import Curve, Picture
from symprior.verbs.common.mixtures import mixture_from
from symprior.verbs.common.naming import identify
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.decimals import rounded, state_decimal, state_number
from symprior.verbs.common.steps.densities import audit_family, write_mixture
from symprior.verbs.power.arguments import Quantities
from symprior.verbs.power.definitions import of_retrospective_power
from symprior.verbs.power.design import derive_design

SIG = Label.of("sig")
FALSE = Statement.of(Label.of("H", below=[S.Zero]), " ", Label.of("false"))


def power(
    *,
    alpha: Any = None,
    type2: Any = None,
    prior: Any = None,
    effect: Any = None,
    se: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The distribution of power given a significant result.

    `alpha` and `type2` are the two error rates, and `prior` is the probability that H₀ is false.
    Each is a number, a symbol or a distribution. `effect` and `se` give a normal design instead.
    """

    def derive() -> Derivation:
        if effect is None and se is None:
            given = {"alpha": ("alpha", alpha), "type2": ("beta", type2), "prior": ("theta", prior)}
            inputs = Quantities({k: (*v, UNIT_INTERVAL) for k, v in given.items()})
            return _retrospective(inputs).defined_by(of_retrospective_power, inputs)
        if type2 is not None or effect is None or se is None:
            raise NotationError("Give either type2, or both effect and se.")
        return derive_design(0.05 if alpha is None else alpha, effect, se, prior)

    return run(derive, timeout, check)


def _quantiles(work: Work, law: Distribution, x: Symbol, shares: list[Expr]) -> tuple[float, ...]:
    """Quantiles, each held to the density by the check."""
    values = tuple(float(law.quantile(float(share))) for share in shares)
    for share, value in zip(shares, values, strict=True):
        below = sp.Integral(law.model.density, (x, law.model.domain[x].lower, sp.Rational(value)))
        work.audit(below, share, "a quantile", digits=9)
    return values


def _printed(quantiles: tuple[float, ...]) -> list[Expr]:
    return [rounded(value, 5 if value < 0.1 else 6) for value in quantiles]


def _retrospective(inputs: Quantities) -> Derivation:
    work, (alpha, beta, theta) = inputs.work, inputs.symbols.values()
    work.add_variables([beta, theta, alpha])
    extras: dict[str, Any] = {}
    joint = Series(Factors(1 - beta, theta), Factors(alpha, 1 - theta))
    given = [x for x in (alpha, beta, theta) if x in inputs.laws]
    significant = Shown(Label.of("P", [SIG], given), joint)
    share = Shown(Label.of("P", [FALSE], [SIG, *given]), (1 - beta) * theta / significant)
    work.state(significant, joint, "a true or a false positive")
    work.state(share, share.body, "Bayes' theorem")
    work.remark(
        "Run backwards, Bayes' theorem is sometimes offered as a posterior for power. It cancels:"
    )
    work.state(share * significant / theta, Factors(share.body, significant / theta))
    work.then(1 - beta, "the result of the test has dropped out")
    w = fresh("wv", work.domain.ranges)
    before = _prior_for_power(inputs, beta, w)
    work.remark(
        "So that is only the prior for power, ",
        Statement.of(w, "=", 1 - beta),
        *(phrase(", which is ", before.member.label) if before and before.member else ()),
        ".",
        *_summaries(inputs, before, w, theta, extras),
    )
    means = {x: inputs.mean(x) for x in inputs.symbols.values()}
    if before:
        extras["prior power"], extras["prior mean power"] = before, 1 - means[beta]
        state_number(work, before.model.expectation(w), Link(tidy(1 - means[beta], work.domain)))
    marginal = tidy(substitute(sp.Add(*(sp.Mul(*t.args) for t in joint.args)), means), work.domain)
    chance = Shown(Label.of("P", [SIG]), marginal)
    averaged = {x: inputs.laws[x].expectation(x) if x in inputs.laws else x for x in means}
    if given or inputs.has_numbers:
        work.remark("A significant result does teach something about the hypothesis:")
        positives = Series(
            Factors(1 - averaged[beta], averaged[theta]),
            Factors(averaged[alpha], 1 - averaged[theta]),
        )
        reason = "by independence" if len(given) > 1 else ""
        state_number(work, chance, Link(positives, reason), Link(marginal))
    belief = tidy((1 - means[beta]) * means[theta] / marginal, work.domain)
    if given or inputs.has_numbers:
        state_number(
            work,
            Shown(Label.of("P", [FALSE], [SIG]), belief),
            Link((1 - averaged[beta]) * averaged[theta] / chance),
            Link(belief),
        )
    extras |= {"P(sig)": marginal, "P(H0 false | sig)": belief}
    if 0 < len(given) < 3:
        ratio = inputs.expectation(
            work.domain.resolve((1 - beta) * theta / ((1 - beta) * theta + alpha * (1 - theta)))
        )
        extras["prior mean of the ratio"] = ratio
        if not free(ratio):
            shown = Shown(Label.of("E", [share]), ratio)
            extras["prior mean of the ratio"] = state_decimal(
                work, shown, ratio, "the prior mean of the ratio, which is another quantity"
            )
    title = ("What a significant result teaches about power",)
    if before is None:
        value = work.domain.resolve(1 - beta)
        work.remark("Power is fixed at ", value, ", so the result cannot change it.")
        return Derivation(title, work, value, Statement.of(w, "=", value), extras=extras)
    after = _power_given_significance(before, w, means[theta], means[alpha], chance, work, extras)
    statement = (
        Statement.of(Statement.of(w, "|", SIG), "~", after.member.label)
        if after.member
        else Statement.of(Label.of("g", [w], [SIG]), "=", after.model.density)
    )
    work.remark("So ", statement, ".")
    return Derivation(
        title,
        work,
        after.model.density,
        statement,
        (w,),
        after,
        extras,
        Picture(
            (Curve(before, "before"), Curve(after, "given a significant result")), name="power"
        ),
    )


def _prior_for_power(inputs: Quantities, beta: Symbol, w: Symbol) -> Distribution | None:
    if beta not in inputs.laws:
        return None
    work, old = inputs.work, inputs.laws[beta]
    work.domain = work.domain.with_ranges(
        {w: Range(1 - old.domain[beta].upper, 1 - old.domain[beta].lower)}
    )
    work.add_variables([w])
    density = tidy(substitute(old.density, {beta: 1 - w}), work.domain)
    model = Model.of((w,), density, work.domain, normalised=True)
    law = identify(model, work.conditions, work.conventions, (old.family, *COMMON))
    audit_family(work, law)
    return law


def _summaries(
    inputs: Quantities,
    before: Distribution | None,
    w: Symbol,
    theta: Symbol,
    extras: dict[str, Any],
) -> list[Any]:
    work, words = inputs.work, []
    if before and not before.model.parameters:
        quartiles = _quantiles(work, before, w, [S(1) / 4, S.Half, S(3) / 4])
        extras["prior power quartiles"] = quartiles
        words += [" Its quartiles are ", _printed(quartiles), "."]
    if theta in inputs.laws and not inputs.laws[theta].parameters:
        ends = _quantiles(work, Distribution(inputs.laws[theta]), theta, [S(1) / 40, S(39) / 40])
        extras["prior interval"] = ends
        words += [" The prior 95% interval for ", theta, " is ", Label.of("", _printed(ends)), "."]
    return words


def _power_given_significance(
    before: Distribution,
    w: Symbol,
    theta: Expr,
    alpha: Expr,
    chance: Shown,
    work: Work,
    extras: dict[str, Any],
) -> Distribution:
    domain, prior = work.domain, named("g", before.model.density, [w])
    true, false = tidy(theta, domain), tidy(alpha * (1 - theta), domain)
    density = (true * w + false) * before.model.density / chance.body
    work.remark(
        "It also teaches a little about power, as a powerful test is the likelier to give one:"
    )
    work.state(
        Shown(Label.of("g", [w], [SIG]), density),
        Factors(Series(true * w, false), prior / chance),
        "Bayes' theorem",
    )
    result = Model.of((w,), density, domain, normalised=True)
    terms = [true * w * before.model.density, false * before.model.density]
    if mixture := mixture_from(result, terms, chance.body, work.assumptions, work.conventions):
        after = mixture.law
        write_mixture(work, mixture)
    else:
        tidied = result.with_density(tidy(density, domain))
        after = identify(tidied, work.conditions, work.conventions, COMMON)
        audit_family(work, after)
    mean = iterated(w * density, [w], domain, exists=True).value
    state_number(work, Shown(Label.of("E", [w], [SIG]), result.expectation(w)), Link(mean))
    extras["mean"] = mean
    return after
