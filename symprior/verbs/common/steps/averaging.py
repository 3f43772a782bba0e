"""Writes the average of a model over a belief."""

from collections.abc import Sequence

from sympy import Basic, Expr

from symprior.calculus.integrals.methods import Method, Substituted
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Series, Shown, Statement, named
from symprior.core.parts import size
from symprior.core.steps import Work, listed, separated
from symprior.verbs.common.averaging import Average, Integration
from symprior.verbs.common.steps.densities import audit_family
from symprior.verbs.common.steps.expectations import NO_CLOSED_FORM
from symprior.verbs.common.steps.integrals import by_name, write_integral
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.common.steps.page import letter, marginal_label
from symprior.verbs.common.steps.rounding import Rounding, shown_in_decimals
from symprior.verbs.common.steps.spellings import with_rates_collected

_WORTH_A_LINE = 3  # a new spelling must save more than this in size


def write_average(
    work: Work, average: Average, given: Sequence[Basic] = (), rounding: Rounding | None = None
) -> Label:
    """Write m(y | given) = ∫ f g, and return that label. Numbers may be rounded."""
    model, belief, integration = average.model, average.belief, average.integration
    work = work.under(average.assumptions)
    inside = work.under(average.assumptions.on(belief.domain))
    label = marginal_label(work, model.variables, given)
    joint = Factors(
        named(letter("f", work), model.density, model.variables, belief.variables),
        named(letter("gh", work), belief.density, belief.variables, given),
    )
    density = average.law.model.density
    if integration is None:
        inside.state(Shown(label, belief.total(joint)), density, "each component by itself")
        return label
    audit_family(work, integration.identified)
    is_shorter = size(integration.value) - size(density) > _WORTH_A_LINE
    is_direct = average.law.member and (is_shorter or len(belief.variables) > 1 or rounding)
    value = integration.value
    if is_shorter and any(belief.domain[x].atoms for x in belief.variables):
        value, is_shorter = density, False  # the bare sum of its parts is not worth a line
    unprinted = Work(work.domain, work.conventions, work.conditions)
    _write_steps(unprinted if is_direct else work, label, joint, average, integration, value)
    if is_direct:
        work.audit_all(unprinted)
        shown = density if rounding is None else shown_in_decimals(density, rounding)
        _write_directly(inside, label, joint, average, integration, shown)
    elif density.is_Piecewise or is_shorter:
        inside.then(density)
    else:
        inside.audit(density, integration.identified.model.density)
    return label


def _write_steps(
    work: Work, label: Label, joint: Expr, average: Average, integration: Integration, value: Expr
) -> None:
    belief = average.belief
    inside = work.under(average.assumptions.on(belief.domain))
    if len(belief.variables) > 1:
        write_integral(work, integration.integral)
        reason = "the joint density, with the parameters integrated out"
        inside.state(Shown(label, value), value, reason)
        return
    whole = belief.total(joint)
    inside.state(
        Shown(label, whole),
        _with_point_masses(joint, belief),
        "average over ",
        list(belief.variables),
    )
    stages = integration.integral.stages
    if not belief.domain[belief.variables[0]].atoms:
        of_kernel = belief.total(with_rates_collected(integration.kernel, belief.variables))
        inside.then(
            of_kernel if integration.constant == 1 else Factors(integration.constant, of_kernel)
        )
    inside.then(value, in_words(stages[0].result.method) if stages else NO_CLOSED_FORM)


def _with_point_masses(joint: Expr, belief: Model) -> Expr:
    """Each point mass has a term of its own, which names its place."""
    (theta,) = belief.variables
    where = belief.domain[theta]
    whole = belief.total(joint)
    if not where.atoms:
        return whole
    likelihood, prior = (part.appearance for part in joint.args)
    chances = (Label.of("P", [Statement.of(theta, "=", a)], prior.given) for a in where.atoms)
    terms = map(Factors, (likelihood.xreplace({theta: a}) for a in where.atoms), chances)
    return Shown(Series(*terms, where.interior.total(by_name(joint, theta), theta)), whole)


def _write_directly(
    work: Work, label: Label, joint: Expr, average: Average, integration: Integration, density: Expr
) -> None:
    """From the integral to a family's density, without the algebra between."""
    unknowns = list(average.belief.variables)
    whole = Shown(average.belief.total(joint), integration.value)
    work.state(Shown(label, whole), whole, "average over ", listed(unknowns))
    stages = integration.integral.stages
    methods = [_last_method(stage.result.method) for stage in stages]
    work.then(density, separated(", then ", dict.fromkeys(map(in_words, methods))))


def _last_method(method: Method) -> Method:
    """The substitution that led to it is not on the page."""
    return _last_method(method.then) if isinstance(method, Substituted) else method
