"""One family's entry in the catalogue: its density, information and objective priors."""

from dataclasses import replace
from itertools import combinations_with_replacement

from sympy import S

from symprior.checking.definitions import Definition
from symprior.core import limits
from symprior.core.errors import UndecidedError
from symprior.core.expressions import is_open
from symprior.core.model import Model
from symprior.core.nodes import Shown
from symprior.core.steps import Step, Work, phrase
from symprior.families import Family
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import read
from symprior.verbs.common.definitions import has_mass_one
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.page import introduce
from symprior.verbs.information.fisher import Information, information
from symprior.verbs.information.priors import jeffreys_prior, reference_prior


def entry(family: Family) -> Derivation:
    """The results alone. The steps that lead to them are checked, but not printed."""
    return run(lambda: _entry(family), 4 * limits.SECONDS, check=True)


def _entry(family: Family) -> Derivation:
    arguments = zip(family.keywords, family.parameters, strict=True)
    (model,) = read(f"x ~ {family.name}({', '.join(map('='.join, arguments))})").models
    page = Work(model.domain, model.conventions)
    introduce(page, model)
    continuous = [p for p in model.parameters if not model.domain[p].integer]
    moving = [p for p in continuous if p in model.domain[model.variables[0]].symbols]
    if regular := [p for p in continuous if p not in moving]:
        _results(information(model, regular), page)
    if moving:
        page.remark(
            "The support moves with ", moving, ", so the information formula does not apply there."
        )
    elif not regular:
        page.remark("It has no continuous parameter.")
    found = Derivation((family.name,), page, model.density, model.statements[0])
    return found.defined_by(_of_entry, model)


def _of_entry(model: Model, derivation: Derivation) -> list[Definition]:
    return [has_mass_one(model, model.domain)]


def _results(found: Information, page: Work) -> None:
    conditions, count = found.work.conditions, len(found.parameters)
    page.require(conditions)
    for j, k in combinations_with_replacement(range(count), 2):
        page.state(
            found.entry(j, k),
            found.matrix[j, k],
            phrase("if ", conditions) * (conditions != S.true),
        )
    works, rules = [found.work], {"Jeffreys": jeffreys_prior, "reference": reference_prior}
    for name, rule in rules.items() if not is_open(found.matrix) else ():
        work = replace(found.work, lines=[], audits=[])
        try:
            prior = rule(replace(found, work=work))
        except UndecidedError:
            page.remark("The information does not factorise, so no reference prior is derived.")
            continue
        works.append(work)
        left, sign, right = prior.headline.args
        words = phrase(
            name if count > 1 else "Jeffreys and reference", " prior: ", prior.propriety_in_words()
        )
        page.state(Shown(left.args[0], right), right, words, relation=sign.name)
        if count == 1:
            break
    if is_open(found.matrix):
        page.remark("Part of the information has no closed form, and so neither have the priors.")
    page.audits += [s for work in works for s in (*work.lines, *work.audits) if isinstance(s, Step)]
