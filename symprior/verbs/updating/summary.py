"""All that the verb `posterior` reports of an update."""

from dataclasses import replace

from sympy import Expr

from symprior.core.building import substitute
from symprior.core.records import record
from symprior.results.distribution import Distribution
from symprior.verbs.updating.completed_square import spelt_out
from symprior.verbs.updating.evidence import Evidence, evidence_of
from symprior.verbs.updating.factorisation import Factorisation, factorise
from symprior.verbs.updating.mean import Mean, quick_mean
from symprior.verbs.updating.update import Update


@record
class Posterior:
    update: Update
    evidence: Evidence | None
    mean: Mean | None
    factorisation: Factorisation
    law: Distribution  # without abbreviations

    @property
    def quantities(self) -> dict[str, Expr]:
        """By the names that users know, and without abbreviations."""
        values = {}
        if self.evidence:
            values["marginal likelihood"] = self.evidence.value
        if self.mean:
            values["mean"] = self.mean.where_it_exists
        return {name: substitute(value, self.update.meanings) for name, value in values.items()}


def summarise(update: Update) -> Posterior:
    evidence = evidence_of(update)
    mean = None
    if len(update.problem.unknowns) == 1:
        mean = quick_mean(update)
    factorisation = factorise(update)
    law = update.law
    if factorisation.joint:
        law = replace(law, member=factorisation.joint)
    return Posterior(update, evidence, mean, factorisation, spelt_out(law, update.meanings))
