"""Writes the information of a model with matrices, and the prior that follows from it."""

import sympy as sp
from sympy import Basic, Expr, S

from symprior.calculus.matrices.differentials import symbol_of
from symprior.core.matrices import DefiniteLetter, Det
from symprior.core.matrix_model import MatrixModel
from symprior.core.nodes import Label, Shown, Statement
from symprior.core.steps import Part, phrase
from symprior.core.symbols import fresh, symbol
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.verbs.common.steps.page import letter
from symprior.verbs.information.blocks.cells import Information, OfEntries, OfFamily
from symprior.verbs.information.definitions import Scores, of_information
from symprior.verbs.information.steps.matrix import narrate_information
from symprior.verbs.matrices.conditioning import Conditioning
from symprior.verbs.matrices.steps.conditioning import audit_integrals, law_as_statement
from symprior.verbs.matrices.steps.page import Sheet, in_words, listed, open_sheet


def write_information(model: MatrixModel, fisher: Information) -> tuple[Sheet, Label]:
    sheet = open_sheet(model)
    reasons: list[Part] = []
    for part in fisher.parts:
        write = _write_entries if isinstance(part, OfEntries) else _write_differentials
        reasons.append(write(sheet, part))
    label = Label.of(letter("IJ", sheet.work), fisher.parameters)
    opening = phrase(reasons[-1], _coordinates(fisher))
    sheet.explain(fisher.value, opening=opening)
    sheet.work.state(Shown(label, fisher.value), fisher.value)
    if fisher.conditions != S.true:
        sheet.work.remark("The information is finite when ", in_words(fisher.conditions), ".")
    return sheet, label


def _write_entries(sheet: Sheet, part: OfEntries) -> Part:
    """The scalar engine's own page, which its own check takes."""
    assert part.factor.entrywise is not None
    work = sheet.work
    meanings = part.factor.entrywise.meanings
    new = [Statement.of(x, "=", value) for x, value in meanings.items() if x not in work.domain.ranges]
    work.remark("Take one observation", phrase(", with ", listed(new)) if new else (), ".")
    scalar = narrate_information(part.scalar).defined_by(of_information, Scores.of(part.scalar))
    work.lines.extend(scalar.work.lines)
    work.audits.extend(scalar.work.audits)
    work.earlier.append(scalar)
    if part.factor.index is None:
        return "The chain rule carries this to the parameters."
    return "Information adds over the observations, and the chain rule carries it to the parameters."


def _write_differentials(sheet: Sheet, part: OfFamily) -> Part:
    work = sheet.work
    name = letter("fg", work)
    work.remark("For one observation," if part.count != 1 else "From the density,")
    log = Shown(Label.of(f"log {name}"), sp.log(part.factor.single, evaluate=False))
    work.state(log, part.logarithm)
    directions = [fresh(letters, work.domain.ranges).name for letters in ("uad", "vbc")]
    for curvature in part.curvatures:
        names: dict[Basic, Basic] = {}
        for direction, own in zip((curvature.first, curvature.second), directions, strict=True):
            is_matrix = isinstance(direction, DefiniteLetter)
            names[symbol_of(direction)] = symbol(own.upper() if is_matrix else own)
        moved = [symbol(symbol_of(d).name[1:]) for d in (curvature.first, curvature.second)]
        value = -curvature.expected.xreplace(names)
        label = Label.of(letter("IJ", work), names.values(), below=moved)
        work.state(Shown(label, value), value, "minus the expected second differential" if curvature is part.curvatures[0] else "")
    words = phrase("Here ", symbol(directions[0]), " and ", symbol(directions[1]), " are changes in the parameters.")
    return words if part.count == 1 else phrase(words, " Information adds over the observations.")


def _coordinates(fisher: Information) -> Part:
    space = fisher.model.space
    notes: list[Part] = []
    for p in fisher.parameters:
        if p in space.totals:
            notes.append(phrase(" The last entry of ", p, " is what the others leave, so it has no row."))
        if isinstance(space.letters.get(p), DefiniteLetter):
            words = " counts by its lower triangle, which the duplication matrix "
            notes.append(phrase(" ", p, words, symbol("D"), " spreads to all its entries."))
    return phrase(*notes)


def write_prior(
    sheet: Sheet,
    fisher: Information,
    label: Label,
    roots: list[Expr],
    law: MatrixDistribution,
    result: Conditioning | None,
) -> Statement:
    """Return the headline."""
    work = sheet.work
    parameters = fisher.parameters
    prior = Label.of("pi", parameters)
    kernel = sp.Mul(*roots)
    if len(roots) == 1:
        root = sp.sqrt(Shown(Label.of(f"det {label.name}", parameters), Det(fisher.matrix)))
        work.state(Shown(prior, root), root, "Jeffreys' rule", relation="∝", variables=parameters)
        work.then(kernel, "constants dropped", relation="∝", variables=parameters)
    else:
        for k, (p, root) in enumerate(zip(parameters, roots, strict=True)):
            own = Shown(Label.of("pi", [p]), sp.sqrt(Det(fisher.cells[k][k])))
            work.state(own, root, "the root of its own block's determinant", relation="∝", variables=(p,))
        work.state(Shown(prior, kernel), kernel, "their product", relation="∝", variables=parameters)
    needs = () if law.conditions == S.true else phrase("This needs that ", in_words(law.conditions), ". ")
    if result is None:
        verdicts = {S.false: "The prior is improper.", None: "It is not known whether the prior is proper."}
        work.remark(needs, verdicts.get(law.propriety) or phrase("It is proper when ", in_words(law.propriety), "."))
        return Statement.of(prior, "∝", kernel)
    audit_integrals(sheet, result)
    if len(law.links) > 1:
        work.remark(needs, "The prior is proper.")
        return Statement.of(prior, "=", result.density)
    headline = law_as_statement(sheet, law.links[0], [])
    work.remark(needs, "So ", headline, ".")
    return headline
