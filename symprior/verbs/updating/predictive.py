"""The verb `predictive`."""

from typing import Any

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.hierarchy.updates import deep_predictive
from symprior.verbs.updating.definitions.updates import Bayes, of_predictive, of_update
from symprior.verbs.updating.depth import at_any_depth
from symprior.verbs.updating.prediction import predict
from symprior.verbs.updating.problem import read_problem
from symprior.verbs.updating.regression.fit import fit_of
from symprior.verbs.updating.regression.updates import regression_predictive
from symprior.verbs.updating.steps.prediction import narrate_prediction
from symprior.verbs.updating.update import Update


def predictive(
    likelihood: Source,
    prior: Source,
    *,
    data: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The density of one new observation, with the unknowns averaged out.

    The average is over the posterior if there are data, or if the likelihood is of a sample.
    Otherwise it is over the prior, which must then be proper.

    Parameters
    ----------
    likelihood : str, Derivation, Distribution or a list of them
        The model of one observation, as in ``"y ~ Poisson(r)"``, or of a sample, as in
        ``"y[i] ~ Poisson(r); i in 1..n"``.
    prior : str, Derivation, Distribution or a list of them
        A density for the unknowns, or ``"jeffreys"`` or ``"reference"``.
    data : array_like, mapping, table, str or path, optional
        Earlier observations, or their statistics by name, as for `posterior`.
    observed : str or list of str, optional
        The variables of the likelihood that are observed. The others are integrated out.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the density, and its ``distribution`` has the family and the numbers.

    Raises
    ------
    NotationError
        If the input cannot be read, or the data are impossible under the model.
    ImproperError
        If the prior or the posterior that is averaged over has infinite mass.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    posterior : The density of the unknowns.

    Examples
    --------
    Laplace's rule of succession: after s successes in n trials, the next is a success with
    probability (s + 1)/(n + 2).

    >>> from symprior import predictive
    >>> predictive("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1, 1, 0]).distribution
    Bernoulli(p=3/5)
    """
    inputs = (likelihood, prior, data, observed)
    if has_matrices(likelihood, prior):
        from symprior.verbs.updating.with_matrices import matrix_predictive

        return run(lambda: matrix_predictive(*inputs), timeout, check)
    return run(lambda: at_any_depth(_predictive, deep_predictive, *inputs), timeout, check)


def _predictive(likelihood: Source, prior: Source, data: Any, observed: Any) -> Derivation:
    problem = read_problem(likelihood, prior, data, observed)
    if fit := fit_of(problem):
        return regression_predictive(fit)
    result = predict(problem)
    page = narrate_prediction(result)
    model = result.law.model
    derivation = Derivation(
        page.title, page.work, model.density, page.headline, model.variables, result.law
    )
    belief = problem.prior
    if isinstance(update := result.belief, Update):
        belief = update.law.model
        derivation.defined_by(of_update, Bayes.of(update), belief, update.assumptions.conditions)
    return derivation.defined_by(of_predictive, result.average.model, belief)
