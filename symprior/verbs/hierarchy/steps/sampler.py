"""Writes every full conditional, and then whether the joint posterior is proper."""

from sympy import S

from symprior.core.nodes import Label, Shown, Statement
from symprior.core.steps import Phrase, phrase
from symprior.core.symbols import stem, symbol
from symprior.verbs.common.steps.page import Narration
from symprior.verbs.hierarchy.propriety import Basis
from symprior.verbs.hierarchy.scheme import Scheme
from symprior.verbs.hierarchy.steps.conditional import write_conditional
from symprior.verbs.hierarchy.steps.integrals import write_elimination, write_growth
from symprior.verbs.hierarchy.steps.page import Sheet, open_sheet


def narrate_sampler(scheme: Scheme) -> tuple[Narration, tuple[Statement, ...]]:
    """With the headline of each conditional."""
    sheet = open_sheet(scheme.hierarchy)
    sheet.work.remark("Each unknown is drawn in turn, from its density given the rest.")
    headlines = tuple(write_conditional(sheet, each) for each in scheme.conditionals)
    _write_propriety(sheet, scheme)
    unknowns = [symbol(stem(x)) for x in scheme.unknowns]
    observed = [symbol(stem(x)) for x in scheme.observed]
    headline = Statement.of(sheet.density(unknowns, observed), "∝", scheme.joint)
    condition = scheme.propriety.condition
    stated = S.true if condition in (None, S.false) else condition
    title = phrase("Gibbs sampler for ", unknowns)
    if observed:
        title = phrase(title, " given ", observed)
    return Narration(title, sheet.under(scheme.stated, stated).work, headline), headlines


def _write_propriety(sheet: Sheet, scheme: Scheme) -> None:
    propriety = scheme.propriety
    work = sheet.work
    if propriety.basis is Basis.PROPER_PRIORS:
        words = "The priors are proper, so the joint posterior is proper for almost all data."
        work.remark(words + _of_these_data(scheme))
        return
    if propriety.condition is None:
        work.remark(
            "It is undecided whether the joint posterior is proper, and proper conditionals do "
            f"not settle that. {propriety.doubt}"
        )
        return
    opening = "Proper conditionals need not have a proper joint, so its mass is found too"
    if propriety.basis is Basis.ONE_OBSERVATION:
        opening += ", first for one element of each array"
    work.remark(f"{opening}.")
    assumed = S.true
    for step in propriety.eliminations:
        write_elimination(sheet, step, assumed)
        assumed &= step.condition
    if (last := propriety.last) is not None:
        region = last.region
        name = Label.of("K", region.variables)
        sheet.explain(region.kernel)
        work.state(Shown(name, region.kernel), region.kernel, "what is left, but for constants")
        write_growth(sheet, last, assumed, name)
    work.remark(_verdict(scheme))


def _of_these_data(scheme: Scheme) -> str:
    if scheme.at_data is None:
        return " It is undecided whether these are among them."
    if scheme.propriety.verdict.enough == S.false:  # there are none
        return ""
    return " A bound on the likelihood shows that these are among them."


def _verdict(scheme: Scheme) -> Phrase:
    propriety = scheme.propriety
    if propriety.basis is Basis.ONE_OBSERVATION:
        opening = "That is finite, so the joint posterior is proper for almost all data."
        return (opening + _of_these_data(scheme),)
    words: Phrase = ("The joint posterior is proper.",)
    if propriety.verdict.condition == S.false:
        return ("The joint posterior is improper, so the sampler has nothing to converge to.",)
    if propriety.condition != S.true:
        when = "exactly when " if propriety.verdict.condition == propriety.condition else "when "
        words = phrase("The joint posterior is proper ", when, propriety.condition, ".")
    if scheme.at_data == propriety.condition or scheme.at_data not in (S.true, S.false):
        return words
    return phrase(words, " Here it is ", "proper." if scheme.at_data else "improper.")
