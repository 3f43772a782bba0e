"""Writes the information of a model with matrices, and the prior that follows from it."""

import sympy as sp
from sympy import Basic, S
from sympy.logic.boolalg import Boolean

from symprior.core.matrices import DefiniteLetter, Det
from symprior.core.matrix_model import MatrixModel
from symprior.core.nodes import Label, Shown, Statement
from symprior.core.steps import Part, listed, phrase, separated
from symprior.core.symbols import fresh, symbol
from symprior.verbs.common.steps.page import letter
from symprior.verbs.information.blocks.cells import Information, OfEntries, OfFamily
from symprior.verbs.information.blocks.priors import Prior
from symprior.verbs.information.definitions import Scores, of_information
from symprior.verbs.information.steps.matrix import narrate_information
from symprior.verbs.matrices.steps.conditioning import audit_integrals, law_as_statement
from symprior.verbs.matrices.steps.page import Sheet, in_words, open_sheet


def write_information(model: MatrixModel, fisher: Information) -> tuple[Sheet, Label]:
    sheet = open_sheet(model)
    reasons: list[Part] = []
    for part in fisher.parts:
        if isinstance(part, OfEntries):
            reasons.append(_write_entries(sheet, part))
        else:
            reasons.append(_write_differentials(sheet, part))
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
    new = [
        Statement.of(x, "=", value) for x, value in meanings.items() if x not in work.domain.ranges
    ]
    work.remark("Take one observation", phrase(", with ", listed(new)) if new else (), ".")
    scalar = narrate_information(part.scalar).defined_by(of_information, Scores.of(part.scalar))
    work.include(scalar)
    if part.factor.index is None:
        return "The chain rule carries this to the parameters."
    return (
        "Information adds over the observations, and the chain rule carries it to the parameters."
    )


def _write_differentials(sheet: Sheet, part: OfFamily) -> Part:
    work = sheet.work
    name = letter("fg", work)
    work.remark("For one observation," if part.count != 1 else "From the density,")
    log = Shown(Label.of(f"log {name}"), sp.log(part.factor.single, evaluate=False))
    work.state(log, part.logarithm)
    letters = [fresh(wanted, work.domain.ranges).name for wanted in ("uad", "vbc")]
    reason = "minus the expected second differential"
    used: dict[Basic, None] = {}
    for curvature in part.curvatures:
        names = {
            direction.symbol: symbol(own.upper() if isinstance(direction, DefiniteLetter) else own)
            for direction, own in zip(curvature.directions, letters, strict=True)
            if direction is not None
        }
        used |= dict.fromkeys(names.values())
        value = -curvature.expected.xreplace(names)
        label = Label.of(letter("IJ", work), names.values(), below=curvature.parameters)
        work.state(Shown(label, value), value, reason)
        reason = ""
    sentences: list[Part] = []
    if used:
        sentences.append(
            phrase("Here ", listed(list(used)), " stand for changes in the parameters.")
        )
    if part.count != 1:
        sentences.append("Information adds over the observations.")
    return separated(" ", sentences)


def _coordinates(fisher: Information) -> Part:
    space = fisher.model.space
    notes: list[Part] = []
    for p in fisher.parameters:
        if p in space.totals:
            notes.append(
                phrase(" The last entry of ", p, " is what the others leave, so it has no row.")
            )
        if isinstance(space.letters.get(p), DefiniteLetter):
            words = " counts by its lower triangle, which the duplication matrix "
            notes.append(phrase(" ", p, words, symbol("D"), " spreads to all its entries."))
    return phrase(*notes)


def write_prior(sheet: Sheet, prior: Prior, information: Label) -> Statement:
    """Return the headline."""
    work = sheet.work
    fisher, kernel, result = prior.fisher, prior.kernel, prior.normalised
    parameters = fisher.parameters
    label = Label.of(letter("gh", work), parameters)
    if len(prior.roots) == 1:
        root = sp.sqrt(Shown(Label.of(f"det {information.name}", parameters), Det(fisher.matrix)))
        work.state(Shown(label, root), root, "Jeffreys' rule", relation="∝", variables=parameters)
        work.then(kernel, "constants dropped", relation="∝", variables=parameters)
    else:
        for k, (p, root) in enumerate(zip(parameters, prior.roots, strict=True)):
            own = Shown(Label.of(label.name, [p]), sp.sqrt(Det(fisher.cells[k][k])))
            work.state(own, root, "the root of its own determinant", relation="∝", variables=(p,))
        work.state(
            Shown(label, kernel), kernel, "their product", relation="∝", variables=parameters
        )
    needs: Part = ()
    if prior.conditions != S.true:
        needs = phrase("This holds if ", in_words(prior.conditions), ". ")
    if result is None:
        work.remark(needs, _verdict(prior.propriety))
        return Statement.of(label, "∝", kernel)
    audit_integrals(sheet, result)
    if len(parameters) > 1:
        work.remark(needs, "The prior is proper.")
        return Statement.of(label, "=", result.density)
    headline = law_as_statement(sheet, result.eliminations[0].link, [])
    work.remark(needs, "So ", headline, ".")
    return headline


def _verdict(propriety: Boolean | None) -> Part:
    if propriety is None:
        return "It is not known whether the prior is proper."
    if propriety == S.false:
        return "The prior is improper."
    return phrase("It is proper when ", in_words(propriety), ".")
