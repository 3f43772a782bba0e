"""Writes the integrals over latent variables, and the argument that one converges."""

from sympy import Basic, S
from sympy.logic.boolalg import Boolean

from symprior.core.nodes import Label, Shown
from symprior.core.steps import Part, Phrase, Work, phrase
from symprior.verbs.common.steps.expectations import NO_CLOSED_FORM
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.hierarchy.elimination import Elimination
from symprior.verbs.hierarchy.integrals import Integration, Region
from symprior.verbs.hierarchy.steps.page import Sheet


def write_elimination(sheet: Sheet, step: Elimination, assumed: Boolean) -> None:
    integration = step.integration
    region = integration.region
    if step.condition == S.false:
        write_growth(sheet, integration, assumed)
        return
    needs = S.true if step.condition is None else step.condition
    sheet = sheet.under(step.domain, assumed, needs, region.room)
    whole = region.total(sheet.product_of(step.pieces))
    name = sheet.name_of(step.result)
    sheet.explain(step.value)
    sheet.work.state(Shown(name.name, whole), whole, step.x, " integrated out")
    if not step.is_closed:
        sheet.work.then(step.value, NO_CLOSED_FORM)
        return
    reason: list[Part] = [] if step.method is None else [in_words(step.method)]
    if needs != S.true:
        reason.append(phrase("for ", needs))
    sheet.work.then(step.value, [_restored(part, region) for part in reason])


def has_growth(integration: Integration) -> bool:
    stages = integration.integral.stages
    return len(integration.region.variables) == len(stages) == 1 and bool(stages[0].result.argument)


def write_growth(
    sheet: Sheet, integration: Integration, assumed: Boolean, name: Label | None = None
) -> None:
    """The orders of a kernel in one variable, which stands above under this name."""
    region = integration.region
    if not has_growth(integration):
        return
    called = None if name is None else Shown(name, region.integrand.density)
    sheet.explain(region.kernel)
    work = sheet.under(region.domain, assumed, region.room).work
    rows = Work(region.integrand.domain, work.conventions)
    write_integral(rows, integration.integral, called, values=False)
    work.take_over(rows, region.plain.restored)


def _restored(words: Part, region: Region) -> Phrase:
    return tuple(region.plain.restored(p) if isinstance(p, Basic) else p for p in phrase(words))
