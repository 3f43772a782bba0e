"""Writes why a density is proper, or when."""

from sympy import S
from sympy.logic.boolalg import Boolean

from symprior.core.nodes import Label, Shown, Statement, named
from symprior.core.steps import Phrase, Work, phrase
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.page import Narration, introduce
from symprior.verbs.common.steps.proofs import write_proof
from symprior.verbs.expectation.finite_mass import Propriety, Substitution
from symprior.verbs.transforms.steps.several_variables import write_joint_change


def narrate_propriety(result: Propriety) -> Narration:
    model, substitution = result.model, result.substitution
    work = Work(model.domain, model.conventions)
    density = introduce(work, model, "k", given=())
    if substitution:
        density = _write_substitution(work, substitution, density.appearance.name)
        work = work.under(work.assumptions.on(substitution.change.model.domain))
    if result.proof:
        write_proof(work, result.proof)
    else:
        write_integral(work, result.mass, density, values=False)
    condition = result.condition
    work.remark(_verdict(condition))
    title = phrase("Propriety of a density for ", list(model.variables))
    return Narration(title, work, Statement.of(Label.of("proper"), "⇔", condition))


def _write_substitution(work: Work, substitution: Substitution, old_name: str) -> Shown:
    """Return the density of the new variables, named."""
    maps = substitution.maps
    new = substitution.change.model
    work.add_variables(maps)
    work.remark("Put ", [Statement.of(y, "=", g) for y, g in maps.items() if y != g], ".")
    write_joint_change(work, substitution.change, old_name, "h")
    work.audit(new.density, substitution.kernel, domain=new.domain)
    return named("h", substitution.kernel, maps)


def _verdict(condition: Boolean) -> Phrase:
    if condition == S.true:
        return ("So the density is proper.",)
    if condition == S.false:
        return ("So the density is improper.",)
    return phrase("So the density is proper if and only if ", condition, ".")
