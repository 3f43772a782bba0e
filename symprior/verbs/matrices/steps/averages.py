"""Writes an expectation of a vector's polynomial, and the law of an affine map."""

from dataclasses import replace

from sympy import Expr, S

from symprior.core.matrix_model import MatrixModel
from symprior.core.nodes import Label, Shown, Statement
from symprior.core.steps import phrase
from symprior.verbs.matrices.averages import Average
from symprior.verbs.matrices.images import Image
from symprior.verbs.matrices.steps.conditioning import audit_integrals, law_as_statement
from symprior.verbs.matrices.steps.page import Sheet, in_words, open_sheet


def write_average(
    model: MatrixModel, operator: str, operands: tuple[Expr, ...], result: Average
) -> tuple[Sheet, Label]:
    links, value, conditions = result.links, result.value, result.conditions
    sheet = open_sheet(model)
    work = sheet.work
    for link in reversed(links):
        given = [other.x for other in links if other.x in link.density.free_symbols - {link.x}]
        for name, moment in zip(("E", "Var"), link.member.moments(), strict=True):
            if moment is not None and conditions & moment.condition == conditions:
                sheet.explain(moment.value)
                work.state(Shown(Label.of(name, [link.x], given), moment.value), moment.value)
    label = Label.of(operator, operands)
    reason = "by linearity, from these moments" if links else "it is constant"
    work.state(Shown(label, value), value, reason)
    if conditions != S.true:
        work.remark("It exists when ", in_words(conditions), ".")
    return sheet, label


def write_image(model: MatrixModel, image: Image) -> tuple[Sheet, Statement]:
    """Return the headline too."""
    result, condition, links = image.law, image.condition, image.links
    (z,), value, location, scale = result.targets, image.formula, image.location, image.scale
    sheet = open_sheet(
        replace(model, space=replace(result.model.space, premises=model.space.premises))
    )
    work = sheet.work
    audit_integrals(sheet, result)
    is_normal = links[0].member.is_normal
    moved = "mean and covariance" if is_normal else "location and scale"
    opening = phrase(
        "The map ",
        Statement.of(z, "=", value),
        f" is affine, so it keeps the family, and moves the {moved}.",
    )
    sheet.explain(location, scale, opening=opening)
    for name, part in zip(
        ("E", "Var") if is_normal else ("location", "scale"), (location, scale), strict=True
    ):
        work.state(Shown(Label.of(name, [z]), part), part)
    headline = law_as_statement(sheet, result.eliminations[-1].link, [])
    needs = (
        ()
        if condition == S.true
        else phrase(" It has a density exactly when ", in_words(condition), ".")
    )
    work.remark("So ", headline, ".", needs)
    return sheet, headline
