"""Writes one conditional: the latent variables, the factors that are left, and the family."""

import sympy as sp
from sympy import Basic, S
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.nodes import Label, Shown, Statement
from symprior.core.parts import is_open, size, split
from symprior.core.steps import Phrase, Work, listed, phrase
from symprior.core.symbols import array_name, is_indexed, symbol
from symprior.families.variants import Change
from symprior.results.indexed.distribution import IndexedDistribution
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.page import Narration, calling_it, write_conclusion
from symprior.verbs.hierarchy.conditioning import Conditioning, stated_density
from symprior.verbs.hierarchy.laws import Law
from symprior.verbs.hierarchy.propriety import Basis
from symprior.verbs.hierarchy.question import Question
from symprior.verbs.hierarchy.steps.integrals import has_growth, write_elimination, write_growth
from symprior.verbs.hierarchy.steps.page import Sheet, open_sheet, spelt_out_statement

REST = Label.of("rest")
_LONGEST_HEADLINE = 80  # the size of one with all its chances spelt out


def after_the_bar(question: Question) -> list[Basic]:
    if question.given is None:
        return [REST]
    return [x if is_indexed(x) else symbol(array_name(x)) for x in question.given]


def narrate_conditional(result: Conditioning, law: IndexedDistribution, kind: str) -> Narration:
    sheet = open_sheet(result.hierarchy)
    latent = list(dict.fromkeys(step.x for step in result.collapse.eliminations))
    if latent:
        sheet.work.remark("First integrate out ", listed(latent), ".")
    else:
        sheet.work.remark("By Bayes' theorem,")
    headline = write_conditional(sheet, result)
    given = after_the_bar(result.question)
    title = phrase(kind, " ", list(result.targets))
    if result.question.given:
        title = phrase(title, " given ", given)
    sheet = sheet.under(result.stated, result.conditions)
    if law.known.arrays or law.known.numbers.keys() - result.hierarchy.sizes.keys():
        headline = _write_at_data(sheet, result, law, headline)
    return Narration(title, sheet.work, headline)


def write_conditional(sheet: Sheet, result: Conditioning) -> Statement:
    """Return its headline."""
    assumed = S.true
    for step in result.collapse.eliminations:
        write_elimination(sheet, step, assumed)
        assumed &= S.true if step.condition is None else step.condition
    given = after_the_bar(result.question)
    label = sheet.density(result.targets, given)
    statements = [_write_law(sheet, result, law, label) for law in result.laws]
    named = [statement for statement in statements if statement.sign == "~"]
    work = sheet.under(result.stated, result.conditions).work
    ending = _when_proper(result)
    if len(statements) > 1 and named == statements:
        for statement, law in zip(named, result.laws, strict=True):
            work.state(statement.left, statement.right, "if ", law.test, relation="~")
        named = []
    if named or ending:
        write_conclusion(work, named, ending)
    if size(spelt_out_statement(statements[0])) > _LONGEST_HEADLINE and result.laws[0].weights:
        return spelt_out_statement(Statement.of(label, "∝", result.laws[0].kernel))
    if len(statements) == 1:
        return spelt_out_statement(statements[0])
    cases = [(each.right, law.test) for each, law in zip(statements, result.laws, strict=True)]
    if all(each.sign == "~" for each in statements):
        return spelt_out_statement(Statement.of(statements[0].left, "~", sp.Piecewise(*cases)))
    return spelt_out_statement(Statement.of(label, "=", stated_density(result)))


def _write_law(sheet: Sheet, result: Conditioning, law: Law, label: Label) -> Statement:
    targets = result.targets
    region = law.integration.region
    assumed = sp.And(result.collapse.conditions, law.test, region.room)
    if law.square is not None:
        assumed &= law.square.condition
    sheet = sheet.under(region.domain, assumed)
    work = sheet.work
    left = Shown(label, law.kernel)
    holds = phrase("the factors that hold ", list(targets))
    if law.test != S.true:
        holds = phrase(holds, ", if ", law.test)
    sheet.explain(law.kernel)
    work.state(left, sheet.product_of(result.pieces), holds, relation="∝", variables=targets)
    cuts = [where.shown(x) for x, where in law.ranges.items() if where != region.around[x]]
    name = Shown(_kernel_name(law), law.kernel) if _needs_an_argument(result, law) else None
    if law.density.is_Add and not (name or cuts or law.member):  # a mixture reads better whole
        work.audit(sheet.product_of(result.pieces), law.kernel, relation="∝", variables=targets)
    else:
        reason = calling_it(name, ["constants dropped", *cuts])
        work.then(law.kernel, reason, relation="∝", variables=targets)
    if law.square is not None and region.kernel != law.kernel:
        is_interrupted = sheet.explain(region.kernel)
        work.state(
            left,
            region.kernel,
            "completing the square",
            relation="∝",
            variables=targets,
            continues=not is_interrupted,
        )
    sheet.explain(*law.weights)
    return _write_name(sheet, result, law, label)


def _write_name(sheet: Sheet, result: Conditioning, law: Law, label: Label) -> Statement:
    assumed = sheet.work.conditions
    if _needs_an_argument(result, law):
        write_growth(sheet, law.integration, assumed, _kernel_name(law))
    work = sheet.under(sheet.work.domain, assumed, result.conditions).work
    if law.member is not None:
        _audit_family(work, law)
        return distributed_as(law.member, result.targets, label.given)
    if law.variant is not None:
        (x,) = result.targets
        _audit_family(work, law)
        return distributed_as(law.variant.base, [x**2], label.given)
    if law.condition is None or _is_quotient(law):
        return Statement.of(label, "∝", law.integration.region.kernel)
    work.state(Shown(label, law.density), law.density, "normalised")
    return Statement.of(label, "=", law.density)


def _needs_an_argument(result: Conditioning, law: Law) -> bool:
    """A family's parameters, or proper priors, say why a density is proper."""
    is_plain = law.member or law.variant or law.square
    if is_plain or (law.condition == S.true and result.collapse.is_finite):
        return False
    return result.propriety.last is law.integration and has_growth(law.integration)


def _kernel_name(law: Law) -> Label:
    return Label.of("K", law.ranges)


def _is_quotient(law: Law) -> bool:
    return is_open(split(law.density, *law.ranges)[0])


def _audit_family(work: Work, law: Law) -> None:
    """Have the check hold the kernel to the family's own formula."""
    variables = tuple(law.ranges)
    member = law.variant.base if law.variant else law.member
    assert member is not None and member.density is not None
    formula = member.density
    if law.variant and law.variant.change is Change.ROOT:
        formula = substitute(formula, {x: x**2 for x in variables}) * variables[0]
    elif law.variant and law.variant.change is Change.SHIFTED:
        formula = substitute(formula, {x: x - law.variant.limits["shift"] for x in variables})
    reason = ("the density of ", member.label)
    work.audit(formula, law.kernel, reason, relation="∝", variables=variables)


def _when_proper(result: Conditioning) -> Phrase:
    propriety = result.propriety
    if propriety.condition is None:
        return ("It is not decided whether this is proper.",)
    exact = propriety.verdict.condition
    if propriety.condition != S.true and exact != propriety.condition:
        return phrase("That form needs ", propriety.condition, ". ", _beyond_the_form(exact))
    if propriety.condition != S.true:
        return phrase("It is proper exactly when ", propriety.condition, ".")
    if all(law.member or law.variant for law in result.laws):
        return ()
    if exact is None and propriety.basis is Basis.PROPER_PRIORS and result.question.given != ():
        return ("It is proper for almost all values of the others, as the priors are.",)
    if propriety.basis is Basis.ONE_OBSERVATION:
        return ("It is proper after one observation, and so for almost all data.",)
    return ("This has no named family, and it is proper.",)


def _beyond_the_form(exact: Boolean | None) -> Phrase:
    if exact is None:
        return ("It is then proper, and may be so otherwise too.",)
    if exact == S.true:
        return ("The kernel is proper in every case.",)
    return phrase("The kernel is proper exactly when ", exact, ".")


def _write_at_data(
    sheet: Sheet, result: Conditioning, law: IndexedDistribution, headline: Statement
) -> Statement:
    work, known = sheet.work, law.known
    numbers = [
        Statement.of(x, "=", v) for x, v in known.numbers.items() if x not in result.hierarchy.sizes
    ]
    arrays = [symbol(name) for name in known.arrays]
    work.remark("The data give ", [*arrays, *numbers], ".")
    member = law.without_indices().member if law.is_numerical else None
    if law.is_from_kernel:
        work.remark("That form fails here, so the values go into the kernel.")
    if member is None and law.is_from_kernel:
        label = sheet.density(result.targets, after_the_bar(result.question))
        at_data = Statement.of(label, "=" if law.proper is True else "∝", law.formula)
        write_conclusion(work, [at_data])
        return at_data
    if member is None:
        return headline
    at_data = distributed_as(member, result.targets, after_the_bar(result.question))
    write_conclusion(work, [at_data])
    return at_data
