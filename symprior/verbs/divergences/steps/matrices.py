"""Writes the divergence or the entropy of a vector or a matrix."""

import sympy as sp
from sympy import Expr, S

from symprior.core.nodes import Label, Shown, Statement
from symprior.core.steps import Work
from symprior.verbs.divergences.definitions import of_log_mean
from symprior.verbs.divergences.matrices import ByEntries, ByFamily
from symprior.verbs.divergences.steps.log_means import label_of, letters_for, narrate_log_mean
from symprior.verbs.matrices.steps.page import Sheet, in_words, open_sheet


def write_log_mean(result: ByEntries | ByFamily) -> tuple[Work, Statement]:
    """Return the page under its conditions, and the headline."""
    model = result.model
    sheet = open_sheet(model)
    letters = letters_for(sheet.work, len(model.factors))
    name = Shown(label_of([Label.of(each) for each in letters], sheet.work), result.value)
    if len(letters) > 1:
        sheet.work.remark("Call these ", Label.of(letters[0]), " and ", Label.of(letters[1]), ".")
    if isinstance(result, ByEntries):
        _write_entries(sheet, result, name)
    else:
        _write_family(sheet, result, letters, name)
    if result.conditions != S.true:
        sheet.work.remark("It is finite when ", in_words(result.conditions), ".")
    return sheet.under(model.space.premises & result.conditions), Statement.of(name, "=", name.body)


def _write_entries(sheet: Sheet, result: ByEntries, name: Shown) -> None:
    meanings = [
        Statement.of(x, "=", value)
        for factor in result.model.factors
        if factor.entrywise
        for x, value in factor.entrywise.meanings.items()
        if x not in factor.variables
    ]
    where = (", with ", list(dict.fromkeys(meanings))) if meanings else ()
    sheet.work.remark("For one entry", where, ":")
    sheet.work.include(narrate_log_mean(result.scalar).defined_by(of_log_mean, result.scalar))
    sheet.explain(result.value, opening="The entries are independent, so these add.")
    sheet.work.state(name, result.value)


def _write_family(sheet: Sheet, result: ByFamily, letters: tuple[str, ...], name: Shown) -> None:
    work = sheet.work
    law = result.laws[0]
    sheet.explain(*result.logarithms)
    for each, own, logarithm in zip(letters, result.laws, result.logarithms, strict=True):
        label = Label.of(f"log {each}", [law.x])
        work.state(Shown(label, sp.log(own.density, evaluate=False)), logarithm)
    for call, mean in result.means.items():
        work.remark("Under ", Label.of(letters[0]), ", ", _mean_is(call, mean), ".")
    logs = [Label.of(f"log {each}") for each in letters]
    body = logs[0] - logs[1] if len(logs) > 1 else -logs[0]
    whole = Shown(result.count * Label.of("E", [body]), result.value)
    work.state(name, whole, "in nats" if result.count == 1 else "the observations are independent")
    sheet.explain(result.value)
    work.then(result.value, "by linearity, from the moments of ", Label.of(letters[0]))


def _mean_is(call: Expr, mean: Expr) -> Statement:
    return Statement.of(Label.of("E", [call]), "=", mean)
