"""Total masses: the steps of an integral and of its convergence, and the normalising of a model."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.recurrences import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.convergence import Convergence
from symprior.calculus.integrals.iterated import Iterated, Stage, iterated
from symprior.calculus.integrals.kernels import Kernel
from symprior.calculus.integrals.methods import Rule, Substituted
from symprior.checking.definitions import POINTS, check_definitions
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.expressions import alternatives, build, is_open, size, split, typed
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Raised, Shown, Statement, free, named
from symprior.core.ranges import Range
from symprior.core.steps import Approach, Phrase, Step, Work, phrase
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.verbs.common.definitions import has_mass_one
from symprior.verbs.common.method_words import in_words
from symprior.verbs.common.running import letter


def _nearing(approach: Approach, one_sided: bool) -> Phrase:
    side = (" from above" if approach.side > 0 else " from below") * one_sided
    return phrase("as ", Statement.of(approach.variable, "→", approach.point), side)


def argue(work: Work, argument: Convergence, integrand: Expr, stage: Stage) -> None:
    """A row for each critical point, then the condition that they add up to."""
    x, domain = stage.x, stage.domain
    points = [
        row.approach.point
        for row in dict.fromkeys(
            replace(r, case=S.true, order=S.One, condition=S.true) for r in argument.rows
        )
    ]
    plain = []  # rows where the integrand is its own order
    for row in argument.rows:
        verdict = {
            S.true: "summable" if domain[x].integer else "integrable",
            S.false: "diverges",
        }.get(row.condition) or phrase("needs ", row.condition)
        case = phrase(" when ", row.case) if row.case != S.true else ()
        reason = phrase(
            _nearing(row.approach, points.count(row.approach.point) > 1), case, ": ", verdict
        )
        first = alternatives(row.case)[0]
        if split(stage.integrand, x)[1] == row.order and row.case == S.true:
            plain += ["; ", reason]
        else:
            work.state(
                integrand,
                row.order,
                reason,
                relation="≍",
                domain=domain.assuming(first),
                conditions=work.conditions & first,
                approaches=(row.approach,),
            )
    whole = (sp.Sum if domain[x].integer else sp.Integral)(
        integrand, (x, domain[x].lower, domain[x].upper)
    )
    work.state(
        whole,
        argument.condition,
        *plain[1:],
        relation="⇔",
        domain=domain,
        approaches=tuple(row.approach for row in argument.rows),
    )


def _as_beta(stage: Stage) -> tuple[Expr, Expr] | None:
    """A beta integral with numbers for exponents: the kernel with those in view, and B(a, b)."""
    x, inside = stage.x, stage.domain.inside(stage.x)
    product = powers(stage.integrand, inside)
    if (
        stage.result.method != Rule.BETA_INTEGRAL
        or product.number != 1
        or set(product.exponents) != {x, 1 - x}
        or free(stage.value)
    ):
        return None
    a, b = product.exponents[x], product.exponents[1 - x]
    return Factors(
        *(Raised(base, e) if e != 1 else base for base, e in ((x, a), (1 - x, b)))
    ), build(sp.beta, a + 1, b + 1, small=1)


def _as_gamma(stage: Stage) -> Expr | None:
    """A gamma integral with numbers, as Γ(17/2)/3^(17/2) where its value is a longer fraction."""
    if stage.result.method != Rule.GAMMA_INTEGRAL or free(stage.value) or size(stage.value) < 10:
        return None
    x, inside = stage.x, stage.domain.inside(stage.x)
    kernel = Kernel.of(stage.integrand, x, inside)
    a, b = kernel.exponent(x) + 1, -kernel.rate(x)
    if stage.integrand != x ** (a - 1) * sp.exp(-b * x) or kernel.lower != 0 or not b.is_Integer:
        return None
    return build(sp.gamma, a, small=1) / build(sp.Pow, b, a, small=1)


def show(work: Work, found: Iterated, name: str | None = None, *, values: bool = True) -> None:
    """Write each stage of an integral.

    The first integrand is called by `name`, if it has one. Others get a name where rows of growth
    refer to them. Without `values`, the last stage shows only its convergence.
    """
    remaining = [stage.x for stage in found.stages]
    for stage in found.stages:
        result, integrand = stage.result, stage.integrand
        whole_kernel = stage is found.stages[0] and not stage.partial
        name = name if whole_kernel else None
        if (result.argument and size(integrand) > 4) or size(integrand) > (24 if name else 36):
            integrand = named(
                name or letter("khK", work),
                integrand,
                work.domain.ordered(x for x in remaining if not stage.partial or x == stage.x),
            )
            last = work.lines[-1]
            if not name and isinstance(last, Step) and last.expression == stage.integrand:
                work.lines[-1] = replace(
                    last,
                    reason=phrase(last.reason, "; " * bool(last.reason), "call this ", integrand),
                )
            elif not name:
                work.state(integrand, stage.integrand, domain=stage.domain)
        name = None
        remaining.remove(stage.x)
        if result.argument:
            argue(work, result.argument, integrand, stage)
        if result.condition == S.false or not (values or remaining):
            continue
        condition = S.true if result.condition is None else result.condition
        context = {
            "domain": stage.domain.assuming(condition),
            "conditions": work.conditions & condition,
        }
        whole = stage.domain[stage.x].total(integrand, stage.x)
        needs = phrase(", for ", condition) if condition != S.true and not result.argument else ()
        if not result.closed:
            if values:
                work.remark(
                    "No closed form was found for the ",
                    "sum" if stage.domain[stage.x].integer else "integral",
                    " over ",
                    stage.x,
                    ".",
                )
        elif beta := _as_beta(stage):
            work.state(
                stage.domain[stage.x].total(beta[0], stage.x),
                beta[1],
                "beta integral: exponents above ",
                S.NegativeOne,
                **context,
            )
            if size(stage.value) < 12 and not stage.value.has(sp.beta, sp.gamma):
                work.then(stage.value)
        elif result.method == Rule.POINT_MASS:
            work.state(Shown(Label.of("total"), whole), stage.value, "over the points", **context)
        elif (compact := _as_gamma(stage)) is not None:
            work.state(whole, compact, in_words(result.method), **context)
        elif (
            isinstance(result.method, Substituted)
            and result.via is not None
            and not result.argument
        ):
            work.state(
                whole,
                tidy_integrals(result.via, stage.domain),
                "substitute ",
                Statement.of(result.method.u, "=", result.method.g),
                **context,
            )
            work.then(
                stage.value, in_words(result.method.then), needs, conditions=context["conditions"]
            )
        else:
            work.state(whole, stage.value, in_words(result.method), needs, **context)
    if found.envelope is not None:
        work.remark(_by_comparison(found.envelope))


def _by_comparison(envelope: Expr) -> Phrase:
    if envelope == 1:
        return ("The integrand is bounded, and so is the region, so the integral is finite.",)
    if size(envelope) > 40:
        return ("The integrand is bounded by a function whose integral is finite.",)
    return phrase(
        "The integrand is at most a multiple of ", envelope, ", whose integral is finite."
    )


def tidy_integrals(expr: Expr, domain: Domain) -> Expr:
    def inside(node: Expr) -> Expr:
        x, lower, upper = node.limits[0]
        return node.func(
            tidy(node.function, domain.with_ranges({x: Range(lower, upper)})), *node.limits
        )

    return tidy(expr.xreplace({node: inside(node) for node in expr.atoms(sp.Integral)}), domain)


def _symbolic_mass(model: Model) -> Iterated:
    return iterated(model.density, list(model.variables), model.domain)


def _is_one(mass: Iterated, domain: Domain) -> bool:
    return mass.value == 1 or (not is_open(mass.value) and is_zero(mass.value - 1, domain))


def as_likelihood(model: Model, work: Work) -> Model:
    """The model, once its mass is proved to be 1 or stands on the page as the user's premise."""
    if model.normalised:
        return model
    mass = _symbolic_mass(model)
    if mass.condition == S.false:
        raise _not_a_likelihood(f"infinite: it diverges {mass.culprit()}")
    is_closed = mass.condition is not None and not is_open(mass.value)
    if mass.condition not in (S.true, None) and not mass.doubt:
        value = typed(mass.value) if is_closed else "that is finite"
        raise _not_a_likelihood(f"{value} if {typed(mass.condition)}, and is otherwise infinite")
    if mass.condition == S.true and _is_one(mass, model.domain):
        return replace(model, normalised=True)
    if is_closed and _differs_from_one(mass, model.domain):
        raise _not_a_likelihood(typed(mass.value) if size(mass.value) < 60 else "that is not 1")
    for finding in check_definitions([has_mass_one(model, model.domain)]):
        if finding.verdict == "failed":
            raise _not_a_likelihood(f"that is not 1. {finding.detail.rstrip('.')}")
        if finding.verdict == "inconclusive":
            raise UndecidedError(
                "The mass of the likelihood could not be found, so it is not known to be 1."
            )
    work.remark("Its mass is taken to be 1, as typed: that was checked, but not proved.")
    return replace(model, normalised=True)


def _not_a_likelihood(mass: str) -> NotationError:
    return NotationError(
        f"A likelihood must have mass 1, but this one has mass {mass}. Divide by that, or correct "
        "the ranges."
    )


def _differs_from_one(mass: Iterated, domain: Domain) -> bool:
    """Whether a closed form is seen to be other than 1, however slightly."""
    excess = mass.value - 1
    for values in islice(probes(domain, excess, mass.condition), POINTS):
        with suppress(NoValueError):
            if Point(values, 15)(excess) != 0:
                return True
    return False


def normalised(model: Model, work: Work, name: str = "f") -> Model:
    """The model with mass 1, with the steps if it had another."""
    if model.normalised:
        return model
    mass = _symbolic_mass(model)
    if mass.condition == S.false:
        raise ImproperError(
            f"The density is improper: its integral diverges {mass.culprit()}. Give a proper one."
        )
    if mass.condition in (S.true, None) and _is_one(mass, model.domain):
        return replace(model, normalised=True)
    if mass.condition is None:
        raise UndecidedError(f"It could not be decided whether the density is proper. {mass.doubt}")
    show(work, mass)
    work.require(mass.condition)
    density = tidy(model.density / mass.value, work.domain)
    if density != model.density:
        work.state(named(name, density, model.variables), density, "normalised")
    return replace(model.with_density(density), domain=work.domain, normalised=True)
