"""The verb `posterior`."""

from dataclasses import replace
from typing import Any

from sympy import S

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.results.plots import Curve, Picture
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.hierarchy.updates import deep_posterior
from symprior.verbs.updating.definitions.updates import Bayes, of_posterior
from symprior.verbs.updating.depth import at_any_depth
from symprior.verbs.updating.mean import mean_on_demand
from symprior.verbs.updating.problem import Problem, read_problem
from symprior.verbs.updating.regression.fit import fit_of
from symprior.verbs.updating.regression.updates import regression_posterior
from symprior.verbs.updating.steps.summary import narrate_posterior
from symprior.verbs.updating.summary import Posterior, summarise
from symprior.verbs.updating.update import bayes_theorem


def posterior(
    likelihood: Source,
    prior: Source,
    *,
    data: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The normalised posterior density, by Bayes' theorem.

    Parameters
    ----------
    likelihood : str, Derivation, Distribution or a list of them
        The model of one observation, as in ``"y ~ Poisson(r)"``, or of a sample, as in
        ``"y[i] ~ Poisson(r); i in 1..n"``.
    prior : str, Derivation, Distribution or a list of them
        A density for the unknowns, which may be improper or an earlier posterior. ``"jeffreys"``
        and ``"reference"`` derive it from the likelihood.
    data : array_like, mapping, table, str or path, optional
        Independent observations, or their statistics by name. A single number fixes the symbol
        that it is named for. Without data, the observations stay symbols.
    observed : str or list of str, optional
        The variables of the likelihood that are observed. The others are integrated out.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the density, and its ``conditions`` say when that is proper. Its
        ``quantities`` may have the ``"marginal likelihood"``, if the prior is proper, and have the
        ``"mean"`` of a single unknown, if that exists and can be found.

    Raises
    ------
    NotationError
        If the input cannot be read, or the data are impossible under the model.
    ImproperError
        If the posterior has infinite mass.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    predictive : The density of a new observation.

    Examples
    --------
    Seven successes in ten trials turn a uniform prior into Beta(8, 4). Beforehand, each of the
    eleven counts was as likely as any other.

    >>> from symprior import posterior
    >>> coin = posterior("y ~ Binomial(10, p)", "p ~ Beta(1, 1)", data=[7])
    >>> coin.distribution
    Beta(a=8, b=4)
    >>> coin.quantities
    {'marginal likelihood': 1/11, 'mean': 2/3}
    """
    inputs = (likelihood, prior, data, observed)
    if has_matrices(likelihood, prior):
        from symprior.verbs.updating.with_matrices import matrix_posterior

        return run(lambda: matrix_posterior(*inputs), timeout, check)
    return run(lambda: at_any_depth(_posterior, deep_posterior, *inputs), timeout, check)


def _posterior(likelihood: Source, prior: Source, data: Any, observed: Any) -> Derivation:
    return posterior_of(read_problem(likelihood, prior, data, observed, censored=True))


def posterior_of(problem: Problem) -> Derivation:
    if fit := fit_of(problem):
        return regression_posterior(fit)
    update = bayes_theorem(problem)
    result = summarise(update)
    page = narrate_posterior(result)
    derivation = Derivation(
        page.title,
        page.work,
        result.law.model.density,
        page.headline,
        problem.prior.variables,
        result.law,
        result.quantities,
        _picture(result),
    )
    if len(problem.unknowns) == 1 and result.mean is None:
        derivation.deferred["mean"] = mean_on_demand
    return derivation.defined_by(of_posterior, Bayes.of(update))


def _picture(result: Posterior) -> Picture:
    prior = result.update.problem.prior
    likelihood = result.law.model.with_density(result.update.likelihood.kernel)
    curves = (
        Curve(Distribution(prior, S.true if prior.normalised else None), "prior"),
        Curve(Distribution(replace(likelihood, normalised=False), None), "likelihood"),
        Curve(result.law, "posterior"),
    )
    return Picture(curves)
