"""Writes a conditional law: the weight of what is given, and the quotient."""

from sympy import Basic, Expr, S

from symprior.core.nodes import Label, Shown, Statement, indicator
from symprior.core.steps import Link, Part, Work, phrase, without_repeats
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.densities import audit_family
from symprior.verbs.common.steps.expectations import how_integrated
from symprior.verbs.common.steps.page import letter
from symprior.verbs.expectation.conditioning import Conditional


def write_conditional(
    work: Work, law: Conditional, given: tuple[Basic, ...], is_of_statistic: bool
) -> None:
    model = law.model
    if not model.variables:
        return
    work = work.under(law.assumptions)
    work.add_variables(law.known)
    name = letter("gh" if is_of_statistic else "f", work)
    if law.cut.solved:
        equations = [Statement.of(x, "=", value) for x, value in law.cut.solved.items()]
        work.remark("On the given event, ", equations, ".")
    label = Label.of(name, model.variables, given)
    support = [model.domain[x].shown(x) for x in model.nested]
    if law.integral is None:
        work.state(Shown(label, model.density), model.density, "by the model, for ", support)
    else:
        quotient = _joint(law, name) / _write_mass(work, law, name)
        reason = phrase("for ", support)
        inside = work.under(law.assumptions.on(model.domain.inside(*model.variables)))
        inside.chain(Shown(label, quotient), Link(quotient), Link(model.density, reason))
    audit_family(work, law.law)
    if law.law.member and law.integral is not None:
        work.remark("So ", distributed_as(law.law.member, model.variables, given), ".")


def _fixed(law: Conditional) -> list[Basic]:
    return [*law.known, *(Statement.of(x, "=", value) for x, value in law.values.items())]


def _joint(law: Conditional, name: str) -> Expr:
    """The density above the line, with an indicator for what of the event cuts no range."""
    variables = law.joint.variables
    if law.is_stated:
        free = [x for x in variables if x not in (*law.known, *law.values)]
        label = Label.of(name, map(law.formula, free), _fixed(law))
    else:
        label = Label.of(name, map(law.formula, variables))
    return Shown(label, law.cut.model.density) * indicator(law.cut.left)


def _write_mass(work: Work, law: Conditional, name: str) -> Shown:
    assert law.integral is not None
    reason: Part = ""
    if law.is_stated:
        label = Label.of("P", [law.event], _fixed(law))
    elif law.event == S.true:
        label = Label.of(name, _fixed(law))
        rest = list(law.kernel.variables)
        are_whole = all(law.kernel.domain[x].integer for x in rest)
        reason = phrase(rest, " summed out" if are_whole else " integrated out")
    else:
        label = Label.of(name, [*_fixed(law), law.event])
    whole = law.kernel.total(law.kernel.density)
    links = [Link(whole, reason), Link(law.integral.value, how_integrated(law.integral))]
    work.chain(Shown(label, whole), *without_repeats([*links, Link(law.mass)]))
    return Shown(label, law.mass)
