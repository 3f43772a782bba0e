"""For which samples an objective prior gives a proper posterior."""

from dataclasses import replace

from symprior.checking.report import Report
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.verbs.common.proofs import Proof, prove
from symprior.verbs.information.priors import Prior
from symprior.verbs.updating.likelihood.indexing import as_sample
from symprior.verbs.updating.likelihood.propriety import sample_kernel
from symprior.verbs.updating.likelihood.sample import of_sample


def posterior_propriety(model: Model, prior: Prior) -> Proof | None:
    """None unless the condition is exact, and floats can follow the mass to check it."""
    unknowns = prior.fisher.parameters
    try:
        sample = as_sample(replace(model, domain=prior.assumptions.domain), (), prior.assumptions)
        likelihood = of_sample(sample, unknowns, awaits_data=False)
    except UndecidedError:
        return None
    proof = prove(sample_kernel(likelihood, prior.law.model))
    if proof is None or not proof.verdict.is_exact:
        return None
    report = Report(tuple(proof.findings()))
    return proof if report.passed or report.failed else None
