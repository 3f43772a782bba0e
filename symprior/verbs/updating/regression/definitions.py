"""What a regression's results mean, for the check.

Bayes' theorem is held against the product over the raw observations, as for any posterior. An
integral in three variables would be slow and vague, so the mass and each average are held one
variable at a time.
"""

from sympy import Expr

from symprior.checking.definitions import Definition
from symprior.core.model import Model
from symprior.core.nodes import Factors
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import claimed
from symprior.verbs.updating.definitions.updates import Bayes
from symprior.verbs.updating.regression.averages import conditional_of, scale_family
from symprior.verbs.updating.regression.laws import Outcome


def bayes_of(outcome: Outcome) -> Bayes:
    fit = outcome.fit
    size = fit.size if outcome.data is None else None
    source = outcome.data.source if outcome.data else None
    model = fit.sample.model.with_each_density(outcome.value)  # which may hold x̄
    return Bayes(fit.problem.prior, model, size, source, outcome.value(fit.kernel()))


def chain_of(outcome: Outcome) -> Expr:
    """The product of the named conditionals, each in its family's own formula."""
    fit = outcome.fit
    densities = [conditional_of(fit, k).density for k in range(len(fit.completion.squares))]
    if fit.scale:
        subject, member = scale_family(fit.scale)
        densities += [member.density, subject.diff(fit.scale.variable)]
    return Factors(*map(outcome.value, densities))


def of_joint(
    bayes: Bayes, chain: Expr, posterior: Model | None, derivation: Derivation
) -> list[Definition]:
    """`posterior` is the one that a predictive rests on, and None if it is the result itself."""
    if posterior is None:
        posterior = claimed(derivation)
    conditions = derivation.work.conditions
    evidence = derivation.extras.get("marginal likelihood")
    name = "the product of the conditionals"
    variables = posterior.variables
    return [
        *bayes.proportional(posterior, evidence, conditions),
        Definition(name, chain, posterior.density, posterior.domain, conditions, variables),
    ]


def of_average(meaning: Expr, derivation: Derivation) -> list[Definition]:
    """`meaning` is where the audited averages, one over each unknown, have led."""
    stated = claimed(derivation)
    work = derivation.work
    name = "the average of the likelihood"
    return [
        Definition(name, meaning, stated.density, work.domain, work.conditions, stated.variables)
    ]
