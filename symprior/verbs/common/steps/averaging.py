"""Writes the average of a model over a belief."""

from collections.abc import Sequence

from sympy import Basic, Expr

from symprior.core.nodes import Factors, Label, Shown, named
from symprior.core.parts import size
from symprior.core.steps import Work
from symprior.verbs.common.averaging import Average, Integration
from symprior.verbs.common.steps.densities import audit_family
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.common.steps.page import letter, marginal_label

_WORTH_A_LINE = 3  # a new spelling must save more than this in size


def write_average(work: Work, average: Average, given: Sequence[Basic] = ()) -> Label:
    """Write m(y | given) = ∫ f g, and return that label."""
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
    if len(belief.variables) == 1:
        _write_single_integral(inside, label, joint, average, integration)
    else:
        write_integral(work, integration.integral)
        reason = "the joint density, with the parameters integrated out"
        inside.state(Shown(label, integration.value), integration.value, reason)
    audit_family(work, integration.identified)
    if density.is_Piecewise or size(integration.value) - size(density) > _WORTH_A_LINE:
        inside.then(density)
    else:
        inside.audit(density, integration.identified.model.density)
    return label


def _write_single_integral(
    work: Work, label: Label, joint: Expr, average: Average, integration: Integration
) -> None:
    whole = average.belief.total(joint)
    work.state(Shown(label, whole), whole, "average over ", list(average.belief.variables))
    of_kernel = average.belief.total(integration.kernel)
    if integration.constant == 1:
        work.then(of_kernel)
    else:
        work.then(Factors(integration.constant, of_kernel))
    if stages := integration.integral.stages:
        work.then(integration.value, in_words(stages[0].result.method))
    else:
        work.then(integration.value, "no closed form found")
