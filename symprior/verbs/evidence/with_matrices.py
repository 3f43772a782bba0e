"""`bayes_factor`, for models with vectors or matrices. Each evidence must have a closed form."""

from typing import Any

from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.verbs.evidence.hypotheses import Sources
from symprior.verbs.evidence.matrix_definitions import of_matrix_factor
from symprior.verbs.evidence.matrix_models import read_matrix_hypotheses
from symprior.verbs.evidence.matrix_quotient import matrix_quotient_of
from symprior.verbs.evidence.steps.matrices import narrate_matrix_factor
from symprior.verbs.matrices.steps.results import distribution_of


def matrix_factor(first: Sources, second: Sources, data: Any) -> MatrixDerivation:
    quotient = matrix_quotient_of(*read_matrix_hypotheses(first, second, data))
    page = narrate_matrix_factor(quotient)
    derivation = MatrixDerivation(
        page.title,
        page.work,
        quotient.value,
        page.headline,
        extras=quotient.quantities,
        basis=Basis(quotient.one.hypothesis.model, quotient.known, quotient.conditions),
        digits=quotient.digits,
    )
    results = filter(None, (quotient.one.conditioning, quotient.zero.conditioning))
    posteriors = [(result, distribution_of(result, quotient.known)) for result in results]
    return derivation.claiming(of_matrix_factor, quotient, posteriors)
